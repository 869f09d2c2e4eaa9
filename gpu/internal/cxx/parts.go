package cxx

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// CellLine matches a directive that says which line of a notebook's cell comes next.
var CellLine = regexp.MustCompile(`(?m)^#line (\d{1,6}) "(In\[\d+\])"\n`)

// A Part is what a source has of one file or cell. Each line is in its place, and those that it lacks are empty.
type Part struct {
	Name  string
	Line  int // of the first of Lines
	Lines []string
}

// Parts takes apart a source that starts on a line of the named file, and may hold pieces of cells.
// The part that the source ends in comes first.
func Parts(name string, line int, text string) []Part {
	marks := CellLine.FindAllStringSubmatchIndex(text, -1)
	if marks == nil {
		return []Part{{name, max(line, 1), strings.Split(text, "\n")}}
	}
	var parts []Part
	place := func(name string, line int, piece string) {
		i := slices.IndexFunc(parts, func(p Part) bool { return p.Name == name })
		if i < 0 {
			i, parts = 0, slices.Insert(parts, 0, Part{Name: name, Line: 1})
		}
		p := &parts[i]
		for j, text := range strings.Split(piece, "\n") {
			n := max(line, 1) - 1 + j
			p.Lines = append(p.Lines, make([]string, max(n+1-len(p.Lines), 0))...)
			if old := p.Lines[n]; old == "" || old[0] == '#' && text != "" { // directives are put between the pieces
				p.Lines[n] = text
			}
		}
	}
	start := 0
	for _, m := range marks {
		place(name, line, text[start:m[0]])
		line, _ = strconv.Atoi(text[m[2]:m[3]])
		name, start = text[m[4]:m[5]], m[1]
	}
	place(name, line, text[start:])
	i := slices.IndexFunc(parts, func(p Part) bool { return p.Name == name })
	parts[0], parts[i] = parts[i], parts[0]
	return parts
}

// LineOf returns a line of one of the parts without its indent, or "" if they lack it.
func LineOf(parts []Part, name string, line int) string {
	for _, p := range parts {
		if n := line - p.Line; p.Name == name && n >= 0 && n < len(p.Lines) {
			return strings.TrimSpace(p.Lines[n])
		}
	}
	return ""
}
