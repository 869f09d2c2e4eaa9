package cell

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
)

// capture returns what run writes to standard output and to standard error.
func capture(t testing.TB, run func()) (stdout, stderr string) {
	t.Helper()
	redirect := func(stream **os.File, into *string) (restore func()) {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		old, read := *stream, make(chan []byte)
		*stream = w
		go func() {
			text, _ := io.ReadAll(r)
			read <- text
		}()
		return func() {
			err := w.Close()
			*into = string(<-read)
			*stream = old
			if err := errors.Join(err, r.Close()); err != nil {
				t.Error(err)
			}
		}
	}
	defer redirect(&os.Stdout, &stdout)()
	defer redirect(&os.Stderr, &stderr)()
	defer log.SetOutput(log.Writer())
	log.SetOutput(os.Stderr)
	run()
	return
}

// execute runs code as a cell, as the worker does.
func execute(s *Session, cell int, code string) ([]any, error) {
	p, err := s.Prepare(code, cell, 1)
	if err != nil {
		return nil, err
	}
	defer interrupt.Begin()()
	return p.Run()
}

// runCells returns what the cells print. One that starts with "// expect-error" must fail.
func runCells(t *testing.T, cells []string) string {
	t.Helper()
	s := NewSession(nil)
	stdout, _ := capture(t, func() {
		for i, code := range cells {
			_, err := execute(s, i+1, code)
			if expected := strings.HasPrefix(code, "// expect-error"); (err != nil) != expected {
				t.Errorf("cell %d: error %v", i+1, err)
			}
		}
	})
	return stdout
}

func TestKnownFaultsOfYaegi(t *testing.T) {
	t.Setenv("PATH", "") // no toolchain
	text, err := os.ReadFile("testdata/cells.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Name, Stdout string
		Cells        []string
	}
	if err := json.Unmarshal(text, &cases); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			if got := runCells(t, c.Cells); got != c.Stdout {
				t.Errorf("printed %q, want %q", got, c.Stdout)
			}
		})
	}
}
