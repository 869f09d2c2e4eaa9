package bench

import (
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
)

const (
	minSamples     = 6 // the fewest that give a median a 95% interval
	settledSamples = 30
	mostSamples    = 2000
	settledSpread  = 0.0025
)

// A reading is one sample, in seconds.
type reading struct {
	elapsed, issue float64
	throttled      bool
	failed         bool // this way of timing doesn't suit the work
}

type sampler func() reading

// collect takes samples until there are as many as were asked for, the median has
// settled, or the budget is spent.
func (r *Result) collect(c config, take sampler, now func() time.Time) {
	var dropped []reading
	keep := func(s reading) {
		r.samples = append(r.samples, s.elapsed)
		if r.method != onHost {
			r.issue = append(r.issue, s.issue)
		}
	}
	for start := now(); !r.enough(c, now().Sub(start)); {
		interrupt.Poll()
		s := take()
		if s.failed {
			return
		}
		if !s.throttled {
			keep(s)
			continue
		}
		dropped = append(dropped, s)
		if len(dropped) >= max(c.samples, minSamples) && now().Sub(start) > c.budget {
			break
		}
	}
	if r.throttled = len(dropped); len(dropped) > 0 && !r.enough(c, c.budget) {
		for _, s := range dropped {
			if c.samples == 0 || len(r.samples) < c.samples {
				keep(s)
			}
		}
		r.throttled = 0
		r.notes = append(r.notes, "The card kept throttling its clock, so throttled samples are included.")
	}
}

func (r *Result) enough(c config, spent time.Duration) bool {
	n := len(r.samples)
	switch {
	case c.samples > 0:
		return n >= c.samples
	case r.simulated: // samples repeat exactly, and each costs much real time
		return n >= minSamples || n >= 2 && (slices.Min(r.samples) == slices.Max(r.samples) || spent >= c.budget)
	case n < minSamples:
		return n >= 3 && spent >= 10*c.budget
	case n >= mostSamples || spent >= c.budget:
		return true
	case n%settledSamples != 0 || spent < c.budget/10: // a card's clock takes a while to settle
		return false
	}
	m, lo, hi := summarise(r.samples)
	return max(m-lo, hi-m) <= m*settledSpread
}

// hostSampler times plain Go, in batches long enough for the clock to be exact.
func hostSampler(f func()) sampler {
	const longEnough = 200 * time.Microsecond
	batch := 1
	return func() reading {
		for {
			start := time.Now()
			for range batch {
				f()
			}
			d := time.Since(start)
			if d >= longEnough {
				return reading{elapsed: d.Seconds() / float64(batch)}
			}
			batch *= 2
		}
	}
}
