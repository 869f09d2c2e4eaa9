// Package charset turns a user's file into text.
package charset

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads UTF-8, UTF-16 with a byte-order mark, or else Windows-1252: what editors and
// spreadsheets save. Lines end in \n.
func Decode(data []byte) string {
	unmarked := charmap.Windows1252.NewDecoder()
	if utf8.Valid(data) {
		unmarked = unicode.UTF8.NewDecoder()
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(unmarked), data) // decoders replace what they cannot read
	return strings.ReplaceAll(strings.ReplaceAll(string(text), "\r\n", "\n"), "\r", "\n")
}
