package kernel

import (
	"strings"
	"testing"
)

func TestMistakesPointTheWay(t *testing.T) {
	t.Parallel()
	n := newNotebook(t)
	script{
		"%%cuda\n__global__\u00a0void scale(float *x)\u202f{ x[0] *= 2; } // “fine”", "",
		"x := gpu.Upload([]float32{1}); streams := gpu.NewStreams(2)", "",

		// CUDA's habits.
		"__global__ void k() {}", "CompileError: …first line is %%cuda…",
		"#include <stdio.h>\n__global__ void k() {}", "CompileError: …first line is %%cuda…",
		"template <int N>\n__device__ int f() { return N; }", "CompileError: …first line is %%cuda…",
		"#define N 4", "CompileError: …const n = 1024…",
		"scale<<<1, 1>>>(x)", "CompileError: …write gpu.Launch(scale, gpu.Grid(blocks, threads), arguments...)…",
		"for range 2 {\n\tscale << <1, 1>> >(x);\n}", "CompileError: In[…]:2: …gpu.Launch(scale, …",
		"scale(x)", "CompileError: …launched, not called: write gpu.Launch(scale, …",
		"scale.Launch(x)", "CompileError: …write gpu.Launch(scale, …",
		"gpu.Launch(scale, gpu.Grid(1, 1), x); x.Download()", "=> [2]",
		"cudaDeviceSynchronize();", "CompileError: …gpu.Sync()…",
		"%load_ext nvcc4jupyter", "UsageError: …delete the line…%%cuda…",
		"%%nvcc\n__global__ void k() {}", "UsageError: …first line is %%cuda…",

		// Other kernels' habits.
		"# a Python-style comment\n!echo hello", "CompileError: …starts with //…",
		"# don't (mind) “this” [\n%%cuda\n__global__ void k() {}", "CompileError: …starts with //…",
		"y := 1 # one", "CompileError: …starts with //…",
		"%%\nfmt.Println(\"one\")", "UsageError: …delete the line…",
		"func two() int { return 2 }\n%%\nfmt.Println(two())", "UsageError: …delete the line\n  In[…]:2  |  %%",
		"%%shell\necho three", "three\n",
		"%%bash\nfor i in 1 2; do\n\u00a0 echo $i\ndone", "1\n2\n",
		"%%sh\nexit 3", "UsageError: the script ended with exit status 3…",
		"%%bash -s x\necho", "UsageError: …no arguments…",
		"%pip install torch", "UsageError: …!pip…",
		"help", "CompileError: …%help…",
		"help(gpu.Pinned)", "CompileError: …gpu.Pinned?…",
		"z := 1\nz?", "CompileError: …a cell by itself…",
		"3 // why?", "=> 3",

		// Pasted characters.
		"a\u00a0:=\u20031\n\u00a0\u00a0fmt.Printf(\"%q\", \"\u00a0\")", `"\u00a0"`,
		"\u00a0// note\n%%time\u00a0\n\u00a0a++", "…",
		"!echo\u00a0a\u00a0'b\u00a0c'", "a b\u00a0c\n",
		"y\u200b := 2", "CompileError: …column 2 has an invisible character (U+200B zero width space): delete it…",
		"fmt.Println（\"hi\"）", "CompileError: …column 12 has （ (U+FF08 fullwidth left parenthesis): type ( in its place…",
		"é\u00a0:= 3 − 1", "CompileError: …column 8 has − (U+2212 minus sign): type - in its place…",
		"fmt.Println(“hi”)", "CompileError: …column 13 has “…type \" in…",
		"fmt.Println(\"hi”)", "CompileError: …column 16 has ”…type \" in…",
		"a²", "CompileError: …only in a string or a comment…",
		"%%cuda\n__global__ void k(float *x) {\n  x[0] = 3 − 1;\n}", "CompileError: …In[…]:3: error: column 12 has −…type - in…",

		// Brackets.
		"for range 3 {\n\ta++", "CompileError: …missing }: the { on line 1 is never closed…",
		"func f() {\n\tif a > 0 {\n\t\ta++\n}\nf()", "CompileError: …missing }: the { on line 2 is never closed: if a > 0 {…",
		"if a > 0 {\n\tfmt.Println(len(\"{\")\n}", "CompileError: …missing ): the ( on line 2…",
		"fmt.Println(\"a)", "CompileError: …not terminated…",
	}.play(n)

	for code, advice := range map[string]string{
		"for i in range(3):\n    print(i)": "for i := range 10", "for (int i = 0; i < 3; i++) {}": "no round brackets",
		"def f(x):\n    return x": "func f(", "while a < 3 { a++ }": "no while", "if a > 1:\n    a = 2": "in braces",
		"import numpy as np": "cells are Go", "int q = 3;": "x := 1", "float twice(float x) { return 2*x; }": "%%cuda",
		"if a > 1 {\n}\nelse {\n}": "the line of the }", "if a > 1\n{\n}": "on this line", "s := 'hello'": "double quotes",
		"l := [1, 2]": "[]int{", "a > 1 ? 2 : 3": "if and else", "b := True": "true and false", "a ** 2": "math.Pow",
		"q = 5": "q := ", "pip install torch": "starts with !", "nvidia-smi": "starts with !", "f := 2.0f": "no f at its end",
		"a > 1 and a < 3": "&&", `fmt.Println(f"{a}")`: "fmt.Sprintf", `printf("%d", a);`: "fmt.Printf",
	} {
		n.expect(code, "CompileError: …"+advice+"…")
	}
	if got := n.run("nothing[0]"); strings.Count(got, "undefined: nothing") != 1 {
		t.Errorf("got %s", got)
	}
	for code, want := range map[string]string{
		"streams[0].Launch?": "Launch(", "?streams[len(streams)-1].Sync": "Sync(", "gpu.NewStream().Sync()??": "Sync(",
		"gpu.Alloc[float32]?": "Alloc[", "streams[0]?": "var streams", "%%sh?": "shell script",
	} {
		if reply := n.Execute(Request{Code: code}); reply.Error != nil || !strings.Contains(reply.Page, want) {
			t.Errorf("%s: got %q, %v", code, reply.Page, reply.Error)
		}
	}
}

func TestExportJudgesMistakesAsTheKernelDoes(t *testing.T) {
	t.Parallel()
	testAgreement(t,
		accepted("x\u00a0:= []int{1}", "x[0]?", "%%bash\necho four", "%%shell\ntrue"),
		refused("no arguments", "%%sh -x\ntrue"),
		refused("starts with //", "# one"),
	)
}
