package cell

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/kernel/internal/front"
)

// transcript runs cells and returns, joined by "|", each one's results or error.
func transcript(t *testing.T, s *Session, cells ...string) string {
	t.Helper()
	var parts []string
	capture(t, func() {
		for i, code := range cells {
			values, err := execute(s, i+1, code)
			if e, ok := errors.AsType[*front.Error](err); ok {
				parts = append(parts, fmt.Sprintf("%s %d:%d", e.Name, e.Cell, e.Line))
				t.Log(e)
			} else if len(values) > 0 {
				parts = append(parts, strings.TrimSpace(fmt.Sprintln(values...)))
			}
		}
	})
	return strings.Join(parts, "|")
}

type notebookCase struct {
	name, want string
	cells      []string
}

func notebook(name, want string, cells ...string) notebookCase {
	return notebookCase{name, want, cells}
}

func testNotebooks(t *testing.T, cases ...notebookCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := transcript(t, NewSession(nil), c.cells...); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}
