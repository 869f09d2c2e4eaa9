// Package trace explains a run of GPU work: what ran when, what each operation
// waited for, and what to change so that more of it overlaps. gpu.Trace makes a
// Trace, on a real card or the simulator.
package trace

import (
	"sync"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/cause"
	"github.com/gpunb/gpunb/gpu/trace/internal/order"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
	"github.com/gpunb/gpunb/gpu/trace/internal/rule"
)

// Trace is a record of the host's calls and the device's work. It never changes,
// and is safe for many goroutines. Analysis is done on first use.
type Trace struct {
	log      *record.Log
	causes   func() *cause.Analysis
	replayed func() *replay.Run
	found    func() []rule.Finding
	speedUp  func() float64
}

// New makes a Trace that owns the log. It is how package gpu hands over what it
// recorded; experiments call gpu.Trace or Load.
func New(log *record.Log) *Trace {
	log.Normalize()
	log.Trim()
	t := &Trace{log: log}
	graph := sync.OnceValue(func() *order.Graph { return order.Build(log) })
	t.causes = sync.OnceValue(func() *cause.Analysis { return cause.Analyze(graph()) })
	t.replayed = sync.OnceValue(func() *replay.Run { return replay.New(graph(), t.causes()) })
	t.found = sync.OnceValue(func() []rule.Finding { return rule.Find(t.replayed()) })
	t.speedUp = sync.OnceValue(func() float64 { return t.replayed().SpeedUp() })
	return t
}

// Elapsed returns the time from the start of the traced function until it had
// returned and the device was idle. For a CUDA or PyTorch program, it is the time
// from the first GPU work to the end of the last.
func (t *Trace) Elapsed() time.Duration { return t.log.Elapsed }

// Overlap returns the share of copy time during which a kernel also ran, from 0 to 1.
func (t *Trace) Overlap() float64 { return t.log.Overlap() }

// Simulated reports whether the times are modelled rather than measured.
func (t *Trace) Simulated() bool { return t.log.Device.Simulated }

// Dropped returns the number of records that tracing lost.
func (t *Trace) Dropped() int { return t.log.Dropped }

// Unsure returns the number of spans whose use of memory the trace doesn't show, as none
// from PyTorch does. Their races cannot be judged, so the findings may lack some.
func (t *Trace) Unsure() int { return rule.Unsure(t.log) }

// Cost returns an estimate of the host time that tracing added.
func (t *Trace) Cost() time.Duration { return t.log.Cost }

// Verdict says in one sentence what limits the run.
func (t *Trace) Verdict() string { return rule.Verdict(t.replayed(), t.found()) }

// Share is a part of the elapsed time.
type Share struct {
	// Name is "kernels", "uploads", "downloads", "device copies", "callbacks",
	// "GPU calls", "host work" or "latency".
	Name string
	Time time.Duration
}

// Breakdown says where the elapsed time went along the critical path, largest
// share first. The shares add up to Elapsed.
func (t *Trace) Breakdown() []Share {
	var shares []Share
	for _, s := range t.causes().Shares {
		shares = append(shares, Share(s))
	}
	return shares
}
