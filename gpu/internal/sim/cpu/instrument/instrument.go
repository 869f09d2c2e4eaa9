// Package instrument turns preprocessed CUDA C++ into C++ for the host's compiler.
//
// It gives CUDA's keywords their meaning, and makes each function count its own
// arithmetic. The counts are taken from the source's operators rather than from
// machine code, so that they are the same under every compiler. It reads only the
// outline of declarations and statements, and never moves anything to another
// line, so the compiler's messages and the debug information stay true.
package instrument

import (
	"fmt"
	"slices"
	"strings"
)

// Labels of these forms are left in a kernel's code, for its symbol table to show.
const (
	KernelLabel = "__gpunb_kernel_%d_%d_" // estimated registers; the launch bound, or 0
	LineLabel   = "__gpunb_line_%d_%d_"   // the kernel's line; 0
	ArrayLabel  = "__gpunb_array_%d_%d_"  // a number for each local array; its size in bytes
)

// MaxNesting is how deeply statements and scopes may nest.
const MaxNesting = 2000

// Result is rewritten source.
type Result struct {
	Text      string
	Constants map[string]bool // unqualified names of the __constant__ variables
}

// Error reports something that the simulator doesn't support.
type Error struct {
	File string
	Line int
	Text string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: error: %s", e.File, e.Line, e.Text) }

type rewriter struct {
	tokens    []token
	counting  bool
	constants map[string]bool
	doubles   map[string]bool // names of double-precision variables and types, outside functions
	own       map[string]bool // the same for the present function, whose names hide those
	depth     int
	err       *Error
}

// Source rewrites the preprocessor's output. Without counting it changes only what
// it must, which is the form to take the compiler's errors from.
func Source(src string, counting bool) (Result, error) {
	r := &rewriter{tokens: tokenize(src), counting: counting, constants: map[string]bool{}, doubles: map[string]bool{"double": true}}
	r.own = r.doubles
	if r.pairBrackets() {
		r.declarations(0, len(r.tokens), false)
		r.calls()
	}
	r.dropKeywords()
	if r.err != nil {
		return Result{}, r.err
	}
	var b strings.Builder
	at := 0
	for _, t := range r.tokens {
		text := src[t.Start:t.End]
		if t.replaced {
			text = t.replacement + " " + strings.Repeat("\n", strings.Count(text, "\n"))
		}
		for _, part := range []string{src[at:t.Start], t.before, text, t.after} {
			b.WriteString(part)
		}
		at = t.End
	}
	b.WriteString(src[at:])
	return Result{Text: b.String(), Constants: r.constants}, nil
}

// next returns the token after i, or after the group that i opens.
func (r *rewriter) next(i int) int {
	if r.token(i).Opens() {
		return max(r.tokens[i].partner, i) + 1
	}
	return i + 1
}

// find returns the first of words in [from, to) that is outside brackets, or to.
func (r *rewriter) find(from, to int, words ...string) int {
	for i := from; i < to; i = r.next(i) {
		if slices.Contains(words, r.text(i)) {
			return i
		}
	}
	return to
}

func (r *rewriter) has(from, to int, words ...string) bool { return r.find(from, to, words...) < to }

func (r *rewriter) join(from, to int) string {
	var words []string
	for i := from; i < to; i++ {
		words = append(words, strings.ReplaceAll(r.text(i), "\n", " "))
	}
	return strings.Join(words, " ")
}

// replace puts text in place of the tokens [from, to).
func (r *rewriter) replace(from, to int, text string) {
	for i := from; i < min(to, len(r.tokens)); i++ {
		r.tokens[i].replaced, r.tokens[i].replacement = true, text
		text = ""
	}
}

func (r *rewriter) refuse(i int, format string, args ...any) {
	if r.err == nil {
		r.err = &Error{File: r.tokens[i].file, Line: r.tokens[i].Line, Text: fmt.Sprintf(format, args...)}
	}
}

// enter guards the recursion. If it returns true, the caller decrements r.depth when done.
func (r *rewriter) enter(i int) bool {
	if r.depth == MaxNesting {
		r.refuse(min(i, len(r.tokens)-1), "code is nested more than %d deep", MaxNesting)
		return false
	}
	r.depth++
	return true
}

// dropKeywords removes whichever of CUDA's keywords are still there.
func (r *rewriter) dropKeywords() {
	for i, t := range r.tokens {
		switch {
		case t.replaced:
		case t.Text == "__global__", t.Text == "__device__", t.Text == "__constant__", t.Text == "__shared__":
			r.replace(i, i+1, "")
		case t.Text == "__launch_bounds__":
			r.replace(i, r.next(i+1), "")
		case t.Text == "__managed__":
			r.refuse(i, "the simulator doesn't support __managed__ variables: use __device__, and copy to and from it")
		case t.Text == "<<<" && r.text(i-1) != "operator":
			r.refuse(i, "a launch with <<< >>> is host code or dynamic parallelism, which the simulator doesn't support: "+
				"keep only device code here, and launch it from Go")
		}
	}
}

// calls numbers the barriers, so that two on one line are told apart, and translates inline PTX.
func (r *rewriter) calls() {
	for i, t := range r.tokens {
		switch t.Text {
		case "__syncthreads", "__syncthreads_count", "__syncthreads_and", "__syncthreads_or":
			if r.text(i+1) != "(" {
				continue
			}
			last := &r.tokens[r.tokens[i+1].partner]
			if empty := r.text(i+2) == ")"; empty != (t.Text == "__syncthreads") {
				r.refuse(i, "wrong number of arguments to %s", t.Text)
			} else if empty {
				last.before += fmt.Sprint(i)
			} else {
				last.before += fmt.Sprint(", ", i)
			}
		case "asm", "__asm", "__asm__":
			r.assembly(i)
		}
	}
}
