package share

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"
)

var (
	//go:embed builtin/device.h
	deviceHeader string
	//go:embed builtin/half.h
	halfHeader string
	//go:embed builtin/runtime.h
	runtimeHeader string
)

// CUDA's own names are read as if they were cells. The 16-bit floats are apart, since a cell that doesn't include them may use their names.
var (
	builtins = sync.OnceValue(func() *unit { return read(Cell{Text: deviceHeader + "\n" + vectorTypes() + runtimeHeader}) })
	halves   = sync.OnceValue(func() *unit { return read(Cell{Text: halfHeader}) })
)

func vectorTypes() string {
	var b strings.Builder
	for name := range strings.FieldsSeq("char uchar short ushort int uint long ulong longlong ulonglong float double") {
		element := strings.Replace(name, "longlong", "long long", 1)
		if rest, unsigned := strings.CutPrefix(element, "u"); unsigned {
			element = "unsigned " + rest
		}
		for n := 1; n <= 4; n++ {
			members := []string{"x", "y", "z", "w"}[:n]
			fmt.Fprintf(&b, "// A vector of %d %s. It has no arithmetic operators until you define them.\n", n, element)
			fmt.Fprintf(&b, "struct %s%d { %s %s; };\n\n", name, n, element, strings.Join(members, ", "))
			fmt.Fprintf(&b, "// Makes a vector of its members.\n%s%d make_%[1]s%[2]d(%s %s);\n\n", name, n, element, strings.Join(members, ", "+element+" "))
		}
	}
	return b.String()
}
