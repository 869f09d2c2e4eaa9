package plot

import (
	"math"
	"reflect"
	"strconv"

	gonum "gonum.org/v1/plot"
)

// A side is the columns or the rows of a heat map. Numbers are kept, to be spelt in the axis's unit.
type side struct {
	n     int
	texts []string // nil if they are counted from 0
	column
}

// The most columns or rows that may each have a name on the axis, if they have labels and if they are only counted.
const mostNamed, fewCounted = 256, 16

var downwards = gonum.InvertedScale{Normalizer: gonum.LinearScale{}}

func newSide(name string, data any, n int) side {
	if data == nil {
		return side{n: n}
	}
	s := side{texts: texts("Heat", name, data)}
	s.n = len(s.texts)
	if _, _, numeric := number(reflect.Zero(reflect.TypeOf(data).Elem())); numeric {
		s.column = numbers("Heat", name, data)
	}
	return s
}

func (s side) counted() bool { return s.texts == nil }

func (s side) number(i int) float64 {
	if s.values == nil {
		return float64(i)
	}
	return s.values[i]
}

// shown returns the indexes of those that lie in an axis's range.
func (s side) shown(a axis) (indexes []int) {
	for i := range s.n {
		if a.holds(s.number(i)) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// check fails unless the side can be cut to an axis's range.
func (s side) check(op, noun string, a axis) {
	if !s.counted() && s.values == nil {
		fail(op, "the %ss have labels, which have no range; pass only those to show, or use ZRange for the colours", noun)
	}
	if len(s.shown(a)) == 0 {
		fail(op, "no %s lies in that range; they run %s", noun, a.between(s.number(0), s.number(s.n-1)))
	}
}

// names spells those that are shown, or one in so many of them.
func (s side) names(a axis, shown []int) columnLabels {
	l := columnLabels{count: len(shown), every: (len(shown) + mostNamed - 1) / mostNamed}
	for k := 0; k < len(shown); k += l.every {
		switch i := shown[k]; {
		case a.unit != "" && (s.counted() || s.values != nil):
			l.texts = append(l.texts, a.unit.spell(s.number(i)))
		case s.counted():
			l.texts = append(l.texts, strconv.Itoa(i))
		default:
			l.texts = append(l.texts, s.texts[i])
		}
	}
	return l
}

// ticks returns about n marks at round values, if those shown are many and evenly spaced.
func (s side) ticks(a axis, shown []int, n int) []gonum.Tick {
	if !s.counted() && (s.values == nil || len(shown) <= mostNamed) || len(shown) <= fewCounted {
		return nil
	}
	first, last := s.number(shown[0]), s.number(shown[len(shown)-1])
	step := (last - first) / float64(len(shown)-1)
	for k, i := range shown {
		if !(math.Abs(s.number(i)-first-step*float64(k)) < math.Abs(step)/2) {
			return nil
		}
	}
	a.fraction = !s.counted()
	ticks := a.linearTicks(min(first, last), max(first, last), max(n, 1))
	if len(ticks) < 2 && n > 1 {
		ticks = a.linearTicks(min(first, last), max(first, last), n+1)
	}
	for i := range ticks {
		ticks[i].Value = (ticks[i].Value - first) / step
	}
	return ticks
}
