package counters_test

import (
	_ "embed" // the kernels
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/check"
	"github.com/gpunb/gpunb/gpu/counters"
)

//go:embed testdata/advice.cu
var adviceSource string

func TestAdviceFitsTheCode(t *testing.T) {
	if !gpu.Current().Simulated() {
		t.Skip("the sizes and figures are the simulated card's")
	}
	const n, short = 1 << 18, 1 << 13
	m, values := gpu.Compile(adviceSource), make([]float32, n)
	for i := range values {
		values[i] = float32(i % 7 % 3)
	}
	in := gpu.Upload(values)
	run := func(l launch) (*counters.Report, []float32) {
		out, k := gpu.Upload(make([]float32, n)), m.Kernel(l.kernel)
		return gpu.Counters(func() { gpu.Launch(k, l.shape, out, in, l.n) }), out.Download()
	}
	one, tiles := gpu.Grid(1, 1), gpu.Cover2D(512, 512, 16, 16)
	for _, c := range []struct {
		launch
		says, never string // parts of the findings, between bars
		followed    launch
	}{
		{launch{"serialSum", one, short}, "If no turn|part of `s`|`atomicAdd` in place", "scan", launch{"spreadSum", gpu.Grid(1056, 256), short}},
		{launch{"prefix", one, short}, "needs `s` from|parallel scan", "step by", launch{}},
		{launch{"recurrence", one, short}, "needs `o` from", "step by", launch{}},
		{launch{"serialMap", one, short}, "If no turn|step by", "only a part", launch{}},
		{launch{"blockSum", gpu.Grid(1, 128), n}, "Each block then has only a part|blocks of 128 threads", "scan", launch{}},
		{launch{"masked", gpu.Cover(short, 256), n}, "`int which = ((int)a[(i + k * 256) % n] * k) & 63;`|blocks of 192|`c[64][192]`", "[64][256]", launch{}},
		{launch{"narrow<16>", tiles, 512}, "`t[16][W + 2]`|then takes 1 wavefront.|rows takes 2", "W + 1", launch{"narrow<18>", tiles, 512}},
		{launch{"table", gpu.Cover(n, 256), n}, "at most 264 blocks", "slot", launch{"ownTable", gpu.Grid(264, 256), n}},
		{launch{"ownTable", gpu.Cover(n, 256), n}, "pass their tables|on `o[threadIdx.x]`|at most 264 blocks", "on `s[", launch{"ownTable", gpu.Grid(264, 256), n}},
		{launch{"compact", gpu.Cover(n, 256), n}, "`base + mine`", "__shfl", launch{}},
		{launch{"softmax", gpu.Cover(n/16, 256), 16}, "give a row to a warp", "interleave", launch{}},
	} {
		t.Run(c.kernel, func(t *testing.T) {
			r, want := run(c.launch)
			text := r.Kernels()[0].Verdict
			for _, f := range r.Findings() {
				text += "\n" + f.Cause + " " + f.Fix
			}
			if mustSay(t, text, strings.Split(c.says, "|")...); strings.Contains(text, c.never) {
				t.Errorf("%q in:\n%s", c.never, text)
			}
			if t.Log(text); c.followed.kernel != "" {
				after, got := run(c.followed)
				check.Equal(got, want)
				if k := after.Kernels()[0]; k.SharedLoadWavefronts != k.SharedLoadIdeal || c.kernel != "serialSum" && (len(after.Findings()) > 0 || after.Time() >= r.Time()) {
					t.Errorf("after %v:\n%v", r.Time(), after)
				}
			}
		})
	}
}

func TestWideLoadsAreNoConflict(t *testing.T) {
	for kernel, side := range map[string]int{"tiledProduct<16>": 16, "tiledProduct<32>": 32} {
		r, _ := launch{kernel, gpu.Cover2D(64, 64, side, side), 64}.count(t, 64*64, "")
		check.Wavefronts(r, 1)
		mustSay(t, r, "(ideal")
	}
}
