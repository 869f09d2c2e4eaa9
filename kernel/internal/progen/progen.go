// Package progen generates random, well-typed Go programs, for comparing cells
// and kernels with the Go compiler. The language specification fixes what each
// one prints: no expression both changes and reads a variable, and only a
// statement of its own may panic.
package progen

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Program is one program, whose top-level names end in its seed.
type Program struct {
	Seed int
	// Cells is the program as a notebook. Its declarations and statements are
	// dealt into cells at random, so a method often comes later than its type.
	Cells []string

	declarations, statements []string
}

// Separator is the line that File prints after each program's output.
const Separator = "\n-- end of program --\n"

// common is what both programs and kernels use.
const common = `
type integer interface{ ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr }
type number interface{ integer | ~float32 | ~float64 }
type Box[T any] struct { Item T; uses int }
func (b Box[T]) Get() T { return b.Item }
func (b *Box[T]) Put(v T) { b.Item = v; b.uses++ }
func (b Box[T]) Measure(n int) int { return n + b.uses }
type Pair[K comparable, V any] struct { Key K; Value V }
func pick[T any](first bool, a, b T) T { if first { return a }; return b }
func place[N integer](i N, length int) int { return int(uint64(i) % uint64(length)) }
func small[F ~float32 | ~float64](x F) F { if x >= 0 && x < 100 { return x }; return 7 }
func total[T number](xs ...T) (sum T) { for _, x := range xs { sum += x }; return }
`

// Prelude is a cell that must run before any program's.
const Prelude = common + `
type Measurer interface{ Measure(int) int }
func noted[T any](mark int, v T) T { fmt.Print(mark, ";"); return v }
func clip[S ~string](s S) S { return s[:min(len(s), 12)] }
func mapped[A, B any](xs []A, f func(A) B) (out []B) { for _, x := range xs { out = append(out, f(x)) }; return }
func upTo(n int) func(func(int, string) bool) {
	return func(yield func(int, string) bool) {
		defer fmt.Print("done;")
		for i := 0; i < n && yield(i, fmt.Sprint("#", i)); i++ {}
	}
}
`

// File returns a main package that runs the programs in turn.
func File(programs []Program) string {
	var b strings.Builder
	b.WriteString("package main\nimport (\"fmt\"; \"maps\"; \"slices\")\nvar _, _ = maps.Clone[map[int]int], slices.Clone[[]int]\n" + Prelude)
	for _, p := range programs {
		fmt.Fprintf(&b, "%s\nfunc run%d() {\n%s\n}\n", strings.Join(p.declarations, "\n"), p.Seed, strings.Join(p.statements, "\n"))
	}
	b.WriteString("func main() {\n")
	for _, p := range programs {
		fmt.Fprintf(&b, "run%d()\nfmt.Print(%q)\n", p.Seed, Separator)
	}
	return b.String() + "}\n"
}

// Forms returns notebooks that print the same: Cells, and the statements as the second
// turn of a loop and as the third call of a function.
func (p Program) Forms() [][]string {
	declarations, statements := strings.Join(p.declarations, "\n"), strings.Join(p.statements, "\n")
	return [][]string{
		p.Cells,
		{declarations, "for turn := range 2 { if turn == 1 {\n" + statements + "\n} }"},
		{declarations, fmt.Sprintf("func run%d(really bool) { if really {\n%s\n} }\nrun%[1]d(false)\nrun%[1]d(false)\nrun%[1]d(true)", p.Seed, statements)},
	}
}

type generator struct {
	*rand.Rand
	seed, names  int
	declarations []string

	types     []*typ
	functions []function
	scope     []variable
	loops     []string // the labels of the enclosing loops
	results   []*typ   // of the enclosing function
	canReturn bool
	quiet     bool // nothing may print, since fmt is printing or there is no log

	kernel bool     // only what a device can do
	local  int      // where in scope the innermost block's variables start
	traps  []string // awkward names that are still free
}

