package trace

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func loadGolden(t *testing.T) *Trace {
	t.Helper()
	tr, err := Load("testdata/version1.trace")
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

func TestSaveAndLoad(t *testing.T) {
	tr, dir := loadGolden(t), t.TempDir()
	sizes := map[string]int64{}
	for _, name := range []string{"run.trace", "run.trace.gz"} {
		path := filepath.Join(dir, name)
		if err := tr.Save(path); err != nil {
			t.Fatal(err)
		}
		loaded, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(tr.Spans(), loaded.Spans()); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
		info, err := os.Stat(path)
		if err != nil {
			t.Fatal(err)
		}
		sizes[name] = info.Size()
	}
	if sizes["run.trace.gz"] >= sizes["run.trace"]/2 {
		t.Errorf("sizes %v: the second should be compressed", sizes)
	}

	if err := tr.Save(filepath.Join(dir, "missing", "run.trace")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("saving into a missing folder: %v", err)
	}
	if _, err := Load(filepath.Join(dir, "missing")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("loading a missing file: %v", err)
	}
	folder := filepath.Join(dir, "folder")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := tr.Save(folder); err == nil {
		t.Error("saving over a folder succeeded")
	}
	if left, _ := os.ReadDir(dir); len(left) != 3 {
		t.Errorf("the folder holds %v; want two traces and a folder", left)
	}
}

func TestSaveChrome(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.json")
	if err := loadGolden(t).SaveChrome(path); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var file struct {
		TraceEvents []struct {
			Ph, Name     string
			Pid, Tid, ID int
			Ts, Dur      float64
			Args         map[string]any
		}
	}
	if err := json.Unmarshal(data, &file); err != nil {
		t.Fatal(err)
	}
	names, phases := map[[2]int]any{}, map[string]int{}
	var kernel []any
	for _, e := range file.TraceEvents {
		phases[e.Ph]++
		if e.Ph == "M" {
			names[[2]int{e.Pid, e.Tid}] = e.Args["name"]
		} else if e.Name == "scale" {
			kernel = []any{names[[2]int{e.Pid, 0}], names[[2]int{e.Pid, e.Tid}], e.Ts, e.Dur, e.Args["line"], e.Args["waited for"]}
		}
	}
	want := []any{"NVIDIA H100 80GB HBM3 (simulated)", "default stream", 40.0, 560.0, "In[2]:4", "an event: upload at main.go:7"}
	if diff := cmp.Diff(want, kernel); diff != "" {
		t.Errorf("the kernel:\n%s", diff)
	}
	// 12 calls, a range and 4 timed operations, of which 3 have calls; 2 processes of 2 threads.
	if diff := cmp.Diff(map[string]int{"X": 17, "s": 3, "f": 3, "M": 6}, phases); diff != "" {
		t.Errorf("events by phase:\n%s", diff)
	}
}
