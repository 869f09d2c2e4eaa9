package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/kernels"
)

const tunedSource = `
#define EACH 1 // values for a thread
__constant__ float by[1];
template <int Slow> __global__ void times(float *out, const float *in, int n) {
  static_assert(EACH != 5, "not five");
  for (long long start = clock64(); clock64() - start < Slow * 100000;) {}
  int first = (blockIdx.x * blockDim.x + threadIdx.x) * EACH;
  for (int i = first; i < first + (EACH == 3 ? 2 : EACH) && i < n; i++) out[i] = by[0] * in[i];
}
__global__ void twice(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= 2;
}`

var tuned = sync.OnceValue(func() *gpu.Module { return gpu.Compile(tunedSource, "-DUNUSED=1") })

func ramp(n int, by float32) []float32 {
	xs := make([]float32, n)
	for i := range xs {
		xs[i] = by * float32(i)
	}
	return xs
}

func failures(t *Table) map[string]string {
	all := map[string]string{}
	for _, f := range t.Failures {
		all[fmt.Sprint(f.At)] = f.Err.Error()
	}
	return all
}

func TestTuneFindsTheFastestRightCandidate(t *testing.T) {
	const n = 300
	k, in, want := tuned().Kernel("times"), gpu.Upload(ramp(n, 1)), ramp(n, 3)
	gpu.Copy(k.Symbol("by"), []float32{3})
	launch := func(out *gpu.Buffer[float32], c Candidate) {
		if c.Get("block") != 7 {
			gpu.Launch(c.Kernel, gpu.Cover(n/c.Get("EACH"), c.Get("block")), out, in, n)
		}
	}
	axes := []Axis{Over("block", 64, 7, 2048), Over("EACH", 2, 3, 5).AsDefine(), Over("Slow", 1, 0).AsTemplate()}
	// With EACH=3 a third of the output is left alone, which must show whatever it held.
	half := slices.Clone(want)
	half[0] = -1
	for _, initial := range [][]float32{make([]float32, n), want, half} {
		out := gpu.Upload(initial)
		found := Tune(k, axes, func(c Candidate) { launch(out, c) }, Expect(out, want, 1e-6), Samples(6), Budget(time.Hour))
		if found.Best.String() != "block=64 EACH=2 Slow=0" || len(found.Table.Results) != 2 || found.Table.Best() != found.Table.At(64, 2, 0) {
			t.Fatal(found)
		}
		failed := failures(found.Table)
		for at, reason := range map[string]string{"[64 3 0]": "elements differ", "[64 3 1]": "elements differ", "[64 5 0]": "not five", "[2048 2 1]": "1024"} {
			if !strings.Contains(failed[at], reason) {
				t.Errorf("%s failed with %q, want %q", at, failed[at], reason)
			}
		}
		for _, text := range []string{found.String(), found.HTML()} {
			for _, words := range []string{"Best: block=64 EACH=2 Slow=0", "Tried all 18 candidates: 2 matched the reference, 12 failed, 4 launched nothing.", "block=64 EACH=3 Slow=0 failed: "} {
				if !strings.Contains(text, words) {
					t.Errorf("no %q in %.2000s", words, text)
				}
			}
		}
		if !slices.Equal(out.Download(), initial) || len(found.PNG()) == 0 {
			t.Error("the output was not put back, or there is no chart")
		}
		if launch(out, found.Best); !slices.Equal(out.Download(), want) {
			t.Errorf("the best gives %v", out.Download())
		}
	}
}

func TestTuneInPlace(t *testing.T) {
	const n = 100
	x := gpu.Upload(ramp(n, 1))
	found := Tune(tuned().Kernel("twice"), []Axis{Over("block", 32, 64, 128)}, func(c Candidate) {
		gpu.Launch(c.Kernel, gpu.Grid(2, c.Get("block")), x, n)
	}, Expect(x, ramp(n, 2), 0), Samples(2))
	if failed := failures(found.Table); len(failed) != 1 || !strings.Contains(failed["[32]"], "36 of 100 elements differ; the first is [64]: got 64, want 128") {
		t.Error(found)
	}
}

