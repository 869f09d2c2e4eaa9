package export

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/protocol"
)

// An export ends by type-checking the whole program, so these would build.
func TestEveryBundledNotebookExports(t *testing.T) {
	found := 0
	err := filepath.WalkDir("../../../notebooks", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".ipynb" || strings.Contains(path, "checkpoints") {
			return err
		}
		nb, err := protocol.ReadNotebook(path)
		if err == nil {
			_, err = Notebook(nb, path)
		}
		if found++; err != nil {
			t.Errorf("%s: %v", path, err)
		}
		return nil
	})
	if err != nil || found == 0 {
		t.Errorf("found %d notebooks: %v", found, err)
	}
}

func TestExperimentRunsAsAProgram(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "beside.cuh"), []byte("__global__ void nothing() {}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	m, err := Notebook(notebookOf(
		"markdown:# Scaling\r\n+build x\n*/ //go:embed",
		"%device sim:t4",
		"%%writefile by.h\n#define BY(x) ((x) * FACTOR)",
		"%%cuda -D 'FACTOR=3'\n#include \"by.h\"\n__device__ float by(float x) { return BY(x); }",
		"%%cuda\n#include \"beside.cuh\"\nnamespace ns { __global__ void scale(float *x) { x[threadIdx.x] = by(x[threadIdx.x]); } }",
		"%time dev := gpu.Upload([]float32{1, 2})",
		"%%timeline -engines tr\ns := gpu.NewStream()\ns.Launch(ns_scale, gpu.Grid(1, 2), dev)\ndev.Len()",
		"%timeit -n 3 -bytes 1KiB -o r s.Launch(nothing, gpu.Grid(1, 1))",
		"product := gpu.Alloc[float32](4)\n%timeit -n 2 -baseline r blas.MatMul(s, product, dev, dev, 2, 1, 2)",
		"%occupancy ns_scale 96",
		"fmt.Println(`values`, dev.Download(), tr.Elapsed() > 0, len(r.Seconds()))",
	), filepath.Join(folder, "scaling.ipynb"))
	if err != nil {
		t.Fatal(err)
	}
	dir := saveForBuilding(t, m)
	got := command(t, dir, "go", "run", "-ldflags=-s -w", ".")
	if want := `(?s)^Using .*T4.*s \(simulated\)\n2\n.*compute.*Launch\(nothing.*FLOP/s · [\d.]+% of s.Launch.*\b96\b.*values \[3 6\] true 3\n$`; !regexp.MustCompile(want).MatchString(got) {
		t.Errorf("got:\n%s\nwant %s", got, want)
	}
	if png, err := os.ReadFile(filepath.Join(dir, outputFolder, "001.png")); err != nil || !bytes.HasPrefix(png, []byte("\x89PNG")) {
		t.Errorf("the timeline was not saved: %v", err)
	}
	if !bytes.Contains(m.Files["main.go"], []byte("// # Scaling\n")) || m.Files["cuda/cell3.cu"] == nil || len(m.Notes) > 0 {
		t.Errorf("notes %q for:\n%s", m.Notes, m.Files["main.go"])
	}
}
