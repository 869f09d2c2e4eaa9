package cudac

import (
	"fmt"
	"go/token"
	"maps"
	"slices"
	"strings"
)

// A unit is one text of CUDA C.
type unit struct {
	*translator
	global, mentioned map[string]bool // the names that are taken everywhere; those that any function has used
	functions         []*function
	structs           []*structure
	headers           map[string]bool
	text              strings.Builder // of the functions, each after those that it calls
}

func (t *translator) newUnit() *unit {
	return &unit{translator: t, global: map[string]bool{}, mentioned: map[string]bool{}, headers: map[string]bool{}}
}

// Until it is laid out, text has no line breaks but marks, which say where what follows comes from.
// A mark is "\x00", a kind, an argument and "\x01".
const newLine = "\x00\n\x01"

func (f *function) mark(pos token.Pos) string {
	return fmt.Sprintf("\x00 %d:%d\x01", f.Cell, f.Line(pos))
}

// markWithin is for a part of a statement, which needs no mark on the statement's first line.
func (f *function) markWithin(pos token.Pos) string {
	if f.Line(pos) == f.Line(f.pos) || f.inlined != nil {
		return ""
	}
	return fmt.Sprintf("\x00+%d:%d\x01", f.Cell, f.Line(pos))
}

func directive(text string) string { return "\x00#" + text + "\x01" }

// source returns the unit's text. Each line of Go makes a line of C, so that few need a #line.
func (u *unit) source() string {
	var out strings.Builder
	if u.Unchecked {
		out.WriteString("#define GO_UNCHECKED\n")
	}
	if u.Hoist {
		out.WriteString("#define GO_HOIST 1\n")
	}
	structs := u.defineStructs()
	out.WriteString("#include <gpunb/go.h>\n")
	for _, name := range slices.Sorted(maps.Keys(u.headers)) {
		out.WriteString("#include <gpunb/go/" + name + ".h>\n")
	}
	out.WriteString("\nnamespace cell {\nusing namespace go::types;\n" + structs)
	cell, line, depth := -1, 0, 0
	for _, piece := range strings.Split(u.text.String(), "\x00")[1:] {
		mark, text, _ := strings.Cut(piece[1:], "\x01")
		var toCell, toLine int
		_, _ = fmt.Sscanf(mark, "%d:%d", &toCell, &toLine) // only places have the numbers
		indent := strings.Repeat("  ", depth)
		if strings.HasPrefix(text, "}") {
			indent = strings.TrimPrefix(indent, "  ")
		}
		switch kind := piece[0]; {
		case kind == '\n':
			out.WriteString("\n")
			cell = -1
		case kind == '#':
			out.WriteString("\n#" + mark)
			cell = -1
		case toCell != cell || toLine < line || toLine > line+2:
			fmt.Fprintf(&out, "\n#line %d %q\n%s", toLine, cellName(toCell), indent)
			cell, line = toCell, toLine
		case toLine > line:
			out.WriteString(strings.Repeat("\n", toLine-line) + indent)
			line = toLine
		case kind == ' ':
			out.WriteString(" ")
		}
		out.WriteString(text)
		depth += strings.Count(text, "{") - strings.Count(text, "}")
	}
	return out.String() + "\n}\n"
}
