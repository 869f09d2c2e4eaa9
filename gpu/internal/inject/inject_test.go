package inject

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu/internal/record"
)

func cc(t *testing.T, args ...string) {
	t.Helper()
	if out, err := exec.Command("cc", append([]string{"-Ilibrary", "-I../cuda"}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestDeclarationsMatchNVIDIAsHeaders(t *testing.T) {
	home := cmp.Or(os.Getenv("CUDA_HOME"), "/usr/local/cuda")
	args := []string{"-fsyntax-only", "-w", "testdata/check.c"}
	for _, header := range []string{"cuda.h", "cupti.h", "nvtx3"} {
		var found []string
		for _, folder := range []string{"include", "targets/*/include", "extras/CUPTI/include"} {
			more, _ := filepath.Glob(filepath.Join(home, folder, header))
			found = append(found, more...)
		}
		if lack := "set CUDA_HOME to a toolkit with " + header; found == nil && os.Getenv("CI") == "true" {
			t.Fatal(lack)
		} else if found == nil {
			t.Skip(lack)
		}
		args = append(args, "-I"+filepath.Dir(found[0]))
	}
	cc(t, args...)
}

// lineOf returns the number of the line of a file that has a mark.
func lineOf(t *testing.T, path, mark string) int {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return 1 + slices.IndexFunc(strings.Split(string(text), "\n"), func(line string) bool { return strings.Contains(line, mark) })
}

// summary says how many operations each run has, and all that is said of it.
func summary(r Result) string {
	var parts []string
	if len(r.Runs) > 0 {
		l := Busiest(r.Runs).Log
		parts = append(parts, fmt.Sprintf("%d of %d timed.", len(l.Timed()), len(l.Ops)), l.Note)
	}
	for _, u := range r.Unread {
		parts = append(parts, fmt.Sprint(u))
	}
	return strings.TrimSpace(strings.Join(append(parts, r.Problems...), " "))
}

func TestLibraryInAProcess(t *testing.T) {
	dir := t.TempDir()
	standIn, program := filepath.Join(dir, "libcuda.so.1"), filepath.Join(dir, "a program")
	cc(t, "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "testdata/standin.c", "-o", standIn, "-pthread", "-ldl")
	cc(t, "-g", "-O2", "testdata/program.c", standIn, "-Wl,-rpath,"+dir, "-o", program, "-pthread")
	watch := func(script string, o Options) (Result, string) {
		cmd := exec.Command("sh", "-c", "ulimit -c 0; "+script, program)
		o.CUPTI = cmp.Or(o.CUPTI, standIn)
		w, err := Start(cmd, o)
		if err != nil {
			t.Fatal(err)
		}
		_ = cmd.Run() // its state is returned
		return w.End(), cmd.ProcessState.String()
	}
	line := func(mark string) int { return lineOf(t, "testdata/program.c", "// "+mark) }

	r, _ := watch(`"$0" launch thread`, Options{Trace: true})
	l := r.Runs[0].Log
	for i, o := range l.Ops {
		c := l.Calls[o.Call]
		if want := line([]string{"first", "second"}[i%2]); c.Site.Line != want || c.Name != "cudaLaunchKernel" || (c.Goroutine == l.Goroutine) != (i < 6) {
			t.Errorf("launch %d, of line %d, was made by %+v", i, want, c)
		}
		want := []record.Access{{Buffer: 2, Bytes: 1024}, {Buffer: 2, Offset: 256, Bytes: 768, Write: true}}
		if o.Name != "scale" || !slices.Equal(o.Memory, want) {
			t.Errorf("kernel %d is %+v", i, o)
		}
	}

	// A shell's background job ignores SIGINT, and so would its children, unless it has a handler.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	defer signal.Reset(os.Interrupt)
	trace, check := Options{Trace: true}, Options{Errors: true}
	const ok, early = "exit status 0", "The process was killed, left by _exit or was still running, so its last GPU work may be missing."
	for _, c := range []struct {
		script string
		Options
		end, want string // want ends in … if more follows
	}{
		{`"$0"`, trace, ok, ""},
		{`"$0" launch thread fork`, trace, ok, "12 of 12 timed."},
		{`"$0" launch many`, trace, ok, "30006 of 30006 timed."},
		{`exec "$0" launch crash`, trace, "signal: segmentation fault", "6 of 6 timed."},
		{`exec "$0" launch interrupt`, trace, "signal: interrupt", "6 of 6 timed."},
		{`exec "$0" launch kill`, trace, "signal: killed", "0 of 6 timed. " + early},
		{`"$0" launch _exit`, trace, "exit status 3", "0 of 6 timed. " + early},
		{`"$0" launch; STANDIN_CARD=1:0 "$0" launch thread`, trace, ok, "12 of 12 timed. Processes and cards make 2 pairs…"},
		{`ulimit -f 4096; "$0" launch many`, trace, ok, "0 of …"},
		{`ulimit -f 1; "$0" launch`, trace, ok, "there was no room for its records…"},
		{`STANDIN_SUBSCRIBE=39 "$0" launch`, trace, ok, "CUPTI did not start in it (CUPTI_ERROR_STANDIN): another profiler has it…"},
		{`"$0" launch`, Options{Trace: true, CUPTI: "/absent.so"}, ok, "CUPTI did not start in it (/absent.so: cannot open…"},
		{`"$0" launch fail fail`, check, ok, fmt.Sprintf("{program.c:%d cudaLaunchKernel 9}", line("dropped"))},
		{`"$0" launch fail ask`, check, ok, ""},
		{`"$0" launch test`, check, ok, ""},
	} {
		r, end := watch(c.script, c.Options)
		got := summary(r)
		if start, cut := strings.CutSuffix(c.want, "…"); end != c.end || !strings.HasPrefix(got, start) || !cut && got != start {
			t.Errorf("%s: %s, and %q; want %s, and %q", c.script, end, got, c.end, c.want)
		}
	}

	t.Setenv("CUDA_INJECTION64_PATH", "/another/tool.so")
	if _, err := Start(exec.Command("true"), trace); err == nil {
		t.Error("another tool's library was replaced")
	}
}

func TestKernelNames(t *testing.T) {
	for mangled, want := range map[string]string{
		"plain":                           "{plain []}",
		"_Z5twiceIfEvPT_i":                "{twice<float> [false false]}",
		"_ZN12_GLOBAL__N_11kEPKfPPKiPVKd": "{k [true false true]}",
		"_ZN2at6native29vectorized_elementwise_kernelILi4ENS0_11FillFunctorIfEESt5arrayIPcLm1EEEEviT0_T1_": "{vectorized_elementwise_kernel [false false false]}",
	} {
		if got := fmt.Sprint(parseKernel(mangled)); got != want {
			t.Errorf("%s is %s, want %s", mangled, got, want)
		}
	}
}
