package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpunb/gpunb/protocol"
)

// On the simulator even the times are the same.
func TestExportedProgramPrintsWhatTheNotebookDoes(t *testing.T) {
	need(t, "go")
	t.Parallel()
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	exercises, _ := filepath.Glob("../../notebooks/exercises/*.ipynb")
	if len(exercises) == 0 {
		t.Fatal("found no exercises")
	}
	// Only the names of places differ, and a program draws no progress bars and gives no receipts for magics.
	site := regexp.MustCompile(`(?m)(In\[\d+\]|main\.go|kernel\.cu)(:\d+)?|\bline \d+|^ {3,}\d+  `)
	bar := regexp.MustCompile(`(?m)^(.*\[#+\] \d+/\d+|(W|Overw)rote .* bytes\)|No __global__ function here.*)$`)
	words := func(text string) []string {
		return strings.Fields(bar.ReplaceAllString(site.ReplaceAllString(text, " site "), ""))
	}
	for _, path := range append(lessons(t), exercises...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			dir := lessonDir(t)
			ran := filepath.Join(dir, "ran.ipynb")
			gpunb(t, "run", "-q", path, "-o", ran, "--device", "sim").expect(t, 0)
			gpunb(t, "export", path, "-o", dir).expect(t, 0, "go run .")
			// Package export tests the module's copy of gpunb; the original is compiled already.
			outcomeOf(t, exec.Command("go", "-C", dir, "mod", "edit", "-replace", "github.com/gpunb/gpunb="+root)).expect(t, 0)
			program := exec.Command("go", "-C", dir, "run", "-ldflags=-s -w", ".")
			program.Env = append(os.Environ(), "GPUNB_DEVICE=sim")
			got := outcomeOf(t, program).expect(t, 0).stdout
			want := words(plainOutput(readNotebook(t, ran)))
			if diff := cmp.Diff(want, words(got)); diff != "" || len(want) == 0 {
				t.Errorf("(-notebook +program):\n%s", diff)
			}
		})
	}
}

func plainOutput(nb *protocol.Notebook) string {
	var b strings.Builder
	for _, c := range nb.Cells {
		for _, output := range c.Outputs {
			var text string
			if data, ok := output["data"].(map[string]any); ok {
				text, _ = protocol.JoinLines(data["text/plain"])
			} else if output["name"] == "stdout" {
				text, _ = protocol.JoinLines(output["text"])
			}
			if !strings.HasPrefix(text, "Note: ") { // a program gives its notices on standard error
				b.WriteString(text + "\n")
			}
		}
	}
	return b.String()
}

func TestExportMistakes(t *testing.T) {
	good, bad, dir := writeNotebook(t, "fmt.Println(1)"), writeNotebook(t, "x := 1", "\ny++"), t.TempDir()
	gpunb(t, "export", good).expect(t, 2, "-o DIR is missing")
	gpunb(t, "export", bad, "-o", dir).expect(t, 1, "cell 2: line 2: undefined: y")
	writeFile(t, filepath.Join(dir, "main.go"), "mine")
	gpunb(t, "export", good, "-o", dir).expect(t, 1, "main.go exists", "--force")
	gpunb(t, "export", good, "-o", dir, "--force").expect(t, 0)
}
