package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/bench"
	"github.com/gpunb/gpunb/gpu/blas"
	"github.com/gpunb/gpunb/gpu/check"
	"github.com/gpunb/gpunb/gpu/trace"
)

// multiplies holds a product against the definition. Its values are small integers, so every sum is exact until it is stored.
func multiplies[T blas.Float](t *testing.T, round func(float32) T, m, k, n int) {
	t.Helper()
	random := rand.New(rand.NewPCG(uint64(m), uint64(n)))
	draw := func(count int) (values []float32, rounded []T) {
		for range count {
			v := float32(random.IntN(7) - 2)
			values, rounded = append(values, v), append(rounded, round(v))
		}
		return values, rounded
	}
	a, left := draw(m * k)
	b, right := draw(k * n)
	want := make([]T, m*n)
	for i := range want {
		var sum float32
		for l := range k {
			sum += a[i/n*k+l] * b[l*n+i%n]
		}
		want[i] = round(sum)
	}
	// The matrices are slices of one buffer, at addresses with no more alignment than their type's.
	all := gpu.Upload(slices.Concat(left[:1], left, right, slices.Repeat([]T{round(float32(math.NaN()))}, m*n), left[:1]))
	s, c := gpu.NewStream(), all.Slice(1+m*k+k*n, all.Len()-1)
	blas.MatMul(s, c, all.Slice(1, 1+m*k), all.Slice(1+m*k, 1+m*k+k*n), m, k, n)
	equal(t, all.Download(), slices.Concat(left[:1], left, right, want, left[:1])...)
}

func TestProducts(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		for _, d := range [][3]int{{1, 1, 1}, {2, 3, 4}, {37, 1, 5}, {1, 70, 33}, {513, 9, 3}, {3, 9, 515}, {5, 1030, 7}} {
			multiplies(t, func(f float32) float32 { return f }, d[0], d[1], d[2])
			multiplies(t, func(f float32) float64 { return float64(f) }, d[0], d[1], d[2])
			multiplies(t, gpu.NewHalf, d[0], d[1], d[2])
			multiplies(t, gpu.NewBFloat16, d[0], d[1], d[2])
		}
		s, c, inf := gpu.DefaultStream(), gpu.Alloc[float32](2), float32(math.Inf(1))
		blas.MatMul(s, c, gpu.Upload([]float32{0, 2}), gpu.Upload([]float32{inf}), 2, 1, 1)
		if got := c.Download(); got[0] == got[0] || got[1] != inf {
			t.Errorf("0 and 2 times infinity are %v", got)
		}
		// TF32 would drop the last bits.
		const n, fine = 128, 1 + 1.0/(1<<20)
		a, unit, square := gpu.Upload(slices.Repeat([]float32{fine}, n*n)), make([]float32, n*n), gpu.Alloc[float32](n*n)
		for i := range n {
			unit[i*n+i] = 1
		}
		blas.MatMul(s, square, a, gpu.Upload(unit), n, n, n)
		equal(t, square.Download(), a.Download()...)
	})
}

func TestWrongProducts(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s, x, c, freed := gpu.NewStream(), gpu.Upload(make([]float32, 12)), gpu.Alloc[float32](4), gpu.Alloc[float32](6)
		freed.Free()
		a, b := x.Slice(0, 6), x.Slice(6, 12)
		refused(t, func() { blas.MatMul(s, c, a, b, 3, 2, 3) }, "blas.MatMul", "c has 4 elements", "3 rows and 3 columns")
		refused(t, func() { blas.MatMul(s, c, a, x, 2, 3, 2) }, "b has 12 elements")
		refused(t, func() { blas.MatMul(s, c, a, b, -2, -3, -2) }, "each must be from 1")
		refused(t, func() { blas.MatMul(s, x.Slice(5, 9), a, b, 2, 3, 2) }, "overlaps")
		refused(t, func() { blas.MatMul(s, c, nil, b, 2, 3, 2) }, "a is a nil buffer")
		refused(t, func() { blas.MatMul(s, c, a, freed, 2, 3, 2) }, "b has been freed")
		refused(t, func() { blas.MatMul(nil, c, a, b, 2, 3, 2) }, "the stream is nil")
	})
}

