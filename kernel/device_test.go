package kernel

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

const faultyKernels = `// These fail in three ways.
%%cuda
#include <assert.h>
__global__ void twice(float *x) { x[threadIdx.x] *= 2; }
__global__ void stray(float *x) { x[(1LL << 40) + threadIdx.x] = 1; }
__global__ void insist(float *x) { assert(x[0] < 0); }
__global__ void spin(float *x, long long n) { volatile float *v = x; while (n--) *v = *v; }`

// works needs a working device, the restored kernel, and host to be pinned still.
const works = `dev := gpu.Alloc[float32](4)
s := gpu.NewStream()
tr := gpu.Trace(func() {
	s.CopyAsync(dev, host[:4])
	s.Launch(twice, gpu.Grid(1, 4), dev)
	s.CopyAsync(tail, dev)
})
for _, f := range tr.Findings() { if f.Rule == "pageable-copy" { fmt.Print("not pinned ") } }
fmt.Print(name, " ", host[4:8])`

// TestCardFaults logs how long each fault keeps the device from the user.
func TestCardFaults(t *testing.T) {
	const turns = 20_000_000 // a few seconds
	n := newNotebookOn(t, "sim:t4")
	if got := n.run("%device cuda"); strings.Contains(got, "Error: ") {
		if strings.HasPrefix(os.Getenv("GPUNB_DEVICE"), "cuda") {
			t.Fatal(got)
		}
		t.Skip("needs a GPU: " + got)
	}
	n.grace = defaultGrace
	n.expect(faultyKernels, "…")
	n.expect("name := \"kept\"\nhost := gpu.Pinned[float32](1 << 20)\ngpu.Iota(host)\ntail := host[4:8]\ndev := gpu.Upload(host[:4])", "")
	const recovered = "…Restored: insist, spin, stray, twice\nValues kept: host, name, tail\nVariables lost: dev…"
	launch := "gpu.DefaultStream().Launch(%s, gpu.Grid(1, 1), dev%s)\n"
	spin := fmt.Sprintf(launch, "spin", fmt.Sprint(", ", turns)) + announce
	for _, c := range []struct{ name, code, want string }{
		{"illegal address", "\n" + fmt.Sprintf(launch, "stray", "") + "gpu.Sync()", "…GPUError: …stray at In[4]:2"},
		{"device assert", fmt.Sprintf(launch, "insist", "") + "gpu.Sync()", "…x[0] < 0…insist at In[…]:1"},
		{"fault that the cell catches", fmt.Sprintf(launch, "stray", "") + "_ = gpu.Try(gpu.Sync)", "…GPUError: …stray at In["},
		{"interrupted sync", spin + "gpu.Sync()", "…replaced…Interrupted: …spin at In["},
		{"blocked callback", "gpu.DefaultStream().Callback(func() { select {} })\n" + announce + "gpu.Sync()", "…Interrupted: …a callback that has not returned at In["},
		{"interrupted blocking copy", spin + "dev.Download()", "…Interrupted: …spin at In["},
	} {
		start := time.Now()
		t.Log(n.expect(c.code, c.want+recovered))
		replaced := time.Since(start)
		n.expect("dev := gpu.Upload(host[:4]); gpu.DefaultStream().Launch(twice, gpu.Grid(1, 4), dev); dev.Download()", "=> [0 2 4 6]")
		t.Logf("%s: a new worker after %v, and a working GPU cell after %v", c.name, replaced, time.Since(start))
	}
	n.expect(works, "kept [0 2 4 6]")
	n.expect("began := time.Now(); kernels.Empty(s); gpu.Sync(); _ = time.Since(began)", "") // no note on a card
	if got := n.run("gpu.Current()"); strings.Contains(got, "T4") {
		t.Errorf("%%device was not restored: %s", got)
	}
}

func TestSimulatorSurvivesItsKernels(t *testing.T) {
	t.Parallel()
	n := newNotebook(t)
	script{
		faultyKernels, "…",
		"dev := gpu.Upload([]float32{7})", "",
		// An interrupt leaves a kernel that has yet to start, and stops one that runs.
		"gpu.DefaultStream().Launch(spin, gpu.Grid(1, 1), dev, 1 << 60)\n" + announce + "for {}", "Interrupted: …",
		"gpu.Sync()", "…stopped kernel spin…Interrupted: …",
		"gpu.DefaultStream().Launch(stray, gpu.Grid(1, 1), dev); gpu.Sync()", "GPUError: …stray…",
		"dev.Download()", "=> [7]",
		// A copy that one cell queues has finished by the next, as on a card.
		"host := gpu.Pinned[float32](1); gpu.NewStream().CopyAsync(host, dev)", "",
		"host", "=> [7]",
	}.play(n)
}

func TestKernelsAndPinnedSlicesOutliveTheWorker(t *testing.T) {
	t.Parallel()
	n := newNotebook(t)
	script{
		"%device sim:t4", "…", "%device", "…",
		"%%cuda\n__global__ void twice(float *x) { x[0] = nope; }", "CompileError: …nope…",
		strings.Replace(faultyKernels, "*= 2", "*= 3", 1), "…",
		"func launch(b *gpu.Buffer[float32]) { gpu.DefaultStream().Launch(twice, gpu.Grid(1, 4), b) }", "",
		faultyKernels, "…",
		"name := \"kept\"\nhost := gpu.Pinned[float32](1 << 20)\ngpu.Iota(host)\ntail := host[4:8]\ndev := gpu.Upload(host[:4])", "",
	}.play(n)
	n.expectRetirement("…Restored: insist, launch, spin, stray, twice\nValues kept: host, name, tail\nVariables lost: dev\n…")
	script{works, "kept [0 2 4 6]", "launch(dev); dev.Download()", "=> [0 4 8 12]", "gpu.Current().Properties().Profile", "…t4…"}.play(n)
}

func TestDeviceAndHeadersAreFoundAgain(t *testing.T) {
	t.Parallel()
	script{
		`_, _ = gpu.Open("sim:k20c")`, "",
		"%%writefile by.h\n#define BY 5", "…",
		"%%cuda\n#include \"by.h\"\n__global__ void add(int *x) { *x += BY; }", "",
		"!mkdir other\n%cd other", "…",
		fatal[0], "…Restored: add\nNo variables were lost.",
		"x := gpu.Upload([]int32{1}); gpu.DefaultStream().Launch(add, gpu.Grid(1, 1), x); x.Download()", "=> [6]",
		"fmt.Print(gpu.Current().Name())\n!basename $(pwd)", "sim:k20cother\n",
	}.play(newNotebook(t))
}
