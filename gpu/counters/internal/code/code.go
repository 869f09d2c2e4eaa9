// Package code reads just enough of a kernel's source to word advice from it: where
// functions and branches lie, what is subscripted, and how a value varies among threads.
//
// It expands no macro and resolves no overload, so every answer is a guess. The counts
// decide whether there is a fault; these guesses choose its line and its words. Go is read as the
// CUDA C that is most like it (go.go), so one set of rules serves both.
package code

import (
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/cxx"
	"github.com/gpunb/gpunb/gpu/internal/dialect"
)

// File is a source text. Its lines have the numbers that diagnostics give them.
type File struct {
	Name      string
	Go        bool
	Functions []*Function
	first     int
	text      string
	lines     []string
}

// Function is a function's definition, from its name to its closing brace.
type Function struct {
	Name       string
	From, To   int // lines
	Kernel     bool
	Dialect    dialect.Dialect
	Parameters Expr
	Body       Expr
	Branches   []Branch // outer ones before those that they hold
	values     map[string][]Expr
}

// Expr is a run of tokens.
type Expr struct {
	Tokens []cxx.Token
	file   *File
}

// Read reads a text whose first line has the given number.
func Read(name string, first int, text string) *File {
	f := &File{Name: name, first: first, text: text, lines: strings.Split(text, "\n")}
	f.readFunctions(slices.Collect(cxx.Tokens(text)))
	return f
}

func (f *File) readFunctions(tokens []cxx.Token) {
	all := Expr{file: f}
	for _, t := range tokens {
		if t.Kind != cxx.Directive {
			t.Line += f.first - 1
			all.Tokens = append(all.Tokens, t)
		}
	}
	called, kernel := -1, false // the name before the declaration's last list of parameters
	for i := 0; i < all.len(); i++ {
		switch all.at(i) {
		case "__global__":
			kernel = true
		case ";", "}":
			called, kernel = -1, false
		case "(":
			if i > 0 && !strings.HasPrefix(all.at(i-1), "__") {
				called = i - 1
			}
			i = all.closing(i)
		case "{":
			if called < 0 { // a namespace or a class, whose members come next
				continue
			}
			end := all.closing(i)
			fn := &Function{
				Name: all.at(called), From: all.Tokens[called].Line, To: all.line(end), Kernel: kernel,
				Parameters: all.inside(called + 1), Body: all.slice(i+1, end),
			}
			if f.Go {
				fn.Dialect = dialect.OfGo(f.text[all.Tokens[called].Start:all.Tokens[i].Start])
			}
			fn.readBranches()
			fn.readValues()
			f.Functions = append(f.Functions, fn)
			i, called, kernel = end, -1, false
		}
	}
}

// Text returns a line, or "" if the file has none of that number.
func (f *File) Text(line int) string {
	if i := line - f.first; i >= 0 && i < len(f.lines) {
		return f.lines[i]
	}
	return ""
}

// FunctionAt returns the function that holds a line, or nil.
func (f *File) FunctionAt(line int) *Function {
	if i := slices.IndexFunc(f.Functions, func(fn *Function) bool { return fn.From <= line && line <= fn.To }); i >= 0 {
		return f.Functions[i]
	}
	return nil
}

// On returns the part of the function's body that lies on a line.
func (fn *Function) On(line int) Expr {
	from, _ := slices.BinarySearchFunc(fn.Body.Tokens, line, func(t cxx.Token, line int) int { return t.Line - line })
	to := from
	for to < fn.Body.len() && fn.Body.Tokens[to].Line == line {
		to++
	}
	return fn.Body.slice(from, to)
}

// String returns the expression as it was written, on one line.
func (e Expr) String() string {
	if e.len() == 0 {
		return ""
	}
	from, to := e.Tokens[0].Start, 0
	for _, t := range e.Tokens { // those of Go may have changed places
		from, to = min(from, t.Start), max(to, t.End)
	}
	return strings.Join(strings.Fields(e.file.text[from:to]), " ")
}

// Operand is String, in round brackets if an operator beside it could bind more tightly than its own.
func (e Expr) Operand() string {
	if e.len() == 1 {
		return e.String()
	}
	return "(" + e.String() + ")"
}

// Has reports whether any of the words is among the tokens.
func (e Expr) Has(words ...string) bool {
	return slices.ContainsFunc(e.Tokens, func(t cxx.Token) bool { return slices.Contains(words, t.Text) })
}

func (e Expr) len() int { return len(e.Tokens) }

func (e Expr) at(i int) string {
	if i < 0 || i >= e.len() {
		return ""
	}
	return e.Tokens[i].Text
}

func (e Expr) isName(i int) bool { return i >= 0 && i < e.len() && e.Tokens[i].Kind == cxx.Name }

func (e Expr) line(i int) int { return e.Tokens[min(i, e.len()-1)].Line }

func (e Expr) slice(from, to int) Expr {
	to = min(to, e.len())
	return Expr{e.Tokens[min(from, to):to], e.file}
}

// inside returns what the bracket at i encloses.
func (e Expr) inside(i int) Expr { return e.slice(i+1, e.closing(i)) }

func (e Expr) closing(i int) int { return cxx.Closing(e.Tokens, i) }

// until returns the place, from i on, of the first of the words or of a closing bracket, outside any brackets.
func (e Expr) until(i int, words ...string) int {
	for ; i < e.len() && !slices.Contains(words, e.at(i)) && !e.Tokens[i].Closes(); i++ {
		i = e.closing(i)
	}
	return min(i, e.len())
}
