package front

import (
	"regexp"
	"sync"
)

// A habit is something that is right in Python or C. It is known by patterns for the error's
// message and its line, of which either may be empty. $1 in the advice is from the message.
type habit struct{ message, line, advice string }

const cTypes = `(unsigned +)?(int|float|double|char|long|bool|void|auto|size_t|dim3)`

var syntaxHabits = compileHabits([]habit{
	{``, `^\s*(pip3?|conda|apt|apt-get|nvcc|git|ls|cat|echo|nvidia-smi|python3?) +[-\w./]`, "a shell command starts with !, as in !ls"},
	{``, `^\s*(import +[\w.]+( +as +\w+)?|from +[\w.]+ +import .*)$`, `cells are Go, where an import is written import "math"; the standard library and gpu need none`},
	{``, `^\s*def +\w+\(`, "a function is written func f(x int) int { … } in Go"},
	{``, `^\s*for +[\w, ]+ in `, "a loop is written for i := range 10 { … } or for i, x := range xs { … } in Go"},
	{``, `^\s*for *\(.*;`, "a loop is written for i := 0; i < n; i++ { … } in Go, with no round brackets"},
	{``, `^\s*while\b`, "Go has no while: write for x < n { … }"},
	{``, `^\s*(\} *)?elif\b`, "Go has no elif: write } else if x < n {"},
	{``, `^\s*(if|for|else)\b.*:$`, "a block goes in braces in Go: if x < n { … }"},
	{`'else'`, `^\s*else\b`, "else goes on the line of the } before it"},
	{`newline`, `^\s*(if|for|switch)\b[^{]*$`, "a block goes in braces, and its { on this line"},
	{``, `^\s*(const +)?` + cTypes + `[ *]+\w+ *\(`, "a function is written func f(x int) int { … } in Go; CUDA C++ needs %%cuda as its cell's first line"},
	{``, `^\s*(const +)?` + cTypes + `[ *]+\w+ *([=;,\[]|$)`, "a variable is declared as x := 1 or var x float32 in Go"},
	{`illegal rune literal`, ``, "a string goes in double quotes in Go"},
	{``, `\bf"`, `Go has no f-strings: write fmt.Sprintf("x is %v", x)`},
	{``, `\?.*:`, "Go has no ?: operator; use if and else"},
	{``, `\?`, "to ask about a name, put it in a cell by itself, as in gpu.Pinned?; %help lists the magics"},
	{``, `(=|^)\s*\[[^\]]*,.*\]$`, "a list is written []int{1, 2, 3} in Go"},
	{`found (and|or|not)\b`, ``, "Go writes and, or and not as &&, || and !"},
	{``, `\w->\w`, "Go writes p.field for a pointer too"},
	{``, `\d(\.\d*|e-?\d+)f\b`, "a number has no f at its end in Go: write 2.0, or float32(2.0)"},
})

var typeHabits = compileHabits([]habit{
	{`cannot call (?:non-function )?(.+?) \(\w+ of type \*gpu\.Kernel\)`, `\w\(th?[,)]`, "it is a kernel; for other cells' kernels to call it, declare it in a cell without %%kernel"},
	{`^cannot use (\w+) \(value of type func(\[.*\])?\((\w+ )?simt\.Thread.* as \*gpu\.Kernel`, ``, "declare $1, with no results, in a cell whose first line is %%kernel, and launch it from a later cell"},
	{`cannot call (?:non-function )?(.+?) \(\w+ of type \*gpu\.Kernel\)`, ``, "a kernel is launched, not called: write " + launchOf("$1")},
	{`^(\S+)\.Launch undefined \(type \*gpu\.Kernel`, ``, "write " + launchOf("$1")},
	{`^undefined: help$`, ``, "%help lists the magics, and a cell such as gpu.Pinned? explains a name"},
	{`^undefined: (True|False)$`, ``, "Go writes true and false"},
	{`^undefined: (None|NULL|nullptr|null)$`, ``, "Go writes nil"},
	{`^undefined: printf$`, ``, "Go has fmt.Printf and fmt.Println"},
	{`^undefined: (float|double)$`, ``, "Go has float32 and float64"},
	{`^undefined: (threadIdx|blockIdx|blockDim|gridDim|__syncthreads)$`, ``, "it exists only in a cell whose first line is %%cuda; under %%kernel, a simt.Thread t has t.Index, t.Block, t.BlockDim, t.GridDim, t.Global and t.Sync()"},
	{`^undefined: cudaMalloc$`, ``, "in Go, write x := gpu.Alloc[float32](n)"},
	{`^undefined: cudaMemcpy$`, ``, "in Go, write gpu.Copy(to, from)"},
	{`^undefined: cudaDeviceSynchronize$`, ``, "in Go, write gpu.Sync()"},
	{`^undefined: cuda[A-Z]`, ``, "Go reaches CUDA through package gpu: type gpu. and press Tab"},
	{`^undefined: (ls|pwd|nvidia|nvcc)$`, `^\s*(ls|pwd|nvidia-smi|nvcc)\b`, "a shell command starts with !, as in !ls"},
	{`cannot indirect`, `\*\*`, "Go has no **: write x*x, 1<<n or math.Pow(x, y)"},
})

type habits func() []habitPatterns

type habitPatterns struct {
	message, line *regexp.Regexp
	advice        string
}

// compileHabits puts the work off until a cell fails, since every kernel's start would pay for it.
func compileHabits(list []habit) habits {
	return sync.OnceValue(func() (compiled []habitPatterns) {
		for _, h := range list {
			compiled = append(compiled, habitPatterns{regexp.MustCompile(h.message), regexp.MustCompile(h.line), h.advice})
		}
		return compiled
	})
}

// adviceFor returns the advice for the first habit that fits an error, or "".
func adviceFor(list habits, message, line string) string {
	for _, h := range list() {
		if match := h.message.FindStringSubmatchIndex(message); match != nil && h.line.MatchString(line) {
			return string(h.message.ExpandString(nil, h.advice, message, match))
		}
	}
	return ""
}
