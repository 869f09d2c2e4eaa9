package compare

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// table aligns rows, and keeps a stored name from steering the terminal.
type table struct{ *tabwriter.Writer }

func newTable(w io.Writer) table { return table{tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)} }

func (t table) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = strings.Map(func(r rune) rune {
			if unicode.IsControl(r) {
				return ' '
			}
			return r
		}, cell)
	}
	fmt.Fprintln(t, strings.Join(cells, "\t"))
}

const noResults = "No results are recorded: measure with bench or %timeit."

// WritePair prints two runs side by side.
func WritePair(w io.Writer, a, b *Run, threshold float64) error {
	t, runs := newTable(w), []*Run{a, b}
	differ, same := factNames(runs)
	if len(differ) == 0 {
		t.row("The environments are the same.")
	} else {
		t.row("Environment", a.Path, b.Path)
	}
	for _, name := range differ {
		t.row("  "+name, a.fact(name), b.fact(name))
	}
	t.row("The same in both: " + strings.Join(same, ", "))
	t.row()

	names := resultNames(runs)
	if len(names) == 0 {
		t.row(noResults)
		return t.Flush()
	}
	t.row("Median", a.Path, b.Path, "second against first")
	count := 0
	for _, name := range names {
		text, differs := verdict(a.byName[name], b.byName[name], threshold)
		if differs {
			count++
		}
		t.row("  "+name, a.byName[name].String(), b.byName[name].String(), text)
	}
	t.row()
	t.row(fmt.Sprintf("%d of %d results differ beyond noise.", count, len(names)))
	return t.Flush()
}

// WriteSweep prints what differs among many runs, then each result across them.
func WriteSweep(w io.Writer, runs []*Run, threshold float64) error {
	t := newTable(w)
	differ, same := factNames(runs)
	parameters := slices.DeleteFunc(slices.Clone(differ), func(name string) bool { return !strings.HasPrefix(name, "parameter ") })
	runs = sortedBy(runs, parameters)
	t.row(append([]string{"Environment"}, differ...)...)
	for _, run := range runs {
		t.row(append([]string{"  " + run.Path}, run.values(differ)...)...)
	}
	t.row("The same in all: " + strings.Join(same, ", "))

	names := resultNames(runs)
	if len(names) == 0 {
		t.row()
		t.row(noResults)
	}
	for _, name := range names {
		t.row()
		t.row(slices.Concat([]string{name}, parameters, []string{"median", "against the first"})...)
		var first *result
		for _, run := range runs {
			r, text := run.byName[name], ""
			switch {
			case r == nil:
				continue
			case first == nil:
				first = r
			default:
				text, _ = verdict(first, r, threshold)
			}
			t.row(slices.Concat([]string{"  " + run.Path}, run.values(parameters), []string{r.String(), text})...)
		}
	}
	return t.Flush()
}

// WriteCSV prints a row for each result of each run, with the facts that differ as columns.
func WriteCSV(w io.Writer, runs []*Run) error {
	differ, _ := factNames(runs)
	var rows [][]string
	add := func(text []string, numbers ...string) {
		for i, cell := range text {
			text[i] = spreadsheetText(cell)
		}
		rows = append(rows, append(text, numbers...))
	}
	add(slices.Concat([]string{"notebook"}, differ, []string{"result", "unit", "simulated", "samples", "median", "low", "high"}))
	for _, run := range runs {
		start := append([]string{run.Path}, run.values(differ)...)
		if len(run.results) == 0 {
			add(slices.Concat(start, make([]string, 7)))
		}
		for _, r := range run.results {
			add(slices.Concat(start, []string{r.Name, r.Unit, strconv.FormatBool(r.Simulated)}),
				strconv.Itoa(len(r.Samples)), number(r.summary.Center), number(r.summary.Lo), number(r.summary.Hi))
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func number(v float64) string {
	if math.IsInf(v, 0) {
		return ""
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// spreadsheetText keeps a spreadsheet from taking text for a formula.
func spreadsheetText(cell string) string {
	if _, err := strconv.ParseFloat(cell, 64); err != nil && len(cell) > 1 && strings.ContainsAny(cell[:1], "=+-@\t\r") {
		return "'" + cell
	}
	return cell
}

func (r *Run) values(names []string) []string {
	values := make([]string, len(names))
	for i, name := range names {
		values[i] = r.fact(name)
	}
	return values
}

// sortedBy orders runs by their parameters, numbers as numbers: a shell lists 10.ipynb before 2.ipynb.
func sortedBy(runs []*Run, parameters []string) []*Run {
	return slices.SortedStableFunc(slices.Values(runs), func(a, b *Run) int {
		return slices.CompareFunc(a.values(parameters), b.values(parameters), func(x, y string) int {
			m, _ := strconv.ParseFloat(x, 64)
			n, _ := strconv.ParseFloat(y, 64)
			return cmp.Or(cmp.Compare(m, n), cmp.Compare(x, y))
		})
	})
}
