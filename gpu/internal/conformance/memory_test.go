package conformance

import (
	"runtime"
	"slices"
	"testing"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/host"
	"pgregory.net/rapid"
)

func TestCopiesInEveryDirection(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s := gpu.NewStream()
		for _, move := range []func(dst, src any){gpu.Copy, s.CopyAsync} {
			for _, slice := range []func(int) []int16{gpu.Pinned[int16], gpu.Mapped[int16], func(n int) []int16 { return make([]int16, n) }} {
				for _, n := range []int{0, 1, 1001, 300_000} {
					in, out, a, b := slice(n), slice(n), gpu.Alloc[int16](n), gpu.Alloc[int16](n)
					gpu.Random(in)
					move(a, in)
					move(b, a)
					move(out, b)
					s.Sync()
					equal(t, out, in...)
				}
			}
		}
	})
}

func TestUploadAndDownloadOfLargeSlices(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		for _, n := range []int{0, 3, 8<<20 - 1, 8 << 20, 27<<20 + 5} {
			in := make([]byte, n+1)[1:]
			gpu.Random(in)
			b := gpu.Upload(in)
			plain := make([]byte, n)
			gpu.Copy(plain, b)
			equal(t, plain, in...)
			equal(t, b.Download(), in...)
			gpu.NewStream().Memset(b.Slice(n/2, n), 7) // Download comes after earlier work
			gpu.Fill(in[n/2:], 7)
			equal(t, b.Download(), in...)
		}
	})
}

func TestRectangles(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s, size := gpu.NewStream(), rapid.IntRange(0, 9)
		rapid.Check(t, func(r *rapid.T) {
			w, h := size.Draw(r, "width"), size.Draw(r, "height")
			from, via, to := w+size.Draw(r, "from"), w+size.Draw(r, "via"), w+size.Draw(r, "to")
			move := rapid.SampledFrom([]func(any, int, any, int, int, int){gpu.Copy2D, s.Copy2DAsync}).Draw(r, "call")
			src, got, want := make([]int32, from*h), make([]int32, to*h), make([]int32, to*h)
			gpu.Random(src, 1)
			for y := range h {
				copy(want[y*to:][:w], src[y*from:])
			}
			a, b := gpu.Alloc[int32](via*h), gpu.Alloc[int32](w*h)
			move(a, via, src, from, w, h)
			move(b, w, a, via, w, h)
			move(got, to, b, w, w, h)
			s.Sync()
			if !slices.Equal(got, want) {
				r.Fatalf("got %v, want %v", got, want)
			}
		})
		// One column of a matrix can be copied to another.
		m := gpu.Upload([]int32{1, 2, 3, 4})
		gpu.Copy2D(m.Slice(1, 4), 2, m, 2, 1, 2)
		equal(t, m.Download(), 1, 1, 3, 3)
	})
}

func TestMappedMemoryNeedsNoCopy(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		xs := gpu.Mapped[float32](4)
		gpu.Iota(xs)
		gpu.Launch(kernel("scale"), gpu.Grid(1, 2), xs[1:3], 2, 10)
		gpu.Sync()
		equal(t, xs, 0, 10, 20, 3)
	})
}

func TestPooledMemoryStallsNothing(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		busy, s := gpu.NewStream(), gpu.NewStream()
		in, out := pinned[float32](1, 2), gpu.Pinned[float32](2)
		s.FreeAsync(gpu.AllocAsync[float32](s, 2))
		release := block(busy)
		b := gpu.AllocAsync[float32](s, 2)
		s.CopyAsync(b, in)
		s.Launch(kernel("scale"), gpu.Grid(1, 2), b, 2, 3)
		s.CopyAsync(out, b)
		s.FreeAsync(b)
		s.Sync()
		if busy.Done() {
			t.Error("the other stream was waited for")
		}
		release()
		equal(t, out, 3, 6)
		refused(t, func() { b.Download() }, "freed")
		gpu.AllocAsync[float32](s, 2).Free()
	})
}

func TestFreesWaitForTheDevice(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		b, xs, s := gpu.Alloc[byte](1), pinned(1, 2), gpu.NewStream(gpu.NonBlocking)
		for _, free := range []func(){b.Free, func() { gpu.FreePinned(xs) }} {
			busyFor(s, long/10)
			if free(); !s.Done() {
				t.Error("the free returned while a kernel ran")
			}
		}
		b.Free()
		if equal(t, xs, 1, 2); gpu.IsPinned(xs) {
			t.Error("the slice is still pinned")
		}
	})
}

func TestGarbageIsNotFreedUnderWork(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s := gpu.NewStream()
		host.Allocations()
		release := block(s)
		for range 40 { // well past what makes a collection due
			gpu.Alloc[byte](16 << 20)
			gpu.Pinned[byte](100)
			runtime.GC()
		}
		if s.Done() {
			t.Error("an allocation waited for the device")
		}
		release()
		gpu.Sync()
		before, _ := gpu.MemInfo()
		gpu.Alloc[byte](1)
		if after, _ := gpu.MemInfo(); after < before+400<<20 {
			t.Errorf("free memory went from %d to %d once the device was idle", before, after)
		}
	})
}

func TestPinnedSliceOutlivesItsVariableDuringACopy(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		const n = 1 << 18
		s, b := gpu.NewStream(), gpu.Alloc[byte](n)
		release := block(s)
		s.CopyAsync(b, pinned(slices.Repeat([]byte{9}, n)...))
		for range 8 {
			runtime.GC()
			gpu.Fill(make([]byte, n+4096), 1)
		}
		release()
		equal(t, b.Download(), slices.Repeat([]byte{9}, n)...)
	})
}

func TestReallocatingNeverExhaustsMemory(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		free, _ := gpu.MemInfo()
		s := gpu.NewStream()
		var x *gpu.Buffer[byte]
		for range 8 {
			if err := gpu.Try(func() { x = gpu.Alloc[byte](int(free / 4)) }); err != nil {
				t.Fatal(err)
			}
			s.Memset(x.Slice(0, 8), 1)
			busyFor(s, long/10) // the device is never idle
		}
		x.Free()
		host.Allocations()
	})
}

func TestCaps(t *testing.T) {
	inOwnProcess(t, []string{"GPUNB_MAX_DEVICE_MEMORY=16MiB", "GPUNB_MAX_PINNED_MEMORY= 4 m"}, func(t *testing.T) {
		var b *gpu.Buffer[byte]
		var xs []byte
		for range 10 {
			b, xs = gpu.Alloc[byte](7<<20), gpu.Pinned[byte](3<<19)
		}
		refused(t, func() { gpu.Alloc[byte](10 << 20) }, "GPUNB_MAX_DEVICE_MEMORY", "16 MiB", "OUT_OF_MEMORY")
		refused(t, func() { gpu.AllocAsync[byte](gpu.NewStream(), 10<<20) }, "GPUNB_MAX_DEVICE_MEMORY")
		refused(t, func() { gpu.Mapped[byte](3 << 20) }, "GPUNB_MAX_PINNED_MEMORY", "4 MiB")
		if free, total := gpu.MemInfo(); free != 9<<20 || total != 16<<20 {
			t.Errorf("MemInfo() = %d, %d", free, total)
		}
		big := make([]byte, 7<<20)
		gpu.Random(big)
		b.Upload(big) // with no room to stage it
		equal(t, b.Download(), big...)
		runtime.KeepAlive(xs)
	}, nil)
}
