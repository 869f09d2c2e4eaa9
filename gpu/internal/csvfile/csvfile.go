// Package csvfile reads one column of numbers from a table as people save it.
//
// Take these lines, and the name "time":
//
//	Run 7
//	Step;Time
//	upload;1.250
//	kernel;0,5
//	Total;1.250,5
//
// survey tries each separator, and takes the semicolon, with which a cell has the name and most of
// the text is numbers. That cell's row is the header. decimalMark finds that 0,5 can have only a
// comma, so 1.250 is over a thousand. Read then converts the rows, and leaves out the last, which
// is labelled as a total and is one. Where the text could be read in two ways, each step gives an
// error that names the line and what to do.
package csvfile

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Query says what to read.
type Query struct {
	Name         string // of the column; if it is empty, Index counts
	Index        int
	Type         reflect.Type // an integer or a float
	Mark         byte         // the decimal mark, or 0 to find it
	MissingAsNaN bool
}

// Read returns the column as a slice of q.Type, and a note on any lines that it left out and that may matter.
func Read(text string, q Query) (values any, note string, err error) {
	t, err := survey(text, q)
	if err != nil {
		return nil, "", err
	}
	if q.Mark == 0 {
		if q.Mark, err = t.decimalMark(); err != nil {
			return nil, "", err
		}
	}
	c := &reading{table: t, Query: q, values: reflect.New(reflect.SliceOf(q.Type)).Elem(), labels: map[string]int{}}
	for r, err := range t.body() {
		if err == nil {
			err = c.add(r)
		}
		if err != nil {
			return nil, "", err
		}
	}
	if err := c.finish(); err != nil {
		return nil, "", err
	}
	return c.values.Interface(), c.note, nil
}

// body yields the rows under the header, but for comments and repeats of the header.
func (t *table) body() iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		for r, err := range rows(t.text, t.separator) {
			isRepeat := func() bool { return slices.Equal(r.cells, t.header.cells) && r.count(isWord) > 0 }
			if (err != nil || r.line > t.header.line && !r.isComment() && !isRepeat()) && !yield(r, err) {
				return
			}
		}
	}
}

// decimalMark goes by the first value of the column that can have only one, and else by the other columns.
func (t *table) decimalMark() (byte, error) {
	var doubtful row
	whole := false // some value has no mark at all
	for r, err := range t.body() {
		cell := r.cell(t.column)
		switch mark, ambiguous := markOf(cell); {
		case err != nil || mark != 0:
			return mark, err
		case ambiguous && doubtful.cells == nil:
			doubtful = r
		case !ambiguous && !whole:
			whole = isNumber(cell) && strings.ContainsAny(cell, "123456789")
		}
	}
	if doubtful.cells == nil {
		return '.', nil
	}
	marks := map[byte]bool{}
	for _, r := range t.sample {
		for _, c := range t.numeric {
			mark, _ := markOf(r.cell(c))
			marks[mark] = marks[mark] || r.line > t.header.line
		}
	}
	cell := doubtful.cell(t.column)
	switch {
	case marks[','] && !marks['.']:
		return ',', nil
	case marks['.'] && !marks[',']:
		return '.', nil
	case !marks[','] && t.separator != ';' && !whole && !strings.Contains(cell, ","): // as %.3f prints
		return '.', nil
	}
	return 0, fmt.Errorf("line %d: %q may be %s or %s; pass gpu.DecimalPoint for the first, or gpu.DecimalComma for the second",
		doubtful.line, cell, plain(cell, '.'), plain(cell, ','))
}

// A reading is a column on its way.
type reading struct {
	*table
	Query
	values   reflect.Value
	currency string
	note     string
	skipped  int

	all, group sum            // of every value, and of those since the last total
	unlabelled int            // rows with nothing but their value
	bareTotal  int            // the line of the last value, if it is the only such row and the sum of the others
	remark     error          // for text that is a footnote unless data follows
	summary    row            // a row that looks like a summary, if no other kind has followed
	labels     map[string]int // how often each label of a summary has come
}

