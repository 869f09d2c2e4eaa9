package bench

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"slices"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/text/plain"
	"github.com/gpunb/gpunb/gpu/text/table"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// Table holds several results. In a notebook it shows as a chart above its figures.
type Table struct {
	// Results of a sweep are in the order measured: the first parameter changes fastest.
	// Those of Tune have the fastest first.
	Results []*Result
	// Failures are the points that gave no result.
	Failures []Failure

	name       string
	axes       []Axis // none unless it is a sweep
	bytesGiven bool
	ranked     bool // it is Tune's
}

// Failure is a point of a sweep or a search that could not be measured, or was wrong.
type Failure struct {
	At  []int // its parameters
	Err error
}

func (t *Table) nameAt(at []int) string {
	return strings.Join(append([]string{t.name}, settings(t.axes, at)...), "/")
}

// Collect puts results side by side.
func Collect(results ...*Result) *Table {
	if len(results) == 0 || slices.ContainsFunc(results, func(r *Result) bool { return r == nil || len(r.samples) == 0 }) {
		fail("Collect", "a result is missing or empty; pass results of bench.Run")
	}
	return &Table{Results: slices.Clone(results)}
}

// At returns the result at a value of each parameter.
func (t *Table) At(values ...int) *Result {
	for _, f := range t.Failures {
		if slices.Equal(f.At, values) {
			fail("At", "the point %v failed: %v", values, f.Err)
		}
	}
	i := slices.IndexFunc(t.Results, func(r *Result) bool { return slices.Equal(r.At, values) })
	if i < 0 {
		fail("At", "the table has no point %v; give a value of each of its %d parameters", values, len(t.axes))
	}
	return t.Results[i]
}

// Best returns the result with the least median time. Of a sweep over sizes, where that
// would only be the smallest, it returns the one with the most GB/s.
func (t *Table) Best() *Result {
	if len(t.Results) == 0 {
		fail("Best", "the table has no results")
	}
	if t.overSizes() {
		return slices.MaxFunc(t.Results, func(a, b *Result) int { return cmp.Compare(a.GBps(), b.GBps()) })
	}
	return slices.MinFunc(t.Results, func(a, b *Result) int { return cmp.Compare(median(a.samples), median(b.samples)) })
}

// overSizes reports whether a sweep's points move different amounts by design: their bytes
// were given, or a parameter is in bytes or in proportion to them.
func (t *Table) overSizes() bool {
	if t.ranked || t.some(func(r *Result) bool { return r.bytes == 0 }) {
		return false
	}
	for i, a := range t.axes {
		// Each point is compared with the first that has the same other parameter.
		disproportionate := func(r *Result) bool {
			first := t.Results[slices.IndexFunc(t.Results, func(o *Result) bool { return len(t.axes) == 1 || o.At[1-i] == r.At[1-i] })]
			return float64(r.bytes)*float64(first.At[i]) != float64(first.bytes)*float64(r.At[i])
		}
		if t.bytesGiven || a.bytes || !a.named && len(a.values) > 1 && !t.some(disproportionate) {
			return true
		}
	}
	return false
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

func sampled(r *Result) bool { return r.blocks != "" }

func (t *Table) mixed() bool {
	return t.some(func(r *Result) bool { return r.method != t.Results[0].method })
}

// baseline returns the first that any result has, or nil.
func (t *Table) baseline() *Result {
	if i := slices.IndexFunc(t.Results, func(r *Result) bool { return r.baseline != nil }); i >= 0 {
		return t.Results[i].baseline
	}
	return nil
}

// failed returns a line for each of the first failures.
func (t *Table) failed() (lines []string) {
	const most = 10
	for _, f := range t.Failures[:min(len(t.Failures), most)] {
		lines = append(lines, plain.Line(pointName(t.axes, f.At)+" failed: "+gist(f.Err)))
	}
	if more := len(t.Failures) - most; more > 0 {
		lines = append(lines, fmt.Sprintf("%s more failed; the table's Failures has all.", units.Count(more)))
	}
	return lines
}

// gist returns an error's message, or the first error among a compiler's.
func gist(err error) string {
	if e, ok := errors.AsType[*gpu.Error](err); ok && e.Log != "" {
		for line := range strings.Lines(e.Log) {
			if strings.Contains(line, "error") {
				return strings.TrimSpace(line)
			}
		}
	}
	first, _, _ := strings.Cut(err.Error(), "\n")
	return strings.TrimPrefix(first, "gpu: ")
}

// figures returns a row for each result, in the columns that say something.
func (t *Table) figures() table.Table {
	out := table.Table{Rows: make([][]string, len(t.Results))}
	add := func(wanted bool, head string, cell func(*Result) string) {
		if !wanted {
			return
		}
		out.Header = append(out.Header, head)
		for i, r := range t.Results {
			out.Rows[i] = append(out.Rows[i], cell(r))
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
	add(t.some(func(r *Result) bool { return r.flops > 0 }), "GFLOP/s", func(r *Result) string {
		if r.flops == 0 {
			return "-"
		}
		return units.Number(r.GFLOPS())
	})
	if b := t.baseline(); b != nil {
		add(true, "of "+b.Name, func(r *Result) string { return percent(r.shareOf(b)) })
	}
	add(t.some(func(r *Result) bool { return r.method != onHost }), "to issue", func(r *Result) string { return units.Duration(r.Issue()) })
	add(true, "samples", func(r *Result) string { return units.Count(len(r.samples)) })
	add(t.some(sampled), "blocks run", func(r *Result) string { return cmp.Or(r.blocks, "all") })
	add(t.mixed(), "timed", func(r *Result) string { return string(r.method) })
	return out
}

func (t *Table) caption() string {
	s := cmp.Or(plain.Line(t.name), "results")
	if len(t.Results) > 0 && !t.mixed() {
		s += ", timed " + string(t.Results[0].method)
	}
	if t.some((*Result).Simulated) {
		s += " (simulated)"
	}
	if t.some(sampled) {
		s += "; large launches from a sample of blocks"
	}
	if b := t.baseline(); b != nil {
		s += strings.ReplaceAll(t.Results[0].unlike(b, "It", "its baseline"), "\n ", ".")
	}
	return s
}

// String returns the figures as text.
func (t *Table) String() string {
	return strings.Join(append([]string{t.caption(), t.figures().String()}, t.failed()...), "\n")
}

// HTML returns the chart, with the figures folded below it.
func (t *Table) HTML() string {
	caption, image, open := html.EscapeString(t.caption()), "", " open"
	if chart := t.ownChart(); chart != nil {
		// A browser takes the sharper srcset where the notebook's sanitiser leaves it.
		image = fmt.Sprintf(`<img alt="%s" style="max-width:100%%" src="data:image/png;base64,%s" srcset="data:image/svg+xml;base64,%s">`, caption,
			base64.StdEncoding.EncodeToString(chart.PNG()), base64.StdEncoding.EncodeToString([]byte(chart.SVG())))
		open = ""
	}
	return fmt.Sprintf(`<div class="tex2jax_ignore mathjax_ignore">%s%s<details%s><summary>%s</summary>%s</details></div>`,
		image, paragraphs(t.failed()), open, caption, t.figures().HTML())
}

func paragraphs(lines []string) (text string) {
	for _, line := range lines {
		text += `<div style="margin:0.3em 0">` + html.EscapeString(line) + "</div>"
	}
	return text
}

// PNG returns the chart, for places that show no HTML.
func (t *Table) PNG() []byte {
	if chart := t.ownChart(); chart != nil {
		return chart.PNG()
	}
	return nil
}
