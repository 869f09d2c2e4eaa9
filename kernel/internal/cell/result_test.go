package cell

import "testing"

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
