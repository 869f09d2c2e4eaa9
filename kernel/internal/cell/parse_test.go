package cell

import (
	"strings"
	"testing"
)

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
