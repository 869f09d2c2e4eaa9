package edit

import (
	"go/scanner"
	"go/token"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/kernel/internal/cell"
	"github.com/gpunb/gpunb/protocol"
)

// Whatever a lesson has after a dot is proposed there and has help, both while the cell
// is being typed and when it is edited afterwards.
func TestEverySelectorOfTheLessons(t *testing.T) {
	paths, _ := filepath.Glob("../../../notebooks/0[1-4]*.ipynb")
	tried := 0
	for _, path := range paths {
		nb, err := protocol.ReadNotebook(path)
		if err != nil {
			t.Fatal(err)
		}
		s := cell.NewSession(nil)
		for i, c := range nb.Cells {
			code := strings.TrimPrefix(c.Source, "%%timeline")
			if c.Type != "code" || strings.HasPrefix(code, "%") {
				continue
			}
			if code != c.Source {
				_, code, _ = strings.Cut(code, "\n")
			}
			prepared, err := s.Prepare(code, i, 1)
			if err != nil && strings.Contains(err.Error(), "undefined: ") {
				continue // it needs what a magic declares
			} else if err != nil {
				t.Fatalf("%s: %v", path, err)
			}
			for at, name := range selectors(code) {
				tried++
				for _, text := range []string{code, code[:at]} {
					if !slices.ContainsFunc(Complete(s, text, at).Matches, func(m Match) bool { return m.Text == name }) {
						t.Errorf("%s is not proposed after (%d of %d bytes)\n%s", name, at, len(text), code[max(0, at-150):at])
					}
				}
				if h, _ := Inspect(s, code, at); h.Name != name {
					t.Errorf("%s has the help %q", name, h)
				}
			}
			if err := s.Restore(code, i, 1); err != nil {
				t.Fatal(err)
			}
			// Restore takes over its variables. If they were collected first, later cells would find them lost.
			runtime.KeepAlive(prepared)
		}
	}
	if tried < 200 {
		t.Errorf("only %d selectors were tried", tried)
	}
}

func selectors(code string) map[int]string {
	found := map[int]string{}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", 1, len(code)), []byte(code), nil, 0)
	for previous := token.ILLEGAL; previous != token.EOF; {
		pos, tok, text := s.Scan()
		if previous == token.PERIOD && tok == token.IDENT {
			found[int(pos)-1] = text
		}
		previous = tok
	}
	return found
}
