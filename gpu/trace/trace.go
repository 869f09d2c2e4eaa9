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
)

// Trace is a record of the host's calls and the device's work. It never changes,
// and is safe for many goroutines. Analysis is done on first use.
type Trace struct {
	log    *record.Log
	order  func() *order.Graph
	causes func() *cause.Analysis
}

// New makes a Trace that owns the log. It is how package gpu hands over what it
// recorded; experiments call gpu.Trace or Load.
func New(log *record.Log) *Trace {
	log.Normalize()
	t := &Trace{log: log}
	t.order = sync.OnceValue(func() *order.Graph { return order.Build(log) })
	t.causes = sync.OnceValue(func() *cause.Analysis { return cause.Analyze(t.order()) })
	return t
}

// Elapsed returns the time from the start of the traced function until it had
// returned and the device was idle.
func (t *Trace) Elapsed() time.Duration { return t.log.Elapsed }

// Overlap returns the share of copy time during which a kernel also ran, from 0 to 1.
func (t *Trace) Overlap() float64 { return t.log.Overlap() }

// Simulated reports whether the times are modelled rather than measured.
func (t *Trace) Simulated() bool { return t.log.Device.Simulated }

// Dropped returns the number of records that tracing lost.
func (t *Trace) Dropped() int { return t.log.Dropped }

// Cost returns an estimate of the host time that tracing added.
func (t *Trace) Cost() time.Duration { return t.log.Cost }

// Findings returns what is worth changing: races first, then by gain.
func (t *Trace) Findings() []Finding { return nil }

// Verdict says in one sentence what limits the run.
func (t *Trace) Verdict() string { return "" }
