package csvfile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// The layout is judged from the first rows, so the header must be among them.
const (
	sampleRows  = 1000
	sampleBytes = 1 << 20
)

// A table is a file's text, as read with one separator.
type table struct {
	text      string
	separator rune
	sample    []row
	err       error // that ended the sample
	width     int   // the most common number of cells, among rows with numbers
	numeric   []int // the columns that hold mostly numbers

	column int
	header row // with no cells, if there is none
}

// separators are in the order of preference.
var separators = []rune{'\t', ';', '|', ',', none, ' '}

var (
	declared     = regexp.MustCompile(`(?i)^"?sep=([^"\n\x00])"?\n`) // Excel's hint
	paddedQuotes = regexp.MustCompile(`" +([,;|\t\n]|$)`)
)

// survey finds the separator, the column and the header.
func survey(text string, q Query) (*table, error) {
	if strings.HasPrefix(text, "PK\x03\x04") || strings.ContainsRune(text, 0) {
		return nil, errors.New("it is not text, or is UTF-16 without a byte-order mark; save it from the spreadsheet as CSV UTF-8")
	}
	if strings.Contains(text, `" `) {
		text = paddedQuotes.ReplaceAllString(text, `"$1`)
	}
	candidates := separators
	if m := declared.FindStringSubmatch(text); m != nil {
		text, candidates = text[len(m[0])-1:], []rune(m[1])
	}
	// The separator is the one that leaves most of the text as numbers, among those that give the name a cell.
	var t *table
	var best []int
	tried := map[rune]*table{}
	for _, separator := range candidates {
		c := sampled(text, separator)
		if separator != none && c.width < 2 && len(candidates) > 1 {
			continue
		}
		tried[separator] = c
		rank := []int{0, c.numberBytes()}
		if q.Name != "" && c.find(q.Name) == nil {
			rank[0] = 1
		}
		if slices.Compare(rank, best) > 0 {
			t, best = c, rank
		}
	}
	t, err := t.settled(tried[none], tried[' '], q)
	switch {
	case err != nil:
		return nil, err
	case t.err != nil:
		return nil, t.err
	case q.Name != "":
		return t, cmp.Or(t.find(q.Name), t.checkNames())
	}
	return t, t.at(q.Index)
}

// settled decides whether lines such as 1,5 or 1 100 are one column or two, given the text as read whole and as cut at spaces.
func (t *table) settled(whole, spaced *table, q Query) (*table, error) {
	split, ifOne := t, "the comma is its decimal mark"
	if t == whole && q.Name == "" && spaced != nil && spaced.numberBytes() >= t.numberBytes() {
		split, ifOne = spaced, "the space groups thousands"
	} else if t.separator != ',' || whole == nil || whole.numberBytes() < t.numberBytes() || t.hasWideHeader() {
		return t, nil
	}
	switch {
	case q.Mark == ',' || split.hasRowsOfOne() || q.Name != "" && whole.find(q.Name) == nil:
		return whole, nil
	case q.Mark != 0 || q.Name != "" || q.Index > 0:
		return split, nil
	case whole.numberBytes() == 0:
		return t, nil
	}
	r := split.sample[slices.IndexFunc(split.sample, func(r row) bool { return len(r.cells) > 1 && r.count(isNumber) > 0 })]
	return nil, fmt.Errorf("line %d: %.60q may be one number or several; pass gpu.DecimalComma if %s, or gpu.DecimalPoint if it parts columns",
		r.line, strings.Join(r.cells, string(split.separator)), ifOne)
}

func sampled(text string, separator rune) *table {
	t := &table{text: text, separator: separator}
	size, widths := 0, map[int]int{}
	var numbers, words []int // by column
	for r, err := range rows(text, separator) {
		if t.err = err; err != nil || len(t.sample) == sampleRows || size > sampleBytes {
			break
		}
		if t.sample = append(t.sample, r); r.count(isNumber) == 0 || r.isComment() {
			size += len(r.cells)
			continue
		}
		if widths[len(r.cells)]++; widths[len(r.cells)] > widths[t.width] || widths[len(r.cells)] == widths[t.width] && len(r.cells) > t.width {
			t.width = len(r.cells)
		}
		for i, c := range r.cells {
			if size += len(c) + 1; i == len(numbers) {
				numbers, words = append(numbers, 0), append(words, 0)
			}
			if isNumber(c) {
				numbers[i]++
			} else if !isMissing(c) {
				words[i]++
			}
		}
	}
	if t.width == 0 && len(t.sample) > 0 {
		t.width = len(t.sample[len(t.sample)-1].cells)
	}
	for i := range numbers {
		if numbers[i] > 0 && numbers[i] >= words[i] {
			t.numeric = append(t.numeric, i)
		}
	}
	return t
}

// numberBytes counts the text that is numbers in rows of the common width, with a separator for each.
func (t *table) numberBytes() (n int) {
	for _, r := range t.sample {
		if len(r.cells) != t.width || t.separator == ' ' && r.isProse() {
			continue
		}
		for _, c := range r.cells {
			if isNumber(c) {
				n += len(c) + 1
			}
		}
	}
	return n
}

// isProse reports whether a row that was cut at spaces has words and another separator, as in Item 12,5.
func (r row) isProse() bool {
	return r.count(isWord) > 0 && strings.ContainsAny(strings.Join(r.cells, ""), ",;|\t")
}

func (t *table) hasWideHeader() bool {
	return slices.ContainsFunc(t.sample, func(r row) bool { return len(r.cells) == t.width && r.count(isWord) > 0 })
}

func (t *table) hasRowsOfOne() bool {
	return slices.ContainsFunc(t.sample, func(r row) bool { return len(r.cells) == 1 && isNumber(r.cells[0]) })
}

