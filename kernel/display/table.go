package display

import (
	"fmt"
	"html"
	"reflect"
	"regexp"
	"strings"
	"unicode/utf8"
)

// maxTableRows is how many rows a table shows; a last line counts the rest.
const maxTableRows = 1000

// Table displays rows under a header, which may be nil. rows is a slice of
// slices, such as [][]any or [][]float64, or a slice of structs, whose field
// names are the default header. A slice of anything else makes one column.
// Cells are formatted as by fmt.Sprint and are always text, never markup.
// Columns of numbers align to the right, and others to the left.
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

// quantity matches a number with perhaps a unit, such as -3, 1.5 MiB or 1m30s, or a mark for none.
var quantity = regexp.MustCompile(`^(?:[-+−±]?(?:\.?\d\S*(?: \S+)?|Inf)|NaN|[-–—]?)$`)

// wordColumns returns the columns that hold more than quantities, which align to the left.
func (t table) wordColumns() map[int]bool {
	words := map[int]bool{}
	for _, cells := range t.rows {
		for i, cell := range cells {
			words[i] = words[i] || !quantity.MatchString(cell)
		}
	}
	return words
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
	words := t.wordColumns()
	for _, line := range lines {
		padded := make([]string, len(line))
		for i, cell := range line {
			if gap := strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell)); words[i] {
				padded[i] = cell + gap
			} else {
				padded[i] = gap + cell
			}
		}
		out = append(out, strings.TrimRight(strings.Join(padded, "  "), " "))
	}
	if t.hidden > 0 {
		out = append(out, t.rest())
	}
	return strings.Join(out, "\n")
}

func (t table) html() string {
	var b strings.Builder
	words := t.wordColumns()
	row := func(tag string, cells []string) {
		b.WriteString("<tr>")
		for i, cell := range cells {
			side := "right"
			if words[i] {
				side = "left"
			}
			fmt.Fprintf(&b, `<%s style="text-align:%s">%s</%[1]s>`, tag, side, html.EscapeString(cell))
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
