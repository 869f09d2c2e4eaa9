package plot

import (
	"math"
	"slices"
	"strconv"

	gonum "gonum.org/v1/plot"

	"github.com/gpunb/gpunb/gpu/internal/picture"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// Unit says what an axis counts. Any text will do, such as "GB/s"; the constants
// also choose how values are spelt.
type Unit string

// The units that are spelt in their own way.
const (
	Bytes   Unit = "B" // 1048576 is 1 MiB
	Seconds Unit = "s" // 0.002 is 2 ms
	Percent Unit = "%" // 0.5 is 50%
)

// scale returns what to divide a value like v by, and what to write after it.
func (u Unit) scale(v float64) (divisor float64, suffix string) {
	switch u {
	case Bytes:
		suffix, divisor = units.ByteUnit(v)
		return divisor, " " + suffix
	case Seconds:
		suffix, divisor = units.TimeUnit(v)
		return divisor, " " + suffix
	case Percent:
		return 0.01, "%"
	}
	return 1, ""
}

func (u Unit) spell(v float64) string {
	divisor, suffix := u.scale(v)
	return units.Number(v/divisor) + suffix
}

// An axis knows the user's choices, and the range of the values so far.
type axis struct {
	label    string
	unit     Unit
	log      bool
	used     bool
	timed    bool
	fraction bool // some value is not a whole number
	min, max float64
	lo, hi   end
}

// admit checks that a column can go on the axis.
func (a *axis) admit(op, name string, c column) {
	if a.used && c.timed && a.unit != Seconds || a.timed && !c.timed {
		fail(op, "%s would put durations and plain numbers on one axis; convert one kind to the other", name)
	}
	if !a.log {
		return
	}
	if i := slices.IndexFunc(c.values, func(v float64) bool { return v < 1/largest }); i >= 0 {
		fail(op, "%s[%d] is %v, but a log axis has only values above 0", name, i, c.values[i])
	}
}

func (a *axis) note(c column) {
	if !a.used {
		a.used, a.min, a.max = true, math.Inf(1), math.Inf(-1)
	}
	if c.timed {
		a.timed, a.unit = true, Seconds
	}
	for _, v := range c.values {
		if v < a.min { // never a heat map's NaN
			a.min = v
		}
		if v > a.max {
			a.max = v
		}
		a.fraction = a.fraction || v != math.Trunc(v)
	}
}

func (a *axis) setUnit(op string, u Unit) {
	if a.timed && u != Seconds {
		fail(op, "the axis holds durations, so its unit cannot be %q", u)
	}
	a.unit = u
}

func (a *axis) setLog(op string) {
	if a.used && a.min < 1/largest {
		fail(op, "the data includes %v, but a log axis has only values above 0", a.min)
	}
	if i := slices.IndexFunc([]end{a.lo, a.hi}, func(e end) bool { return e.fixed && e.at < 1/largest }); i >= 0 {
		fail(op, "the range reaches %v, but a log axis has only values above 0; pass nil there to follow the data", []end{a.lo, a.hi}[i].at)
	}
	a.log = true
}

// caption returns the axis's label, with a unit that the ticks don't show.
func (a *axis) caption() string {
	if _, suffix := a.unit.scale(1); suffix != "" || a.unit == "" || a.label == string(a.unit) {
		return a.label
	}
	if a.label == "" {
		return string(a.unit)
	}
	return a.label + " (" + string(a.unit) + ")"
}

// span returns the range to draw: the user's, or else the data's with a margin. fromZero
// stretches a linear axis to 0.
func (a *axis) span(margin float64, fromZero bool) (lo, hi float64) {
	lo, hi = a.limit(a.min, a.max)
	if a.log {
		by := math.Exp(max(math.Log(hi)-math.Log(lo), 1) * margin)
		if hi < lo*1.001 {
			by = 2
		}
		return a.limit(lo/by, hi*by)
	}
	if fromZero {
		lo, hi = a.limit(min(lo, 0), max(hi, 0))
	}
	pad := (hi - lo) * margin
	if size := max(math.Abs(lo), math.Abs(hi)); size < 1/largest {
		return a.limit(0, 1)
	} else if hi-lo <= size*1e-12 {
		pad = size / 10
	}
	if lo != 0 || !fromZero {
		lo -= pad
	}
	return a.limit(lo, hi+pad)
}

// ticks returns at most about n labelled marks from lo to hi. The marks of a log
// axis are the data's own values, at, where these are few and well apart.
func (a *axis) ticks(lo, hi float64, n int, at []float64) []gonum.Tick {
	n = max(n, 2)
	if !a.log {
		return a.linearTicks(lo, hi, n)
	}
	values := slices.DeleteFunc(slices.Clone(at), func(v float64) bool { return !a.holds(v) })
	if !wellApart(values, (math.Log(hi)-math.Log(lo))/float64(n+2)) {
		values = logSteps(lo, hi, n, a.unit == Bytes || powersOfTwo(at))
	}
	if len(values) < 2 {
		return a.linearTicks(lo, hi, n)
	}
	ticks := make([]gonum.Tick, len(values))
	for i, v := range values {
		ticks[i] = gonum.Tick{Value: v, Label: a.unit.spell(v)}
	}
	return ticks
}

// slack keeps rounding from losing a tick at the very end of an axis.
const slack = 1e-9

func (a *axis) linearTicks(lo, hi float64, n int) []gonum.Tick {
	size := max(math.Abs(lo), math.Abs(hi))
	divisor, suffix := a.unit.scale(size)
	step := picture.Step((hi-lo)/divisor, n)
	if a.unit == Bytes {
		step = math.Exp2(math.Ceil(math.Log2((hi - lo) / divisor / float64(n))))
	}
	if !a.fraction && divisor == 1 && hi-lo >= 2 {
		step = max(step, 1)
	}
	digits := int(math.Log10(size/divisor/step)) + 4
	var ticks []gonum.Tick
	for k := math.Ceil(lo/divisor/step - slack); k <= hi/divisor/step+slack && len(ticks) <= 2*n; k++ {
		label := units.Digits(k*step, digits) + suffix
		if k == 0 {
			label = "0"
		} else if size/divisor >= 1e7 {
			label = strconv.FormatFloat(k*step, 'g', digits-1, 64)
		}
		ticks = append(ticks, gonum.Tick{Value: min(max(k*step*divisor, lo), hi), Label: label})
	}
	return ticks
}

// logSteps returns round values from lo to hi: powers of 2, or 1, 2 and 5 times
// powers of 10, thinned to about n.
func logSteps(lo, hi float64, n int, binary bool) []float64 {
	base, multiples := 10.0, []float64{1}
	if binary {
		base = 2
	}
	first, last := math.Floor(math.Log(lo)/math.Log(base)), math.Log(hi)/math.Log(base)
	powers := last - math.Log(lo)/math.Log(base)
	if !binary && powers*3 <= float64(n+1) {
		multiples = []float64{1, 2, 5}
	}
	stride := max(1, math.Ceil(powers/float64(n+1)))
	var values []float64
	for p := stride * math.Floor(first/stride); p <= last+slack; p += stride {
		for _, m := range multiples {
			if v := m * math.Pow(base, p); v >= lo*(1-slack) && v <= hi*(1+slack) {
				values = append(values, min(max(v, lo), hi))
			}
		}
	}
	return values
}

func wellApart(sorted []float64, logGap float64) bool {
	for i := 1; i < len(sorted); i++ {
		if math.Log(sorted[i]/sorted[i-1]) < logGap {
			return false
		}
	}
	return len(sorted) > 1
}

func powersOfTwo(values []float64) bool {
	return len(values) > 1 && !slices.ContainsFunc(values, func(v float64) bool {
		fraction, _ := math.Frexp(v)
		return fraction != 0.5
	})
}
