package cell

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPastedProgramsAgreeWithGoRun(t *testing.T) {
	files, err := filepath.Glob("testdata/programs/*.go")
	if err != nil || len(files) == 0 {
		t.Fatal("no programs", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			source, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			want := goRun(t, string(source))
			if got := runCells(t, []string{string(source)}); got != want {
				got, want := firstDifference(got, want)
				t.Errorf("\n got %s\nwant %s", got, want)
			}
		})
	}
}
