package magics

import (
	"errors"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/bench"
	"github.com/gpunb/gpunb/gpu/counters"
	"github.com/gpunb/gpunb/gpu/trace"
	"github.com/gpunb/gpunb/kernels"
)

// timedHost is a notebook in which any code is one Go function.
type timedHost struct {
	Host
	work    func() error
	code    string
	line    int
	defined map[string]any
	results []any
}

func (h *timedHost) Prepare(code string, line int) (func() ([]any, error), error) {
	if h.code, h.line = code, line; gpu.Opened() != nil {
		gpu.Work(time.Hour) // compiling must stay out of every time
	}
	return func() ([]any, error) { return nil, h.work() }, nil
}

func (h *timedHost) Result(values []any) { h.results = values }

func (h *timedHost) Define(name string, value any) error {
	h.defined = map[string]any{name: value}
	return nil
}

// runTimed runs a magic, and returns what it printed.
func runTimed(t *testing.T, h *timedHost, magic func(Host, Call) error, args, body string) (string, error) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = w
	failure := magic(h, Call{Args: args, Body: body, Line: 4})
	err = w.Close()
	text, readErr := io.ReadAll(r)
	if err = errors.Join(err, readErr, r.Close()); err != nil {
		t.Fatal(err)
	}
	return string(text), failure
}

// withNoDevice closes the current device, and makes the next one a simulator.
func withNoDevice(t *testing.T) {
	t.Setenv("GPUNB_DEVICE", "sim")
	if d := gpu.Opened(); d != nil {
		if err := d.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

func threeMilliseconds() error { gpu.Work(3 * time.Millisecond); return nil }

func TestTime(t *testing.T) {
	withNoDevice(t)
	plain := func() error { return nil }
	for _, c := range []struct {
		work func() error
		want string
		open bool
	}{
		{plain, `^[\d.]+ \S?s\n$`, false},
		{threeMilliseconds, `^3(\.\d+)? ms \(simulated\) since the device was opened`, true},
		{threeMilliseconds, `^3(\.\d+)? ms \(simulated\)`, true},
		{plain, `^[\d.]+ \S?s\n$`, true},
		{func() error { gpu.NewStream().Callback(func() { gpu.Work(time.Second) }); return nil }, `^1 s \(simulated\) until the device was idle; the code returned after [\d.]+ µs`, true},
	} {
		got, err := runTimed(t, &timedHost{work: c.work}, timeMagic().Cell, "f()", "")
		if err != nil || !regexp.MustCompile(c.want).MatchString(got) || (gpu.Opened() != nil) != c.open {
			t.Errorf("got %q, %v, device %v; want %s", got, err, gpu.Opened(), c.want)
		}
	}
}

func TestTimeit(t *testing.T) {
	withNoDevice(t)
	h := &timedHost{work: func() error { return nil }}
	if _, err := runTimed(t, h, timeitMagic().Cell, "-n 2 f( 1,  2)", ""); err != nil || gpu.Opened() != nil || h.line != 4 || h.results[0].(*bench.Result).Name != "f( 1, 2)" {
		t.Errorf("plain Go: %v, %+v, device %v", err, h, gpu.Opened())
	}
	h.work = threeMilliseconds
	if _, err := runTimed(t, h, timeitMagic().Cell, `-N=3  --bytes 3MB -name "a b" -warm -o r // why`, "f()\n"); err != nil {
		t.Fatal(err)
	}
	r := h.defined["r"].(*bench.Result)
	if r.Name != "a b" || len(r.Seconds()) != 3 || r.GBps() < 0.99 || r.GBps() > 1 || !r.Simulated() || h.code != "f()\n" || h.line != 5 {
		t.Errorf("got %v from %q at line %d", r, h.code, h.line)
	}
}

func TestTimeline(t *testing.T) {
	withNoDevice(t)
	host, dev := gpu.Pinned[byte](1<<20), gpu.Alloc[byte](1<<20)
	h := &timedHost{work: func() error { gpu.Copy(dev, host); return nil }}
	if _, err := runTimed(t, h, timelineMagic().Cell, "-engines run", "f()"); err != nil {
		t.Fatal(err)
	}
	if tr, text := h.defined["run"].(*trace.Trace), h.results[0].(*trace.Timeline).String(); tr.Elapsed() > time.Millisecond || !strings.Contains(text, "upload [") || h.line != 5 {
		t.Errorf("line %d, and\n%s", h.line, text)
	}
}

func TestCounters(t *testing.T) {
	withNoDevice(t)
	kernels.Load()
	h := &timedHost{work: func() error { kernels.Empty(gpu.DefaultStream()); return nil }}
	if _, err := runTimed(t, h, countersMagic().Cell, "r // kept", "f()"); err != nil {
		t.Fatal(err)
	}
	if r := h.defined["r"].(*counters.Report); r != h.results[0] || len(r.Kernels()) != 1 || h.line != 5 {
		t.Errorf("line %d, and\n%v", h.line, r)
	}
}

func TestTimingMagicsRefuse(t *testing.T) {
	withNoDevice(t)
	for _, c := range []struct {
		magic            func(Host, Call) error
		args, body, want string
	}{
		{timeMagic().Cell, "", " \n", "no code"},
		{timeMagic().Cell, "f()", "g()", `"f()" is not expected`},
		{timeMagic().Cell, "f()", "", "the code failed"},
		{timeitMagic().Cell, "f()", "", "the code failed"},
		{timeitMagic().Cell, "-n 5", "", "no code"},
		{timeitMagic().Cell, "-n", "f()", "-n needs a value"},
		{timeitMagic().Cell, "-n 0 f()", "", "from 1 to"},
		{timeitMagic().Cell, "-t 5 f()", "", "such as 5s"},
		{timeitMagic().Cell, "-bytes 1e99 f()", "", "such as 4096"},
		{timeitMagic().Cell, "-flops 2*n f()", "", "such as 2000000"},
		{timeitMagic().Cell, "-flops NaN f()", "", "such as 2000000"},
		{timeitMagic().Cell, "-o 1x f()", "", "name of a variable"},
		{timeitMagic().Cell, "-r 7 f()", "", "no option -r"},
		{countersMagic().Cell, "a b", "f()", `"b" is not expected`},
		{countersMagic().Cell, "", "", "nothing to count"},
		{countersMagic().Cell, "kept", "f()", "the code failed"},
		{timelineMagic().Cell, "a b", "f()", `"b" is not expected`},
		{timelineMagic().Cell, "func", "f()", `"func" is not expected`},
		{timelineMagic().Cell, "", "", "no code"},
		{timelineMagic().Cell, "kept", "f()", "the code failed"},
	} {
		h := &timedHost{work: func() error { return errors.New("the code failed") }}
		if out, err := runTimed(t, h, c.magic, c.args, c.body); err == nil || !strings.Contains(err.Error(), c.want) || out != "" || h.results != nil || h.defined != nil {
			t.Errorf("%q, %q: got %q, %v; want %q", c.args, c.body, out, err, c.want)
		}
	}
}

func FuzzParseTimeit(f *testing.F) {
	for _, s := range []string{"-n 5 f()", `-name "a b" -bytes=1.5GiB -t 2s -warm x`, "-x", "-1 + 2", `-name "`} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if args, err := readTimeitOptions(s); err == nil && !strings.HasSuffix(strings.TrimSpace(s), args.code) {
			t.Errorf("the code %q is not the end of %q", args.code, s)
		}
	})
}