func TestTuneStopsAtItsBudget(t *testing.T) {
	var axes []Axis
	for i := range 12 {
		axes = append(axes, Doubling(fmt.Sprint("a", i), 1, 512))
	}
	found := Tune(kernels.Kernel("empty"), axes, func(c Candidate) {
		time.Sleep(2 * time.Millisecond)
		gpu.Launch(c.Kernel, gpu.Grid(c.Get("a11"), 32))
	}, Budget(time.Millisecond))
	if s := found.String(); !strings.Contains(s, "Tried 1 of 1,000,000,000,000 candidates") || !strings.Contains(s, "No output was checked") ||
		!strings.Contains(s, `"a10" had no effect`) || strings.Contains(s, `"a11"`) {
		t.Error(s)
	}
}

func TestTuneRefuses(t *testing.T) {
	header := filepath.Join(t.TempDir(), "size.h")
	if err := os.WriteFile(header, []byte("#define SIZE 4\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	fixed := gpu.Compile(fmt.Sprintf("#include %q\nconstexpr int TILE = 2;\n__global__ void k(float *x) { *x = SIZE * TILE; }", header)).Kernel("k")
	x, twice, block := gpu.Upload([]float32{1}), tuned().Kernel("twice"), []Axis{Over("block", 32)}
	launch := func(c Candidate) { gpu.Launch(c.Kernel, gpu.Grid(1, 1), x, 1) }
	for want, f := range map[string]func(){
		"there are no axes":        func() { Tune(twice, nil, launch) },
		"the kernel is nil":        func() { Tune(nil, block, launch) },
		"two axes are called":      func() { Tune(twice, append(block, block...), launch) },
		"never uses each":          func() { Tune(twice, []Axis{Over("each", 1).AsDefine()}, launch) },
		"is not a template":        func() { Tune(twice, []Axis{Over("N", 1).AsTemplate()}, launch) },
		"times is a template":      func() { Tune(tuned().Kernel("times"), block, launch) },
		"a header defines SIZE":    func() { Tune(fixed, []Axis{Over("SIZE", 8).AsDefine()}, launch) },
		"make it a #define":        func() { Tune(fixed, []Axis{Over("TILE", 8).AsDefine()}, launch) },
		`there is no axis "Block"`: func() { Tune(twice, block, func(c Candidate) { c.Get("Block") }) },
		"launched twice itself": func() {
			Tune(twice, []Axis{Over("EACH", 2).AsDefine()}, func(Candidate) { gpu.Launch(twice, gpu.Grid(1, 1), x, 1) })
		},
		"gave the device no work":  func() { Tune(twice, block, func(Candidate) {}) },
		"got 2, want 3":            func() { Tune(twice, block, launch, Expect(x, []float32{3}, 0)) },
		"float64":                  func() { Tune(twice, block, launch, Expect(x, []float64{2}, 0)) },
		"the same length":          func() { Expect(x, []float32{}, 0) },
		"Download a buffer":        func() { Expect(x, x, 0) },
		"only Tune takes Expect":   func() { Run("", func() {}, Expect(x, []float32{2}, 0)) },
		"a sweep compiles nothing": func() { Sweep("", Over("N", 1).AsDefine(), func(int) {}) },
		"the name of a macro":      func() { Over("a b", 1).AsDefine() },
	} {
		x.Upload([]float32{1})
		if got := panicOf(f); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func panicOf(f func()) (text string) {
	defer func() { text = fmt.Sprint(recover()) }()
	f()
	return ""
}

// Whatever it is told is best, a search deals each point once. Told the truth about a bowl, it soon reaches the bottom.
func TestSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var axes []Axis
		var bottom []int
		steps := 0
		for i, n := range rapid.SliceOfN(rapid.IntRange(1, 6), 1, 4).Draw(t, "lengths") {
			axes, bottom = append(axes, Over(fmt.Sprint(i), []int{0, 1, 2, 3, 4, 5}[:n]...)), append(bottom, rapid.IntRange(0, n-1).Draw(t, "bottom"))
			steps += n - 1
		}
		height := func(at []int) (sum int) {
			for i := range at {
				sum += max(at[i]-bottom[i], bottom[i]-at[i])
			}
			return sum
		}
		s, each, seen := newSearch(axes), rapid.IntRange(1, 4).Draw(t, "batch"), map[string]bool{}
		var best []int
		for len(seen) < s.size {
			batch := s.next(best, each)
			if len(batch) == 0 || best != nil && height(best) > 0 && len(seen) > explored+each+steps*(2*len(axes)+each) {
				t.Fatalf("after %d of %d points the best is %v, and the next %v", len(seen), s.size, best, batch)
			}
			for _, at := range batch {
				if seen[fmt.Sprint(at)] {
					t.Fatalf("%v came twice", at)
				}
				if seen[fmt.Sprint(at)] = true; best == nil || height(at) < height(best) {
					best = at
				}
			}
		}
	})
}

func TestSweepKeepsItsOtherPoints(t *testing.T) {
	empty := kernels.Kernel("empty")
	launch := func(block, more int) { gpu.Launch(empty, gpu.Grid(1, block*(1+more))) }
	table := Sweep("blocks", Over("block", 256, 2048, 512, 1024), func(block int) { launch(block, 0) }, Samples(2))
	if len(table.Results) != 3 || len(table.Failures) != 1 || !strings.Contains(table.String(), "block=2048 failed: Launch empty: a block of 2048") ||
		!strings.Contains(table.HTML(), "block=2048 failed") || !strings.Contains(panicOf(func() { table.At(2048) }), "over the card's limit") {
		t.Error(table)
	}
	for _, table := range []*Table{
		table,
		Sweep2("lines", Over("block", 256, 512, 1024), Over("more", 0, 1, 9), launch, Samples(2)),
		Sweep2("bars", Labels("block", "none", "one", "two"), Over("more", 0, 600), launch, Samples(2)),
		Sweep2("heat", Over("block", 128, 256), Over("more", 0, 1, 2, 3, 4, 5, 6), launch, Samples(2)),
	} {
		x, y := table.chartAxes()
		for i, r := range table.points(x, y) {
			if at := []int{x.values[i%len(x.values)], y.values[i/len(x.values)]}[:len(table.axes)]; (r == nil) != (failures(table)[fmt.Sprint(at)] != "") || r != nil && !slices.Equal(r.At, at) {
				t.Errorf("%s has %v at %v", table.name, r, at)
			}
		}
		if len(table.Failures) == 0 || len(table.PNG()) == 0 {
			t.Errorf("no failures or no chart: %v", table)
		}
	}
	if got := panicOf(func() { Sweep("all", Over("block", 2048, 4096), func(block int) { launch(block, 0) }) }); !strings.Contains(got, "a block of 2048") {
		t.Errorf("a sweep with no result gave %q", got)
	}
}

func TestFLOPsAndBaselines(t *testing.T) {
	timed := func(name string, seconds, flops float64, baseline *Result) *Result {
		return &Result{Name: name, method: onDevice, samples: []float64{seconds}, issue: []float64{0}, flops: flops, baseline: baseline}
	}
	fast := timed("<lib>", 1e-3, 4e9, nil)
	for want, r := range map[string]*Result{
		"4 TFLOP/s · 0 ":               fast,
		"500 GFLOP/s · 12.5% of <lib>": timed("same work", 8e-3, 4e9, fast),
		"2 TFLOP/s · 50% of <lib>":     timed("more work", 4e-3, 8e9, fast),
		"device · 200% of plain":       timed("no FLOPs", 1e-3, 0, timed("plain", 2e-3, 0, nil)),
	} {
		if !strings.Contains(r.String(), want) {
			t.Errorf("no %q in %v", want, r)
		}
	}
	if page := Collect(timed("mine", 8e-3, 4e9, fast), fast).HTML(); !strings.Contains(page, "of &lt;lib&gt;") || !strings.Contains(page, ">100%<") || !strings.Contains(page, ">12.5%<") {
		t.Error(page[strings.Index(page, "<details"):])
	}
	busy := func() { kernels.Busy(gpu.DefaultStream(), 100*us) }
	if r := Run("", busy, Baseline(fast), Samples(2)); r.flops != 4e9 || r.Share() < 9 || r.Share() > 10.1 {
		t.Errorf("the baseline's FLOPs were not taken: %v", r)
	}
	if r := Sweep("", Over("n", 3), func(int) { busy() }, FLOPsAt(func(n, _ int) int { return 2 * n }), Baseline(fast), Samples(2)).At(3); r.flops != 6 {
		t.Errorf("the point's own FLOPs were not taken: %v", r)
	}
}
