package cell

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// transcript runs cells and returns, joined by "|", each one's results or error.
func transcript(t *testing.T, s *Session, cells ...string) string {
	t.Helper()
	var parts []string
	capture(t, func() {
		for i, code := range cells {
			values, err := execute(s, i+1, code)
			if e, ok := errors.AsType[*Error](err); ok {
				parts = append(parts, fmt.Sprintf("%s %d:%d", e.Name, e.Cell, e.Line))
				t.Log(e)
			} else if len(values) > 0 {
				parts = append(parts, strings.TrimSpace(fmt.Sprintln(values...)))
			}
		}
	})
	return strings.Join(parts, "|")
}

type notebookCase struct {
	name, want string
	cells      []string
}

func notebook(name, want string, cells ...string) notebookCase {
	return notebookCase{name, want, cells}
}

func testNotebooks(t *testing.T, cases ...notebookCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := transcript(t, NewSession(), c.cells...); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestSplit(t *testing.T) {
	testNotebooks(t,
		notebook("one line", "3", "type T int; x := T(1); func f() T { return 2 }; import \"fmt\"; x + f()"),
		notebook("literal with a result", "1", "func() int { return 1 }()"),
		notebook("literal after a header's semicolon", "1", "n := 0\nif x := 1; func() bool { return true }() { n = x }\nn"),
		notebook("keywords in strings and comments", "func f() {\n}", "// type T\n/* func g() */ s := `func f() {\n}`\ns"),
		notebook("byte order mark and CRLF", "2", "\uFEFFfunc f() int {\r\n\treturn 2\r\n}\r\nf()\r\n"),
		notebook("nothing", "", "", " \n", "// remark", "package main", ";"),
		notebook("stray brace", "CompileError 1:2", "x := 1\n}\nfunc g() {"),
		notebook("unclosed brace", "CompileError 1:2", "for {\n\tx := 1\n\n"),
		notebook("goto", "3", "i := 0\nagain:\ni++\nif i < 3 { goto again }\ni"),
	)
}

func TestVariables(t *testing.T) {
	testNotebooks(t,
		notebook("reads its old value", "2|3", "n := 1", "n := n + 1\nn", "var n = n + 1", "n"),
		notebook("starts at zero again", "0 0", "a, b := 1, 2", "var a int", "var (b int; c = b)", "fmt.Sprint(a, c)"),
		notebook("a panic keeps the old value", "Panic 2:1|[1]", "xs := []int{1}", "xs := make([]int, -len(xs))", "xs"),
		notebook("and the old type", "Panic 2:1|1", "x := 1", "panic(0)\nx := \"s\"", "x"),
		notebook("never reached", "Panic 1:2|1|CompileError 3:1", "a := 1\npanic(0)\nb := 2", "a", "b"),
		notebook("seen by its cell's functions", "8|10", "func twice() int { return 2 * n }\nn := 4\ntwice()", "n = 5\ntwice()"),
		notebook("another type and back", "1|3", "n := 1\nfunc f() int { return n }", "n := \"s\"", "f()", "runtime.GC()\nn := 3", "f()"),
		notebook("address stays", "2", "x := 1\np := &x", "*p = 2", "x"),
		notebook("shared by a second :=", "true", "a, err := strconv.Atoi(\"1\")\nf := func() bool { return err != nil }\nb, err := strconv.Atoi(\"z\")", "f()"),
		notebook("in dependency order", "3", "var a = b + f()\nvar b = 1\nfunc f() int { return c }\nvar c = 2", "a"),
		notebook("init", "2", "var n = 1\nfunc init() { n++ }", "n"),
		notebook("sizes a constant", "3|[0 0 0]", "xs := [...]int{1, 2, 3}\nconst n = len(xs)\nn", "[n]int{}"),
		notebook("sizes a type", "Unsupported 1:2", "xs := [2]int{}\ntype T [len(xs)]int"),
		notebook("clashes in one cell", "CompileError 1:2", "func f() {}\nf := 1"),
		notebook("replaces another kind of name", "1|2|3|4", "func x() int { return 1 }\nx()", "const x = 2\nx", "x := 3\nx", "type x int\nx(4)"),
		notebook("hides a package or a built-in", "3|1s", "time, len := 1, 2", "time + len", "import \"time\"\ntime.Second"),
		notebook("large", "5", "var grid [512][512]int\ngrid[1][2] = 5", "copied := grid", "copied[1][2]"),
		notebook("unused", "", "import \"os\"\nfunc f(v any) { x := 1; switch y := v.(type) {} }"),
		notebook("kept by a loop that panics", "Panic 2:1|3 6", "i, sum, xs := 0, 0, []int{1, 2, 3}", "for { sum += xs[i]; i++ }", "fmt.Sprint(i, sum)"),
		notebook("aliased in a loop", "12 6", "n, sum := 0, 0\np := &n", "for range 3 { n++; sum += *p }\nfor range 3 { *p++; sum += n - 3 }", "fmt.Sprint(sum, n)"),
		notebook("deferred to the cell's end", "1|2", "n := 1\ndefer func() { n++ }()\nn", "n"),
	)
}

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

func TestResult(t *testing.T) {
	testNotebooks(t,
		notebook("values", "3|2.5|97|true|1 true|2", "1 + 2", "2.5", "'a'", "1 < 2", "m := map[int]int{0: 1}\nfunc f() (int, bool) { return 1, true }\nf()", "(len(\"ab\"))"),
		notebook("nil error", "12", "strconv.Atoi(\"12\")", "os.Setenv(\"GPUNB_UNUSED\", \"\")"),
		notebook("error", "bad", "errors.New(\"bad\")"),
		notebook("byte counts", "", "fmt.Println(1)", "var b strings.Builder\nb.WriteString(\"a\")", "fmt.Fprintf(&b, \"a\")"),
		notebook("semicolon", "", "1 + 2;", "len(\"a\"); // quiet"),
		notebook("no value", "", "func f() {}\nf()", "close(make(chan int))"),
		notebook("only the last", "CompileError 1:1", "1 + 2\n3"),
		notebook("not a value", "CompileError 1:1|CompileError 2:1", "int", "fmt"),
	)
}

func TestImports(t *testing.T) {
	testNotebooks(t,
		notebook("by member", "0|0", "rand.IntN(1)", "rand.Intn(1)"),
		notebook("renamed and dotted", "A|2", "import (s \"strings\"; . \"math\"; _ \"os\")", "s.ToUpper(\"a\")", "Sqrt(4)"),
		notebook("unknown", "CompileError 1:2|Unsupported 2:1|Unsupported 3:1", "\nimport \"fmtt\"", "import \"example.com/none\"", "import \"C\""),
		notebook("variable of a package", "true", "old := os.Args\nos.Args = nil\nnone := len(os.Args) == 0\nos.Args = old\nnone"),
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
		notebook("endless instantiation", "CompileError 1:1", "func f[T any]() { f[*T]() }\nf[int]()"),
	)
}

func TestLimits(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("(", n) + "1" + strings.Repeat(")", n) }
	testNotebooks(t,
		notebook("size", "CompileError 1:1", strings.Repeat(" ", MaxSize+1)),
		notebook("nesting", "1|CompileError 2:1|CompileError 3:1", nested(MaxNesting-10), nested(MaxNesting), nested(MaxSize/4)),
		notebook("long table", "20000", "len([]int{"+strings.Repeat("1,", 20000)+"})"),
		notebook("many statements", "2000", "n := 0\n"+strings.Repeat("if n >= 0 { n++ }\n", 2000)+"n"),
		notebook("parameters", "Unsupported 1:1", "func f("+strings.Repeat("_, ", 128)+"_ int) {}"),
	)
}
