// Package replay turns a log back into a program for the simulator's model, so that
// it can be changed and scheduled again. The program keeps the measured time of
// every call and operation; the model decides only what waits for what.
package replay

import (
	"sync"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/profile"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/cause"
	"github.com/gpunb/gpunb/gpu/trace/internal/memory"
	"github.com/gpunb/gpunb/gpu/trace/internal/order"
)

// Run is a recorded run with all that is known about it. It never changes.
type Run struct {
	*order.Graph
	Causes *cause.Analysis
	Flow   func() *memory.Flow
	Card   *profile.Profile
	Alone  []time.Duration // for each operation, its time on an idle card
	Busy   record.Busy     // when the device was doing anything
	Steps  []Step          // the program as recorded
	Pause  time.Duration   // the least time between two calls that counts as work of the host's own
	Hiccup time.Duration   // a shorter gap in a loop goes when the loop does
	// LinkNote says what the speed of Card's link rests on, unless the run itself shows it.
	LinkNote string

	uploads, downloads record.Busy
	loop               time.Duration        // see betweenCalls
	modelled           func() time.Duration // the model's time for Steps
	whole              excerpt
	excerpt            func() excerpt
	bare               func() []time.Duration // see withoutEvents
}

// New prepares a run for re-scheduling.
func New(g *order.Graph, causes *cause.Analysis) *Run {
	l := g.Log
	r := &Run{
		Graph:     g,
		Causes:    causes,
		Flow:      sync.OnceValue(func() *memory.Flow { return memory.Follow(g) }),
		Busy:      l.Busy(func(*record.Op) bool { return true }),
		uploads:   l.Busy(func(o *record.Op) bool { return o.Kind == record.Upload && !o.Pageable }),
		downloads: l.Busy(func(o *record.Op) bool { return o.Kind == record.Download && !o.Pageable }),
	}
	if r.Pause = 50 * time.Microsecond; l.Language == record.PyTorch {
		r.Pause = record.PythonPause
	}
	r.Card = r.card()
	r.loop = r.betweenCalls()
	r.Alone = r.alone()
	r.Steps = r.steps()
	r.Hiccup = r.hiccup()
	r.modelled = sync.OnceValue(func() time.Duration { return r.timeOf(r.Steps) })
	r.bare = sync.OnceValue(r.withoutEvents)
	r.whole = r.excerptOf(r.Steps, 1)
	r.excerpt = sync.OnceValue(r.chooseExcerpt)
	return r
}

// correction is the factor from the model's times to predictions. Delays that the
// model misses are taken to shrink with the rest; delays that only the model has
// must not count as gains, so the factor is never below 1.
func (r *Run) correction() float64 {
	if r.huge() {
		return 1
	}
	return max(float64(r.Log.Elapsed)/float64(max(r.modelled(), 1)), 1)
}

// Idle returns how long the device did nothing between two times.
func (r *Run) Idle(start, end time.Duration) time.Duration {
	return max(end-start, 0) - r.Busy.Within(start, end)
}

// Waited returns how long a call waited for the device, with the polls before it.
func (r *Run) Waited(call int) time.Duration {
	op := r.Awaited[call]
	if op == record.None {
		return 0
	}
	c := &r.Log.Calls[call]
	return max(min(r.Log.Ops[op].End, c.End)-r.WaitingSince(call), 0)
}
