package share

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"github.com/gpunb/gpunb/gpu/internal/cxx"
)

// prelude makes the cases plain C++, in which a static_assert can call a function marked D.
const prelude = `#define D constexpr
#define __global__
#define __device__
#define __constant__
#define __shared__
#include <stdint.h>
struct float2 { float x, y; };
constexpr float max(float a, float b) { return a > b ? a : b; }
float sqrtf(float);
int atomicMax(int *, int);
`

const localHeader = "#define HM 4\nstruct H { int x; };\nconstexpr int fromHeader() { return 2; }\n"

func cell(n int, options, text string) Cell {
	c := Cell{Name: fmt.Sprintf("In[%d]", n), Line: 2, Text: text, Options: strings.Fields(options), Program: strings.Contains(text, "main(")}
	if strings.Contains(text, `"v.h"`) {
		c.Headers = map[string]string{"v.h": localHeader}
	}
	return c
}

// notebook runs all the cells of a case but the last, which it returns.
func notebook(text string) (cs *Cells, last Cell) {
	cs = &Cells{}
	for i, part := range strings.Split(text, "%%")[1:] {
		if i > 0 {
			cs.Add(last)
		}
		options, body, _ := strings.Cut(part, "\n")
		last = cell(i+1, options, body)
	}
	return cs, last
}

func cases(t testing.TB) []txtar.File {
	archive, err := txtar.ParseFile("testdata/cases.txt")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func compile(s Source, options ...string) error {
	compiler := exec.Command("c++", slices.Concat(s.Options, options, []string{"-std=c++17", "-fsyntax-only", "-Werror", "-xc++", "-"})...)
	compiler.Stdin = strings.NewReader(prelude + s.Text)
	if log, err := compiler.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s\n%s", err, log, s.Text)
	}
	return nil
}