// The capture comes first in its process, so it also has to load cuBLAS. The second shape makes cuBLAS split its work.
func TestProductsInGraphsAndTraces(t *testing.T) {
	inOwnProcess(t, nil, func(t *testing.T) {
		for _, k := range []int{16, 1 << 16} {
			const n = 16
			s, in, out := gpu.NewStream(), gpu.Pinned[float32](n*k), gpu.Pinned[float32](n*n)
			a, c := gpu.Alloc[float32](n*k), gpu.Alloc[float32](n*n)
			work := func() {
				s.CopyAsync(a, in)
				blas.MatMul(s, c, a, a, n, k, n)
				s.CopyAsync(out, c)
			}
			g := s.Capture(work)
			for i, f := range []func(){func() { s.Replay(g) }, work} {
				gpu.Fill(in, float32(i+1))
				tr := gpu.Trace(f)
				all := tr.Spans()
				slices.SortFunc(all, func(a, b trace.Span) int { return int(a.Start - b.Start) })
				if len(all) != 3 || g.Len() != 3 || all[1].Name != "blas.MatMul" || all[1].End <= all[1].Start || all[1].End > all[2].End || tr.Dropped() > 0 {
					t.Errorf("k=%d: a %v gave %+v", k, g, all)
				}
				equal(t, out, slices.Repeat([]float32{float32((i + 1) * (i + 1) * k)}, n*n)...)
			}
		}
	}, nil)
}

func TestProductsRace(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		const n = 64
		s, a, c := gpu.NewStreams(2), gpu.Upload(make([]float32, n*n)), gpu.Alloc[float32](n*n)
		for _, test := range []struct {
			other *gpu.Buffer[float32]
			wait  bool
			races bool
		}{{a, false, true}, {c, false, true}, {a, true, false}, {gpu.Alloc[float32](1), false, false}} {
			findings := gpu.Trace(func() {
				blas.MatMul(s[0], c, a, a, n, n, n)
				if test.wait {
					s[1].Wait(s[0].Record())
				}
				s[1].Memset(test.other, 0)
			}).Findings()
			if races := slices.ContainsFunc(findings, func(f trace.Finding) bool { return strings.Contains(f.Rule, "race") }); races != test.races {
				t.Errorf("%+v: %v", test, findings)
			}
		}
	})
}

func TestProductsFromManyGoroutines(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		const n, k = 8, 4096
		var all sync.WaitGroup
		for i := range 4 {
			s, a, c := gpu.NewStream(gpu.NonBlocking), gpu.Upload(slices.Repeat([]float32{float32(i)}, n*k)), gpu.Alloc[float32](n*n)
			gpu.Sync()
			all.Go(func() {
				for range 20 {
					blas.MatMul(s, c, a, a, n, k, n)
				}
				s.Sync()
				if got := c.Download(); slices.Min(got) != float32(i*i*k) || slices.Max(got) != float32(i*i*k) {
					t.Errorf("goroutine %d got %v", i, got)
				}
			})
		}
		all.Wait()
	})
}

// On the simulator the product is only timed at first, and must still be there when it is read.
func TestTimedProductCountsItsFLOPs(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		const n = 832
		s, a, c := gpu.NewStream(), gpu.Upload(slices.Repeat([]float32{1}, n*n)), gpu.Alloc[float32](n*n)
		multiply := func() { blas.MatMul(s, c, a, a, n, n, n) }
		g := s.Capture(multiply)
		for _, f := range []func(){multiply, func() { s.Replay(g) }} {
			r := bench.Run("cuBLAS", f, bench.Samples(6))
			if flops := r.GFLOPS() * 1e9 * r.Median().Seconds(); math.Abs(flops/(2*n*n*n)-1) > 1e-3 || !strings.Contains(r.String(), "FLOP/s") || !strings.Contains(r.String(), "on the device") {
				t.Errorf("%g FLOPs in %v", flops, r)
			}
		}
		s.Memset(a, 0)
		equal(t, c.Download(), slices.Repeat([]float32{n}, n*n)...)
	})
}

