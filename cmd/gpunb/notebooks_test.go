package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// pytest runs a file of testdata with the kernel installed for it, and returns its output.
func pytest(t *testing.T, file string) string {
	t.Helper()
	need(t, "pytest", "jupyter")
	dir := t.TempDir()
	gpunb(t, "install", "--prefix", dir).expect(t, 0)
	gpunb(t, "examples", filepath.Join(dir, "course")).expect(t, 0)
	cmd := exec.Command("pytest", "-q", "-s", "-p", "no:cacheprovider", "--basetemp", filepath.Join(dir, "tmp"), filepath.Join("testdata", file))
	cmd.Env = append(os.Environ(), "JUPYTER_PATH="+filepath.Join(dir, "share", "jupyter"), "COURSE="+filepath.Join(dir, "course"),
		"GPUNB_DEVICE=sim", "PYTHONDONTWRITEBYTECODE=1")
	return outcomeOf(t, cmd).expect(t, 0, " passed").stdout
}

func lessons(t *testing.T) []string {
	paths, _ := filepath.Glob("../../notebooks/*.ipynb")
	if len(paths) < 8 {
		t.Fatalf("found only the lessons %v", paths)
	}
	return paths
}

// A lesson checks its own results, so it passes by running to its end. The time
// limit is the course's promise for a machine with no GPU.
func TestLessonsRunOnTheSimulator(t *testing.T) {
	for _, path := range lessons(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			out := filepath.Join(t.TempDir(), "out.ipynb")
			gpunb(t, "run", path, "-o", out, "--device", "sim", "--timeout", "30s").expect(t, 0, "simulated")
			if text := readFile(t, out); !strings.Contains(text, "image/png") || !strings.Contains(text, "check.") {
				t.Error("a lesson must draw a picture and check its results")
			}
		})
	}
}

func TestLessonsHoldSmallOutputsFromARealCard(t *testing.T) {
	for _, path := range lessons(t) {
		if d := provenanceOf(t, path).Device; d == nil || d.Simulated {
			t.Errorf("%s was last run on %+v", path, d)
		}
		if size := len(readFile(t, path)); size > 600<<10 {
			t.Errorf("%s has %d kB", path, size>>10)
		}
	}
}

func TestNbclient(t *testing.T) { pytest(t, "test_nbclient.py") }

func TestNbgrader(t *testing.T) {
	need(t, "nbgrader")
	pytest(t, "test_nbgrader.py")
}