// In any notebook, with any edits, a name means its own cell's definition, or else the latest cell's.
func TestANameMeansItsOwnCellsOrTheLatest(t *testing.T) {
	kinds := []struct{ define, use string }{
		{"#define n%d %s", "n%d"}, {"constexpr int n%d = %s;", "n%d"}, {"D int n%d() { return %s; }", "n%d()"},
		{"struct n%d { int v = %s; };", "n%d{}.v"}, {"template <class T> D T n%d(T) { return %s; }", "n%d(0)"},
		{"enum { n%d = %s };", "n%d"}, {"namespace ns { D int n%d(int = 0) { return %s; } }", "ns::n%d()"},
	}
	type model struct {
		id   string
		own  map[int]int
		uses map[int][]int
	}
	notebooks := rapid.Custom(func(t *rapid.T) Source {
		var cs Cells
		var models []model
		var value func(m model, name int) (int, bool)
		value = func(m model, name int) (sum int, known bool) {
			for i := len(models) - 1; m.own[name] == 0; i-- {
				if i < 0 {
					return 0, false
				} else if models[i].own[name] > 0 {
					m = models[i]
				}
			}
			for _, used := range m.uses[name] {
				v, known := value(m, used)
				if sum += v; !known {
					return 0, false
				}
			}
			return sum + m.own[name], true
		}
		for n := 1; ; n++ {
			m, text := model{rapid.SampledFrom(strings.Fields("a b c d")).Draw(t, "id"), map[int]int{}, map[int][]int{}}, ""
			models = slices.DeleteFunc(models, func(old model) bool { return old.id == m.id })
			for name, kind := range kinds {
				if rapid.Bool().Draw(t, "defines") {
					m.own[name] = rapid.IntRange(1, 2).Draw(t, "value") << (2 * name)
					sum := fmt.Sprint(m.own[name])
					for used := range name {
						if _, known := value(m, used); known && rapid.Bool().Draw(t, "uses") {
							m.uses[name], sum = append(m.uses[name], used), sum+" + "+fmt.Sprintf(kinds[used].use, used)
						}
					}
					text += fmt.Sprintf(kind.define, name, sum) + "\n"
				}
			}
			c := cell(n, "", text)
			if c.ID = m.id; n < 6 {
				models = append(models, m)
				cs.Add(c)
				continue
			}
			for name, kind := range kinds {
				// What an earlier cell borrows never comes from this one.
				if v, known := value(m, name); known && rapid.Bool().Draw(t, "checks") {
					c.Text += fmt.Sprintf("static_assert("+kind.use+" == %d);\n", name, v)
				}
			}
			s, _ := cs.Source(c)
			return s
		}
	})
	for seed := range 40 {
		if err := compile(notebooks.Example(seed)); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

func TestBorrowing(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"v.h": localHeader, "cuda_fp16.h": "struct __half {};", "cuda_bf16.h": "struct __nv_bfloat16 {};"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range cases(t) {
		t.Run(c.Name, func(t *testing.T) {
			cs, last := notebook(string(c.Data))
			s, err := cs.Source(last)
			want := regexp.MustCompile(`// (borrows|refused) ?(.*)`).FindStringSubmatch(last.Text)
			if want[1] == "refused" || err != nil {
				if err == nil || want[1] != "refused" || !strings.Contains(err.Error(), want[2]) {
					t.Fatalf("want that it %s, got %v", want[0], err)
				}
				return
			}
			if got := strings.Join(slices.Sorted(maps.Keys(s.Borrowed)), " "); got != want[2] || got == "" && s.Text != last.Text {
				t.Errorf("it borrows %q, want %q", got, want[2])
			}
			if err := compile(s, "-I"+dir); err != nil {
				t.Error(err)
			}
			for _, part := range cxx.Parts(last.Name, last.Line, s.Text) {
				for _, u := range cs.units {
					lines := strings.Split("\n"+u.Text, "\n")
					for i, line := range part.Lines {
						if first, _, _ := strings.Cut(strings.ReplaceAll(line, "_earlier", ""), "; "); u.Name == part.Name && strings.HasPrefix(line, "D ") && !strings.HasPrefix(line, "D float2 operator+(const") && !strings.Contains(lines[i], first) {
							t.Errorf("%s:%d is %q, not %q", u.Name, i+1, lines[i], line)
						}
					}
				}
			}
			if again, _ := cs.Source(Cell{Name: last.Name, Line: 2, Text: strings.ReplaceAll(last.Text, "\n", " \r\n"), Options: last.Options, Program: last.Program, Headers: last.Headers}); !maps.Equal(again.Borrowed, s.Borrowed) {
				t.Errorf("with CRLF it borrows %v", again.Borrowed)
			}
		})
	}
}

func TestACallThatCUDATakesFromAnEarlierCellIsNoted(t *testing.T) {
	const helper = "%%\n\nD unsigned log2(unsigned n) { return 3; }\n"
	for text, want := range map[string]string{
		helper + "%%\nint f() { return log2(8u) + log2(9u); }":                              "log2 In[1]:3",
		helper + helper + "%%\n#define L log2(8u)\nint f() { return L; }":                   "log2 In[2]:3",
		"%%\n#define log2(n) 3\n%%\nint f() { return log2(8u); }":                           "log2 In[1]:2",
		"%%\ntemplate <class T> D T max(T a, T b) { return a; }\n%%\nint n = max(1, 2);":    "max In[1]:2",
		helper + "%%\nint f() { return log2f(8); }":                                         "",
		helper + "%%\nint f(int log2) { return log2; }":                                     "",
		helper + "%%\nint f() { return std::log2(8.); }":                                    "",
		helper + helper + "int f() { return log2(8u); }":                                    "",
		"%%\nD int max(int a, int b, int c) { return a; }\n%%\nint n = max(1, max(1,2,3));": "",
		"%%\nD float2 max(float2 a, float2 b) { return a; }\n%%\nint n = max(1, 2);":        "",
		"%%\nfloat atomicMax(float *, float) { return 0; }\n%%\nint n = atomicMax(p, 1.f);": "",
		"%%\nnamespace my { D int log2(int) { return 3; } }\n%%\nint n = log2(8);":          "",
	} {
		cs, last := notebook(text)
		s, err := cs.Source(last)
		got := regexp.MustCompile(`In this cell, (\w+) is CUDA's.* at (\S+)\. .*`).ReplaceAllString(strings.Join(s.Notes, "\n"), "$1 $2")
		if got != want || err != nil {
			t.Errorf("%s\ngives %q and %v, want %q", text, got, err, want)
		}
	}
}

func TestChanges(t *testing.T) {
	helper := func(id, text string) Cell { return Cell{ID: id, Name: "In[9]", Line: 2, Text: text} }
	const first = "#define N 1\nint f() { return N; }\nint g() { return 1; }"
	for _, c := range []struct {
		then   Cell
		names  string
		edited bool
	}{
		{helper("a", "// moved\n#define N  1\nint g() { return 2; }\nint f() {\n  return N;\n}"), "", false},
		{helper("a", strings.Replace(first, "N 1", "N 2", 1)), "N", true},
		{helper("a", "int g();"), "N f", true},
		{helper("b", first), "", false},
		{helper("b", "int f() { return 2; }"), "N f", false},
		{helper("b", "#define N 2"), "", false},
	} {
		var cs Cells
		cs.Add(helper("a", first))
		user := helper("k", "__global__ void k(int *x) { *x = f(); }")
		was, _ := cs.Source(user)
		cs.Add(user)
		cs.Add(c.then)
		if names, edited := cs.Changed(user, was); strings.Join(names, " ") != c.names || edited != c.edited {
			t.Errorf("after %q: %v, %v", c.then.Text, names, edited)
		}
	}
}

const earlier = `%%
// A point in the plane.
struct Point { float px, py; __device__ float norm() const { float inner; return px; } };
namespace geo { __device__ Point origin(); __device__ Point origin() { return {}; } }
// Halves a number.
__device__ float halfOf(float x) { return x / 2; }
__device__ int counter;
%% -DTILE=4
`

func TestComplete(t *testing.T) {
	for code, want := range map[string]string{
		"void k() { thread‸":                                       "threadIdx",
		"void k() { threadidx‸":                                    "threadIdx",
		"void k() { int i = blockDim.‸ }":                          "x y z",
		"__glo‸":                                                   "__global__",
		"void k() { __shfl_d‸":                                     "__shfl_down_sync",
		"void k(float4 *v, int n) { v[n + 1].‸":                    "x y z w",
		"void k() { make_float2(1, 2).‸":                           "x y",
		"void k(half2 h) { h.‸":                                    "x y",
		"void k(const Point *p) { p->‸":                            "px py norm",
		"struct Box { Point lo; }; void k(Box b) { b.lo.p‸":        "px py",
		"typedef Point P; void k() { P a, b; b.n‸":                 "norm",
		"void k() { geo::‸":                                        "origin",
		"void k() { halfO‸":                                        "halfOf",
		"void k() { count‸":                                        "",
		"void k() { TI‸":                                           "TILE",
		"#define W TI‸":                                            "TILE",
		"void a(int stride0) {} void k(int stride1) { stri‸ }":     "stride1",
		"void k() { { int row0; } int row1; row‸; int row2; }":     "row1",
		"void k() { for (int lane = 0; lane < 3; lane++) lan‸":     "lane",
		"int main() { cudaMemcpyH‸":                                "cudaMemcpyHostToHost cudaMemcpyHostToDevice",
		"int main() { cudaDeviceProp p; p.multi‸":                  "multiProcessorCount",
		"void k() { retu‸":                                         "return",
		"void k() { // thread‸":                                    "",
		"void k() { printf(\"thread‸":                              "",
		"void k() { float x = 1.‸":                                 "",
		"#include <cuda‸":                                          "",
		"#include \"v.h\"\nvoid k() { fromH‸":                      "fromHeader",
		"template <int Block> __global__ void k() { int s = Bloc‸": "Block",
	} {
		before, after, _ := strings.Cut(code, "‸")
		cs, c := notebook(earlier + before + after)
		_, matches := cs.Complete(c, len(before))
		var got []string
		for _, m := range matches {
			got = append(got, m.Text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", code, got, want)
		}
	}
}

func TestInspect(t *testing.T) {
	for code, want := range map[string]string{
		"void k() { thre‸adIdx.x":                            "const uint3 threadIdx\n\nThe thread's position",
		"void k() { threadIdx.x‸":                            "unsigned int x",
		"void k(int *p) { atomicAdd(&p[f(1)], ‸":             "T atomicAdd(T *address, T value)\n\nAdds to",
		"void k() { __syncthreads()‸":                        "void __syncthreads()\n\nWaits until",
		"void k() { cos‸(1); }":                              "double cos(double x)\n\nReturns the sine, the cosine",
		"void k() { __shared__‸ int s; }":                    "__shared__\n\nMarks a variable in shared",
		"void k() { halfOf(‸":                                "__device__ float halfOf(float x)\nfrom In[1]:6\n\nHalves a number.",
		"void k(Poi‸nt p) {}":                                "struct Point { float px, py;",
		"void k(const float *in) { in‸[0]; }":                "const float *in",
		"// Mine.\ntemplate <int N> void f(int n) {} f<2>(‸": "template <int N> void f(int n)\n\nMine.",
		"void k() { TILE‸":                                   "#define TILE 4",
		"void k() { nothing‸":                                "",
	} {
		before, after, _ := strings.Cut(code, "‸")
		cs, c := notebook(earlier + before + after)
		if got := cs.Inspect(c, len(before)); !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
}

func TestEveryBuiltinIsDescribed(t *testing.T) {
	for _, it := range slices.Concat(builtins().items, halves().items) {
		if len(it.Names) == 0 || (entry{Name: it.Names[0], item: it}).comment() == "" {
			t.Errorf("%s has no name or no comment", it.text)
		}
	}
}

// Any text has an outline, and ends the source that is made for it on its own lines.
func FuzzCells(f *testing.F) {
	for _, c := range cases(f) {
		f.Add(string(c.Data), uint(len(c.Data)/3))
	}
	f.Fuzz(func(t *testing.T, text string, at uint) {
		cs, last := notebook("%%\n" + text)
		offset := int(at % uint(len(last.Text)+1))
		if start, _ := cs.Complete(last, offset); start > offset {
			t.Errorf("the word at %d starts at %d", offset, start)
		}
		cs.Inspect(last, offset)
		s, _ := cs.Source(last)
		if own := s.Text[len(s.Text)-len(last.Text):]; strings.Count(own, "\n") != strings.Count(last.Text, "\n") {
			t.Errorf("the cell became %q", own)
		}
	})
}