func TestCountersLeaveProductsOut(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s, a, c := gpu.NewStream(), gpu.Upload([]float32{3}), gpu.Alloc[float32](1)
		r := gpu.Counters(func() {
			blas.MatMul(s, c, a, a, 1, 1, 1)
			s.Launch(kernel("scale"), gpu.Grid(1, 32), c, 1, 2)
		})
		if len(r.Kernels()) != 1 || r.LeftOut() != 1 || !strings.Contains(r.String(), "1 call of blas.MatMul") {
			t.Error(r)
		}
		equal(t, c.Download(), 18)
	})
}

func TestSimulatedProductOfUnwrittenMemory(t *testing.T) {
	use(t, "sim")
	a, c := gpu.Alloc[float32](100), gpu.Alloc[float32](1)
	a.Slice(0, 77).Upload(make([]float32, 77))
	blas.MatMul(gpu.DefaultStream(), c, gpu.Upload(make([]float32, 100)), a, 1, 100, 1)
	defer func() {
		if p := fmt.Sprint(recover()); !strings.Contains(p, "element 77 of b, which was never written") {
			t.Error(p)
		}
	}()
	check.Equal(c.Download(), 0)
}

func TestCloseReleasesCuBLAS(t *testing.T) {
	inOwnProcess(t, nil, func(t *testing.T) {
		name := gpu.Current().Name()
		for range 2 {
			before, _ := gpu.MemInfo()
			a, c := gpu.Upload([]float32{3}), gpu.Alloc[float32](1<<28)
			blas.MatMul(gpu.DefaultStream(), c.Slice(0, 1), a, a, 1, 1, 1)
			equal(t, c.Slice(0, 1).Download(), 9)
			if err := gpu.Current().Close(); err != nil {
				t.Fatal(err)
			}
			use(t, name)
			if after, _ := gpu.MemInfo(); after < before-c.Bytes()/2 {
				t.Errorf("%d bytes were free, and after Close %d", before, after)
			}
		}
	}, nil)
}

func TestMissingCuBLAS(t *testing.T) {
	inOwnProcess(t, []string{"GPUNB_CUBLAS=/nowhere"}, func(t *testing.T) {
		a, c := gpu.Upload([]float32{3}), gpu.Alloc[float32](1)
		multiply := func() { blas.MatMul(gpu.DefaultStream(), c, a, a, 1, 1, 1) }
		if gpu.Current().Simulated() {
			multiply()
			equal(t, c.Download(), 9)
		} else {
			refused(t, multiply, "cuBLAS, which blas.MatMul calls, was not found", "GPUNB_CUBLAS")
		}
	}, nil)
}

func TestAddressesAndHandles(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s, other, x := gpu.NewStream(), gpu.NewStream(), gpu.Upload([]int32{1, 2, 3})
		poke := gpu.Compile("__global__ void poke(unsigned long long at) { *(int *)at = 7; }").Kernel("poke")
		s.Launch(poke, gpu.Grid(1, 1), x.Slice(1, 3).Address())
		equal(t, x.Download(), 1, 7, 3)
		if s.Handle() == 0 || s.Handle() == other.Handle() || gpu.DefaultStream().Handle() != 0 {
			t.Errorf("handles %#x, %#x and %#x", s.Handle(), other.Handle(), gpu.DefaultStream().Handle())
		}
		x.Free()
		s.Close()
		refused(t, func() { x.Address() }, "freed")
		refused(t, func() { s.Handle() }, "closed")
	})
}
