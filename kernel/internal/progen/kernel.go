package progen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Kernel is one kernel for a %%kernel cell, whose top-level names end in its seed. Its parameters are
//
//	t simt.Thread, out, words []uint64, reals []float64, victim int, _ int8, items []T, item T
//
// Words and reals are 256 inputs each. Each thread keeps checksums in its own 32 elements of out, which has
// 32 more for atomics. No thread can panic but the one whose number is victim.
type Kernel struct {
	Seed int
	Name string
	// Plain declares what can go in an ordinary cell before Source.
	Plain, Source string
	Grid, Block   [3]int
	// Type is T, and Items is three expressions of that type, with commas between.
	Type, Items string
	// Generic says that T is the kernel's type argument, and Risky that a victim may panic.
	Generic, Risky bool
}

// KernelPrelude is a cell that must run before any kernel's.
const KernelPrelude = common + `
type Log struct { out, words []uint64; reals []float64; id, n int; bold bool }
func (l *Log) put(x uint64) { p := &l.out[l.n&31]; *p = (*p^*p>>29^x)*0x9E3779B97F4A7C15 + 1; l.n++ }
func (l *Log) word(k int) uint64 { return l.words[(l.id*(2*k+1)+k)&255] }
func (l *Log) real(k int) float64 { return l.reals[(l.id*(2*k+1)+k)&255] }
func (l *Log) below(n, k int) int { return int(uint32((l.id+k+1)*(l.id*k+77)*0x9E3779B1)>>16) * n >> 16 }
func keep[N number](log *Log, x N) { if N(1)/2 == 0 { log.put(uint64(x)) } else { log.put(math.Float64bits(tame(float64(x)))) } }
func tame(x float64) float64 { if x != x { return 12345.5 }; return x }
func bit[B ~bool](b B) int { if b { return 1 }; return 0 }
func noted[T any](log *Log, mark int, v T) T { log.put(uint64(mark)); return v }
func next(n *int) int { *n++; return *n }
func both[A, B any](a A, b B) (A, B) { return a, b }
func first[A, B any](a A, _ B) A { return a }
func second[A, B any](_ A, b B) B { return b }
func apply[A, B any](f func(A) B, x A) B { return f(x) }
func fold[E, A any](xs []E, sum A, f func(A, E) A) A { for _, x := range xs { sum = f(sum, x) }; return sum }
func tail[S ~[]E, E any](s S) S { return s[len(s)/2:] }
func whole[S ~[]E, E any](s S) S { return s[:cap(s)] }
func at[E any](s []E, i int) *E { return &s[i] }
func adder[N number](n N) func(N) N { return func(x N) N { return x + n } }
func upTo(log *Log, n int) func(func(int, float64) bool) {
	return func(yield func(int, float64) bool) {
		for i := 0; i < n && yield(i, log.real(i)); i++ {}
		log.put(77)
	}
}
func (b *Box[T]) Thrice(yield func(T) bool) { _ = yield(b.Item) && yield(b.Item) && yield(b.Item); b.uses++ }
func warpSum[N simt.Number](v N) N { for d := simt.WarpSize / 2; d > 0; d /= 2 { v += simt.ShuffleXor(v, d) }; return v }

// Fit is how near a loop's indexes come to each end of their slice.
type Fit struct{ low, high, turns int }
func (f *Fit) add(i, length int) { f.low, f.high = min(f.low, i), min(f.high, length-1-max(i, 0)) }

// These reach an element as accessors do.
func ref[I integer](s []uint64, i I) *uint64 { return &s[i] }
type View[I integer] struct{ s []uint64 }
func (v View[I]) at(i I) *uint64 { return ref(v.s, i) }
func (v View[I]) cell(row, column, width I) *uint64 { i := row*width + column; return &v.s[i] }
func (v View[I]) shifted(i I) *uint64 { i--; return &v.s[i] }

// C++ and CUDA have their own meanings for these.
const EOF, INFINITY = 3, 4
type dim3 struct{ this, operator int16 }
func (class dim3) delete(int int16) int16 { return class.this - class.operator*int }
func sqrt(signed int) int { return signed + EOF }
`

var kernelTypes = append(slices.Clip(otherTypes), &typ{name: "uintptr", kind: unsigned}, &typ{name: "complex64", kind: complexNumber},
	otherTypes[9]) // float32, as often again

// traps are names that mean something in C++ or CUDA, or that a translator might make for itself.
const traps = `double float char long short signed unsigned void auto class template this operator namespace using typename
	delete do while try catch throw register static extern inline volatile union enum typedef sizeof asm and or not xor bool_
	threadIdx blockIdx blockDim gridDim warpSize NULL NAN errno assert stdout stdin isnan signbit linux unix INT_MAX M_PI __global__ __shared__ __LINE__
	exp sin abs fmin printf memcpy main std size_t int64_t uint8_t float4 gpunb double_ _1 __x é 世界
	wrap Slice Array cell kernel GO_FUNC out_len turn end trip unused state given result tag a_2 k_2`

