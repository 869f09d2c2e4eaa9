package cell

import (
	"strings"
	"testing"

	"github.com/gpunb/gpunb/kernel/internal/front"
)

func TestLimits(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("(", n) + "1" + strings.Repeat(")", n) }
	testNotebooks(t,
		notebook("size", "CompileError 1:1", strings.Repeat(" ", front.MaxSize+1)),
		notebook("nesting", "1|CompileError 2:1|CompileError 3:1", nested(front.MaxNesting-10), nested(front.MaxNesting), nested(front.MaxSize/4)),
		notebook("long table", "20000", "len([]int{"+strings.Repeat("1,", 20000)+"})"),
		notebook("many statements", "2000", "n := 0\n"+strings.Repeat("if n >= 0 { n++ }\n", 2000)+"n"),
		notebook("huge value", "Unsupported 1:1|Unsupported 2:1|0", "var a [1 << 40]byte", "func f() { var a [1 << 40]int; a[0] = 1 }", "x := [1]int{}\n(*[1 << 40]int)(unsafe.Pointer(&x))[0]"),
		notebook("interface that is its own result", "Unsupported 1:2", "type I interface{ F() interface{ I } }\nfunc f(i I) any { return &i }"),
		notebook("interface with an unnamed one", "*main.I", "type I interface{ F() interface{ G() I } }\nvar v interface{ G() I }\n_ = any(&v)\nfmt.Sprintf(\"%T\", new(I))"),
		notebook("parameters", "Unsupported 1:1", "func f("+strings.Repeat("_, ", 128)+"_ int) {}"),
	)
}
