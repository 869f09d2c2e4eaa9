package kernel

import (
	_ "embed" // the kernels
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

//go:embed testdata/twins.txt
var goTwins string

var cudaWords = regexp.MustCompile("__|Idx|[a-z]Dim\\.[xyz]|atomic[A-Z]|#pragma|`(float|double|int) ?\\b[^(36]|\\df`|(if|for) \\(|C\\+\\+")

func TestCountersOfGoKernels(t *testing.T) {
	t.Parallel()
	n := newNotebook(t)
	n.expect(`func element(a []float32, r, c, n int) float32 {
	return a[r*n+c]
}
const side, all = 256, 256 * 256
values := make([]float32, all)
for i := range values { values[i] = float32(i % 7 % 3) }
in, row, square, tiles := gpu.Upload(values), gpu.Cover(all, 256), gpu.Cover2D(side, side, 32, 8), gpu.Grid2D(side/32, side/32, 32, 8)
func count(k *gpu.Kernel, s gpu.Shape, n int) (*counters.Report, []float32) {
	out := gpu.Upload(make([]float32, all))
	return gpu.Counters(func() { gpu.Launch(k, s, out, in, n) }), out.Download()
}`, "")
	n.expect(goTwins, "")
	for _, c := range []struct{ rule, faulty, mended, says string }{
		{"uncoalesced", "down, square, side", "across, square, side", "`in[r*n+c]`…work the column out from `X`"},
		{"uncoalesced", "transpose, square, side", "padded, tiles, side", "`tile := simt.Shared[[32][33]float32]()`…`t.Sync()`"},
		{"uncoalesced", "stretches, gpu.Cover(all/8, 128), all", "strides, gpu.Cover(all/8, 128), all", "step by `t.GridDim.X * t.BlockDim.X`"},
		{"uncoalesced", "ownRows, gpu.Cover(all/32, 64), 32", "warpRows, row, 32", "its own row of `in`…`t.Lane()`…`simt.ShuffleXor`"},
		{"bank-conflict", "tiled, tiles, side", "padded, tiles, side", "declare `tile := simt.Shared[[32][33]float32]()`"},
		{"bank-conflict", "spaced, row, all", "halves, row, all", "`if i < h { s[i] += s[i+h] }`"},
		{"divergence", "everyOther, row, all", "halves, row, all", "`if i%(2*h) == 0`…`for h := th.BlockDim.X / 2; h > 0; h /= 2`"},
		{"divergence", "byThread, row, all", "byWarp, row, all", "`switch t.Global.X % 4`…choose by `t.Warp()`"},
		{"atomic-contention", "oneTotal, row, all", "blockTotals, row, all", "call `simt.AtomicAdd` once"},
		{"small-grid", "strides, gpu.Grid(2, 256), all", "strides, row, all", "launch more blocks"},
		{"low-occupancy", "twice, gpu.Cover(all, 32), all", "twice, row, all", "blocks of 256 threads"},
		{"low-occupancy", "staged, gpu.Cover(all, 64).Shared(48<<10), all", "staged, row.Shared(1024), all", "Ask only for what a block uses"},
		{"double-precision", "literals, row, all", "singles, row, all", "`by := 0.75` makes a `float64`: write `float32(0.75)`"},
		{"register-spill", "indexed, row, all", "inColumns, row, all", "`bins := simt.Shared[[40][256]float32]()`: put `[t.Index.X]`"},
	} {
		name, _, _ := strings.Cut(c.faulty, ",")
		line := 1 + slices.IndexFunc(strings.Split(goTwins, "\n"), func(text string) bool { return strings.HasSuffix(text, "// "+name) })
		same := name != "byThread" // whose twin deals the elements out anew
		// Below 3 µs, latency may take the place of the work that is saved.
		got := n.expect(fmt.Sprintf(`faulty, want := count(%s); mended, got := count(%s)
fmt.Print(len(faulty.Findings()), mended.Findings(), mended.Time() < max(faulty.Time(), 3*time.Microsecond), gpu.MaxDiff(got, want) < 1e-4, faulty.Findings())`, c.faulty, c.mended),
			fmt.Sprintf("1 [] true %v [%s in %s at In[2]:%d: …%s…", same, c.rule, name, line, c.says))
		if word := cudaWords.FindString(got); word != "" {
			t.Errorf("%q in: %s", word, got)
		}
	}
	script{
		"r, _ := count(viaElement, square, side); fmt.Print(r)", "…func viaElement(…In[1]:2 …return a[r*n+c] …load 32 !…uncoalesced at In[1]:2 …",
		`r, _ = count(oneTotal, row, all); l := r.Kernels()[0].Lines; fmt.Print(l[2].Text, l[2].Instructions > 0)`, "simt.AtomicAdd(&out[0], in[i])…true",
		"indexed.Attributes().Local", "=> 160",
	}.play(n)
}

func TestChecksOfGoKernels(t *testing.T) {
	t.Parallel()
	n := newNotebook(t)
	n.expect("func bump(p *float32) { *p += 1 }", "")
	n.expect(`%%kernel
func unset(t simt.Thread, o []float32) { s := simt.Shared[[64]float32](); o[t.Index.X] = s[t.Index.X] }
func race(me simt.Thread, o []float32) { s := simt.Shared[[64]float32](); s[me.Index.X] = 1; o[me.Index.X] = s[me.Index.X^1] }
func skip(t simt.Thread, o []float32) { if t.Index.X < 5 { t.Sync() }; o[t.Index.X] = 1 }
func lanes(t simt.Thread, o []float32) { if t.Index.X < 5 { o[t.Index.X] = simt.Shuffle[float32](1, 0) }; t.Sync() }
func lost(t simt.Thread, long []float32) { bump(&long[0]) }
func most(t simt.Thread, o []float32) { o[0] = max(o[0], float32(t.Global.X)) }`, "")
	for kernel, want := range map[string]string{
		"unset": "of shared array s, which was never written…put t.Sync() after that",
		"race":  "of shared array s, …put me.Sync() (or, within one warp, me.SyncWarp()) between",
		"skip":  "waits at t.Sync(), but",
		"lanes": "must make the same call",
		"lost":  "at In[1]:1, …offset 0 of long (…use simt.AtomicAdd or",
		"most":  "use simt.AtomicMax in place of both>",
	} {
		n.expect("x := gpu.Upload(make([]float32, 64)); gpu.Launch("+kernel+", gpu.Grid(1, 64), x); _ = x.Download()", "…"+want+"…")
	}
}
