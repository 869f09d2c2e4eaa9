package bench

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"html"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/picture"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// Table holds several results. In a notebook it shows as a chart above its figures.
type Table struct {
	// Results of a sweep are in the order measured: the first parameter changes fastest.
	Results []*Result

	name string
	axes []Axis // none unless it is a sweep
}

// Collect puts results side by side.
func Collect(results ...*Result) *Table {
	if len(results) == 0 || slices.ContainsFunc(results, func(r *Result) bool { return r == nil || len(r.samples) == 0 }) {
		fail("Collect", "a result is missing or empty; pass results of bench.Run")
	}
	return &Table{Results: slices.Clone(results)}
}

// At returns a sweep's result at one or two parameter values.
func (t *Table) At(values ...int) *Result {
	i := slices.IndexFunc(t.Results, func(r *Result) bool { return slices.Equal(r.At, values) })
	if i < 0 {
		fail("At", "the table has no point %v; give a value of each of its %d parameters", values, len(t.axes))
	}
	return t.Results[i]
}

// Best returns the result with the least median time.
func (t *Table) Best() *Result {
	return slices.MinFunc(t.Results, func(a, b *Result) int { return cmp.Compare(median(a.samples), median(b.samples)) })
}

// Medians returns each result's median time.
func (t *Table) Medians() []time.Duration {
	out := make([]time.Duration, len(t.Results))
	for i, r := range t.Results {
		out[i] = r.Median()
	}
	return out
}

func (t *Table) some(f func(*Result) bool) bool { return slices.ContainsFunc(t.Results, f) }

func (t *Table) mixed() bool {
	return t.some(func(r *Result) bool { return r.method != t.Results[0].method })
}

// rows returns the header and then a row for each result.
func (t *Table) rows() [][]string {
	type column struct {
		head string
		cell func(*Result) string
	}
	var columns []column
	add := func(wanted bool, head string, cell func(*Result) string) {
		if wanted {
			columns = append(columns, column{head, cell})
		}
	}
	add(len(t.axes) == 0, "name", func(r *Result) string { return r.Name })
	for i, a := range t.axes {
		add(true, a.name, func(r *Result) string { return a.label(r.At[i]) })
	}
	add(true, "median", func(r *Result) string { return units.Seconds(median(r.samples)) })
	add(t.some(func(r *Result) bool { return !r.exact() }), "interval", (*Result).spread)
	add(t.some(func(r *Result) bool { return r.bytes > 0 }), "GB/s", func(r *Result) string {
		if r.bytes == 0 {
			return "-"
		}
		return units.Number(r.GBps())
	})
	add(t.some(func(r *Result) bool { return r.method != onHost }), "to issue", func(r *Result) string { return units.Duration(r.Issue()) })
	add(true, "samples", func(r *Result) string { return units.Count(len(r.samples)) })
	add(t.mixed(), "timed", func(r *Result) string { return string(r.method) })

	rows := make([][]string, 1+len(t.Results))
	for _, c := range columns {
		rows[0] = append(rows[0], picture.Clean(c.head))
		for i, r := range t.Results {
			rows[i+1] = append(rows[i+1], picture.Clean(c.cell(r)))
		}
	}
	return rows
}

func (t *Table) caption() string {
	s := cmp.Or(picture.Clean(t.name), "results")
	if len(t.Results) > 0 && !t.mixed() {
		s += ", timed " + string(t.Results[0].method)
	}
	if t.some((*Result).Simulated) {
		s += " (simulated)"
	}
	return s
}

// String returns the figures as text.
func (t *Table) String() string {
	var b strings.Builder
	b.WriteString(t.caption() + "\n")
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, row := range t.rows() {
		fmt.Fprintln(w, strings.Join(row, "\t")+"\t")
	}
	_ = w.Flush() // a strings.Builder takes everything
	return strings.TrimSuffix(b.String(), "\n")
}

// HTML returns the chart, with the figures folded below it.
func (t *Table) HTML() string {
	var b strings.Builder
	open := " open"
	if chart := t.ownChart(); chart != nil {
		// A browser takes the sharper srcset where the notebook's sanitiser leaves it.
		fmt.Fprintf(&b, `<img alt="%s" style="max-width:100%%" src="data:image/png;base64,%s" srcset="data:image/svg+xml;base64,%s">`, html.EscapeString(t.caption()),
			base64.StdEncoding.EncodeToString(chart.PNG()), base64.StdEncoding.EncodeToString([]byte(chart.SVG())))
		open = ""
	}
	fmt.Fprintf(&b, "<details%s><summary>%s</summary><table>", open, html.EscapeString(t.caption()))
	for i, row := range t.rows() {
		tag := "td"
		if i == 0 {
			tag = "th"
		}
		b.WriteString("<tr>")
		for _, cell := range row {
			fmt.Fprintf(&b, "<%s>%s</%[1]s>", tag, html.EscapeString(cell))
		}
		b.WriteString("</tr>")
	}
	return `<div class="tex2jax_ignore mathjax_ignore">` + b.String() + "</table></details></div>"
}

// PNG returns the chart, for places that show no HTML.
func (t *Table) PNG() []byte {
	if chart := t.ownChart(); chart != nil {
		return chart.PNG()
	}
	return nil
}
