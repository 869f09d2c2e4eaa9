// Package instrument turns preprocessed CUDA C++ into C++ for the host's compiler.
//
// It gives CUDA's keywords their meaning, and numbers the sites: the stretches of
// source whose statements always run together. It reads only the outline of
// declarations and statements, and never moves anything to another line, so the
// compiler's messages and the debug information stay true.
//
// For instance,
//
//	__global__ void f(float *x) { __shared__ float s[32]; if (x[0] > 0) x[0] *= 2; while (x[1] > 1) x[1] /= 2; }
//
// becomes, in outline,
//
//	__attribute__((flatten)) void f(float *x) { LABELS thread_local float s[32];
//	  if (x[0] > 0) { SITE(2) x[0] *= 2; } { LOOP(3) while (x[1] > 1) { TURN(3) x[1] /= 2; } } }
//
// The runner counts how often each site runs, and package weigh says what one run costs.
// LABELS leave the kernel's line and its limits in the symbol table.
//
// A whole program is rewritten twice, once for each [Side]; program.go has what differs.
package instrument

import (
	"fmt"
	"slices"
	"strings"
)

// Labels of these forms are left in a kernel's code, for its symbol table to show.
const (
	KernelLabel = "__gpunb_kernel_%d_%d_" // its launch bounds, of threads and of blocks, or 0
	LineLabel   = "__gpunb_line_%d_%d_"   // the kernel's line; 1 if it has a __restrict__ parameter
	ArrayLabel  = "__gpunb_array_%d_%d_"  // a number for each local array; its size in bytes
	HostLabel   = "__gpunb_host_"         // in a whole program's function that isn't for the device
)

// Sites that stand nowhere in the source, and the limit on all.
const (
	KernelSite     = iota // what every thread runs
	LargeAngleSite        // the long route of a sine or a cosine
	firstSite
	maxSites = 1 << 16
)

// MaxNesting is how deeply statements and scopes may nest.
const MaxNesting = 2000

// Result is rewritten source.
type Result struct {
	Text      string
	Variables map[string]Space // the device's, by their unqualified names
	Sites     int
	Files     []string // the user's own that it came from
}

// Space is the kind of a variable in device memory.
type Space int

// The spaces.
const (
	Global Space = iota + 1
	Constant
	Managed
)

// An editor walks the tokens, and notes at each what to put before it, after it or in its place.
type editor struct {
	tokens     []token
	directives []token // edits to them, in order
	side       Side
	counting   bool
	variables  map[string]Space
	files      []string
	onDevice   map[string]bool // names of the functions that a whole program declares __device__
	inDevice   bool            // the walk is in such a function
	onHost     map[string]bool // names of those that it declares for the host
	kernels    map[string]bool // for the name of any function, whether a kernel has it
	sites      int
	depth      int
	err        error // the first thing that the simulator doesn't support, in a compiler's form
}

// Source rewrites the preprocessor's output. Without counting it changes only what
// it must, which is the form to take the compiler's errors from. Aliases gives files
// other names in line markers and errors; both names are in their quotes.
func Source(src string, aliases map[string]string, side Side, counting bool) (Result, error) {
	e := &editor{side: side, counting: counting, variables: map[string]Space{}, sites: firstSite}
	e.onDevice, e.onHost, e.kernels = map[string]bool{}, map[string]bool{}, map[string]bool{}
	e.tokenize(src, aliases)
	if e.pairBrackets() {
		e.declarations(0, len(e.tokens), false)
		e.calls()
		e.launches()
	}
	e.dropKeywords()
	if e.err != nil {
		return Result{}, e.err
	}
	return Result{Text: e.edited(src), Variables: e.variables, Sites: e.sites, Files: e.files}, nil
}

