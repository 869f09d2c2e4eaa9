package export

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/kernel/internal/cell"
)

var rounds = flag.Int("rounds", 150, "how many mixed notebooks to try")

// accepted reports whether a session compiles the cells.
func accepted(cells []string) bool {
	s := cell.NewSession(nil)
	for i, code := range cells {
		if s.Restore(code, i+1, 1) != nil {
			return false
		}
	}
	return true
}

// Notebooks are edited by moving, repeating and joining cells, and by renaming. Whatever
// then compiles in a session must export.
func TestWhatCompilesInASessionExports(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	list := slices.DeleteFunc(sequences(t), func(s sequence) bool {
		return regexp.MustCompile(`(?m)^[%!]|expect-error`).MatchString(strings.Join(s.Cells, "\n"))
	})
	word := regexp.MustCompile(`\b[a-zA-Z]\b|\brun\b`)
	tried := 0
	for range *rounds {
		cells := slices.Concat(list[r.IntN(len(list))].Cells, list[r.IntN(len(list))].Cells)
		for range r.IntN(3) {
			switch i, j := r.IntN(len(cells)), r.IntN(len(cells)); r.IntN(3) {
			case 0:
				cells = append(cells, cells[i])
			case 1:
				cells[i] += "\n" + cells[j]
			default:
				from, to := word.FindString(cells[i]), []string{"x", "T", "time", "len", "show", "os", word.FindString(cells[j])}[r.IntN(7)]
				for k := range cells {
					cells[k] = word.ReplaceAllStringFunc(cells[k], func(w string) string { return map[bool]string{true: to, false: w}[w == from] })
				}
			}
		}
		if !accepted(cells) {
			continue
		}
		tried++
		if _, err := Notebook(notebookOf(cells...), "mixed.ipynb"); err != nil {
			t.Errorf("%v in\n%s", err, strings.Join(cells, "\n===\n"))
		}
	}
	if tried < *rounds/4 {
		t.Errorf("only %d notebooks compiled", tried)
	}
}
