package replay

import (
	"math"
	"time"
)

// A long run is tried on evenly spaced windows of its calls, provided that they take
// their share of its time. A run with a few outsize steps fails that test, and is tried whole.
const (
	windows    = 8
	windowSize = 1000 // calls and graph nodes
	longRun    = 2 * windows * windowSize
	tolerance  = 0.04
)

// excerpt is steps that stand for a run, and the run's time as a multiple of theirs.
type excerpt struct {
	steps []Step
	scale float64
}

// Trial returns a program on which to try changes: the run, or a fair excerpt of a long one.
func (r *Run) Trial() *Program { return r.copyOf(r.excerpt()) }

func (r *Run) chooseExcerpt() excerpt {
	whole := excerpt{r.Steps, 1}
	size := func(s *Step) int { return 1 + len(s.Nodes) }
	total := 0
	for i := range r.Steps {
		total += size(&r.Steps[i])
	}
	if total < longRun {
		return whole
	}
	var steps []Step
	period, passed, taken := total/windows, 0, 0
	for i := range r.Steps {
		s := &r.Steps[i]
		if into := (passed + windowSize/2 + period/2) % period; into < windowSize {
			steps, taken = append(steps, *s), taken+size(s)
		}
		passed += size(s)
	}
	scale := float64(r.modelled()) / float64(max(r.timeOf(steps), 1))
	if math.Abs(scale*float64(taken)/float64(total)-1) > tolerance {
		return whole
	}
	return excerpt{steps, scale}
}

func (r *Run) timeOf(steps []Step) time.Duration {
	return (&Program{Run: r, Card: r.Card, Steps: steps}).time()
}
