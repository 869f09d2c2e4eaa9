package cell

import "testing"

func TestRedefinition(t *testing.T) {
	const stack = "type Stack[T any] struct{ items []T }\nfunc (s *Stack[T]) Push(v T) { s.items = append(s.items, v) }"
	testNotebooks(t,
		notebook("another signature", "1 s", "func f() int { return 1 }\nfunc g() int { return f() }", "func f() string { return \"s\" }", "fmt.Sprint(g(), \" \", f())"),
		notebook("a value taken earlier", "11", "func f() int { return 1 }", "old := f", "func f() int { return old() + 10 }", "f()"),
		notebook("generic, seen by a function", "2|3", "func k[T int | uint](v T) T { return 2 * v }", "func g() int { return k(1) }\ng()", "func k[T int](v T) T { return 3 * v }", "g()"),
		notebook("generic, seen by a generic", "3", "func k[T ~int](v T) T { return 2 * v }\nfunc g[T ~int](v T) T { return k(v) }", "func k[T ~int](v T) T { return 3 * v }", "g(1)"),
		notebook("plain, seen by a generic", "2", "func k() int { return 1 }\nfunc g[T any]() int { return k() }", "func k() int { return 2 }", "g[bool]()"),
		notebook("method, seen through an interface", "b", "type T int\nfunc (T) String() string { return \"a\" }\nvar v any = T(0)", "func (T) String() string { return \"b\" }", "v"),
		notebook("method added after printing", "[1]|[one]|[one]|one",
			"type T int\nts := []T{1}\nfunc show() string { return fmt.Sprint(ts) }\nvar v any = T(1)", "ts",
			"func (T) String() string { return \"one\" }", "ts", "show()", "v.(fmt.Stringer)"),
		notebook("method added to values in interfaces", "[c] {map[c:[c]]} true|true",
			"type Shape interface{ area() int }\ntype C struct{ r int }\nfunc (C) area() int { return 0 }\nfunc (C) Error() string { return \"c\" }\ntype D int",
			"shapes := []Shape{C{}}\nheld := &struct{ M map[any][]any }{map[any][]any{D(1): {D(2)}}}\nvar err error = C{}\nfunc isC(err error) bool { _, ok := errors.AsType[C](err); return ok }",
			"func (D) String() string { return \"c\" }\nfunc (C) More() {}", "fmt.Sprint(shapes, *held, held.M[D(1)] != nil)", "isC(err) && isC(C{})"),
		notebook("method added to an embedded type", "in", "type In struct{}\ntype Out struct{ In }\no := Out{}\n_ = any(o)", "func (In) String() string { return \"in\" }", "o"),
		notebook("method with another signature", "1 s", "type T struct{}\nfunc (T) M() int { return 1 }\nfunc g() int { return T{}.M() }", "func (*T) M() string { return \"s\" }", "fmt.Sprint(g(), \" \", new(T).M())"),
		notebook("method of a failed cell", "CompileError 2:2|CompileError 3:1|1", "type T int", "func (T) String() string { return \"t\" }\nmissing()", "T(1).String()", "T(1)"),
		notebook("bad methods", "CompileError 2:1|CompileError 3:2|CompileError 4:1", "type T struct{ x int }", "func (T) x() {}", "func (T) m() {}\nfunc (T) m() {}", "func (time.Time) m() {}"),
		notebook("generic method added", "1|1|10", stack, "s := &Stack[int]{}\ns.Push(4)\n_ = any(s)\nlen(s.items)",
			"func (s *Stack[E]) Len() int { return len(s.items) }", "func n() int { return s.Len() }\nany(s).(interface{ Len() int }).Len()",
			"func (s *Stack[T]) Len() int { return 10 * len(s.items) }", "n()"),
		notebook("same type again", "3", "const n = 2\ntype V [n]int\ntype P struct{ v V; t time.Duration }", "p := P{V{1, 2}, 0}\nfunc sum(p P) int { return p.v[0] + p.v[1] }",
			"const n = 2\ntype V [n]int\ntype P struct{ v V; t time.Duration }", "var q P = p\nsum(q)"),
		notebook("same generic type again", "[1 2]", stack, "s := Stack[int]{}\ns.Push(1)", stack, "var u *Stack[int] = &s\nu.Push(2)\ns.items"),
		notebook("same text, another constant", "3", "const n = 2", "type V [n]int", "const n = 3", "type V [n]int", "len(V{})"),
		notebook("same text, a method fewer", "1", "type T int\nfunc (T) String() string { return \"t\" }", "type T int", "T(1)"),
		notebook("another type", "{1} {0 2}|CompileError 4:1", "type P struct{ A int }\nold := P{1}", "type P struct{ A, B int }", "fmt.Sprint(old, P{B: 2})", "var p P = old"),
		notebook("positional literals", "[{1 a}] {2 }|CompileError 3:1|CompileError 4:1", "type p struct{ n int8; s string }", "fmt.Sprint([]p{{1, \"a\"}}, *[]*p{{2, \"\"}}[0])", "p{300, \"\"}", "p{1}"),
		notebook("private methods", "7", "type shape interface{ area() int }", "type sq struct{}\nfunc (sq) area() int { return 7 }", "var s shape = sq{}\ns.area()"),
	)
}
