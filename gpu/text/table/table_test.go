package table

import (
	"strings"
	"testing"
)

func TestString(t *testing.T) {
	rows := [][]string{{"scale", "20.5 µs", "-"}, {"a", "1 s", "100,000"}}
	for _, c := range []struct {
		name  string
		table Table
		want  string
	}{
		{"nothing", Table{}, ""},
		{"quantities go right, under any heading", Table{Header: []string{"name", "time", "n"}, Rows: rows},
			"name      time        n\nscale  20.5 µs        -\na          1 s  100,000"},
		{"unless all go left", Table{Rows: rows, Left: true}, "scale  20.5 µs  -\na      1 s      100,000"},
		{"one word turns its column", Table{Rows: [][]string{{"1", "x"}, {"many", "y"}}}, "1     x\nmany  y"},
		{"ragged rows", Table{Header: []string{"h"}, Rows: [][]string{{}, {"ab", "c"}, {"d", ""}}}, "h\n\nab  c\nd"},
		{"a cell cannot steer the terminal", Table{Rows: [][]string{{"a\nb\x1b[2J", "c\td"}}}, "a b [2J  c d"},
	} {
		if got := c.table.String(); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", c.name, got, c.want)
		}
	}
}

func TestHTML(t *testing.T) {
	table := Table{Header: []string{"<h>", "n"}}
	table.Add(`<script a="&">`, "1")
	want := `<table class="tex2jax_ignore mathjax_ignore"><thead><tr><th style="text-align:left">&lt;h&gt;</th><th style="text-align:right">n</th></tr></thead>` +
		`<tbody><tr><td style="text-align:left">&lt;script a=&#34;&amp;&#34;&gt;</td><td style="text-align:right">1</td></tr></tbody></table>`
	if got := strings.ReplaceAll(table.HTML(), "\n", ""); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if table.Header = nil; strings.Contains(table.HTML(), "<th") {
		t.Errorf("with no header: %s", table.HTML())
	}
}
