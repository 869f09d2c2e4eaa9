package script

import (
	"fmt"
	"go/token"
	"math"
	"reflect"
	"testing"
	"unsafe"
)

type integer interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | uintptr
}

func instantiate(t *testing.T, s Script, steps ...func(unsafe.Pointer)) ([]unsafe.Pointer, func()) {
	t.Helper()
	create, err := s.Compile(steps)
	if err != nil {
		t.Fatalf("%v\n%s", err, s.source())
	}
	return create(nil)
}

// same compares by text, which tells the zeros apart and makes NaN equal itself.
func same(a, b any) bool { return fmt.Sprint(a) == fmt.Sprint(b) }

func kindOf[T any]() reflect.Kind { return reflect.TypeFor[T]().Kind() }

// binary compares x op y with compiled Go: into a third variable, into x itself, and as a branch.
// Where y may be a literal, it is tried as one too.
func binary[X, Y, R any](t *testing.T, op token.Token, xs []X, ys []Y, want func(X, Y) R) {
	t.Helper()
	binaryWith(t, Statement{Op: op, Y: 1}, xs, ys, want)
	for _, y := range ys {
		if n, ok := any(y).(int); ok && AllowsLiteral(op, kindOf[X](), int64(n)) {
			binaryWith(t, Statement{Op: op, Y: n, Literal: true}, xs, []Y{y}, want)
		}
	}
}

func binaryWith[X, Y, R any](t *testing.T, operation Statement, xs []X, ys []Y, want func(X, Y) R) {
	t.Helper()
	op := operation.Op
	as := func(form Form, dst int) Statement {
		operation.Form, operation.Dst = form, dst
		return operation
	}
	s := Script{Variables: []reflect.Kind{kindOf[X](), kindOf[Y](), kindOf[R]()}}
	s.Statements = []Statement{as(Binary, 2)}
	isTest, inPlace := kindOf[R]() == reflect.Bool, kindOf[R]() == kindOf[X]()
	if isTest {
		s.Statements = append(s.Statements, as(Compare, 0), Statement{Form: Step}, Statement{Form: Label})
	}
	if inPlace {
		s.Statements = append(s.Statements, as(Binary, 0))
	}
	s.Statements = append(s.Statements, Statement{Form: Return})
	var jumped bool
	v, run := instantiate(t, s, func(unsafe.Pointer) { jumped = false })
	for _, x := range xs {
		for _, y := range ys {
			*(*X)(v[0]), *(*Y)(v[1]), jumped = x, y, true
			run()
			if w := want(x, y); !same(*(*R)(v[2]), w) || isTest && !same(jumped, w) || inPlace && !same(*(*X)(v[0]), w) {
				t.Fatalf("%T(%v) %s %T(%v) gave %v, in place %v, jumped %v; want %v", x, x, op, y, y, *(*R)(v[2]), *(*X)(v[0]), jumped, w)
			}
		}
	}
}

func unary[T any](t *testing.T, op token.Token, xs []T, want func(T) T) {
	t.Helper()
	v, run := instantiate(t, Script{[]reflect.Kind{kindOf[T](), kindOf[T]()},
		[]Statement{{Form: Unary, Op: op, Dst: 1}, {Form: Unary, Op: op}, {Form: Return}}})
	for _, x := range xs {
		*(*T)(v[0]) = x
		if run(); !same(*(*T)(v[0]), want(x)) || !same(*(*T)(v[1]), want(x)) {
			t.Fatalf("%s%T(%v) gave %v, in place %v", op, x, x, *(*T)(v[1]), *(*T)(v[0]))
		}
	}
}

func equality[T comparable](t *testing.T, xs []T) {
	binary(t, token.EQL, xs, xs, func(a, b T) bool { return a == b })
	binary(t, token.NEQ, xs, xs, func(a, b T) bool { return a != b })
}

func order[T integer | float32 | float64 | string](t *testing.T, xs []T) {
	binary(t, token.LSS, xs, xs, func(a, b T) bool { return a < b })
	binary(t, token.LEQ, xs, xs, func(a, b T) bool { return a <= b })
	binary(t, token.GTR, xs, xs, func(a, b T) bool { return a > b })
	binary(t, token.GEQ, xs, xs, func(a, b T) bool { return a >= b })
}

func arithmetic[T integer | float32 | float64 | complex64 | complex128](t *testing.T, xs, divisors []T) {
	equality(t, xs)
	unary(t, token.SUB, xs, func(a T) T { return -a })
	binary(t, token.ADD, xs, xs, func(a, b T) T { return a + b })
	binary(t, token.SUB, xs, xs, func(a, b T) T { return a - b })
	binary(t, token.MUL, xs, xs, func(a, b T) T { return a * b })
	binary(t, token.QUO, xs, divisors, func(a, b T) T { return a / b })
}

func shifts[T, N integer](t *testing.T, xs []T) {
	counts := []N{0, 1, 7, 8, 31, 32, 63, 64, 127}
	binary(t, token.SHL, xs, counts, func(a T, n N) T { return a << n })
	binary(t, token.SHR, xs, counts, func(a T, n N) T { return a >> n })
}

