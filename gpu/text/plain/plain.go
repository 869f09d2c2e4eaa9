// Package plain keeps a user's text, such as a result's name, from acting on what shows it.
//
// It is exported only because gpunb's kernel lives outside gpu/.
package plain

import (
	"strconv"
	"strings"
	"unicode"
)

// Line makes s one line of valid text that XML can hold and a terminal won't act on.
func Line(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(s, "\uFFFD"))
}

// Field is Line for a CSV file. It also keeps a spreadsheet from taking s for a formula.
func Field(s string) string {
	s = Line(s)
	if _, err := strconv.ParseFloat(s, 64); err != nil && s != "-" && strings.IndexAny(strings.TrimSpace(s), "=+-@") == 0 {
		return "'" + s
	}
	return s
}
