package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpunb/gpunb/protocol"
)

// pytest runs a file of testdata with the kernel installed for it, and returns its output.
func pytest(t *testing.T, file string) string {
	t.Helper()
	need(t, "pytest", "jupyter")
	t.Parallel()
	dir := t.TempDir()
	gpunb(t, "install", "--prefix", dir).expect(t, 0)
	gpunb(t, "examples", filepath.Join(dir, "course")).expect(t, 0)
	cmd := exec.Command("pytest", "-q", "-s", "-p", "no:cacheprovider", "--basetemp", filepath.Join(dir, "tmp"), filepath.Join("testdata", file))
	cmd.Env = append(os.Environ(), "JUPYTER_PATH="+filepath.Join(dir, "share", "jupyter"), "COURSE="+filepath.Join(dir, "course"),
		"GPUNB_DEVICE=sim", "PYTHONDONTWRITEBYTECODE=1")
	return outcomeOf(t, cmd).expect(t, 0, " passed").stdout
}

func lessons(t testing.TB) []string {
	paths, _ := filepath.Glob("../../notebooks/*.ipynb")
	if len(paths) < 12 {
		t.Fatalf("found only the lessons %v", paths)
	}
	return paths
}

// lessonDir returns a new folder with the files that lessons read.
func lessonDir(t testing.TB) string {
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "traces"), os.DirFS("../../notebooks/traces")); err != nil {
		t.Fatal(err)
	}
	return dir
}

// The slowest lessons get smaller sizes here; TestExportedProgramPrintsWhatTheNotebookDoes runs them unchanged.
// The time limit only ends a hang: beside other tests, a lesson takes several times what BenchmarkLessons shows.
func TestLessonsRunOnTheSimulator(t *testing.T) {
	smaller := map[string][]string{
		"01-overlap.ipynb":         {"-p", "n=1048576"},
		"03-asynchrony.ipynb":      {"-p", "n=1048576"},
		"04-transfers.ipynb":       {"-p", "largest=8388608"},
		"06-launch-overhead.ipynb": {"-p", "layers=16"},
		"07-occupancy.ipynb":       {"-p", "n=262144"},
	}
	for _, path := range lessons(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			nb, copied := readNotebook(t, path), filepath.Join(lessonDir(t), "lesson.ipynb")
			receipts := receiptAfterEachCheck(t, nb)
			if len(receipts) == 0 {
				t.Error("the lesson doesn't check its results")
			}
			nb.Cells = eachTwice(nb.Cells)
			if err := nb.WriteFile(copied); err != nil {
				t.Fatal(err)
			}
			args := append([]string{"run", copied, "-o", copied, "--device", "sim", "--cell-timeout", "3m"}, smaller[filepath.Base(path)]...)
			gpunb(t, args...).expect(t, 0, append(receipts, "simulated")...)
			if !drawsPicture(readNotebook(t, copied)) {
				t.Error("the lesson draws no picture")
			}
		})
	}
}

// With no GPU, each lesson should take under 30 s.
func BenchmarkLessons(b *testing.B) {
	for _, path := range lessons(b) {
		b.Run(filepath.Base(path), func(b *testing.B) {
			b.Setenv("XDG_CACHE_HOME", b.TempDir()) // as on a first run
			copied := filepath.Join(lessonDir(b), "lesson.ipynb")
			if err := readNotebook(b, path).WriteFile(copied); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				gpunb(b, "run", "-q", copied, "--device", "sim").expect(b, 0)
			}
		})
	}
}

// eachTwice repeats every code cell, as a reader does who runs it again. Tags go with the repeat, so that parameters follow both.
func eachTwice(cells []*protocol.NotebookCell) (twice []*protocol.NotebookCell) {
	for _, c := range cells {
		if c.Type == "code" {
			twice = append(twice, &protocol.NotebookCell{Type: c.Type, Source: c.Source})
		}
		twice = append(twice, c)
	}
	return twice
}

// receiptAfterEachCheck makes every call of package check print a line once it has
// returned, which only one that holds does. It returns those lines.
func receiptAfterEachCheck(t *testing.T, nb *protocol.Notebook) (receipts []string) {
	call := regexp.MustCompile(`(?m)^\s*check\.[A-Z]\w*\(.*\)$`)
	for i, c := range nb.Cells {
		if c.Type != "code" {
			continue
		}
		if len(call.FindAllString(c.Source, -1)) != strings.Count(c.Source, "check.") {
			t.Fatalf("cell %d: give each check a line of its own, so that this test can follow it", i+1)
		}
		c.Source = call.ReplaceAllStringFunc(c.Source, func(line string) string {
			receipt := fmt.Sprintf("check %d, in cell %d, holds", len(receipts)+1, i+1)
			receipts = append(receipts, receipt)
			return fmt.Sprintf("%s; fmt.Println(%q)", line, receipt)
		})
	}
	return receipts
}

