package whole_test

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/internal/bridge"
	"github.com/gpunb/gpunb/gpu/internal/whole"
)

func cell(text string) *whole.File {
	return &whole.File{Name: "In[1]", Line: 1, Text: text, Language: whole.CUDA}
}

func TestWhatTheSimulatorSays(t *testing.T) {
	if !gpu.Current().Simulated() {
		t.Skip("these are the simulator's own checks, and some use managed memory")
	}
	cases, err := txtar.ParseFile("testdata/cases.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases.Files {
		t.Run(c.Name, func(t *testing.T) {
			text := string(c.Data)
			want := func(word string) string {
				return append(regexp.MustCompile(`(?m)^// `+word+` (.*)`).FindStringSubmatch(text), "", "")[1]
			}
			o, failure := run(cell(text), strings.Fields(want("with")), whole.Call{}), ""
			if o.err != nil {
				failure = o.err.Error()
			}
			if strings.TrimSpace(o.stdout) != want("out") {
				t.Errorf("it printed %q", o.stdout)
			}
			for word, got := range map[string]string{"says": o.notices, "fails": failure} {
				if !strings.Contains(got, want(word)) || (got == "") != (want(word) == "") {
					t.Errorf("want that it %s %q, got %q", word, want(word), got)
				}
			}
			if before, _, marked := strings.Cut(text, "// HERE"); marked {
				if line := regexp.MustCompile(fmt.Sprintf(`In\[1\]:%d\b`, strings.Count(before, "\n")+1)); !line.MatchString(o.notices + failure) {
					t.Errorf("%q doesn't name %v", o.notices+failure, line)
				}
			}
			if strings.Contains(want("fails"), "support") && strings.Count(failure, "error: ") != 1 {
				t.Errorf("want one error, got %s", failure)
			}
		})
	}
}

func TestSimulatedTimesAreMarked(t *testing.T) {
	for code, timed := range map[string]bool{
		"srand(time(0));": false,
		"clock();":        true,
		"cudaEvent_t e; float ms; cudaEventCreate(&e); cudaEventRecord(e); cudaEventSynchronize(e); cudaEventElapsedTime(&ms, e, e);": true,
	} {
		if o := run(cell("int main() { "+code+" }"), nil, whole.Call{}); o.err != nil || o.timed != (timed && gpu.Current().Simulated()) {
			t.Errorf("%s: got %+v", code, o)
		}
	}
}

// raiser interrupts the run once the program has printed something.
type raiser struct{}

func (raiser) Write(p []byte) (int, error) {
	interrupt.Raise()
	return len(p), nil
}

func TestInterruptEndsAProgram(t *testing.T) {
	endless := map[string]string{"host": "for (;;) {}", "children": `system("sleep 1000");`, "sleeping": "for (;;) sleep(1);"}
	if gpu.Current().Simulated() { // a card's kernels must end by themselves
		endless["kernel"] = "int *d; cudaMalloc(&d, 4); spin<<<1, 1>>>(d); cudaDeviceSynchronize();"
	}
	mine := gpu.Upload([]int32{7})
	for name, code := range endless {
		src, err := whole.New(cell("#include <stdio.h>\n#include <unistd.h>\n__global__ void spin(int *x) { for (;;) ++*x; }\nint main() { puts(\"go\"); "+code+" }"), nil)
		if err != nil {
			t.Fatal(err)
		}
		func() {
			defer interrupt.Begin()()
			defer func() {
				if p, _ := recover().(error); !errors.Is(p, interrupt.Err) {
					t.Errorf("%s: want an interrupt, got %v and %v", name, p, err)
				}
			}()
			err = gpu.Internals(bridge.Key{}).RunProgram(src, whole.Call{Stdout: raiser{}})
		}()
	}
	if got := mine.Download(); got[0] != 7 {
		t.Errorf("a buffer of the caller's now holds %v", got)
	}
}

// asked counts the lines that it gives out.
type asked struct{ lines int }

func (a *asked) Read(p []byte) (int, error) {
	if a.lines++; a.lines > 5 {
		return 0, io.EOF
	}
	return copy(p, fmt.Sprintln(10*a.lines)), nil
}

func TestInputIsAskedForOnlyWhenWanted(t *testing.T) {
	var user asked
	o := run(cell("#include <stdio.h>\nint main() { int a, b; return scanf(\"%d %d\", &a, &b) == 2 ? a + b : 1; }"), nil, whole.Call{Stdin: &user, Ask: true})
	if o.status() != 30 || user.lines != 2 {
		t.Errorf("after %d lines: %v", user.lines, o.err)
	}
}

func TestCountsAProgramsKernels(t *testing.T) {
	var o outcome
	report := gpu.Counters(func() {
		o = run(&whole.File{Name: "In[2]", Line: 1, Language: whole.CUDA, Text: `template <class T> __global__ void apart(T *x) {
  x[32 * (blockIdx.x * blockDim.x + threadIdx.x)] = 1;
}
int main() {
  float *d;
  cudaMalloc(&d, 128 << 18);
  apart<<<1024, 256>>>(d);
  return cudaDeviceSynchronize();
}`}, nil, whole.Call{})
	})
	kernels, findings := report.Kernels(), report.Findings()
	if o.err != nil || len(kernels) != 1 || kernels[0].Name != "apart<float>" || kernels[0].StoreSectors != 1<<18 {
		t.Fatalf("%v %s: %+v", o.err, o.notices, kernels)
	}
	if len(findings) == 0 || findings[0].Rule != "uncoalesced" || findings[0].Line != 2 {
		t.Errorf("want uncoalesced at line 2, got %v", findings)
	}
}
