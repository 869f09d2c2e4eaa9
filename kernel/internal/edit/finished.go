package edit

import (
	"go/token"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/front"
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
	if !front.Parses(code) {
		return Invalid, ""
	}
	return Finished, ""
}