func isWord(cell string) bool { return !isMissing(cell) && !isNumber(cell) }

// folded drops what people vary in a name: case, spacing and the # of a comment.
func folded(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(strings.TrimPrefix(name, "#")))
}

// asHeader drops the # with which NumPy starts a header.
func (t *table) asHeader(r row) row {
	if t.separator == ' ' && r.cells[0] == "#" && len(r.cells) > 1 {
		r.cells = r.cells[1:]
	}
	return r
}

// find takes for the header the last row with the name before any number under it, since a title may have it too.
func (t *table) find(name string) error {
	t.header = row{}
	want := folded(name)
	var twice bool
	for _, r := range t.sample {
		if t.header.cells != nil && isNumber(r.cell(t.column)) && len(r.cells) >= min(t.width, len(t.header.cells)) && (t.header.filled() > 1 || r.count(isWord) == 0 || t.width == 1) {
			break
		}
		r = t.asHeader(r)
		is := func(c string) bool { return c == name }
		if !slices.ContainsFunc(r.cells, is) {
			is = func(c string) bool { return c != "" && folded(c) == want }
		}
		if i := slices.IndexFunc(r.cells, is); i >= 0 && (t.header.cells == nil || r.filled() >= t.header.filled()) {
			t.header, t.column, twice = r, i, r.count(is) > 1
		}
	}
	switch {
	case twice:
		return fmt.Errorf("line %d names several columns %q; pass an index, such as %d for the first of them", t.header.line, name, t.column)
	case t.header.cells != nil:
		return nil
	}
	if header, _ := t.headerAndFirst(); header.cells != nil {
		return fmt.Errorf("it has no column %q; line %d names %s", name, header.line, listed(header.cells))
	}
	return fmt.Errorf("it has no column %q, and no header in its first %d rows; pass the column's index from 0", name, sampleRows)
}

// checkNames refuses a header with more names than any row has cells, since a name in front of the column may have been cut in two.
func (t *table) checkNames() error {
	widest := 0
	for _, r := range t.sample {
		if r.line > t.header.line && !r.isComment() && r.count(isNumber) > 0 {
			widest = max(widest, len(r.cells))
		}
	}
	if names := t.header.cells; t.column > 0 && 0 < widest && widest < len(names) && slices.ContainsFunc(names[widest:], isFilled) {
		return fmt.Errorf("line %d has %d names for %d columns: %s; put quotes around a name that holds %q, or pass the column's index from 0",
			t.header.line, len(names), widest, listed(names), t.separator)
	}
	return nil
}

func listed(cells []string) string {
	const most = 30
	if len(cells) > most {
		return listed(cells[:most]) + " and more"
	}
	return strings.Trim(fmt.Sprintf("%.60q", cells), "[]")
}

// headerAndFirst returns the header, if there is one, and the sample's rows from the first with data.
// Rows that are shorter than a header below them are titles, even with numbers in them.
func (t *table) headerAndFirst() (header row, data []row) {
	fullest := 0 // of the rows with numbers so far
	for i, r := range t.sample {
		numbers, words := 0, 0
		for _, c := range t.numeric {
			if isNumber(r.cell(c)) {
				numbers++
			} else if !isMissing(r.cell(c)) {
				words++
			}
		}
		h := t.asHeader(r)
		switch {
		case r.isComment() && (numbers > 0 || len(h.cells) != t.width):
		case numbers > 0:
			if fullest = max(fullest, r.filled()); data == nil {
				data = t.sample[i:]
			}
		case data != nil && (header.filled() > fullest || h.filled() <= fullest):
		case words == 0 && len(t.numeric) > 0 && len(r.cells) == t.width && r.filled() > 1: // its values are missing
			if data == nil {
				data = t.sample[i:]
			}
		case h.filled() > header.filled(), h.filled() == header.filled() && (r.afterBlank || header.isComment()) && r.count(isWord) > 0:
			header, data = h, nil
		}
	}
	return header, data
}

// at chooses a column by its index.
func (t *table) at(index int) error {
	header, data := t.headerAndFirst()
	t.header, t.column = header, index
	if width := max(t.width, len(header.cells)); index >= width {
		return fmt.Errorf("it has no column %d; they count from 0, and there are %d", index, width)
	}
	if len(data) > 1 && header.filled() < data[0].filled() {
		if first := data[0]; t.mayBeHeader(first, data[1]) {
			return fmt.Errorf("line %d may be a header or data: %s; pass the column's name, or put a header above it", first.line, listed(first.cells))
		}
		t.header = row{line: data[0].line - 1} // what is above is a title
	}
	return nil
}

// mayBeHeader reports whether a first row with numbers looks like names: a word over a column of
// numbers, a run of years, or the 0, 1, 2… of pandas.
func (t *table) mayBeHeader(first, second row) bool {
	if slices.ContainsFunc(t.numeric, func(c int) bool { return isWord(first.cell(c)) }) {
		return true
	}
	run := func(r row) (start, length int) {
		for _, c := range r.cells {
			if n, err := strconv.Atoi(c); err == nil && length == 0 {
				start, length = n, 1
			} else if err == nil && n == start+length {
				length++
			} else if length > 0 && c != "" || isNumber(c) {
				return 0, 0
			}
		}
		return start, length
	}
	start, length := run(first)
	if _, next := run(second); length == 0 || next > 1 {
		return false
	}
	fractions := second.count(func(c string) bool { return isNumber(c) && strings.ContainsAny(c, ".,") })
	return length > 1 && 1900 <= start && start <= 2100 || start == 0 && (first.cells[0] == "" || length > 1 && fractions >= length)
}
