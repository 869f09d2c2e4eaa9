package cpu

import (
	"math"
	"slices"
	"testing"
	"unsafe"

	"pgregory.net/rapid"
)

func TestWork(t *testing.T) {
	r := newRig(t, readSource(t, "work.cu"), 1)
	x, _ := r.ints(1 << 16)
	y, _ := r.ints(1 << 16)
	const n, warps = 1024, 32

	// Instruction counts stand here in full, so that a compiler that changes them is noticed.
	want := Work{
		Blocks: 4, Threads: n, Warps: warps, Ops: 512, LongestOps: 16, LongestLoads: 2,
		Global: Traffic{ReadBytes: 8 * n, WriteBytes: 4 * n, Lines: 3 * warps, ReadSectors: n / 4, WriteSectors: n / 8, ReadFootprint: 8 * n, WriteFootprint: 4 * n},
	}
	if got := r.run("saxpy", 4, 256, y, x, n).Work; got != want {
		t.Errorf("saxpy:\n got %+v\nwant %+v", got, want)
	}
	want = Work{
		Blocks: 4, Threads: n, Warps: warps, Ops: 1438, Barriers: 36, LongestOps: 78, LongestLoads: 1, LongestBarriers: 9,
		Global:         Traffic{ReadBytes: 4 * n, WriteBytes: 16, Lines: warps + 4, ReadSectors: n / 8, WriteSectors: 4, ReadFootprint: 4 * n, WriteFootprint: 32},
		SharedAccesses: 4 * (256 + 3*255 + 1), SharedRequests: 4 * (8 + 3*12 + 1),
	}
	if got := r.run("reduce", 4, 256, y, x).Work; got != want {
		t.Errorf("reduce:\n got %+v\nwant %+v", got, want)
	}

	for _, c := range []struct{ stride, lines, sectors uint64 }{{0, 1, 1}, {1, 1, 4}, {2, 2, 8}, {8, 8, 32}, {32, 32, 32}} {
		if g := r.run("gather", 1, 32, y, x, c.stride).Work.Global; g.Lines != c.lines+1 || g.ReadSectors != c.sectors || g.ReadFootprint != 32*c.sectors {
			t.Errorf("a warp reading at stride %d: %+v", c.stride, g)
		}
	}
	for stride, cycles := range map[uint64]uint64{1: 1, 2: 2, 8: 8, 32: 32, 33: 1} {
		if got := r.run("banks", 1, 32, y, stride).Work.SharedRequests; got != cycles+1 {
			t.Errorf("a write at stride %d and a broadcast take %d cycles, want %d", stride, got, cycles+1)
		}
	}
	for stride, cycles := range map[uint64]uint64{1: 16, 8: 64} {
		if got := r.run("windows", 1, 32, y, stride).Work.SharedRequests; got != cycles {
			t.Errorf("overlapping windows at stride %d take %d cycles, want %d", stride, got, cycles)
		}
	}
	if w := r.run("chain", 1, 64, y, 10000).Work; w.LongestOps < 10000 || w.LongestOps > 12600 || w.Ops/2 != w.LongestOps || w.DoubleOps+w.SpecialOps != 0 {
		t.Errorf("10000 multiply-adds: %+v", w)
	}
	if w := r.run("doubleChain", 1, 32, y, 100).Work; w.DoubleOps < 200 || w.SpecialOps != 100 {
		t.Errorf("100 double-precision roots: %+v", w)
	}
	for mask, hottest := range map[uint64]uint64{0: warps, 3: n, 15: n / 4} {
		if w := r.run("tally", 4, 256, y, mask).Work; w.GlobalAtomics != n || w.HottestAtomics != hottest {
			t.Errorf("atomics on %d sectors: %+v", mask+1, w)
		}
	}
	if small, large := r.run("angles", 1, 32, y, 1000).Work.Ops, r.run("angles", 1, 32, y, 1e6).Work.Ops; large != small+220 {
		t.Errorf("the sine of a small angle takes %d instructions, and of a large one %d", small, large)
	}
}

