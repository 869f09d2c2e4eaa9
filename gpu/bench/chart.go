package bench

import (
	"cmp"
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
	return t.chart(quantity{"GB/s", "", func(r *Result) (value, lo, hi float64) {
		m, l, h := summarise(r.samples)
		return r.rate(m), r.rate(h), max(r.rate(l), r.rate(m))
	}})
}

// ownChart returns the chart that the table shows itself as, or nil if it is too large for one.
func (t *Table) ownChart() *plot.Chart {
	const mostBars = 200
	switch {
	case len(t.Results) == 0, len(t.Results) > mostBars && len(t.axes) == 0:
		return nil
	case slices.ContainsFunc(t.axes, func(a Axis) bool { return len(a.values) > mostBars && (a.named || len(t.axes) == 2) }):
		return nil
	case len(t.axes) > 0 && t.axes[0].bytes && !t.some(func(r *Result) bool { return r.bytes == 0 }):
		return t.PlotGBps()
	}
	return t.Plot()
}

func (t *Table) chart(q quantity) *plot.Chart {
	if len(t.Results) == 0 {
		fail("Plot", "the table has no results")
	}
	values, lo, hi := make([]float64, len(t.Results)), make([]float64, len(t.Results)), make([]float64, len(t.Results))
	for i, r := range t.Results {
		values[i], lo[i], hi[i] = q.of(r)
	}
	x, y := t.chartAxes()
	if len(x.values)*len(y.values) != len(t.Results) {
		fail("Plot", "the sweep's results have been changed; use bench.Collect to chart some of them")
	}
	wide := q.unit == plot.Seconds && slices.Min(lo) > 0 && slices.Max(values) > 50*slices.Min(values)

	const mostLines = 6
	c := new(plot.Chart)
	if len(y.values) > mostLines {
		rows := slices.Collect(slices.Chunk(values, len(x.values)))
		c = plot.Heat(q.label, x.labels, y.labels, rows).YLabel(y.name).ZUnit(q.unit)
	} else {
		for j := range y.values {
			name := y.labels[j]
			if !y.named {
				name = y.name + " " + name
			}
			pick := func(all []float64) []float64 { return inOrder(x.values, all[j*len(x.values):]) }
			if x.named {
				c.Bar(name, x.labels, pick(values))
			} else {
				c.Line(name, slices.Sorted(slices.Values(x.values)), pick(values))
			}
			if !slices.Equal(lo, hi) {
				c.Band(pick(lo), pick(hi))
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
	if wide {
		c.LogY()
	}
	return c.XLabel(x.name).Title(t.name).Simulated(t.some((*Result).Simulated))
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

// inOrder returns the first values, one for each key, in the order of the keys.
func inOrder(keys []int, values []float64) []float64 {
	order := make([]int, len(keys))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
	out := make([]float64, len(keys))
	for i, from := range order {
		out[i] = values[from]
	}
	return out
}
