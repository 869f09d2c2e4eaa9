package cell

import "testing"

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
		notebook("endless instantiation", "CompileError 1:1", "func f[T any]() { f[*T]() }\nf[int]()"),
	)
}
