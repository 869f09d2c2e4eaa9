package export

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/kernel/internal/cell"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/show"
)

var rounds = flag.Int("rounds", 150, "how many mixed notebooks to try")

// mixed returns a notebook that has been edited as they are: by moving, repeating and
// joining cells, and by renaming.
func mixed(r *rand.Rand, list []sequence) []string {
	word := regexp.MustCompile(`\b[a-zA-Z]\b|\brun\b`)
	cells := slices.Concat(list[r.IntN(len(list))].Cells, list[r.IntN(len(list))].Cells)
	for range r.IntN(4) {
		switch i, j := r.IntN(len(cells)), r.IntN(len(cells)); r.IntN(4) {
		case 0:
			cells = append(cells, cells[i])
		case 1:
			cells[i] += "\n" + cells[j]
		case 2:
			cells[i], cells[j] = cells[j], cells[i]
		default:
			from, to := word.FindString(cells[i]), []string{"x", "T", "time", "len", "show", "os", word.FindString(cells[j])}[r.IntN(7)]
			for k := range cells {
				cells[k] = word.ReplaceAllStringFunc(cells[k], func(w string) string { return map[bool]string{true: to, false: w}[w == from] })
			}
		}
	}
	return cells
}

// interpret runs cells in a session until one fails, and returns what they printed.
func interpret(t *testing.T, cells []string) (stdout string, failure *front.Error) {
	out, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	if err != nil {
		t.Fatal(err)
	}
	defer func(old *os.File) { os.Stdout = old }(os.Stdout)
	os.Stdout = out
	s := cell.NewSession(nil)
	for i := 0; i < len(cells) && failure == nil; i++ {
		var values []any
		p, err := s.Prepare(cells[i], i+1, 1)
		if err == nil {
			values, err = p.Run()
		}
		failure, _ = errors.AsType[*front.Error](err)
		if len(values) > 0 {
			fmt.Println(show.Text(values...))
		}
	}
	text, err := os.ReadFile(out.Name())
	if err := errors.Join(err, out.Close()); err != nil {
		t.Fatal(err)
	}
	return string(text), failure
}

// A notebook that a session refuses is refused in the same words. Any other becomes a
// program that prints what the session does, unless a note says that it may not.
func TestExportAgreesWithASession(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	list := slices.DeleteFunc(sequences(t), func(s sequence) bool {
		return regexp.MustCompile(`(?m)^[%!]|expect-error`).MatchString(strings.Join(s.Cells, "\n"))
	})
	var programs []sequence
	refused := 0
	for range *rounds {
		cells := mixed(r, list)
		name := strings.Join(cells, "\n===\n")
		stdout, failure := interpret(t, cells)
		if failure != nil {
			cells = cells[:failure.Cell]
		}
		got, want := "accepted", "accepted"
		if failure != nil && failure.Name != front.Panic {
			want = fmt.Sprintf("cell %d: line %d: %s", failure.Cell, failure.Line, failure.Message)
			refused++
		}
		m, err := Notebook(notebookOf(cells...), "mixed.ipynb")
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s\nexport:  %s\nsession: %s", name, got, want)
		} else if failure == nil && len(m.Notes) == 0 {
			programs = append(programs, sequence{Name: name, Cells: cells, Stdout: stdout, withResults: true})
		}
	}
	if refused < *rounds/10 || len(programs) < *rounds/3 {
		t.Errorf("only %d notebooks were refused, and %d compared", refused, len(programs))
	}
	testPrograms(t, programs)
}
