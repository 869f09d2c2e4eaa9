package cuda

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu/internal/cuda/cubin"
	"github.com/gpunb/gpunb/gpu/internal/driver"
)

const placed = `#include <vendor.h>
#include "own.h"
__device__ int hits, table[4] = {1};
__constant__ int fixed;
__device__ __noinline__ float far(float *x) { return x[threadIdx.x]; }
extern "C" __global__ void k(float *x) {
  static int calls;
  x[1] = vendor(x);
  x[2] = own(x) / x[9];
  x[3] = far(x);
  printf("%d", calls++ + hits++ + table[fixed]++);
#line 40 "In[2]"
  x[4] = x[threadIdx.y];
}
extern "C" __global__ void other(float *x) { x[1] = vendor(x + 1); }`

// compilePlaced returns the program of placed, and the path of own.h.
func compilePlaced(t *testing.T, arch int, options ...string) (*program, string) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"lib/vendor.h": "__device__ inline float inner(float *x) { return x[threadIdx.x] * 3; }\n__device__ inline float vendor(float *x) { return inner(x) + x[7]; }",
		"own.h":        "\n__device__ inline float own(float *x) { return x[blockIdx.x]; }",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	options = append(options, "-I"+dir, "-I"+dir+"/lib")
	p, err := realCompiler(t).compile(driver.Source{Name: "In[7]", Line: 1, Text: placed, Options: options, Kernels: []string{"k", "other"}}, arch)
	if err != nil {
		t.Fatal(err)
	}
	p.naming.libraries = append(p.naming.libraries, dir+"/lib")
	return p, dir + "/own.h"
}

func TestInstructionsArePlacedOnTheUsersLines(t *testing.T) {
	archs := realCompiler(t).archs
	for _, arch := range []int{75, 90, archs[len(archs)-1]} {
		p, own := compilePlaced(t, arch)
		code, err := p.read()
		if err != nil {
			t.Fatal(err)
		}
		for function, want := range map[string]map[string][]int{
			"k":     {"In[7]": {5, 6, 8, 9, 10, 11}, own: {2}, "In[2]": {40, 41}},
			"other": {"In[2]": {42}},
		} {
			got := map[string][]int{}
			for offset := uint64(0); offset < 1<<14; offset += 16 {
				if at := code.Place(cubin.Address{Function: function, Offset: offset}); at != (cubin.Place{}) && !slices.Contains(got[at.File], at.Line) {
					got[at.File] = append(got[at.File], at.Line)
					slices.Sort(got[at.File])
				} else if at == (cubin.Place{}) && offset < 128 {
					t.Errorf("sm_%d: %s+%d has no line", arch, function, offset)
				}
			}
			if !maps.EqualFunc(got, want, slices.Equal) {
				t.Errorf("sm_%d: %s has the lines %v, want %v", arch, function, got, want)
			}
		}
		if slices.Sort(code.Variables); !slices.Equal(code.Variables, []string{"_ZZ1kE5calls", "hits", "table"}) || !slices.Contains(code.Imports, "vprintf") {
			t.Errorf("sm_%d: variables %q, imports %q", arch, code.Variables, code.Imports)
		}
	}
	p, _ := compilePlaced(t, 150)
	if _, err := p.read(); err == nil || !strings.Contains(err.Error(), "only PTX") {
		t.Errorf("for a card newer than the compiler: %v", err)
	}
}