type variable struct {
	name  string
	typ   *typ
	fixed bool // a loop's counter, or a kernel's variable of function type
}

type function struct {
	name            string
	params, results []*typ
}

// Generate returns the program for a seed.
func Generate(seed int) Program {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), seed: seed}
	// Most programs are small, which finds as many faults for the compiler's time.
	size := 1
	if g.IntN(20) == 0 {
		size = 3
	}
	g.declareTypes(1 + size)
	for range g.IntN(1 + size) {
		g.declareFunction()
	}
	var statements []string
	for range 2 {
		statements = append(statements, g.define(one(g, g.types), 1))
	}
	for range 3 * size {
		statements = append(statements, g.statement(min(size, 2)))
	}
	for _, v := range g.scope {
		statements = append(statements, g.show(v))
	}

	p := Program{Seed: seed, declarations: g.declarations, statements: statements}
	breaks := one(g, []int{1, 3, 100})
	for i, piece := range append(g.declarations[:len(g.declarations):len(g.declarations)], statements...) {
		if i == 0 || g.IntN(breaks) == 0 {
			p.Cells = append(p.Cells, "")
		}
		p.Cells[len(p.Cells)-1] += piece + "\n"
	}
	return p
}

func one[T any](g *generator, choices []T) T { return choices[g.IntN(len(choices))] }

func (g *generator) word(choices string) string { return one(g, strings.Fields(choices)) }

func (g *generator) name(prefix string) string {
	if len(g.traps) > 0 && strings.Contains("vipnx", prefix) && g.IntN(3) == 0 {
		name := g.traps[0]
		g.traps = g.traps[1:]
		return name
	}
	g.names++
	return fmt.Sprintf("%s%d_%d", prefix, g.names, g.seed)
}

func (g *generator) declare(format string, args ...any) {
	g.declarations = append(g.declarations, fmt.Sprintf(format, args...))
}

// with returns what build does while more variables are in scope.
func (g *generator) with(build func() string, variables ...variable) string {
	outer, local := g.scope, g.local
	defer func() { g.scope, g.local = outer, local }()
	g.scope = append(outer[:len(outer):len(outer)], variables...)
	g.local = len(g.scope)
	return build()
}

// body returns what build does as the body of a function.
func (g *generator) body(results []*typ, build func() string, variables ...variable) string {
	loops, outerResults, canReturn := g.loops, g.results, g.canReturn
	defer func() { g.loops, g.results, g.canReturn = loops, outerResults, canReturn }()
	g.loops, g.results, g.canReturn = nil, results, true
	return g.with(build, variables...)
}

// declareFunction adds a function of plain values, which can thus change nothing of its caller's.
func (g *generator) declareFunction() {
	f := function{name: g.name("f")}
	generic := g.typeParameter()
	var variables []variable
	list := func(types *[]*typ, n int, named bool) string {
		var parts []string
		for range n {
			v := variable{name: g.name("p"), typ: g.typeWhere((*typ).isValue)}
			*types = append(*types, v.typ)
			if parts = append(parts, v.typ.name); named && g.kernel && g.IntN(5) == 0 {
				parts[len(parts)-1] = "_ " + v.typ.name
			} else if named {
				parts[len(parts)-1] = v.name + " " + v.typ.name
				variables = append(variables, v)
			}
		}
		return strings.Join(parts, ", ")
	}
	params, results := list(&f.params, 1+g.IntN(3), true), list(&f.results, 1+g.IntN(2), g.IntN(2) == 0)
	g.declare("func %s%s(%s%s) (%s) {\n%s\n}", f.name, generic.list, g.inKernel("log *Log, "), params, results, g.body(f.results, func() string {
		return g.deferred() + g.statements(1) + "\n" + g.returning()
	}, variables...))
	g.functions = append(g.functions, generic.instance(g, f))
}

func (g *generator) call(f function, depth int) string {
	return fmt.Sprintf("%s(%s%s)", f.name, g.inKernel("log, "), g.list(f.params, depth))
}
