package gpu

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/gpu/internal/csvfile"
)

// A CSVOption tells [LoadCSV] what a file leaves open.
type CSVOption int

// The options of [LoadCSV].
const (
	DecimalPoint CSVOption = iota + 1 // 1,234.5 is over a thousand
	DecimalComma                      // 1.234,5 is over a thousand
	MissingAsNaN                      // a cell that is empty, NA or the like gives NaN
)

// LoadCSV returns one column of a table in a text file. The column is its name in the
// header, or its index from 0. The separator, the header's place and the decimal mark
// are found from the file. What could be read in two ways is an error that names the line.
func LoadCSV[T Number](path string, column any, options ...CSVOption) []T {
	const op = "LoadCSV"
	q := csvfile.Query{Type: reflect.TypeFor[T](), MissingAsNaN: slices.Contains(options, MissingAsNaN)}
	switch v := reflect.ValueOf(column); {
	case v.Kind() == reflect.String && v.Len() > 0:
		q.Name = v.String()
	case v.CanInt() && v.Int() >= 0:
		q.Index = int(v.Int())
	default:
		panic(newError(op, 0, "the column is %#v; pass its name in the header, or its index from 0", column))
	}
	switch point, comma := slices.Contains(options, DecimalPoint), slices.Contains(options, DecimalComma); {
	case point && comma:
		panic(newError(op, 0, "pass gpu.DecimalPoint or gpu.DecimalComma, not both"))
	case point:
		q.Mark = '.'
	case comma:
		q.Mark = ','
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), readFile(op, path)) // it replaces what it cannot read
	xs, note, err := csvfile.Read(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), q)
	if err != nil && strings.ContainsRune(err.Error(), '\ufffd') {
		err = fmt.Errorf(`%w. The file is not UTF-8; save it as "CSV UTF-8"`, err)
	}
	checkFile(op, path, err)
	if note != "" {
		notice.Printf("%s: %s", path, note)
	}
	return xs.([]T)
}