// skip notes a line that gives no value.
func (c *reading) skip(line int, as string) {
	if c.skipped++; c.skipped <= 3 {
		c.note = strings.TrimSpace(fmt.Sprintf("%s Line %d was left out, as %s.", c.note, line, as))
	} else if c.skipped == 4 {
		c.note += " So were later ones."
	}
}

type sum struct {
	total, size float64
	n           int
}

func (s *sum) add(f float64) {
	if !math.IsNaN(f) {
		s.total, s.size, s.n = s.total+f, s.size+math.Abs(f), s.n+1
	}
}

// is reports whether a number, which may have been rounded in its last place, is the sum.
func (s sum) is(number string) bool {
	f, _ := strconv.ParseFloat(number, 64)
	slack := 1e-9 * s.size
	if _, fraction, ok := strings.Cut(number, "."); ok && s.n > 1 {
		slack += math.Sqrt(float64(s.n)) * math.Pow10(-len(fraction)) * 0.75
	}
	return s.n > 0 && math.Abs(f-s.total) <= slack
}

// summaryLabel matches the label of a row that is worked out from others. Its first group is for sums.
var summaryLabel = regexp.MustCompile(`(?i)^[-=*#(\s]*(?:((?:grand |sub-? ?)?(?:totals?|totale|totaal|sum|summe|somme|suma)|gesamt\w*|all|overall|合计|合計|итого)|` +
	`mean|average|avg|median|min(?:imum)?|max(?:imum)?|std ?(?:dev)?|count)(?:$|[\s:(*])`)

// label returns the row's first other cell that isn't empty.
func (c *reading) label(r row) string {
	for i, cell := range r.cells {
		if cell != "" && i != c.column {
			return cell
		}
	}
	return ""
}

func (c *reading) add(r row) error {
	cell, label := r.cell(c.column), c.label(r)
	number := plain(cell, c.Mark)
	var summary []string
	if label != "" && len(label) < 40 && !isNumber(label) {
		summary = summaryLabel.FindStringSubmatch(label)
	}
	// One value is its own sum, and a kernel may be called "sum" or "all reduce": then only the word total will do.
	isSum := func(s sum) bool {
		return s.is(number) && (s.n > 1 || strings.Contains(strings.ToLower(label), "total"))
	}
	if summary != nil && summary[1] != "" && number != "" && (isSum(c.all) || isSum(c.group)) {
		c.skip(r.line, "a total")
		c.group, c.summary = sum{}, row{}
		return nil
	}
	if number == "" && r.filled() == 1 && c.values.Len() > 0 && c.isRemark(r) {
		c.skip(r.line, "a remark")
		c.remark = cmp.Or(c.remark, c.notNumber(r))
		return nil
	}
	if err := cmp.Or(c.remark, c.checkWidth(r)); err != nil {
		return err
	}
	if c.width == 1 && r.afterBlank && c.values.Len()+len(c.header.cells) > 0 {
		c.skip(r.line-1, "blank")
	}
	if c.bareTotal = 0; label == "" && c.width > 1 {
		if c.unlabelled++; c.unlabelled == 1 && c.all.n > 1 && number != "" && c.all.is(number) {
			c.bareTotal = r.line
		}
	}
	if summary == nil {
		c.summary = row{}
	} else if c.labels[label]++; c.summary.cells == nil {
		c.summary = r
	}

	n := c.values.Len()
	c.values.Grow(1)
	c.values.SetLen(n + 1)
	v := c.values.Index(n)
	if number == "" {
		if !isMissing(cell) || !c.MissingAsNaN || !v.CanFloat() {
			return c.notNumber(r)
		}
		number = "NaN"
	}
	if i := strings.IndexFunc(cell, isCurrency); i >= 0 {
		symbol := string([]rune(cell[i:])[0])
		if c.currency = cmp.Or(c.currency, symbol); symbol != c.currency {
			return fmt.Errorf("line %d: %q is not in %s, as earlier values are; convert them to one currency", r.line, cell, c.currency)
		}
	}
	if err := set(v, number); err != nil {
		return fmt.Errorf("line %d: %q %w for %v; load the column as float64", r.line, cell, err, c.Type)
	}
	f := v.Convert(reflect.TypeFor[float64]()).Float()
	c.all.add(f)
	c.group.add(f)
	return nil
}

