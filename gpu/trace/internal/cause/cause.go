// Package cause says what each operation of a trace waited for, which chain of
// work decided the elapsed time, and where that time went.
package cause

import (
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/order"
)

// Reason is what held an operation back last.
type Reason uint8

// The reasons.
const (
	Host          Reason = iota // it ran as soon as the host had issued it
	StreamOrder                 // earlier work on its stream, or in its graph
	Event                       // work on another stream, through an event
	DefaultStream               // the default stream's implicit ordering
	Engine                      // its engine was busy
	Queue                       // it stood behind other work in a hardware queue, with its engine idle
)

func (r Reason) String() string {
	return [...]string{"the host", "stream order", "an event", "the default stream", "a busy engine", "issue order"}[r]
}

// Wait explains when an operation started.
type Wait struct {
	Reason Reason
	Op     int           // the operation that it waited for; record.None for Host
	For    time.Duration // from its issue to its start
}

// Share is a part of the elapsed time, along the critical path.
type Share struct {
	Name string // "kernels", "uploads", "downloads", "device copies", "callbacks", "GPU calls", "host work" or "latency"
	Time time.Duration
}

// Analysis explains one log. Its slices are indexed as the log's are.
type Analysis struct {
	Waits        []Wait  // for each operation
	Critical     []bool  // for each operation: it is on the critical path
	CriticalCall []bool  // for each call
	Shares       []Share // largest first; they add up to the elapsed time
}

// Analyze explains an ordered log.
func Analyze(g *order.Graph) *Analysis {
	a := &Analysis{Waits: waits(g)}
	a.followCriticalPath(g)
	return a
}

// Describe says in a few words what an operation waited for.
func (a *Analysis) Describe(l *record.Log, op int) string {
	w := a.Waits[op]
	if w.Op == record.None {
		return w.Reason.String()
	}
	text := w.Reason.String() + ": " + l.Ops[w.Op].Label()
	if site := l.Place(w.Op).String(); site != "" {
		text += " at " + site
	}
	return text
}
