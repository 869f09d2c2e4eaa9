// Package plot draws the charts of an experiment: lines with error bands, points,
// bars, histograms and heat maps, alone or side by side.
//
//	plot.Line("by chunk", chunks, a).Line("by stage", chunks, b).XLabel("chunks").LogX()
//
// Data is a slice or array of any kind of number. A []time.Duration gives an axis of
// time. Each method changes its chart and returns it. A chart that is a cell's last
// expression is shown, in colours that suit light and dark themes; series differ in
// shape as well as colour. A chart that may show the simulator's times says
// "simulated"; see [Chart.Simulated].
//
// Data that cannot be drawn, such as an empty slice or a NaN in a line, makes the call panic
// with an error that names the value.
package plot

import (
	"fmt"
	"slices"
)

// Chart is one picture with its series. Line, Points, Bar, Hist, Heat and Field begin one.
// A Chart is not safe for use by several goroutines at once.
type Chart struct {
	title  string
	x, y   axis
	series []*series
	levels []level
	heat   *heat
	labels []string // of a bar chart's groups
	format

	stated origin
	given  given // when it last added data
}

type kind string

const (
	lineKind   kind = "Line"
	pointsKind kind = "Points"
	barKind    kind = "Bar"
	histKind   kind = "Hist"
)

// A series holds times in seconds. A bar's x is its label's index; a histogram has x only.
type series struct {
	kind   kind
	name   string
	x, y   []float64
	lo, hi []float64
	dashed bool
}

type level struct {
	name string
	y    float64
}

const (
	maxSeries   = 32
	maxLabels   = 200
	maxUnsorted = 20_000 // a line that doubles back cannot be thinned
)

func newChart() *Chart {
	c := &Chart{}
	c.given.note()
	return c
}

// Line begins a chart with a line through the points (x[i], y[i]). The name goes in
// the legend, and may be empty. If x is nil, the points are counted from 0.
func Line(name string, x, y any) *Chart { return newChart().Line(name, x, y) }

// Points begins a chart with a mark at each (x[i], y[i]).
func Points(name string, x, y any) *Chart { return newChart().Points(name, x, y) }

// Bar begins a chart with a bar for each label. Labels are a slice of any type.
func Bar(name string, labels, values any) *Chart { return newChart().Bar(name, labels, values) }

// Hist begins a chart with a histogram of the values.
func Hist(name string, values any) *Chart { return newChart().Hist(name, values) }

// Line adds a line.
func (c *Chart) Line(name string, x, y any) *Chart { return c.addXY(lineKind, name, x, y) }

// Points adds marks that no line joins.
func (c *Chart) Points(name string, x, y any) *Chart { return c.addXY(pointsKind, name, x, y) }

func (c *Chart) addXY(k kind, name string, x, y any) *Chart {
	op := string(k)
	ys := numbers(op, "y", y)
	xs := column{values: indexes(len(ys.values))}
	if x != nil {
		xs = numbers(op, "x", x)
	}
	sameLength(op, "x", len(xs.values), "y", len(ys.values))
	if k == lineKind && len(xs.values) > maxUnsorted && !monotonic(xs.values) {
		fail(op, "a line of over %d points needs x in order; sort them, or use Points", maxUnsorted)
	}
	c.admit(k)
	c.x.admit(op, "x", xs)
	c.y.admit(op, "y", ys)
	c.x.note(xs)
	c.y.note(ys)
	c.series = append(c.series, &series{kind: k, name: name, x: xs.values, y: ys.values})
	return c
}

// Bar adds a series of bars. Those with the label of an earlier bar stand beside it.
func (c *Chart) Bar(name string, labels, values any) *Chart {
	names, ys := texts("Bar", "labels", labels), numbers("Bar", "values", values)
	sameLength("Bar", "labels", len(names), "values", len(ys.values))
	c.admit(barKind)
	c.y.admit("Bar", "values", ys)
	s := &series{kind: barKind, name: name, y: ys.values}
	all := slices.Clone(c.labels)
	for _, label := range names {
		i := 0
		for i < len(all) && (all[i] != label || slices.Contains(s.x, float64(i))) {
			i++
		}
		if i == maxLabels {
			fail("Bar", "more than %d bars cannot be told apart; use Line or Hist", maxLabels)
		}
		if i == len(all) {
			all = append(all, label)
		}
		s.x = append(s.x, float64(i))
	}
	c.y.note(ys)
	c.labels, c.series = all, append(c.series, s)
	return c
}

