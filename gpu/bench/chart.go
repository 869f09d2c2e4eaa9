package bench

import (
	"fmt"
	"math"
	"slices"

	"github.com/gpunb/gpunb/gpu/plot"
)

// A quantity is what a chart shows of each result: a value and its interval.
type quantity struct {
	label string
	unit  plot.Unit
	of    func(*Result) (value, lo, hi float64)
}

// Plot returns a chart of the median times, with their intervals: lines against a
// number, bars for labels, or a heat map if the second parameter has over 6 values.
// Of a search it has bars for the fastest candidates and the slowest.
func (t *Table) Plot() *plot.Chart {
	label := "time"
	if len(t.Results) > 0 && !t.mixed() {
		label += " " + string(t.Results[0].method)
	}
	return t.chart(quantity{label, plot.Seconds, func(r *Result) (value, lo, hi float64) { return summarise(r.samples) }})
}

// PlotGBps is Plot for the bandwidth.
func (t *Table) PlotGBps() *plot.Chart {
	if !t.some(func(r *Result) bool { return r.bytes > 0 }) {
		fail("PlotGBps", "the work copied nothing; say how many bytes it moves with bench.Bytes or bench.BytesAt")
	}
	return t.chart(rateOf("GB/s", func(r *Result) float64 { return float64(r.bytes) }))
}

// PlotGFLOPS is Plot for the rate of arithmetic.
func (t *Table) PlotGFLOPS() *plot.Chart {
	if !t.some(func(r *Result) bool { return r.flops > 0 }) {
		fail("PlotGFLOPS", "the work's FLOPs are unknown; give them with bench.FLOPs or bench.FLOPsAt")
	}
	return t.chart(rateOf("GFLOP/s", func(r *Result) float64 { return r.flops }))
}

// rateOf is some amount over the time, in 10⁹ a second.
func rateOf(label string, amount func(*Result) float64) quantity {
	return quantity{label, "", func(r *Result) (value, lo, hi float64) {
		m, l, h := summarise(r.samples)
		return rate(amount(r), m), rate(amount(r), h), max(rate(amount(r), l), rate(amount(r), m))
	}}
}

// ownChart returns the chart that the table shows itself as, or nil if it is too large for one.
func (t *Table) ownChart() *plot.Chart {
	const mostBars = 200
	switch {
	case len(t.Results) == 0, len(t.Results) > mostBars && len(t.axes) == 0:
		return nil
	case !t.ranked && slices.ContainsFunc(t.axes, func(a Axis) bool { return len(a.values) > mostBars && (a.named || len(t.axes) == 2) }):
		return nil
	case !t.ranked && len(t.axes) > 0 && t.axes[0].bytes && !t.some(func(r *Result) bool { return r.bytes == 0 }):
		return t.PlotGBps()
	case !t.some(func(r *Result) bool { return r.flops == 0 }):
		return t.PlotGFLOPS()
	}
	return t.Plot()
}

// leaders returns a search's fastest results and its slowest, named by their values.
func (t *Table) leaders() *Table {
	const most = 10
	few := &Table{name: t.name, Results: slices.Clone(t.Results)}
	if n := len(t.Results); n > most {
		few.name += fmt.Sprintf(": the fastest %d and the slowest of %d", most-1, n)
		few.Results = slices.Delete(few.Results, most-1, n-1)
	}
	for i, r := range few.Results {
		few.Results[i] = new(*r)
		few.Results[i].Name = pointName(t.axes, r.At)
	}
	return few
}

// points returns the results in the order of a chart's grid, with nil for each that failed.
func (t *Table) points(x, y Axis) []*Result {
	all := slices.Clone(t.Results)
	for _, f := range t.Failures {
		atX, atY := pair(f.At)
		place := slices.Index(x.values, atX) + len(x.values)*slices.Index(y.values, atY)
		all = slices.Insert(all, min(max(place, 0), len(all)), nil)
	}
	if len(x.values)*len(y.values) != len(all) {
		fail("Plot", "the sweep's results have been changed; use bench.Collect to chart some of them")
	}
	return all
}

func (t *Table) chart(q quantity) *plot.Chart {
	if len(t.Results) == 0 {
		fail("Plot", "the table has no results")
	} else if t.ranked {
		return t.leaders().chart(q)
	}
	x, y := t.chartAxes()
	rows := slices.Collect(slices.Chunk(t.points(x, y), len(x.values)))
	least, most, exact := math.Inf(1), 0.0, true
	for _, r := range t.Results {
		value, lo, hi := q.of(r)
		least, most, exact = min(least, value), max(most, value), exact && lo == hi
		if lo <= 0 {
			least = 0
		}
	}

	const mostLines = 6
	c := new(plot.Chart)
	if len(y.values) > mostLines {
		z := make([][]float64, len(rows))
		for j, row := range rows {
			for _, r := range row {
				value := math.NaN()
				if r != nil {
					value, _, _ = q.of(r)
				}
				z[j] = append(z[j], value)
			}
		}
		c = plot.Heat(q.label, x.labels, y.labels, z).YLabel(y.name).ZUnit(q.unit)
	} else {
		for j, row := range rows {
			name := y.labels[j]
			if !y.named {
				name = y.name + " " + name
			}
			q.addSeries(c, name, x, row, exact)
		}
		if b := t.baseline(); b != nil && !slices.Contains(t.Results, b) {
			if level, _, _ := q.of(b); level > 0 {
				c.Level(b.Name, level)
			}
		}
		c.YLabel(q.label).YUnit(q.unit)
		if x.bytes {
			c.XUnit(plot.Bytes)
		}
		if x.geometric() {
			c.LogX()
		}
	}
	if q.unit == plot.Seconds && least > 0 && most > 50*least {
		c.LogY()
	}
	return c.XLabel(x.name).Title(t.name).Simulated(t.some((*Result).Simulated))
}

// addSeries draws the results that there are along x.
func (q quantity) addSeries(c *plot.Chart, name string, x Axis, row []*Result, exact bool) {
	var at []int
	var labels []string
	var values, los, his []float64
	for _, v := range slices.Sorted(slices.Values(x.values)) {
		if i := slices.Index(x.values, v); row[i] != nil {
			value, lo, hi := q.of(row[i])
			at, labels, values, los, his = append(at, v), append(labels, x.labels[i]), append(values, value), append(los, lo), append(his, hi)
		}
	}
	switch {
	case len(values) == 0:
		return
	case x.named:
		c.Bar(name, labels, values)
	default:
		c.Line(name, at, values)
	}
	if !exact {
		c.Band(los, his)
	}
}

// chartAxes returns the axis along the chart and the one that tells its series apart.
func (t *Table) chartAxes() (x, y Axis) {
	switch len(t.axes) {
	case 2:
		return t.axes[0], t.axes[1]
	case 1:
		return t.axes[0], Labels("", "")
	}
	names := make([]string, len(t.Results))
	for i, r := range t.Results {
		names[i] = r.Name
	}
	return Labels("", names...), Labels("", "")
}

// geometric reports whether the values grow by factors, and so suit a log axis.
func (a Axis) geometric() bool {
	v := slices.Sorted(slices.Values(a.values))
	return !a.named && len(v) > 2 && v[0] > 0 && v[len(v)-1]-v[len(v)-2] >= 4*(v[1]-v[0])
}
