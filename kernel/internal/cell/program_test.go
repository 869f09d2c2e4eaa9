package cell

import "testing"

// Steps share one trip through yaegi, and lists and results share registers.
func TestShortCutsChangeNothing(t *testing.T) {
	testNotebooks(t,
		notebook("nothing runs after a failed call", "Panic 1:2|[1]",
			"var log []int\nfunc f(n int) { log = append(log, n); panic(n) }", "f(1)\nf(2)\nlog = nil", "log"),
		notebook("nor after a failed compiled one", "Panic 1:2|1", "a := 1\nstrings.Repeat(\"a\", -a)\na = 2", "a"),
		notebook("a kept list is the callee's own", "[[0 a] [1 a] [2 a]]",
			"var kept [][]any\nfunc keep(xs ...any) { kept = append(kept, xs) }\nfor i := range 3 { keep(i, \"a\") }\nfmt.Sprint(kept)"),
		notebook("a list of variables", "[[0 1] [1 1] [1 2]]",
			"func list(xs ...int) []int { return xs }\nfunc f() (all [][]int) { a, b := 0, 1; for range 3 { all = append(all, list(a, b)); a, b = b, a+b }; return }\nfmt.Sprint(f())"),
		notebook("every return gives its own value", "3 -1 7 3",
			"func f(x int) (r int) { defer func() { if recover() != nil { r = 7 } }(); if x > 0 { return x }; return 1 / x }\nfmt.Sprint(f(3), f(-1), f(0), f(3))"),
	)
}

func TestFailuresNameTheirLine(t *testing.T) {
	testNotebooks(t,
		notebook("in an earlier cell", "Panic 1:3", "func f(xs []int) int {\n\tn := 1\n\treturn xs[n]\n}", "f(nil)"),
		notebook("in a generic", "Panic 1:2", "func f[T any](p *T) T {\n\treturn *p\n}", "\n\nf[int](nil)"),
		notebook("division", "Panic 1:3", "a := 0\nb := 1\nb /= a\nb++"),
		notebook("in compiled code", "Panic 1:2", "n := -1\nstrings.Repeat(\"a\", n)"),
		notebook("in a callback", "Panic 1:2", "slices.SortFunc([]int{1, 2}, func(a, b int) int {\n\tpanic(a)\n})"),
		notebook("in a deferred call", "Panic 1:2", "var f func()\ndefer f()\n_ = 1"),
		notebook("within an expression", "Panic 1:3", "var m map[int][]int\nx := 1 +\n\tm[0][0] +\n\t2"),
		notebook("type error in a declaration", "CompileError 1:3", "x := 1\nfunc f() int {\n\treturn \"s\"\n}"),
		notebook("the same, with an unused variable", "CompileError 1:1|CompileError 2:2|1",
			"func f[T any]() { x := 1; f[[]T]() }", "type B[T any] int\nfunc (B[E]) m() { x := 1; B[*E](0).m() }",
			"func f[T any]() int { x := 1; return g[[]T]() }\nfunc g[T any]() int { return 1 }\nf[int]()"),
		notebook("the same, across cells", "Unsupported 2:1", "func k[T any]() {}", "func g[T any]() { k[map[int]T]() }\ng[int]()", "func k[T any]() { g[T]() }"),
		notebook("no body", "CompileError 1:2", "x := 1\nfunc f() int"),
		notebook("offset in generic code", "8|Unsupported 2:2",
			"type S[T any] struct{ a T; in struct{ b, c T } }\nfunc f[T any]() uintptr { return unsafe.Offsetof(S[T]{}.in) }\nf[int]()",
			"func g[T any](s S[T]) uintptr {\n\treturn unsafe.Offsetof(s.in.c)\n}\ng(S[int]{})"),
		notebook("endless instantiation", "CompileError 1:1", "func f[T any]() { f[*T]() }\nf[int]()"),
	)
}
