package magics

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/hook/callsite"
)

// kernelHost keeps what magics define, and evaluates a variable's name.
type kernelHost struct {
	Host
	variables []Variable
}

func (h *kernelHost) Define(name string, value any) error {
	h.variables = append(h.variables, Variable{Name: name, Value: value})
	return nil
}

func (h *kernelHost) Variables() []Variable { return h.variables }

func (h *kernelHost) Prepare(code string, _ int) (func() ([]any, error), error) {
	return func() (values []any, _ error) {
		for _, v := range h.variables {
			if v.Name == code {
				values = append(values, v.Value)
			}
		}
		return values, nil
	}, nil
}

// printedBy runs a magic, and returns what it printed and how it failed.
func printedBy(t *testing.T, run func(Host, Call) error, h Host, c Call) (string, error) {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "out"))
	if err != nil {
		t.Fatal(err)
	}
	stdout, stderr := os.Stdout, os.Stderr
	os.Stdout, os.Stderr = file, file
	failure := gpu.Try(func() { err = run(h, c) })
	os.Stdout, os.Stderr = stdout, stderr
	out, readErr := os.ReadFile(file.Name())
	if err := errors.Join(readErr, file.Close()); err != nil {
		t.Fatal(err)
	}
	return string(out), errors.Join(failure, err)
}

func useSimulated(t *testing.T, profile string) {
	t.Helper()
	d, err := gpu.Open("sim:" + profile)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.Close() })
}

func TestCUDADeclaresKernelsAndPTXShowsThem(t *testing.T) {
	useSimulated(t, "t4")
	h := &kernelHost{}
	out, err := printedBy(t, cudaMagic().Cell, h, Call{Args: `-D "VALUE=(4 + 3)"`, Body: `
		__global__ void set(int *x) { *x = VALUE; }
		__global__ void map() {}
		namespace ns { template <int N> __global__ void t() {} }`})
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, v := range h.variables {
		names = append(names, v.Name)
	}
	x := gpu.Alloc[int32](1)
	gpu.Launch(h.variables[0].Value.(*gpu.Kernel), gpu.Grid(1, 1), x)
	if got := strings.Join(names, " "); got != "set mapKernel ns_t" || x.Download()[0] != 7 || !strings.Contains(out, "map is the variable mapKernel") {
		t.Errorf("declared %s, set %v, printed %q", got, x.Download(), out)
	}

	out, err = printedBy(t, ptxMagic().Line, h, Call{Args: "set"})
	if err != nil && strings.Contains(err.Error(), "was not found") && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	if err != nil || !strings.Contains(out, ".target sm_75") || !strings.Contains(out, ".entry _Z3setPi") {
		t.Errorf("%%ptx: %v\n%s", err, out)
	}
}

func TestGPUMagicsExplainMistakes(t *testing.T) {
	useSimulated(t, "t4")
	for _, test := range []struct {
		run  func(Host, Call) error
		call Call
		want string
	}{
		{cudaMagic().Cell, Call{Body: " \n"}, "needs CUDA C++"},
		{cudaMagic().Cell, Call{Args: `-D"X`, Body: "x"}, "not closed"},
		{cudaMagic().Cell, Call{Args: "__global__ void k() {}", Body: "x"}, "takes compiler options"},
		{cudaMagic().Cell, Call{Cell: 9, Line: 2, Body: "\r\n__global__ void k() { oops; }"}, "In[9]:4"},
		{ptxMagic().Line, Call{}, "needs a kernel"},
		{ptxMagic().Line, Call{Args: "n"}, "n is not a kernel"},
		{memMagic().Line, Call{Args: "all"}, "no arguments"},
		{deviceMagic().Line, Call{Args: "tpu"}, "a device is auto"},
	} {
		if _, err := printedBy(t, test.run, &kernelHost{}, test.call); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v: got %v, want %q", test.call, err, test.want)
		}
	}
}

func mustMatch(t *testing.T, out string, patterns ...string) {
	t.Helper()
	for _, p := range patterns {
		if !regexp.MustCompile(p).MatchString(out) {
			t.Errorf("no match for %q in:\n%s", p, out)
		}
	}
}

func TestDeviceSaysWhatOverlaps(t *testing.T) {
	useSimulated(t, "gtx750ti")
	out, err := printedBy(t, deviceMagic().Line, nil, Call{})
	if err != nil {
		t.Fatal(err)
	}
	mustMatch(t, out, "simulated", `CUDA cores +640 \(128`, `128 bits, 86 GB/s`, "a copy with a kernel +yes", "an upload with a download +no", "sim:c2050")
}

func TestMemListsLiveAllocationsByCell(t *testing.T) {
	useSimulated(t, "t4")
	callsite.Mark(3, 1)
	defer callsite.Mark(0, 0)
	parts := []*gpu.Buffer[float32]{gpu.Alloc[float32](1024), gpu.Alloc[float32](1024)}
	callsite.Mark(4, 2)
	xs := gpu.Pinned[int16](512)
	callsite.Mark(5, 1)
	gpu.Alloc[byte](1 << 20)
	gpu.Mapped[byte](1 << 20)
	out, err := printedBy(t, memMagic().Line, &kernelHost{variables: []Variable{{Name: "parts", Value: parts}, {Name: "tail", Value: xs[5:]}, {Name: "none"}}}, Call{})
	if err != nil || strings.Contains(out, "In[5]") {
		t.Errorf("%v\n%s", err, out)
	}
	mustMatch(t, out, `In\[3\]:1 +parts +device +2 × 1024 float32 +8 KiB`, `In\[4\]:2 +tail +pinned +512 int16 +1 KiB`)
	runtime.KeepAlive(parts)
}

func TestCUDADoesNotWaitForTheCardsOpinion(t *testing.T) {
	useSimulated(t, "t4")
	awaitCardChecks()
	slow := make(chan struct{})
	cardChecks.last = slow // an earlier check that never ends
	defer close(slow)
	h := &kernelHost{}
	if _, err := printedBy(t, cudaMagic().Cell, h, Call{Body: "__global__ void k() {}"}); err != nil || len(h.variables) != 1 {
		t.Errorf("declared %v, %v", h.variables, err)
	}
	pending := cardChecks.last
	if _, err := printedBy(t, cudaMagic().Cell, h, Call{Body: "__global__ void k() {}", Restoring: true}); err != nil || cardChecks.last != pending {
		t.Errorf("a restored cell was checked again, or failed: %v", err)
	}
}