// edited returns src with all edits made.
func (e *editor) edited(src string) string {
	edits := append(slices.DeleteFunc(e.tokens, func(t token) bool { return !t.replaced && t.before == "" && t.after == "" }), e.directives...)
	slices.SortFunc(edits, func(a, b token) int { return a.Start - b.Start })
	var b strings.Builder
	at := 0
	for _, t := range edits {
		text := src[t.Start:t.End]
		if t.replaced {
			text = t.replacement + " " + strings.Repeat("\n", strings.Count(text, "\n"))
		}
		b.WriteString(src[at:t.Start] + t.before + text + t.after)
		at = t.End
	}
	return b.String() + src[at:]
}

// next returns the token after i, or after the group that i opens.
func (e *editor) next(i int) int {
	if e.token(i).Opens() {
		return max(e.tokens[i].partner, i) + 1
	}
	return i + 1
}

// find returns the first of words in [from, to) that is outside brackets, or to.
func (e *editor) find(from, to int, words ...string) int {
	for i := from; i < to; i = e.next(i) {
		if slices.Contains(words, e.text(i)) {
			return i
		}
	}
	return to
}

func (e *editor) has(from, to int, words ...string) bool { return e.find(from, to, words...) < to }

func (e *editor) join(from, to int) string {
	var words []string
	for i := from; i < to; i++ {
		words = append(words, strings.ReplaceAll(e.text(i), "\n", " "))
	}
	return strings.Join(words, " ")
}

// replace puts text in place of the tokens [from, to).
func (e *editor) replace(from, to int, text string) {
	for i := from; i < min(to, len(e.tokens)); i++ {
		e.tokens[i].replaced, e.tokens[i].replacement = true, text
		text = ""
	}
}

func (e *editor) refuse(i int, format string, args ...any) {
	if e.err == nil {
		e.err = fmt.Errorf("%s:%d: error: %s", e.tokens[i].file, e.tokens[i].Line, fmt.Sprintf(format, args...))
	}
}

// enter guards the recursion. If it returns true, the caller decrements e.depth when done.
func (e *editor) enter(i int) bool {
	if e.depth == MaxNesting {
		e.refuse(min(i, len(e.tokens)-1), "code is nested more than %d deep", MaxNesting)
		return false
	}
	e.depth++
	return true
}

// dropKeywords removes whichever of CUDA's keywords are still there.
func (e *editor) dropKeywords() {
	for i, t := range e.tokens {
		switch {
		case t.replaced:
		case t.Text == "__global__", t.Text == "__device__", t.Text == "__host__", t.Text == "__constant__", t.Text == "__shared__", t.Text == "__noinline__":
			e.replace(i, i+1, "")
		case t.Text == "__launch_bounds__":
			e.replace(i, e.next(i+1), "")
		case t.Text == "__managed__":
			e.refuse(i, "the simulator doesn't support __managed__ variables here: use __device__, and copy to and from it")
		case t.Text == "<<<" && e.text(i-1) != "operator" && e.side != Kernels:
			e.refuse(i, "this is no launch: write kernel<<<blocks, threads>>>(arguments)")
		case t.Text == "<<<" && e.text(i-1) != "operator":
			e.refuse(i, "a launch with <<< >>> is host code or dynamic parallelism, which the simulator doesn't support: "+
				"keep only device code here, and launch it from Go")
		}
	}
}

// calls numbers the barriers, so that two on one line are told apart, and translates inline PTX.
func (e *editor) calls() {
	for i, t := range e.tokens {
		switch t.Text {
		case "__syncthreads", "__syncthreads_count", "__syncthreads_and", "__syncthreads_or":
			if e.text(i+1) != "(" {
				continue
			}
			last := &e.tokens[e.tokens[i+1].partner]
			if empty := e.text(i+2) == ")"; empty != (t.Text == "__syncthreads") {
				e.refuse(i, "wrong number of arguments to %s", t.Text)
			} else if empty {
				last.before += fmt.Sprint(i)
			} else {
				last.before += fmt.Sprint(", ", i)
			}
		case "asm", "__asm", "__asm__":
			if e.side == Kernels || t.onDevice {
				e.assembly(i)
			}
		}
	}
}
