package cell

import "testing"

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
