package plain

import "testing"

func TestTextStaysText(t *testing.T) {
	for _, c := range []struct{ text, line, field string }{
		{"größe, 2", "größe, 2", "größe, 2"},
		{"a\r\nb\x1b[2J\u0085\uffff", "a  b [2J  ", "a  b [2J  "},
		{"a\xff", "a\uFFFD", "a\uFFFD"},
		{"=SUM(A1)", "=SUM(A1)", "'=SUM(A1)"},
		{"\t@x", " @x", "' @x"},
		{"-1+A1", "-1+A1", "'-1+A1"},
		{"-1.5", "-1.5", "-1.5"},
		{"-", "-", "-"},
		{"", "", ""},
	} {
		if line, field := Line(c.text), Field(c.text); line != c.line || field != c.field {
			t.Errorf("%q gave %q and %q, want %q and %q", c.text, line, field, c.line, c.field)
		}
	}
}
