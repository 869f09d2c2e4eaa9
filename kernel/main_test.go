package kernel

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience bounds waits for what must happen, so that a failure isn't a hang.
const patience = 2 * time.Minute

// TestMain lets the test binary stand in for gpunb, as worker and as kernel.
func TestMain(m *testing.M) {
	RunIfWorker()
	if len(os.Args) == 3 && os.Args[1] == "kernel" {
		if err := Serve(context.Background(), os.Args[2], Options{}); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

func self(t testing.TB) string {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func await[T any](t testing.TB, c <-chan T) T {
	t.Helper()
	select {
	case v := <-c:
		return v
	case <-time.After(patience):
		t.Fatal("nothing arrived")
		panic("unreachable")
	}
}

// eventually waits for a state that no event announces.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened: " + what)
		}
	}
}

// notebook drives a Supervisor.
type notebook struct {
	*Supervisor
	t testing.TB
}

// patient never escalates an interrupt, however slow the machine.
var patient = grace{device: patience, notice: patience, code: patience, answer: patience, save: patience}

func newNotebook(t testing.TB) notebook { return newNotebookOn(t, "sim") }

func newNotebookOn(t testing.TB, device string) notebook {
	t.Helper()
	s, err := Start(Options{Dir: t.TempDir(), Device: device})
	if err != nil {
		t.Fatal(err)
	}
	s.grace = patient
	t.Cleanup(func() { _ = s.Close() })
	return notebook{s, t}
}

// cue, when a cell prints it, interrupts the cell. So does the progress bar of a kernel called spin.
const cue = "<interrupt me>"

// announce is Go that prints the cue.
const announce = `fmt.Print("` + cue + `")` + "\n"

// run returns a cell's outputs as one text: what it prints, "=> result", "<type text>" for rich
// output, and last "Name: message" with its traceback.
func (n notebook) run(code string) string { return n.request(Request{Code: code}) }

func (n notebook) request(r Request) string {
	n.t.Helper()
	var mu sync.Mutex
	var text strings.Builder
	r.Output = func(o Output) {
		mu.Lock()
		defer mu.Unlock()
		switch o.Type {
		case Stream:
			if strings.Contains(o.Text, cue) {
				n.Interrupt()
			}
			text.WriteString(strings.ReplaceAll(o.Text, cue, ""))
		case ExecuteResult:
			fmt.Fprintf(&text, "=> %s", o.Data["text/plain"])
		case ErrorOutput:
			text.WriteString(strings.Join(o.Error.Traceback, "\n"))
		default: // but for the progress bar of a slow machine
			if plain := fmt.Sprint(o.Data["text/plain"]); strings.HasPrefix(plain, "Simulating spin") {
				n.Interrupt()
			} else if !strings.HasPrefix(plain, "Simulating ") {
				fmt.Fprintf(&text, "<%s %s>", o.Type, plain)
			}
		}
	}
	hung := time.AfterFunc(2*patience, func() { _ = n.Close() })
	defer hung.Stop()
	n.Execute(r)
	mu.Lock()
	defer mu.Unlock()
	return text.String()
}

// expect runs a cell. In want, "…" stands for any text.
func (n notebook) expect(code, want string) string {
	n.t.Helper()
	got := n.run(code)
	if !matches(got, want) {
		n.t.Errorf("%s\n--- got:\n%.2000s\n--- want:\n%s", shorten(code), got, want)
	}
	return got
}

func matches(text, pattern string) bool {
	parts := strings.Split(pattern, "…")
	text, ok := strings.CutPrefix(text, parts[0])
	if len(parts) == 1 {
		return ok && text == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, text, ok = strings.Cut(text, part)
		}
	}
	return ok && strings.HasSuffix(text, parts[len(parts)-1])
}

// script is cells, each followed by the output that it must have.
type script []string

func (s script) play(n notebook) {
	n.t.Helper()
	for i := 0; i < len(s); i += 2 {
		n.expect(s[i], s[i+1])
	}
}

func playAll(t *testing.T, scripts map[string]script) {
	for name, s := range scripts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s.play(newNotebook(t))
		})
	}
}