// isRemark reports whether a row of one cell is a footnote, rather than a row whose values are missing.
func (c *reading) isRemark(r row) bool {
	text := r.cells[0]
	return isWord(text) && (r.afterBlank || c.remark != nil || c.width > 1 && strings.Contains(text, ": ")) && strings.Contains(text, " ")
}

// checkWidth refuses a row whose cells may have moved to other columns.
func (c *reading) checkWidth(r row) error {
	width := cmp.Or(len(c.header.cells), c.width)
	switch have := len(r.cells); {
	case have > width && (have > c.width || slices.ContainsFunc(r.cells[width:], isFilled)):
		return fmt.Errorf("line %d has %d cells, for %d columns: %s; put quotes around a cell that holds %q, or give the header a name for each column",
			r.line, have, width, listed(r.cells), c.separator)
	case have < min(width, c.width) && (c.separator == ' ' || r.unended || c.header.cells == nil):
		return fmt.Errorf("line %d has %d of the %d cells: %s; complete or delete the line", r.line, have, width, listed(r.cells))
	case have < width && c.separator == '\t' && c.column < len(c.header.cells) && slices.Contains(c.header.cells[min(c.column, 1):c.column], ""):
		return fmt.Errorf("line %d has %d of the %d cells: %s; if tabs line the columns up, leave just one between cells", r.line, have, width, listed(r.cells))
	case c.column > 0 && slices.Contains(c.numeric, 0) && strings.HasPrefix(r.cells[0], "#") && isNumber(r.cells[0][1:]):
		return fmt.Errorf("line %d starts with #, and may be a comment or data; put a space after the # to leave it out, or delete the #", r.line)
	}
	return nil
}

func (c *reading) notNumber(r row) error {
	cell := r.cell(c.column)
	cure := "is not a number; correct it or delete the line, or choose another column"
	switch {
	case strings.HasSuffix(cell, "%") && isNumber(strings.TrimRight(cell, "% ")):
		cure = "may stand for a fraction; save the column as plain numbers"
	case c.values.Len() <= 1 && r.count(isNumber) == 0 && (r.count(isWord) > 1 || c.width == 1 && isWord(cell)):
		cure = "is not a number; if the line is the header, pass the column's name; if it holds units or a remark, delete it"
	case c.column >= len(r.cells):
		cell, cure = r.cells[0], "starts a line that has too few cells; complete or delete it, or load floats and pass gpu.MissingAsNaN"
	case isMissing(cell):
		cure = "is a missing value; fill it in or delete the line, or load floats and pass gpu.MissingAsNaN"
	case isNumber(cell):
		cure = fmt.Sprintf("is no number where the decimal mark is %q; write all the column's values in one way", c.Mark)
	}
	return fmt.Errorf("line %d: %.60q %s", r.line, cell, cure)
}

func (c *reading) finish() error {
	if c.values.Len() == 0 {
		return errors.New("it has no rows of numbers")
	}
	if c.bareTotal > 0 {
		c.skip(c.bareTotal, "a total")
		c.values.SetLen(c.values.Len() - 1)
	}
	if r := c.summary; r.cells != nil && c.labels[c.label(r)] == 1 && len(c.labels) < c.values.Len() {
		return fmt.Errorf("line %d, %q, looks like a summary of the rows above, but %q is not their sum; delete the line, or change its label if it is data",
			r.line, c.label(r), r.cell(c.column))
	}
	return nil
}
