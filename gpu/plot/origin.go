package plot

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/internal/bridge"
	"github.com/gpunb/gpunb/gpu/internal/modelled"
)

// An origin is where a chart's figures came from.
type origin int

const (
	unstated origin = iota
	elsewhere
	perhapsSimulated // plain numbers, which may have been worked out from modelled times
	simulated
)

// stamp returns the words that mark a chart, or "".
func (o origin) stamp() string {
	return [...]string{perhapsSimulated: "any GPU times are simulated", simulated: "simulated"}[o]
}

// given is what the simulator has told the program.
type given struct {
	times   int
	longest float64 // no time can have been longer, in seconds
}

// note brings g up to date if the simulator is the current device. It opens none.
func (g *given) note() {
	if d := gpu.Opened(); d != nil && d.Simulated() {
		g.times, g.longest = modelled.Times(), max(g.longest, gpu.Internals(bridge.Key{}).Modelled().Seconds())
	}
}

var timeWords = regexp.MustCompile(`(?i)(^|\PL)([nuµμm]s|(nano|micro|milli)?sec(ond)?s?|tim(es?|ing)|elapsed|duration|latency|cycles|` +
	`speed\w*|faster|slower|rate|bandwidth|throughput|[kmgt]i?b(ps|/s)|[mgt]?flops?|overlap|busy)($|\PL)|[/(]s\b`)

// inferOrigin judges by the data, since a number doesn't say what it was worked out from.
// Once modelled times are about, it takes the chart for free of them only on evidence: its durations
// are typed ones, no label speaks of other times, and the values are typed or outnumber the times.
func (c *Chart) inferOrigin() origin {
	switch {
	case c.stated != unstated:
		return c.stated
	case c.given.times == 0:
		return elsewhere
	}
	var xs, ys [][]float64
	texts, values := []string{c.title, c.x.label, c.y.label, string(c.x.unit), string(c.y.unit)}, c.y
	for _, s := range c.series {
		texts, xs, ys = append(texts, s.name), append(xs, s.x), append(ys, s.y)
	}
	for _, l := range c.levels {
		texts, ys = append(texts, l.name), append(ys, []float64{l.y})
	}
	switch {
	case c.heat != nil:
		if c.y.unit == Seconds && !c.given.typedTimes(c.heat.y.values) {
			return simulated
		}
		values, xs, ys = c.heat.z, [][]float64{c.heat.x.values}, [][]float64{c.heat.cells}
		texts = append(texts, values.label, string(values.unit))
	case len(c.series) > 0 && c.series[0].kind == histKind:
		values, ys = c.x, xs
	}
	switch {
	case c.x.unit == Seconds && !c.given.typedTimes(slices.Concat(xs...)), values.unit == Seconds && !c.given.typedTimes(slices.Concat(ys...)):
		return simulated
	case values.unit == Seconds:
		return elsewhere
	case slices.ContainsFunc(texts, timeWords.MatchString), slices.ContainsFunc(ys, c.given.mayGive),
		c.x.fraction && slices.ContainsFunc(xs, c.given.mayGive):
		return perhapsSimulated
	}
	return elsewhere
}

// typedTimes reports whether seconds are all round, and one is too long for the simulator to have given it.
func (g given) typedTimes(seconds []float64) bool {
	return slices.ContainsFunc(seconds, func(v float64) bool { return v > 2*g.longest }) &&
		!slices.ContainsFunc(seconds, func(v float64) bool { return hasManyDigits(v) && !isWhole(v*100) })
}

// mayGive reports whether values look as if they were worked out from modelled times. Those are whole
// nanoseconds, so a change of unit leaves a whole number or three decimals at least, and a quotient has more.
func (g given) mayGive(values []float64) bool {
	if len(values) > max(g.times, maxLabels) || !slices.ContainsFunc(values, hasManyDigits) {
		return false
	}
	if !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) && !math.IsNaN(v) }) {
		return true
	}
	return len(values) == 1 || slices.ContainsFunc(values, func(v float64) bool { return decimals(v) > 2 })
}

// decimals returns how many digits follow the point of v, as it would be typed. A float32 has its own.
func decimals(v float64) int {
	bits := 64
	if float64(float32(v)) == v {
		bits = 32
	}
	_, fraction, _ := strings.Cut(strconv.FormatFloat(v, 'f', -1, bits), ".")
	return len(fraction)
}

func isWhole(v float64) bool { return math.Abs(v-math.Round(v)) < 1e-8 }

func hasManyDigits(v float64) bool {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 3, 64), 64) // what was just formatted parses
	return math.Abs(v-short) > 1e-6*math.Abs(v)                            // a float32 is not exact
}
