package counters_test

import (
	_ "embed" // the kernels
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/check"
	"github.com/gpunb/gpunb/gpu/counters"
)

// These tests run on the simulator, or on a card under GPUNB_DEVICE=cuda.
func TestMain(m *testing.M) {
	if os.Getenv("GPUNB_DEVICE") == "" && os.Setenv("GPUNB_DEVICE", "sim") != nil {
		os.Exit(1)
	}
	m.Run()
}

//go:embed testdata/twins.cu
var source string

var module = sync.OnceValue(func() *gpu.Module { return gpu.Compile(source) })

type launch struct {
	kernel string
	shape  gpu.Shape
	n      int
}

type twins struct {
	rule           string
	faulty, mended launch
	says           string // a part of the faulty one's Fix
}

// allTwins returns the pairs for a matrix of that side, or for as many elements in a row.
func allTwins(side int) []twins {
	n := side * side
	row := func(kernel string) launch { return launch{kernel, gpu.Cover(n, 256), n} }
	square := func(kernel string) launch { return launch{kernel, gpu.Cover2D(side, side, 32, 8), side} }
	tiles := func(kernel string) launch { return launch{kernel, gpu.Grid2D(side/32, side/32, 32, 8), side} }
	shared := gpu.Current().Properties().SharedPerBlock
	return []twins{
		{"uncoalesced", square("down"), square("across"), "Swap the roles: work `c` out"},
		{"uncoalesced", square("transpose"), tiles("padded"), "Go through a tile"},
		{"uncoalesced", launch{"stretches", gpu.Cover(n/8, 128), n}, launch{"strides", gpu.Cover(n/8, 128), n}, "interleave the threads"},
		{"bank-conflict", tiles("tiled"), tiles("padded"), "declare `tile[32][33]`"},
		{"bank-conflict", row("spaced"), row("halves"), "`if (t < h) s[t] += s[t + h];`"},
		{"divergence", row("everyOther"), row("halves"), "`if (t < h) s[t] += s[t + h];`"},
		{"divergence", row("byThread"), row("byWarp"), "the same for all 32 threads"},
		{"divergence", row("byLane"), row("byWarp"), "the same for all 32 threads"},
		{"atomic-contention", row("oneTotal"), row("blockTotals"), "thread 0 call `atomicAdd` once"},
		{"atomic-contention", row("oneCounter"), row("blockCounters"), "thread 0 call `atomicAdd` once"},
		{"small-grid", launch{"strides", gpu.Grid(2, 256), n}, row("strides"), "launch more blocks"},
		{"low-occupancy", launch{"twice", gpu.Cover(n, 32), n}, row("twice"), "blocks of 256 threads"},
		{"low-occupancy", launch{"staged", gpu.Cover(n, 64).Shared(shared), n}, launch{"staged", gpu.Cover(n, 256).Shared(1024), n}, "Ask only for what a block uses"},
		{"double-precision", row("literals"), row("singles"), "`0.75f` for `0.75`, `1.5f` for `1.5`"},
		{"register-spill", row("indexed"), row("inColumns"), "as `bins[40][256]`"},
	}
}

// sides are the sizes to try: one that the simulator runs at once, and on a card a course's too.
func sides() []int {
	if gpu.Current().Simulated() {
		return []int{256}
	}
	return []int{256, 2048}
}

// count runs a launch that breaks a rule, or none, and returns its report and its output.
func (l launch) count(t *testing.T, elements int, rule string) (*counters.Report, []float32) {
	t.Helper()
	values := make([]float32, elements)
	for i := range values {
		values[i] = float32(i % 7 % 3)
	}
	out, in, k := gpu.Upload(make([]float32, elements)), gpu.Upload(values), module().Kernel(l.kernel)
	r := gpu.Counters(func() { gpu.Launch(k, l.shape, out, in, l.n) })
	keep(t, rule, r)
	return r, out.Download()
}

func TestEachRuleTellsAFaultyKernelFromItsTwin(t *testing.T) {
	untried := counters.Rules()
	for _, side := range sides() {
		for _, c := range allTwins(side) {
			untried = slices.DeleteFunc(untried, func(rule string) bool { return rule == c.rule })
			t.Run(c.faulty.kernel, func(t *testing.T) {
				faulty, want := c.faulty.count(t, side*side, c.rule)
				mended, got := c.mended.count(t, side*side, "")
				if c.mended.kernel != "byWarp" { // which deals the elements out anew
					check.Close(got, want, 1e-5)
				}
				c.judge(t, faulty, mended)
			})
		}
	}
	if len(untried) > 0 {
		t.Errorf("no twins for %v", untried)
	}
}

func (c twins) judge(t *testing.T, faulty, mended *counters.Report) {
	t.Helper()
	line := 1 + slices.IndexFunc(strings.Split(source, "\n"), func(text string) bool { return strings.HasSuffix(text, "// "+c.faulty.kernel) })
	found := faulty.Findings()
	if len(found) != 1 || found[0].Rule != c.rule || found[0].Line != line || !strings.Contains(found[0].Fix, c.says) ||
		found[0].Gain <= 0 || found[0].Gain+found[0].Predicted != faulty.Time() {
		t.Errorf("want only %s, at line %d, with a gain and %q:\n%v", c.rule, line, c.says, faulty)
	} else {
		t.Logf("%v, estimated %v, mended %v", faulty.Time(), found[0].Predicted, mended.Time())
	}
	if len(mended.Findings()) > 0 {
		t.Errorf("the twin has findings:\n%v", mended)
	}
}

func TestGoodKernelsHaveNoFindings(t *testing.T) {
	for _, side := range sides() {
		n, half := side*side, side/2
		for _, l := range []launch{
			{"twice", gpu.Cover(n-1000, 256), n - 1000},
			{"twice", gpu.Grid(1, 32), 20},
			{"down", gpu.Grid2D(1, 1, 16, 16), 16},
			{"oneTotal", gpu.Grid(1, 256), 256},
			{"broadcast", gpu.Cover(n, 256), n},
			{"stencil", gpu.Cover2D(side-6, side-6, 16, 16), side - 6},
			{"stencil", gpu.Cover2D(side, side, 8, 8), side},
			{"halves", gpu.Cover(n, 64), n},
			{"product", gpu.Cover2D(half, half, 16, 16), half},
			{"tiledProduct<16>", gpu.Cover2D(half, half, 16, 16), half},
			{"tiledProduct<32>", gpu.Cover2D(half, half, 32, 32), half},
			{"rowSums", gpu.Cover(32*side, 128), side},
			{"histogram", gpu.Grid(256, 256), n},
		} {
			if r, _ := l.count(t, n, ""); len(r.Findings()) > 0 {
				t.Errorf("%v:\n%v", l.shape, r)
			}
		}
	}
}
