package csvfile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
)

// A row is a record that is not blank, with its cells trimmed.
type row struct {
	cells      []string
	line       int
	afterBlank bool
	unended    bool // it is the last, and has no line break
}

// cell returns "" past the row's end.
func (r row) cell(i int) string {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

func (r row) count(is func(cell string) bool) (n int) {
	for _, c := range r.cells {
		if is(c) {
			n++
		}
	}
	return n
}

func isFilled(cell string) bool { return cell != "" }

func (r row) filled() int { return r.count(isFilled) }

// isComment reports whether the row starts with # and a space, unlike #N/A or #ff0000.
func (r row) isComment() bool { return r.cell(0) == "#" || strings.HasPrefix(r.cell(0), "# ") }

// none is the separator of a file with one column.
const none = '\x1f'

func newReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	return r
}

// rows yields the rows of some text, and ends after an error.
func rows(text string, separator rune) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		r := newReader(text, separator)
		r.LazyQuotes = true // for an inch mark, as in 5" disk
		for next := 1; ; {
			interrupt.Poll()
			start := r.InputOffset()
			cells, err := r.Read()
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(row{}, err)
				}
				return
			}
			line, _ := r.FieldPos(0)
			raw := strings.TrimLeft(text[start:r.InputOffset()], "\n")
			if slices.ContainsFunc(cells, func(c string) bool { return strings.ContainsAny(c, "\"\n") }) && !wellQuoted(raw, separator) {
				yield(row{}, fmt.Errorf("line %d has a quote that doesn't end where its cell does; close it, or write a quote inside a cell as two", line))
				return
			}
			for i, c := range cells {
				cells[i] = strings.TrimSpace(c)
			}
			if separator == ' ' {
				cells = slices.DeleteFunc(cells, func(c string) bool { return c == "" })
			}
			found := row{cells, line, line > next, !strings.HasSuffix(raw, "\n")}
			if found.filled() > 0 || separator == none && strings.TrimSpace(raw) == `""` { // as pandas writes NaN
				if next = line + strings.Count(raw, "\n"); !yield(found, nil) {
					return
				}
			}
		}
	}
}

// wellQuoted is false if a lazy reader may have run cells or lines together.
func wellQuoted(record string, separator rune) bool {
	_, err := newReader(record, separator).Read()
	return err == nil || errors.Is(err, csv.ErrBareQuote) && !strings.Contains(strings.TrimSuffix(record, "\n"), "\n")
}