// GenerateKernel returns the kernel for a seed.
func GenerateKernel(seed int) Kernel {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 2)), seed: seed, kernel: true, traps: strings.Fields(traps)}
	g.Shuffle(len(g.traps), func(i, j int) { g.traps[i], g.traps[j] = g.traps[j], g.traps[i] })
	g.quiet = true
	g.declareTypes(3)
	g.quiet = false
	for range g.IntN(3) {
		g.declareFunction()
	}
	plain := g.IntN(len(g.declarations) + 1)

	k := Kernel{Seed: seed, Name: g.name("k"), Grid: one(g, [][3]int{{2, 1, 1}, {1, 2, 1}, {1, 1, 2}})}
	item, generic := variable{name: g.name("p"), typ: g.typeWhere((*typ).isValue)}, g.typeParameter()
	t := item.typ
	if k.Generic = generic.list != ""; k.Generic {
		t, item.typ = generic.argument, generic.parameter
	}
	g.quiet = true
	k.Type, k.Items = t.name, g.fresh(t, 0)+", "+g.fresh(t, 0)+", "+g.fresh(t, 0)
	g.quiet = false

	cooperative := g.IntN(5) == 0
	if k.Block = one(g, [][3]int{{32, 1, 1}, {8, 4, 1}, {2, 4, 4}}); cooperative {
		k.Block[g.IntN(3)] *= 2
	}
	g.canReturn = !cooperative && g.IntN(4) == 0
	element := variable{name: g.name("v"), typ: item.typ}
	body := []string{g.idiom("prologue", nil, 0), element.name + " := items[id%3]" + g.bring(item, element)}
	for range 2 {
		body = append(body, g.define(one(g, g.types), 1))
	}
	for range 2 {
		body = append(body, g.statement(1+g.IntN(2)))
		if cooperative {
			body = append(body, "{\n"+g.idiom("cooperation", nil, 0)+"\n}")
		} else {
			body = append(body, g.kernelStatement(g.IntN(2)))
		}
	}
	if cooperative && g.IntN(3) == 0 {
		body = append(body, "{\n"+g.idiom("dynamic", nil, 0)+"\n}")
	}
	for _, v := range g.scope {
		body = append(body, g.show(v))
	}
	g.declare("func %s%s(t simt.Thread, out, words []uint64, reals []float64, victim int, _ int8, items []%s, %s %[3]s) {\n%[5]s\n}",
		k.Name, generic.list, item.typ.name, item.name, strings.Join(body, "\n"))
	k.Plain, k.Source = strings.Join(g.declarations[:plain], "\n")+"\n", strings.Join(g.declarations[plain:], "\n")+"\n"
	k.Risky = !cooperative && strings.Contains(k.Plain+k.Source, "log.bold")
	return k
}

func (g *generator) inKernel(text string) string {
	if g.kernel {
		return text
	}
	return ""
}

// typeParameter is that of the function being made. Its zero value is for a function with none.
type typeParameter struct {
	list                string
	parameter, argument *typ
	outer               []*typ
}

// typeParameter may add a type that stands for any number of one kind, until instance is called.
func (g *generator) typeParameter() typeParameter {
	if !g.kernel || g.IntN(3) > 0 {
		return typeParameter{}
	}
	p := typeParameter{argument: g.typeWhere((*typ).isReal), outer: slices.Clone(g.types)}
	p.parameter = g.add(&typ{name: "N", kind: p.argument.kind, isParameter: true})
	p.list = "[N " + map[kind]string{
		signed:   "~int | ~int8 | ~int16 | ~int32 | ~int64",
		unsigned: "~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr",
		float:    "~float32 | ~float64",
	}[p.argument.kind] + "]"
	return p
}

// instance ends the parameter's scope, and returns f as its callers see it.
func (p typeParameter) instance(g *generator, f function) function {
	if p.list == "" {
		return f
	}
	g.types, f.name = p.outer, f.name+"["+p.argument.name+"]"
	for _, types := range [][]*typ{f.params, f.results} {
		for i, t := range types {
			if t == p.parameter {
				types[i] = p.argument
			}
		}
	}
	return f
}

func (g *generator) kernelStatement(depth int) string {
	return "{\n" + g.idiom(g.word("statement statement statement affine affine risk"), nil, depth) + "\n}"
}

// keep returns statements that put all of a value in the thread's log.
func (g *generator) keep(x string, t *typ) string {
	switch t.kind {
	case complexNumber:
		return fmt.Sprintf("keep(log, real(%s)); keep(log, imag(%[1]s))", x)
	case boolean:
		return fmt.Sprintf("keep(log, bit(%s))", x)
	case structure:
		parts := make([]string, len(t.fields))
		for i, f := range t.fields {
			parts[i] = g.keep(x+"."+f.name, f.typ)
		}
		return strings.Join(parts, "; ")
	case array, slice:
		return fmt.Sprintf("for _, e := range %s { %s }", x, g.keep("e", t.elem))
	case pointer:
		return g.keep("(*"+x+")", t.elem)
	case closure:
		return fmt.Sprintf("{ e := %s(2); %s }", x, g.keep("e", t.elem))
	}
	return fmt.Sprintf("keep(log, %s)", x)
}

// repoint returns a statement that changes a variable of any block, or what it refers to; or "".
// The variable takes only from those that are declared before it, whose referents live as long.
func (g *generator) repoint(t *typ) string {
	if all := g.paths(t, false); t.kind == slice && t.elem.isValue() && len(all) > 0 && g.IntN(2) == 0 {
		return fmt.Sprintf("copy(%s[%d:], %s)", one(g, all), g.IntN(2), g.expression(t, 1))
	}
	scope := g.scope
	defer func() { g.scope = scope }()
	for i, v := range slices.Backward(scope) {
		if v.typ == t && !v.fixed {
			g.scope = scope[:i+1]
			return v.name + " = " + one(g, g.paths(t, false))
		}
	}
	return ""
}
