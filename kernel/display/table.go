package display

import (
	"fmt"
	"reflect"

	"github.com/gpunb/gpunb/gpu/text/table"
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
	t, hidden := table.Table{Header: header}, max(list.Len()-maxTableRows, 0)
	for i := range list.Len() - hidden {
		cells, names := tableRow(list.Index(i))
		if t.Header == nil {
			t.Header = names
		}
		t.Add(cells...)
	}
	text, page := t.String(), t.HTML()
	if hidden > 0 {
		rest := fmt.Sprintf("… and %d more rows", hidden)
		text, page = text+"\n"+rest, page+"<p>"+rest+"</p>"
	}
	return Bundle{Data: map[string]any{mimeText: text, mimeHTML: page}}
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
