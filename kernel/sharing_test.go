package kernel

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/kernel/internal/wire"
)

func TestCUDACellsShareCode(t *testing.T) {
	const (
		lends  = "No __global__ function here. Later %%cuda cells can use: …"
		set    = "k| %%cuda\n__global__ void set(int *x) { *x = twice(Pair{1, 2}); }"
		launch = "x := gpu.Alloc[int32](1)\ngpu.Launch(set, gpu.Grid(1, 1), x)\nx.Download()"
	)
	helper := func(by string) string {
		return "h| %%cuda -DBY=" + by + "\nstruct Pair { int a, b; };\n__device__ int twice(Pair p) { return BY * (p.a + p.b); }"
	}
	device := cmp.Or(os.Getenv("GPUNB_DEVICE"), "sim")
	scripts := map[string]edits{
		"edits and a crash": {
			helper("2"), "No __global__ function here. Later %%cuda cells can use: Pair, twice\n", set, "", launch, "=> [6]",
			helper("2"), lends,
			helper("3"), lends + note(again("set (In[2])")),
			"h| %%cuda\n__device__ int twice(oops", "CompileError: …",
			fatal[0], "WorkerDied: …Restored: set\n…", launch, "=> [9]",
			helper("4"), lends + note(again("set (In[2])")), launch, "=> [12]",
			"%%cuda\n#include <stdio.h>\nint main() { printf(\"%d\", Pair{5, 6}.b); }", "6",
			"%%cuda\n__device__ int twice(Pair p) { return -1; }", lends + note("set was compiled before BY and twice changed. Run In[2] again."),
			"%reset", "", set, "CompileError: …Pair…",
		},
		"variables and lines": {
			"%%cuda\n__device__ int count;\n__device__ void put(float *x, int i) {\n  x[32 * i] = 1;\n}", lends,
			"%%cuda\n__global__ void k() { count++; }", "CompileError: …In[2]:2: error: this uses the variable count (In[1]:2). Cells cannot share…",
			"%%cuda\n\n__global__ void k(float *x) { put(x); }", "CompileError: …In[3]:3: error: …__global__ void k(float *x) { put(x); }…",
			"%%cuda\n__global__ void k(float *x) { put(x, blockIdx.x * 256 + threadIdx.x); }", "",
			"x := gpu.Alloc[float32](32 << 16)\nr := gpu.Counters(func() { gpu.Launch(k, gpu.Grid(256, 256), x) })\nfmt.Print(r)", "…In[1]:4…x[32 * i]…",
		},
	}
	if device == "sim" {
		scripts["variables and lines"] = append(scripts["variables and lines"], "gpu.Launch(k, gpu.Grid(1, 2), gpu.Alloc[float32](1)); gpu.Sync()", "GPUError: …In[1]:4…")
	}
	playEdits(t, device, scripts)
}

func TestEditingCUDAAndMagics(t *testing.T) {
	t.Parallel()
	n := newNotebook(t)
	n.expect("%%cuda\n// Halves.\n__device__ float halfOf(float x) { return x / 2; }", "No __global__…")
	ask := func(verb wire.Verb, code string) wire.Outcome {
		before, after, _ := strings.Cut(code, "‸")
		return n.ask(wire.Command{Verb: verb, Cell: wire.Cell{Code: before + after}, Offset: len(before)})
	}
	for code, want := range map[string]string{
		"%%cuda\n__global__ void k(float *x) { *x = halfO‸ }": "%%cuda\n__global__ void k(float *x) { *x = halfOf",
		"%%timeline\n%%cuda -DN=1\nint main() { cudaDeviceS‸": "%%timeline\n%%cuda -DN=1\nint main() { cudaDeviceSynchronize",
		"%%counters\n%%cuda\nvoid k() { threadIdx.‸\n}":       "%%counters\n%%cuda\nvoid k() { threadIdx.x",
		"%%cuda\n‸":             "%%cuda\nhalfOf",
		"%%cuda --u‸\nint x;":   "%%cuda --use_fast_math",
		"%device sim:h1‸":       "%device sim:h100",
		"%device ‸":             "%device auto",
		"%device c‸":            "%device cuda",
		"%%kernel -‸\nfunc f()": "%%kernel -unchecked",
		"%timeit -n 3 -w‸":      "%timeit -n 3 -warm",
	} {
		got := "nothing"
		if o := ask(wire.Complete, code); len(o.Matches) > 0 {
			got = code[:o.Start] + o.Matches[0].Text
		}
		if got != want {
			t.Errorf("%q became %q", code, got)
		}
	}
	if got := ask(wire.Inspect, "%%cuda\nvoid k() { halfOf(‸").Text; got != "__device__ float halfOf(float x)\nfrom In[1]:3\n\nHalves." {
		t.Errorf("help is %q", got)
	}
}
