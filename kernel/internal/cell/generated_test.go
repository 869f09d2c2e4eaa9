package cell

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/progen"
)

var (
	programs  = flag.Int("programs", 200, "how many generated programs to compare with go run")
	firstSeed = flag.Int("seed", 0, "the seed of the first generated program")
)

// goRun returns what a main package prints.
func goRun(t *testing.T, source string, flags ...string) string {
	t.Helper()
	if _, err := exec.LookPath("go"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("no Go toolchain to compare with")
	}
	file := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(file, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	cmd := exec.Command("go", slices.Concat([]string{"run"}, flags, []string{file})...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go run: %v\n%s", err, stderr.String())
	}
	return string(out)
}

// firstDifference returns the first lines that differ.
func firstDifference(got, want string) (string, string) {
	a, b := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return a[i], b[i]
		}
	}
	return strings.Join(a[min(len(a), len(b)):], "\n"), strings.Join(b[min(len(a), len(b)):], "\n")
}

// A process can declare only so many methods, so a long run is made of several
// of up to 2,000 programs.
func TestGeneratedProgramsAgreeWithGoRun(t *testing.T) {
	const batchSize = 200
	refused, differ := 0, 0
	for done := 0; done < *programs && differ < 10; done += batchSize {
		batch := make([]progen.Program, min(batchSize, *programs-done))
		for i := range batch {
			batch[i] = progen.Generate(*firstSeed + done + i)
		}
		wanted := strings.Split(goRun(t, progen.File(batch), "-gcflags=-N -l"), progen.Separator)
		s := NewSession(nil) // a program's names are its own, but instances of generics are shared
		if _, err := execute(s, 0, progen.Prelude); err != nil {
			t.Fatal(err)
		}
		for i, p := range batch {
			var err error
			got, _ := capture(t, func() {
				for n, code := range p.Cells {
					if _, err = execute(s, n+1, code); err != nil {
						return
					}
				}
			})
			if e, ok := errors.AsType[*front.Error](err); ok && e.Name == front.Unsupported {
				refused++
			}
			if err != nil || got != wanted[i] {
				differ++
				got, want := firstDifference(got, wanted[i])
				t.Errorf("seed %d: error %v\n got %s\nwant %s", p.Seed, err, got, want)
				if *programs == 1 {
					t.Log(strings.Join(p.Cells, "// next cell\n"))
				}
			}
		}
	}
	t.Logf("%d programs: %d differ, %d of them refused", *programs, differ, refused)
}
