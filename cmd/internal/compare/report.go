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

	"github.com/gpunb/gpunb/gpu/text/plain"
	"github.com/gpunb/gpunb/gpu/text/table"
)

const noResults = "No results are recorded: measure with bench or %timeit."

// WritePair prints two runs side by side.
func WritePair(w io.Writer, a, b *Run, threshold float64) error {
	runs := []*Run{a, b}
	differ, same := factNames(runs)
	facts := table.Table{Header: []string{"Environment", a.Path, b.Path}, Left: true}
	if len(differ) == 0 {
		facts.Header = []string{"The environments are the same."}
	}
	for _, name := range differ {
		facts.Add("  "+name, a.fact(name), b.fact(name))
	}

	results, count := table.Table{Header: []string{"Median", a.Path, b.Path, "second against first"}, Left: true}, 0
	for _, name := range resultNames(runs) {
		text, differs := verdict(a.byName[name], b.byName[name], threshold)
		if differs {
			count++
		}
		results.Add("  "+name, a.byName[name].String(), b.byName[name].String(), text)
	}
	rest := noResults
	if n := len(results.Rows); n > 0 {
		rest = fmt.Sprintf("%s\n\n%d of %d results differ beyond noise.", results, count, n)
	}
	_, err := fmt.Fprintf(w, "%s\nThe same in both: %s\n\n%s\n", facts, plain.Line(strings.Join(same, ", ")), rest)
	return err
}

// WriteSweep prints what differs among many runs, then each result across them.
func WriteSweep(w io.Writer, runs []*Run, threshold float64) error {
	differ, same := factNames(runs)
	parameters := slices.DeleteFunc(slices.Clone(differ), func(name string) bool { return !strings.HasPrefix(name, "parameter ") })
	runs = sortedBy(runs, parameters)
	facts := table.Table{Header: append([]string{"Environment"}, differ...), Left: true}
	for _, run := range runs {
		facts.Add(append([]string{"  " + run.Path}, run.values(differ)...)...)
	}

	var sections []string
	for _, name := range resultNames(runs) {
		t := table.Table{Header: slices.Concat([]string{name}, parameters, []string{"median", "against the first"}), Left: true}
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
			t.Add(slices.Concat([]string{"  " + run.Path}, run.values(parameters), []string{r.String(), text})...)
		}
		sections = append(sections, t.String())
	}
	_, err := fmt.Fprintf(w, "%s\nThe same in all: %s\n\n%s\n", facts, plain.Line(strings.Join(same, ", ")), cmp.Or(strings.Join(sections, "\n\n"), noResults))
	return err
}

// WriteCSV prints a row for each result of each run, with the facts that differ as columns.
func WriteCSV(w io.Writer, runs []*Run) error {
	differ, _ := factNames(runs)
	var rows [][]string
	add := func(text []string, numbers ...string) {
		for i, cell := range text {
			text[i] = plain.Field(cell)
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
