package bench

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gpunb/gpunb/gpu/text/plain"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// Tuning is what Tune found. In a notebook it shows as the best candidate above a chart.
type Tuning struct {
	Best  Candidate // to give to the function that launches one
	Table *Table    // the candidates that worked, the fastest first, and those that failed

	size, tried, skipped int
	checked              bool
	idle                 []string // axes that changed nothing
}

func (t *Tuning) table() *Table { return cmp.Or(t.Table, new(Table)) }

func (t *Tuning) summary() []string {
	results := t.table().Results
	if len(results) == 0 {
		return []string{"No candidate has been tried."}
	}
	best, time := results[0], units.Seconds(median(results[0].samples))
	if best.simulated {
		time += " (simulated)"
	}
	head := append([]string{fmt.Sprintf("Best: %v, %s", t.Best, time)}, best.rates()...)
	if len(results) > 1 && median(best.samples) > 0 {
		head = append(head, "the slowest takes "+units.Number(median(results[len(results)-1].samples)/median(best.samples))+"× as long")
	}
	count := fmt.Sprintf("Tried all %s candidates", units.Count(t.size))
	if t.tried < t.size {
		count = fmt.Sprintf("Tried %s of %s candidates, as far as bench.Budget allowed", units.Count(t.tried), units.Count(t.size))
	}
	if t.checked {
		count += ": " + units.Count(len(results)) + " matched the reference"
	} else {
		count += ": " + units.Count(len(results)) + " ran"
	}
	if n := len(t.Table.Failures); n > 0 {
		count += ", " + units.Count(n) + " failed"
	}
	if t.skipped > 0 {
		count += ", " + units.Count(t.skipped) + " launched nothing"
	}
	if count += "."; !t.checked {
		count += " No output was checked; pass bench.Expect for that."
	}
	for _, name := range t.idle {
		count += fmt.Sprintf(" The axis %q had no effect: read it with Get, or end it with .AsDefine() or .AsTemplate().", name)
	}
	return []string{plain.Line(strings.Join(head, " · ")), count}
}

// String returns the best candidate and the figures as text.
func (t *Tuning) String() string {
	return strings.Join(append(t.summary(), t.table().String()), "\n")
}

// HTML returns the best candidate above the table's chart.
func (t *Tuning) HTML() string {
	return `<div class="tex2jax_ignore mathjax_ignore">` + paragraphs(t.summary()) + t.table().HTML() + "</div>"
}

// PNG returns the chart, for places that show no HTML.
func (t *Tuning) PNG() []byte { return t.table().PNG() }
