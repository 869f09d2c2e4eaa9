package replay

import (
	"math"
	"sync"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/memory"
)

// A long run is tried on evenly spaced windows of its calls, provided that they take
// their share of its time. A run with a few outsize steps fails that test, and is tried whole.
const (
	windows    = 8
	windowSize = 1000 // calls and graph nodes
	longRun    = 2 * windows * windowSize
	tolerance  = 0.04
)

// A whole program's run may be too long to schedule even once. From hugeRun on, only windows of hugeWindow are.
const hugeRun, hugeWindow = 200_000, 6000

// excerpt is steps that stand for a run, and the run's time as a multiple of theirs.
type excerpt struct {
	steps []Step
	scale float64
	rest  time.Duration        // of a huge run: the time that its windows don't account for, which no change shortens
	needs func() []memory.Need // those that lie within the steps
}

func (r *Run) excerptOf(steps []Step, scale float64) excerpt {
	return excerpt{steps: steps, scale: scale, needs: sync.OnceValue(func() []memory.Need { return r.needsOf(steps) })}
}

// Trial returns a program on which to try changes: the run, or a fair excerpt of a long one.
func (r *Run) Trial() *Program { return r.copyOf(r.excerpt()) }

// Checked returns a program on which to check changes for races: the whole run, unless it is huge.
func (r *Run) Checked() *Program {
	if r.huge() {
		return r.Trial()
	}
	return r.Program()
}

func (r *Run) huge() bool {
	return r.Log.Language != record.Go && max(len(r.Log.Calls), len(r.Log.Ops)) >= hugeRun
}

func (r *Run) chooseExcerpt() excerpt {
	size := func(s *Step) int { return 1 + len(s.Nodes) }
	total, width := 0, windowSize
	for i := range r.Steps {
		total += size(&r.Steps[i])
	}
	if total < longRun {
		return r.whole
	} else if r.huge() {
		width = hugeWindow
	}
	var steps []Step
	period, passed, taken := total/windows, 0, 0
	for i := range r.Steps {
		s := &r.Steps[i]
		if into := (passed + width/2 + period/2) % period; into < width {
			steps, taken = append(steps, *s), taken+size(s)
		}
		passed += size(s)
	}
	if r.huge() && taken > 0 {
		took := float64(max(r.timeOf(steps), 1))
		e := r.excerptOf(steps, min(float64(total)/float64(taken), float64(r.Log.Elapsed)/took))
		e.rest = r.Log.Elapsed - time.Duration(took*e.scale)
		return e
	}
	scale := float64(r.modelled()) / float64(max(r.timeOf(steps), 1))
	if math.Abs(scale*float64(taken)/float64(total)-1) > tolerance {
		return r.whole
	}
	return r.excerptOf(steps, scale)
}

func (r *Run) timeOf(steps []Step) time.Duration {
	return (&Program{Run: r, Card: r.Card, Steps: steps}).time()
}
