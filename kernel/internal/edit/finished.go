package edit

import (
	"go/parser"
	"go/token"
	"strings"
)

// Status says whether a console should run some code or wait for more.
type Status string

// The statuses, as an is_complete_reply gives them.
const (
	Finished   Status = "complete"
	Unfinished Status = "incomplete"
	Invalid    Status = "invalid" // no further line can mend it
)

// IsComplete judges code by its syntax, and gives the indent of the next line if it
// is unfinished. Finished code may still fail to compile.
func IsComplete(code string) (status Status, indent string) {
	o := scan(code)
	switch {
	case o.broken:
		return Invalid, ""
	case o.multiline:
		return Unfinished, ""
	case len(o.open) > 1:
		return Unfinished, strings.Repeat("\t", len(o.open)-1)
	}
	switch last := o.last.token; last {
	case token.RPAREN, token.RBRACK, token.RBRACE, token.INC, token.DEC, token.SEMICOLON,
		token.BREAK, token.CONTINUE, token.FALLTHROUGH, token.RETURN:
	default:
		if last.IsOperator() || last.IsKeyword() {
			return Unfinished, "\t"
		}
	}
	start := 0
	for _, end := range o.ends {
		if !parses(strings.TrimPrefix(code[start:end], "\uFEFF")) {
			return Invalid, ""
		}
		start = end
	}
	return Finished, ""
}

// parses reports whether some text could be declarations, statements or a package clause.
func parses(text string) bool {
	for _, file := range []string{"package p; func _() {" + text + "\n}", "package p;" + text, text} {
		if _, err := parser.ParseFile(token.NewFileSet(), "", file, parser.SkipObjectResolution); err == nil {
			return true
		}
	}
	// One line may have both kinds.
	return strings.Contains(text, ";") && (strings.Contains(text, "func") || strings.Contains(text, "import") || strings.Contains(text, "package"))
}
