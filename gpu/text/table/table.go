// Package table lays out rows of text in columns, for a terminal and as HTML.
//
// It is exported only because gpunb's kernel lives outside gpu/.
package table

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/gpunb/gpunb/gpu/text/plain"
)

// Table is rows, which may differ in length. Each cell shows as one line of text, never as markup.
// Columns of quantities align to the right, and others to the left.
type Table struct {
	Header []string // may be empty
	Rows   [][]string
	Left   bool // align every column to the left
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// quantity matches a number with perhaps a unit, such as -3, 1.5 MiB or 1m30s, or a mark for none.
var quantity = regexp.MustCompile(`^(?:[-+−±]?(?:\.?\d\S*(?: \S+)?|Inf)|NaN|[-–—]?)$`)

type column struct {
	width int
	left  bool
}

// layOut returns the header, if there is one, followed by the rows, and the shape of their columns.
func (t Table) layOut() (lines [][]string, columns []column) {
	add := func(cells []string, header bool) {
		line := make([]string, len(cells))
		for i, cell := range cells {
			if line[i] = plain.Line(cell); i == len(columns) {
				columns = append(columns, column{left: t.Left})
			}
			c := &columns[i]
			c.width, c.left = max(c.width, utf8.RuneCountInString(line[i])), c.left || !header && !quantity.MatchString(line[i])
		}
		lines = append(lines, line)
	}
	if len(t.Header) > 0 {
		add(t.Header, true)
	}
	for _, row := range t.Rows {
		add(row, false)
	}
	return lines, columns
}

// String returns the table as lines of text, with no newline after the last.
func (t Table) String() string {
	lines, columns := t.layOut()
	out := make([]string, len(lines))
	for n, line := range lines {
		for i, cell := range line {
			if gap := strings.Repeat(" ", columns[i].width-utf8.RuneCountInString(cell)); columns[i].left {
				line[i] = cell + gap
			} else {
				line[i] = gap + cell
			}
		}
		out[n] = strings.TrimRight(strings.Join(line, "  "), " ")
	}
	return strings.Join(out, "\n")
}

// HTML returns the table as an element that a notebook's sanitiser leaves whole.
func (t Table) HTML() string {
	lines, columns := t.layOut()
	var b strings.Builder
	row := func(tag string, cells []string) {
		b.WriteString("<tr>")
		for i, cell := range cells {
			side := "right"
			if columns[i].left {
				side = "left"
			}
			fmt.Fprintf(&b, `<%s style="text-align:%s">%s</%[1]s>`, tag, side, html.EscapeString(cell))
		}
		b.WriteString("</tr>\n")
	}
	// The classes keep MathJax from reading dollar signs as formulas.
	b.WriteString(`<table class="tex2jax_ignore mathjax_ignore">`)
	if len(t.Header) > 0 {
		b.WriteString("<thead>")
		row("th", lines[0])
		b.WriteString("</thead>")
		lines = lines[1:]
	}
	b.WriteString("<tbody>")
	for _, cells := range lines {
		row("td", cells)
	}
	return b.String() + "</tbody></table>"
}
