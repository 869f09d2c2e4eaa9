package kernel

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/gpunb/gpunb/kernel/internal/native"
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
		"a header in another folder, and a name that is mistaken": {
			"!mkdir sub", "", "%%writefile v.h\n__global__ void other() {}\n__device__ int one() { return 1; }", "Wrote…",
			"%%cuda\n#include \"v.h\"\n__device__ int two() { return 2 * one(); }\n#define inherited (oops)", "",
			"was := other\n%cd sub", "…",
			"%%cuda\n__global__ void set(int *x) { *x = two(); }", "", launch, "=> [2]", "was == other", "=> true",
			"%%cuda\nstruct A { int inherited; };\nstruct B : A { __device__ int get() { return inherited; } };", lends,
		},
		"a helper with a name of CUDA's": {
			"h| %%cuda\n__device__ int log2(int n) { return -n; }", lends,
			"k| %%cuda\n__global__ void set(int *x) { *x = log2(8.f); }",
			note("In this cell, log2 is CUDA's function, not the one at In[1]:2. To call that one, give it another name."), launch, "=> [3]",
			"h| %%cuda\n__device__ int myLog2(int n) { return -n; }", lends,
			"k| %%cuda\n__global__ void set(int *x) { *x = myLog2(8.f); }", "", launch, "=> [-8]",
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

func TestCellsImportTheNotebooksModule(t *testing.T) {
	if err := native.Available(); err != nil {
		t.Skip(err)
	}
	t.Parallel()
	const (
		imports = "i| import \"lab/util\"\nutil.Two()"
		changed = "lab/util has changed since it was imported, and cells still run the old code. Run In[3] again."
		mod     = "module lab\n\ngo 1.26\n\nrequire example.com/base v1.0.0\n\nreplace example.com/base => ../base\n"
	)
	n := newNotebook(t)
	files, err := txtar.FS(txtar.Parse([]byte("-- lab/go.mod --\n" + mod + `-- lab/util/u.go --
package util

import "example.com/base"

// Two is twice one.
func Two() int { return 2 * base.One() }

func At(i int) int { return []int{1}[i] }

type T int

func Same[E any](x E) E { return x }
-- base/go.mod --
module example.com/base
-- base/b.go --
package base

func One() int { return 1 }
`)))
	if err := errors.Join(err, os.CopyFS(n.dir, files)); err != nil {
		t.Fatal(err)
	}
	edits{
		imports, "Unsupported: …unless its go.mod is in the working directory…",
		"%cd lab", "…", imports, "=> 2",
		"f| func four() int { return 2 * util.Two() }\nx := four()\nvar old util.T", "",
		"util.At(3)", "Panic: …\n  u.go:8 in util.At  |  func At(i int)…In[5]:1…",
		"!sed -i 's/return 1/return oops/' ../base/b.go", note(changed), "1", "=> 1", "four()", note(changed) + "=> 4",
		imports, "CompileError: …base/b.go:3:25: undefined: oops…",
		"!sed -i 's/oops/10/' ../base/b.go", "", "four()", note("…Run In[9] again.") + "=> 4",
		imports, note(again("four (In[4])"), "…") + "=> 20", "four()", "=> 40",
		"var now util.T = old", "CompileError: …its package has been edited…",
		"type mine int\nutil.Same(mine(1))", "Unsupported: …cannot use lab/util.Same: …",
		`import "./util"`, "CompileError: …an import cannot name a folder…",
		"!cat go.mod; ls", mod + "go.mod\nutil\n",
	}.play(n)
	if got := n.ask(wire.Command{Verb: wire.Inspect, Cell: wire.Cell{Code: "util.Two"}, Offset: 8}).Text; !strings.HasSuffix(got, "Two is twice one.") {
		t.Errorf("help is %q", got)
	}
	if got := n.ask(wire.Command{Verb: wire.Complete, Cell: wire.Cell{Code: `import "lab/u`}, Offset: 13}).Matches; len(got) != 1 || got[0].Text != "lab/util" {
		t.Errorf("the paths are %v", got)
	}
	edits{"%cd ..", "…", fatal[0], "WorkerDied: …Restored: four…", "four()", "=> 40"}.play(n)
}