func drawsPicture(nb *protocol.Notebook) bool {
	for _, c := range nb.Cells {
		for _, output := range c.Outputs {
			if data, _ := output["data"].(map[string]any); data["image/png"] != nil {
				return true
			}
		}
	}
	return false
}

func TestLessonsHoldSmallOutputsFromARealCard(t *testing.T) {
	for _, path := range lessons(t) {
		// A lesson that only reads a card's traces opens no device.
		if d := provenanceOf(t, path).Device; d == nil && !strings.Contains(readFile(t, path), "trace.Load(") || d != nil && d.Simulated {
			t.Errorf("%s was last run on %+v", path, d)
		}
		if size := len(readFile(t, path)); size > 600<<10 {
			t.Errorf("%s has %d kB", path, size>>10)
		}
	}
}

// Where a lesson makes the change that a finding asks for, its stored outputs must bear the prediction out.
func TestLessonsKeepTheirPredictions(t *testing.T) {
	const figure = `([\d.]+ [µm]s)`
	for _, c := range []struct{ lesson, predicts, shows string }{
		{"00-tour", "", `\n\[?`},
		{"01-overlap", "serial: ", "8 chunks, by chunk: "},
		{"02-know-your-card", "one stream: ", "all three: "},
		{"02-know-your-card", "pageable memory: ", "all three: "},
		{"02-know-your-card", "default stream: ", "a stream each: "},
		{"07-occupancy", "one stream: ", "eight streams: "},
	} {
		var text string
		for _, cell := range readNotebook(t, "../../notebooks/"+c.lesson+".ipynb").Cells {
			for _, output := range cell.Outputs {
				data, _ := output["data"].(map[string]any)
				text += "\n" + fmt.Sprint(data["text/plain"])
			}
		}
		last := func(pattern string) time.Duration {
			found := regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1)
			if found == nil {
				t.Fatalf("%s shows no %s", c.lesson, pattern)
			}
			d, _ := time.ParseDuration(strings.ReplaceAll(found[len(found)-1][1], " ", "")) // the pattern matches only durations
			return d
		}
		predicted, took := last(c.predicts+`The run took .*?, and could take `+figure), last(c.shows+figure+" elapsed")
		off := math.Abs(float64(predicted)/float64(took) - 1)
		if t.Logf("pair: predicted %d µs, took %d µs, error %.1f%%", predicted.Microseconds(), took.Microseconds(), 100*off); off > 0.2 {
			t.Errorf("%s predicts %v, and then shows %v", c.lesson, predicted, took)
		}
	}
}

// nbgrader's test has the wrong answers. These are right, but racy or no better than the given kernel.
func TestIdleAndRacyKernelsEarnNoMarks(t *testing.T) {
	for _, c := range []struct{ exercise, answer, old, racy string }{
		{exercise: "7-coalesce-it", answer: "shade := slowShade"},
		{exercise: "8-transpose-it", answer: "transpose := slowTranspose"},
		{exercise: "9-sum-it", answer: "dot := slowDot"},
		{exercise: "10-tile-it", answer: "product := slowProduct"},
		{exercise: "8-transpose-it", old: "__syncthreads();"},
		{exercise: "9-sum-it", old: "atomicAdd(total, s[0])", racy: "*total += s[0]"},
		{exercise: "10-tile-it", old: "bs[k][x];\n    __syncthreads();", racy: "bs[k][x];"},
	} {
		nb, copied := readNotebook(t, "../../notebooks/exercises/"+c.exercise+".ipynb"), filepath.Join(t.TempDir(), "answer.ipynb")
		for _, cell := range nb.Cells {
			if strings.Contains(cell.Source, "BEGIN SOLUTION") {
				cell.Source = cmp.Or(c.answer, strings.Replace(cell.Source, c.old, c.racy, 1))
			}
		}
		graded := len(nb.Cells) - 2
		for _, cell := range nb.Cells[graded:] {
			cell.Metadata["tags"] = []any{"raises-exception"}
		}
		if err := nb.WriteFile(copied); err != nil {
			t.Fatal(err)
		}
		gpunb(t, "run", "-q", copied, "-o", copied).expect(t, 0)
		for _, cell := range readNotebook(t, copied).Cells[graded:] {
			if !slices.ContainsFunc(cell.Outputs, func(output map[string]any) bool { return output["output_type"] == "error" }) {
				t.Errorf("%+v passes:\n%s", c, cell.Source)
			}
		}
	}
}

func TestNbclient(t *testing.T) { pytest(t, "test_nbclient.py") }

func TestNbgrader(t *testing.T) {
	need(t, "nbgrader")
	pytest(t, "test_nbgrader.py")
}