func TestSpinsEndOnTheVirtualClock(t *testing.T) {
	r := newRig(t, readSource(t, "work.cu"), 2)
	addr, words := r.ints(2 * 8 * 256)
	took := unsafe.Slice((*uint64)(unsafe.Pointer(&words[0])), 8*256)
	const minute = 60e9
	w := r.run("spin", 8, 256, addr, minute, 0).Work
	if slices.Min(took) < minute || slices.Max(took) > minute*1.002 || math.Abs(float64(w.WaitCycles)/8/minute-1) > 0.002 || w.LongestOps > 100 {
		t.Errorf("a minute took from %d to %d cycles: %+v", slices.Min(took), slices.Max(took), w)
	}
	r.run("spin", 8, 256, addr, 8e6, 1e6)
	for i, got := range took {
		if want := 8e6 - 1e6*float64(i/256); float64(got) < want || float64(got) > 1.04*want {
			t.Fatalf("thread %d spun for %d cycles, want %v", i, got, want)
		}
	}
	for kernel, cycles := range map[string]uint64{"spinWriting": minute, "stamps": 1e6} {
		if w := r.run(kernel, 1, 32, addr, cycles).Work; math.Abs(float64(w.LongestWaitCycles)/float64(cycles)-1) > 0.002 {
			t.Errorf("%s for %d cycles: %+v", kernel, cycles, w)
		}
	}
	if w := r.run("spinOnTimer", 2, 64, 1e9).Work; math.Abs(float64(w.LongestWaitCycles)/1e9-1) > 0.002 {
		t.Errorf("a second on the timer: %+v", w)
	}
}

func TestResources(t *testing.T) {
	r := newRig(t, readSource(t, "work.cu"), 1)
	small, large := r.module.Kernels[0], r.module.Kernels[len(r.module.Kernels)-1]
	if small.StaticShared != 0 || small.MaxThreads != 0 || small.Registers < 8 || small.Registers > 16 {
		t.Errorf("saxpy: %+v", small)
	}
	if large.StaticShared != 6+40+400 || large.MaxThreads != 128 || large.Registers < 48 || large.Registers > 72 {
		t.Errorf("resources: %+v", large)
	}
}

// Whatever blocks do to each other, several cores must give what one gives.
func TestCoresChangeNothing(t *testing.T) {
	const blocks, threads, n = 96, 32, 96 * 32
	text := readSource(t, "work.cu")
	one, many := newRig(t, text, 1), newRig(t, text, 4)
	sideBySide := uint64(0)
	rapid.Check(t, func(t *rapid.T) {
		kernel := rapid.SampledFrom([]string{"move", "moveBytes", "lateAtomic", "latePrint"}).Draw(t, "kernel")
		from := rapid.MapOfN(rapid.IntRange(0, n-1), rapid.Int32Range(0, n-1), 0, 2).Draw(t, "from")
		to := rapid.MapOfN(rapid.IntRange(0, n-1), rapid.Int32Range(0, n-1), 0, 2).Draw(t, "to")
		run := func(r *rig) ([]int32, Result) {
			var addrs []uint64
			for _, changes := range []map[int]int32{nil, from, to} {
				addr, values := r.ints(n + 1)
				for i := range values {
					values[i] = int32(i)
				}
				for i, v := range changes {
					values[i] = v
				}
				addrs = append(addrs, addr)
			}
			return r.view(addrs[0], n+1), r.run(kernel, blocks, threads, addrs...)
		}
		want, wantResult := run(one)
		got, result := run(many)
		if !slices.Equal(got, want) || result.Work != wantResult.Work || string(result.Output) != string(wantResult.Output) {
			t.Fatalf("several cores gave %+v\nand one %+v", result, wantResult)
		}
		if independent := kernel[0] == 'm' && len(from)+len(to) == 0; independent && result.sideBySide != blocks {
			t.Fatalf("only %d independent blocks ran side by side", result.sideBySide)
		}
		sideBySide += result.sideBySide
	})
	if sideBySide == 0 {
		t.Error("no block ran beside another")
	}
}

func benchmark(b *testing.B, kernel string) {
	const n = 1 << 22
	for _, c := range []struct {
		name    string
		workers int
	}{{"one core", 1}, {"all cores", 0}} {
		b.Run(c.name, func(b *testing.B) {
			r := newRig(b, readSource(b, "work.cu"), c.workers)
			x, _ := r.ints(n)
			y, _ := r.ints(n)
			r.run(kernel, n/256, 256, y, x, n)
			for b.Loop() {
				r.run(kernel, n/256, 256, y, x, n)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/n, "ns/thread")
		})
	}
}

func BenchmarkSaxpy(b *testing.B)     { benchmark(b, "saxpy") }
func BenchmarkReduction(b *testing.B) { benchmark(b, "reduce") }

func BenchmarkEmptyLaunch(b *testing.B) {
	r := newRig(b, readSource(b, "work.cu"), 0)
	r.run("saxpy", 1, 1, 0, 0, 0)
	for b.Loop() {
		r.run("saxpy", 1, 1, 0, 0, 0)
	}
}