// Hist adds a histogram. All of a chart's histograms have the same bins.
func (c *Chart) Hist(name string, values any) *Chart {
	xs := numbers("Hist", "values", values)
	c.admit(histKind)
	c.x.admit("Hist", "values", xs)
	c.x.note(xs)
	c.series = append(c.series, &series{kind: histKind, name: name, x: xs.values})
	return c
}

// admit checks that a series of kind k can join the chart.
func (c *Chart) admit(k kind) {
	c.given.note()
	xy := func(k kind) bool { return k == lineKind || k == pointsKind }
	switch {
	case c.heat != nil:
		fail(string(k), "nothing can be added to a heat map; begin a new chart with plot.%s", k)
	case len(c.series) == maxSeries:
		fail(string(k), "more than %d series cannot be told apart; use Heat or several charts", maxSeries)
	case len(c.series) > 0 && c.series[0].kind != k && (!xy(k) || !xy(c.series[0].kind)):
		fail(string(k), "this chart was begun by %s, whose axes differ; begin a new chart with plot.%s", c.series[0].kind, k)
	}
}

func (c *Chart) last(op string) *series {
	if len(c.series) == 0 || c.series[0].kind == histKind {
		fail(op, "there is no series for it; call it after Line, Points or Bar")
	}
	return c.series[len(c.series)-1]
}

// Band gives the last series the uncertainty from lo[i] to hi[i]: a band round a
// line, or error bars on points and bars.
func (c *Chart) Band(lo, hi any) *Chart {
	s := c.last("Band")
	los, his := numbers("Band", "lo", lo), numbers("Band", "hi", hi)
	sameLength("Band", "the series", len(s.y), "lo", len(los.values))
	sameLength("Band", "the series", len(s.y), "hi", len(his.values))
	c.y.admit("Band", "lo", los)
	c.y.admit("Band", "hi", his)
	for i, v := range los.values {
		if v > his.values[i] {
			fail("Band", "lo[%d] is above hi[%d]; pass the lower ends first", i, i)
		}
	}
	c.y.note(los)
	c.y.note(his)
	s.lo, s.hi = los.values, his.values
	return c
}

// Dashed draws the last line dashed and without marks, as suits a model or an ideal.
func (c *Chart) Dashed() *Chart {
	s := c.last("Dashed")
	if s.kind != lineKind {
		fail("Dashed", "the last series is not a line")
	}
	s.dashed = true
	return c
}

// Level adds a dotted horizontal line at y, a number or a time.Duration.
func (c *Chart) Level(name string, y any) *Chart {
	if c.heat != nil {
		fail("Level", "nothing can be added to a heat map")
	}
	v, timed := scalar("Level", "y", y)
	ys := column{[]float64{v}, timed}
	c.y.admit("Level", "y", ys)
	c.y.note(ys)
	c.given.note()
	c.levels = append(c.levels, level{name, ys.values[0]})
	return c
}

// Title sets the chart's title.
func (c *Chart) Title(s string) *Chart { c.title = s; return c }

// XLabel names the x axis.
func (c *Chart) XLabel(s string) *Chart { c.x.label = s; return c }

// YLabel names the y axis. Without it, a lone series lends its name.
func (c *Chart) YLabel(s string) *Chart { c.y.label = s; return c }

// XUnit sets the unit of the x axis.
func (c *Chart) XUnit(u Unit) *Chart { c.x.setUnit("XUnit", u); return c }

// YUnit sets the unit of the y axis.
func (c *Chart) YUnit(u Unit) *Chart { c.y.setUnit("YUnit", u); return c }

// ZUnit sets the unit of a heat map's values.
func (c *Chart) ZUnit(u Unit) *Chart {
	if c.heat == nil {
		fail("ZUnit", "the chart is not a heat map; use YUnit")
	}
	c.heat.z.setUnit("ZUnit", u)
	return c
}

// LogX makes the x axis logarithmic. Bar charts and heat maps, whose columns are
// evenly spaced, ignore it.
func (c *Chart) LogX() *Chart { c.x.setLog("LogX"); return c }

// LogY makes the y axis logarithmic, or the colour scale of a heat map.
func (c *Chart) LogY() *Chart {
	if c.heat != nil {
		c.heat.z.setLog("LogY")
	} else {
		c.y.setLog("LogY")
	}
	return c
}

// Simulated says whether the chart's figures came from the simulator. Without it, a
// chart is marked if the simulator has timed something and the data may come of that.
func (c *Chart) Simulated(yes bool) *Chart {
	if c.stated = elsewhere; yes {
		c.stated = simulated
	}
	return c
}

func fail(op, format string, args ...any) {
	panic(fmt.Errorf("plot.%s: %s", op, fmt.Sprintf(format, args...)))
}
