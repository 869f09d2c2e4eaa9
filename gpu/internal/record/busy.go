package record

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

// Interval is a stretch of time.
type Interval struct{ Start, End time.Duration }

// Busy is a set of times: sorted intervals that don't touch.
type Busy struct {
	intervals []Interval
	before    []time.Duration // the total length of the intervals before each
}

// Union returns the times that any of the intervals covers. It reorders them.
func Union(intervals []Interval) Busy {
	slices.SortFunc(intervals, func(a, b Interval) int { return cmp.Compare(a.Start, b.Start) })
	var b Busy
	for _, in := range intervals {
		if n := len(b.intervals); n > 0 && in.Start <= b.intervals[n-1].End {
			b.intervals[n-1].End = max(b.intervals[n-1].End, in.End)
		} else if in.End > in.Start {
			b.before = append(b.before, b.Total())
			b.intervals = append(b.intervals, in)
		}
	}
	return b
}

// Busy returns the times at which any chosen operation ran.
func (l *Log) Busy(choose func(*Op) bool) Busy {
	var intervals []Interval
	for i := range l.Ops {
		if o := &l.Ops[i]; !o.Untimed && choose(o) {
			intervals = append(intervals, Interval{o.Start, o.End})
		}
	}
	return Union(intervals)
}

// Intervals returns the set's intervals, in order.
func (b Busy) Intervals() []Interval { return b.intervals }

// Total returns the length of the set.
func (b Busy) Total() time.Duration {
	n := len(b.intervals)
	if n == 0 {
		return 0
	}
	return b.before[n-1] + b.intervals[n-1].End - b.intervals[n-1].Start
}

// Within returns the length of the part of the set between start and end.
func (b Busy) Within(start, end time.Duration) time.Duration {
	return max(b.until(end)-b.until(start), 0)
}

func (b Busy) until(t time.Duration) time.Duration {
	i := sort.Search(len(b.intervals), func(i int) bool { return b.intervals[i].End > t })
	if i == len(b.intervals) {
		return b.Total()
	}
	return b.before[i] + max(t-b.intervals[i].Start, 0)
}

// Overlap returns the share of the time of uploads and downloads during which a
// kernel also ran; 0 if there are none.
func (l *Log) Overlap() float64 {
	kernels := l.Busy(func(o *Op) bool { return o.Kind == Kernel })
	var all, hidden float64
	for i := range l.Ops {
		if o := &l.Ops[i]; o.Transfer() && !o.Untimed {
			all += float64(o.Duration())
			hidden += float64(kernels.Within(o.Start, o.End))
		}
	}
	if all == 0 {
		return 0
	}
	return hidden / all
}
