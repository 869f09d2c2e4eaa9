package display

import (
	"fmt"
	"html"
	"reflect"
	"strings"
	"unicode/utf8"
)

// maxTableRows is how many rows a table shows; a last line counts the rest.
const maxTableRows = 1000

// Table displays rows under a header, which may be nil. rows is a slice of
// slices, such as [][]any or [][]float64, or a slice of structs, whose field
// names are the default header. A slice of anything else makes one column.
// Cells are formatted as by fmt.Sprint and are always text, never markup.
func Table(header []string, rows any) { Show(TableOf(header, rows)) }

// TableOf returns what [Table] displays, for use with [Live.Update].
func TableOf(header []string, rows any) Bundle {
	list := reflect.ValueOf(rows)
	if rows == nil {
		list = reflect.ValueOf([]any{})
	}
	if k := list.Kind(); k != reflect.Slice && k != reflect.Array {
		panic(fmt.Errorf("display.Table: rows is a %T; pass a slice of slices or of structs", rows))
	}
	t := table{header: header, hidden: max(list.Len()-maxTableRows, 0)}
	for i := range list.Len() - t.hidden {
		cells, names := tableRow(list.Index(i))
		if t.header == nil {
			t.header = names
		}
		t.rows = append(t.rows, cells)
	}
	return Bundle{Data: map[string]any{mimeText: t.text(), mimeHTML: t.html()}}
}

type table struct {
	header []string
	rows   [][]string
	hidden int
}

func tableRow(row reflect.Value) (cells, names []string) {
	for (row.Kind() == reflect.Interface || row.Kind() == reflect.Pointer) && !row.IsNil() {
		if row = row.Elem(); row.Kind() == reflect.Interface {
			break // a pointer to an interface can lead back to itself
		}
	}
	switch row.Kind() {
	case reflect.Slice, reflect.Array:
		for i := range row.Len() {
			cells = append(cells, fmt.Sprint(row.Index(i)))
		}
	case reflect.Struct:
		for i := range row.NumField() {
			cells = append(cells, fmt.Sprint(row.Field(i)))
			names = append(names, row.Type().Field(i).Name)
		}
	default:
		cells = []string{fmt.Sprint(row)}
	}
	return cells, names
}

func (t table) text() string {
	lines := t.rows
	if len(t.header) > 0 {
		lines = append([][]string{t.header}, lines...)
	}
	var widths []int
	for _, line := range lines {
		for i, cell := range line {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var out []string
	for _, line := range lines {
		padded := make([]string, len(line))
		for i, cell := range line {
			padded[i] = strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell)) + cell
		}
		out = append(out, strings.Join(padded, "  "))
	}
	if t.hidden > 0 {
		out = append(out, t.rest())
	}
	return strings.Join(out, "\n")
}

func (t table) html() string {
	var b strings.Builder
	row := func(tag string, cells []string) {
		b.WriteString("<tr>")
		for _, cell := range cells {
			fmt.Fprintf(&b, "<%s>%s</%[1]s>", tag, html.EscapeString(cell))
		}
		b.WriteString("</tr>\n")
	}
	// The classes keep MathJax from reading dollar signs as formulas.
	b.WriteString(`<table class="tex2jax_ignore mathjax_ignore">`)
	if len(t.header) > 0 {
		b.WriteString("<thead>")
		row("th", t.header)
		b.WriteString("</thead>")
	}
	b.WriteString("<tbody>")
	for _, cells := range t.rows {
		row("td", cells)
	}
	b.WriteString("</tbody></table>")
	if t.hidden > 0 {
		b.WriteString("<p>" + t.rest() + "</p>")
	}
	return b.String()
}

func (t table) rest() string { return fmt.Sprintf("… and %d more rows", t.hidden) }
