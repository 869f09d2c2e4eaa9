package plot

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// XRange shows the x axis from lo to hi, and cuts off what lies outside. Each end is a number,
// a time.Duration, or nil to follow the data. A y axis with no range of its own fits what
// is left. A histogram's bins divide the range, and a heat map keeps the columns in it.
func (c *Chart) XRange(lo, hi any) *Chart {
	if len(c.labels) > 0 {
		fail("XRange", "bars stand at labels, which have no range; pass only the bars to show, or use YRange")
	}
	x := c.x.ranged("XRange", lo, hi)
	if c.heat != nil {
		c.heat.x.check("XRange", "column", x)
	}
	c.x = x
	return c
}

// YRange is XRange for the y axis, or for a heat map's rows.
func (c *Chart) YRange(lo, hi any) *Chart {
	y := c.y.ranged("YRange", lo, hi)
	if c.heat != nil {
		c.heat.y.check("YRange", "row", y)
	}
	c.y = y
	return c
}

// ZRange sets the values at the ends of a heat map's colour scale. Those beyond get the colours of the ends.
func (c *Chart) ZRange(lo, hi any) *Chart {
	if c.heat == nil {
		fail("ZRange", "the chart is not a heat map; use YRange")
	}
	c.heat.z = c.heat.z.ranged("ZRange", lo, hi)
	return c
}

// An end is where the user has an axis stop, if fixed.
type end struct {
	at    float64
	fixed bool
}

// ranged returns the axis with the given ends.
func (a *axis) ranged(op string, lo, hi any) axis {
	read := func(name string, value any) end {
		if value == nil {
			return end{}
		}
		v, timed := scalar(op, name, value)
		switch {
		case timed && a.unit != Seconds:
			fail(op, "%s is a duration, but the axis holds plain numbers; pass a number", name)
		case !timed && a.timed && v != 0:
			fail(op, "%s is a plain number, but the axis holds durations; pass one such as %v*time.Millisecond", name, value)
		case a.log && v < 1/largest:
			fail(op, "%s is %v, but a log axis has only values above 0; pass nil to follow the data", name, value)
		}
		return end{v, true}
	}
	b := *a
	b.lo, b.hi = read("lo", lo), read("hi", hi)
	if b.lo.fixed && b.hi.fixed && !apart(b.lo.at, b.hi.at) {
		fail(op, "there is nothing from %v up to %v; pass the lower end first", lo, hi)
	}
	return b
}

// apart reports whether an axis can run from lo up to hi.
func apart(lo, hi float64) bool { return hi-lo > max(math.Abs(lo), math.Abs(hi), 1/largest)*1e-12 }

// holds reports whether v lies in the user's range.
func (a *axis) holds(v float64) bool {
	return (!a.lo.fixed || v >= a.lo.at) && (!a.hi.fixed || v <= a.hi.at)
}

// limit puts the user's ends in the place of lo and hi. An open end gives way if all the data is beyond the other.
func (a *axis) limit(lo, hi float64) (float64, float64) {
	if a.lo.fixed {
		lo = a.lo.at
	}
	if a.hi.fixed {
		hi = a.hi.at
	}
	step := func(v float64) float64 { return max(math.Abs(v)/2, 1/largest) }
	switch {
	case apart(lo, hi):
	case a.lo.fixed && lo == 0:
		hi = 1
	case a.hi.fixed && hi == 0:
		lo = -1
	case a.lo.fixed:
		hi = lo + step(lo)
	case a.hi.fixed:
		lo = hi - min(step(hi), math.Abs(hi)/2)
	}
	return lo, hi
}

// visibleY returns the y axis of lines and points, fitted to the part that the range of x leaves.
func (c *Chart) visibleY() axis {
	if !c.x.lo.fixed && !c.x.hi.fixed {
		return c.y
	}
	var seen []float64
	for _, s := range c.series {
		for _, ys := range [][]float64{s.y, s.lo, s.hi} {
			for k, v := range ys {
				if c.x.holds(s.x[k]) {
					seen = append(seen, v)
				}
				for _, e := range []end{c.x.lo, c.x.hi} {
					if s.kind == lineKind && k > 0 && e.fixed && (s.x[k-1] < e.at) != (s.x[k] < e.at) {
						seen = append(seen, c.y.at(ys[k-1], v, c.x.share(s.x[k-1], s.x[k], e.at)))
					}
				}
			}
		}
	}
	y := c.y
	if len(seen) > 0 {
		for _, l := range c.levels {
			seen = append(seen, l.y)
		}
		y.min, y.max = slices.Min(seen), slices.Max(seen)
	}
	return y
}

// share returns how far v is drawn along the way from one value to another: 0 at the first, and 1 at the second.
func (a *axis) share(from, to, v float64) float64 {
	if a.log {
		from, to, v = math.Log(from), math.Log(to), math.Log(v)
	}
	if from == to {
		return 0.5
	}
	return (v - from) / (to - from)
}

// at is the inverse of share.
func (a *axis) at(from, to, share float64) float64 {
	if a.log {
		return math.Exp(math.Log(from)*(1-share) + math.Log(to)*share)
	}
	return from*(1-share) + to*share
}

// inside pulls back clipped lines, which gonum lets overshoot where they run along an edge.
func inside(area draw.Canvas, lines ...[]vg.Point) [][]vg.Point {
	for _, line := range lines {
		for i, p := range line {
			line[i] = vg.Point{X: min(max(p.X, area.Min.X), area.Max.X), Y: min(max(p.Y, area.Min.Y), area.Max.Y)}
		}
	}
	return lines
}

// within keeps the positions that place gives between two bounds.
func within(place func(float64) vg.Length, lo, hi vg.Length) func(float64) vg.Length {
	return func(v float64) vg.Length { return min(max(place(v), lo), hi) }
}
