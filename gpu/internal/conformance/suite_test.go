package conformance

import (
	_ "embed"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/kernels"
)

//go:embed testdata/kernels.cu
var source string

// One module serves both back ends, which also shows that kernels follow the device.
var module = sync.OnceValue(func() *gpu.Module { return gpu.Compile(source) })

func kernel(name string) *gpu.Kernel { return module().Kernel(name) }

// long is the length of work that must still be running after a few more calls.
const long = 100 * time.Millisecond

func onBoth(t *testing.T, test func(t *testing.T)) {
	for _, name := range []string{"sim", "cuda"} {
		t.Run(name, func(t *testing.T) {
			use(t, name)
			kernels.Load()
			kernel("scale").Attributes()
			test(t)
			gpu.Sync()
		})
	}
}

func use(t *testing.T, name string) {
	t.Helper()
	if _, err := exec.LookPath("g++"); err != nil && name == "sim" && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	if _, err := gpu.Open(name); err != nil {
		if name == "cuda" && !strings.HasPrefix(os.Getenv("GPUNB_DEVICE"), "cuda") {
			t.Skip(err)
		}
		t.Fatal(err)
	}
}

// inOwnProcess runs a test that needs its own environment, or that ruins its
// process. It passes what that printed to the check, if there is one.
func inOwnProcess(t *testing.T, env []string, test func(t *testing.T), check func(t *testing.T, output string)) {
	for _, name := range []string{"sim", "cuda"} {
		t.Run(name, func(t *testing.T) {
			use(t, name)
			if os.Getenv("CONFORMANCE_CHILD") != "" {
				test(t)
				return
			}
			cmd := exec.Command(os.Args[0], "-test.v", "-test.timeout=2m", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
			cmd.Env = slices.Concat(os.Environ(), env, []string{"CONFORMANCE_CHILD=1"})
			out, err := cmd.CombinedOutput()
			if err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			if strings.Contains(string(out), "--- SKIP") {
				t.Skip(string(out))
			}
			if check != nil {
				check(t, string(out))
			}
		})
	}
}

// refused checks that f fails with an Error that has all the given words.
func refused(t *testing.T, f func(), words ...string) gpu.Error {
	t.Helper()
	e, ok := errors.AsType[*gpu.Error](gpu.Try(f))
	if !ok {
		t.Fatalf("no error; want one with %q", words)
	}
	for _, w := range words {
		if !strings.Contains(e.Error(), w) {
			t.Errorf("error lacks %q:\n%v", w, e)
		}
	}
	return *e
}

func equal[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d values, want %d", len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("value %d of %d is %v, want %v", i, len(got), got[i], want[i])
		}
	}
}

func pinned[T any](values ...T) []T {
	xs := gpu.Pinned[T](len(values))
	copy(xs, values)
	return xs
}

// block holds a stream up until the returned function is called. On the simulator,
// where a callback takes no modelled time by itself, a long kernel stands in.
func block(s *gpu.Stream) (release func()) {
	if gpu.Current().Simulated() {
		kernels.Busy(s, time.Second)
		return func() {}
	}
	open := make(chan struct{})
	s.Callback(func() {
		select {
		case <-open:
		case <-time.After(5 * time.Second):
		}
	})
	return func() { close(open) }
}
