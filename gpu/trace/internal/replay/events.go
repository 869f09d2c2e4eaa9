package replay

import (
	"cmp"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/stats"
)

// eventsEmptySpan is an H100's Log.EmptySpan, for the traces that have none of their own.
const eventsEmptySpan = 5700 * time.Nanosecond

// withoutEvents returns how long each operation would take as a node of a graph, which
// tracing puts no events around. It is nil unless the run was traced with events.
//
// Between its two events lie the operation, a fixed delay, and any hiccup of the host
// while it made the call. So operations that are alike all count as their median.
func (r *Run) withoutEvents() []time.Duration {
	if r.Log.Method != "events" {
		return nil
	}
	type kind struct {
		record.OpKind
		name        string
		grid, block [3]int
		bytes       int64
	}
	alike := map[kind][]int{}
	for op := range r.Log.Ops {
		o := &r.Log.Ops[op]
		k := kind{o.Kind, o.Name, o.Grid, o.Block, o.Bytes}
		alike[k] = append(alike[k], op)
	}
	empty, bare := r.Card.Delays.Kernel, make([]time.Duration, len(r.Log.Ops))
	delay := max(cmp.Or(r.Log.EmptySpan, eventsEmptySpan)-empty, 0)
	for _, ops := range alike {
		spans := make([]time.Duration, len(ops))
		for i, op := range ops {
			spans[i] = r.Alone[op]
		}
		usual := stats.Median(spans, 0)
		for _, op := range ops {
			span := r.Alone[op]
			if len(ops) >= 5 && (span-usual).Abs() < stall {
				span = usual
			}
			bare[op] = max(span-delay, min(span, empty))
		}
	}
	return bare
}