func integers[T integer](t *testing.T) {
	top := T(1) << (8*unsafe.Sizeof(T(0)) - 1)
	xs := []T{0, 1, 2, 7, 100, top, top - 1, top + 1, ^T(0), ^T(6), (top - 1) >> (4 * unsafe.Sizeof(top))}
	arithmetic(t, xs, xs[1:])
	order(t, xs)
	unary(t, token.XOR, xs, func(a T) T { return ^a })
	binary(t, token.REM, xs, xs[1:], func(a, b T) T { return a % b })
	binary(t, token.AND, xs, xs, func(a, b T) T { return a & b })
	binary(t, token.OR, xs, xs, func(a, b T) T { return a | b })
	binary(t, token.XOR, xs, xs, func(a, b T) T { return a ^ b })
	binary(t, token.AND_NOT, xs, xs, func(a, b T) T { return a &^ b })
	for _, by := range []func(*testing.T, []T){
		shifts[T, int], shifts[T, int8], shifts[T, int16], shifts[T, int32], shifts[T, int64], shifts[T, uint],
		shifts[T, uint8], shifts[T, uint16], shifts[T, uint32], shifts[T, uint64], shifts[T, uintptr],
	} {
		by(t, xs)
	}
}

func floats[T float32 | float64](t *testing.T) {
	xs := []T{0, T(math.Copysign(0, -1)), 1, -3, 0.1, 1 << 24, 3e38, 1e-45, T(math.Inf(1)), T(math.Inf(-1)), T(math.NaN())}
	arithmetic(t, xs, xs)
	order(t, xs)
}

func complexes[T complex64 | complex128](t *testing.T) {
	xs := []T{0, 1, 1i, 0.1 - 3.7i, 1e30 + 1e-30i, T(complex(math.Inf(1), 1)), T(complex(math.NaN(), 0))}
	arithmetic(t, xs, xs)
}

func TestEveryAllowedOperationAgreesWithCompiledGo(t *testing.T) {
	for _, test := range []func(*testing.T){
		integers[int], integers[int8], integers[int16], integers[int32], integers[int64], integers[uint],
		integers[uint8], integers[uint16], integers[uint32], integers[uint64], integers[uintptr],
		floats[float32], floats[float64], complexes[complex64], complexes[complex128],
	} {
		test(t)
	}
	words := []string{"", "a", "ab", "b", "é"}
	equality(t, words)
	order(t, words)
	binary(t, token.ADD, words, words, func(a, b string) string { return a + b })
	equality(t, []bool{false, true})
	unary(t, token.NOT, []bool{false, true}, func(a bool) bool { return !a })
}

// Every sequence of three jumps, tests and steps, each under a label, must take the path that Go would.
func TestEveryShapeOfControlFlow(t *testing.T) {
	const length = 3
	choices := []Statement{{Form: Step}, {Form: Return}, {Form: ReturnIf, X: 0}, {Form: ReturnIf, X: 1}}
	for n := range length + 1 {
		choices = append(choices, Statement{Form: Goto, N: n}, Statement{Form: Test, X: 0, N: n}, Statement{Form: Test, X: 1, N: n})
	}
	for code := range len(choices) * len(choices) * len(choices) {
		var flow []Statement
		for i := range length {
			st := choices[code%len(choices)]
			if code /= len(choices); st.Form == Step {
				st.N = i
			}
			flow = append(flow, st)
		}
		flow = append(flow, Statement{Form: Step, N: length}, Statement{Form: Return})
		want, ends := follow(flow)
		if !ends {
			continue
		}
		s, got := Script{Variables: []reflect.Kind{reflect.Bool, reflect.Bool}}, ""
		var steps []func(unsafe.Pointer)
		for i, st := range flow {
			s.Statements = append(s.Statements, Statement{Form: Label, N: i}, st)
			steps = append(steps, func(unsafe.Pointer) { got += fmt.Sprint(i) })
		}
		v, run := instantiate(t, s, steps...)
		*(*bool)(v[1]) = true
		if run(); got != want {
			t.Fatalf("ran steps %q, want %q:\n%s", got, want, s.source())
		}
	}
}

// follow returns the steps that flow runs when variable 0 is false and variable 1 is true.
func follow(flow []Statement) (steps string, ends bool) {
	for at, n := 0, 0; n < 2*len(flow); n++ {
		st := flow[at]
		at++
		switch {
		case st.Form == Step:
			steps += fmt.Sprint(st.N)
		case st.Form == Return, st.Form == ReturnIf && st.X == 1:
			return steps, true
		case st.Form == Goto, st.Form == Test && st.X == 1:
			at = st.N
		}
	}
	return "", false
}

func TestVerifyRefusesOtherForms(t *testing.T) {
	variables := []reflect.Kind{reflect.Int, reflect.Float64, reflect.Struct}
	for name, st := range map[string]Statement{
		"mixed types":        {Form: Binary, Op: token.ADD, Y: 1},
		"remainder of real":  {Form: Binary, Op: token.REM, Dst: 1, X: 1, Y: 1},
		"struct":             {Form: Binary, Op: token.ADD, Dst: 2, X: 2, Y: 2},
		"unknown variable":   {Form: Unary, Op: token.SUB, Dst: 9, X: 9},
		"dereference":        {Form: Unary, Op: token.MUL},
		"test of a number":   {Form: ReturnIf},
		"missing label":      {Form: Goto, N: 4},
		"literal for a real": {Form: Binary, Op: token.ADD, Dst: 1, X: 1, Y: 1, Literal: true},
		"division by zero":   {Form: Binary, Op: token.QUO, Literal: true},
		"negative literal":   {Form: Binary, Op: token.ADD, Y: -1, Literal: true},
		"unknown form":       {Form: 99},
	} {
		if s := (Script{variables, []Statement{st, {Form: Return}}}); s.Verify() == nil {
			t.Errorf("%s was allowed", name)
		}
	}
}