func TestGosHeaderCountsForTheLinesThatCallIt(t *testing.T) {
	p, err := realCompiler(t).compile(reportingAt(driver.Source{Name: "In[2]", Line: 1, Kernels: []string{"k"}, Text: `#include <gpunb/go.h>
#include <gpunb/go/simt.h>
#line 7 "In[1]"
GO_FUNC float at(go::Slice<float> x, int i) { return x[go::div(99, i)]; }
#line 3 "In[2]"
extern "C" __global__ void k(float *x, int n) {
  go::simt::AtomicAdd(x, at({x, n, n}, threadIdx.x)); }`}, 1<<40), 90)
	if err != nil {
		t.Fatal(err)
	}
	code, err := p.read()
	if err != nil {
		t.Fatal(err)
	}
	got := map[cubin.Place]bool{}
	for offset := uint64(0); offset < 1<<14; offset += 16 {
		got[code.Place(cubin.Address{Function: "k", Offset: offset})] = true
	}
	want := map[cubin.Place]bool{{}: true, {File: "In[1]", Line: 7}: true, {File: "In[2]", Line: 3}: true, {File: "In[2]", Line: 4}: true}
	if !maps.Equal(got, want) || len(code.Variables) > 0 { // which a count would have to save and put back
		t.Errorf("got the lines %v and the variables %q", got, code.Variables)
	}
}

func TestLineInformationChangesNoCode(t *testing.T) {
	c := realCompiler(t)
	source, err := os.ReadFile("../conformance/testdata/counted.cu")
	if err != nil {
		t.Fatal(err)
	}
	src := driver.Source{Name: "In[1]", Text: string(source), Kernels: []string{"global"}}
	with, err1 := c.compile(src, 90)
	without, err2 := compileCuring(src, []string{c.target(90), "-default-device"}, nil)
	if err1 != nil || err2 != nil {
		t.Fatal(err1, err2)
	}
	code := func(p *program) map[string]string {
		f, err := cubin.Open(p.image)
		if err != nil {
			t.Fatal(err)
		}
		all := map[string]string{}
		for _, s := range f.Sections {
			if data, _ := s.Data(); strings.HasPrefix(s.Name, ".text.") {
				all[s.Name] = string(data)
			}
		}
		return all
	}
	if len(code(with)) < 5 || !maps.Equal(code(with), code(without)) {
		t.Error("the instructions differ")
	}
	if !slices.Equal(strings.Fields(with.ptx), strings.Fields(without.ptx)) {
		t.Errorf("the PTX is:\n%s\nwant:\n%s", with.ptx, without.ptx)
	}
}

func TestArithmeticIsToldByItsOpcode(t *testing.T) {
	c := realCompiler(t)
	for _, arch := range []int{75, 86, 90, c.archs[len(c.archs)-1]} {
		p, err := c.compile(driver.Source{Name: "In[1]", Line: 1, Kernels: []string{"k"}, Text: `extern "C" __global__ void k(float *x, double *y, int *n) {
			x[0] = x[10] + x[11];
			x[1] = x[12] * 3;
			x[2] = x[13] * x[14] + x[15];
			y[0] = y[10] + y[11];
			y[1] = y[12] * y[13];
			y[2] = y[14] * y[15] + 2;
			atomicAdd(n + threadIdx.x, n[20] * n[21]);
			x[3] = atomicAdd(x + threadIdx.x, 1);
			atomicAdd(y + threadIdx.x, 1);
		}`}, arch)
		if err != nil {
			t.Fatal(err)
		}
		code, err := p.read()
		if err != nil {
			t.Fatal(err)
		}
		got := map[int]cubin.Operation{}
		for at := (cubin.Address{Function: "k"}); at.Offset < 1<<12; at.Offset += 16 {
			if op := code.Operation(at); op != (cubin.Operation{}) {
				got[code.Place(at).Line] = op
			}
		}
		want := map[int]cubin.Operation{2: {FLOPs: 1}, 3: {FLOPs: 1}, 4: {FLOPs: 2}, 5: {FLOPs: 1, Double: true}, 6: {FLOPs: 1, Double: true}, 7: {FLOPs: 2, Double: true}}
		if arch >= 90 {
			want[9], want[10] = cubin.Operation{FloatAtomic: true}, cubin.Operation{FloatAtomic: true}
		}
		if !maps.Equal(got, want) {
			t.Errorf("sm_%d: got %v, want %v", arch, got, want)
		}
	}
}
