package replay

import (
	"cmp"
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

// against returns how long a copy shared the link with the other direction.
func (r *Run) against(o *record.Op) time.Duration {
	if o.Kind == record.Upload {
		return r.downloads.Within(o.Start, o.End)
	}
	return r.uploads.Within(o.Start, o.End)
}

// alone returns the time that each operation would take on an idle card: its
// measured time, less what sharing the link or the multiprocessors added.
func (r *Run) alone() []time.Duration {
	l, link := r.Log, &r.Card.Link
	type edge struct {
		at   time.Duration
		op   int
		load float64 // negative at an end
	}
	var edges []edge
	alone := make([]time.Duration, len(l.Ops))
	for op := range l.Ops {
		o := &l.Ops[op]
		alone[op] = o.Duration()
		switch {
		case o.Duration() == 0:
		case o.Kind == record.Kernel:
			load := Load(r.Card, GridOf(o))
			edges = append(edges, edge{o.Start, op, load}, edge{o.End, op, -load})
		case o.Transfer() && !o.Pageable:
			lost := 1 - sharedSpeed(link, o.Kind)
			// A copy that went at full speed lost nothing, whatever ran beside it.
			fastest := min(model.Alone(r.Card, model.Call{Kind: o.Kind.Model(), Bytes: o.Bytes}), alone[op])
			alone[op] = max(alone[op]-model.Nanoseconds(lost*float64(r.against(o))), fastest)
		}
	}

	slices.SortFunc(edges, func(a, b edge) int { return cmp.Compare(a.at, b.at) })
	var load, progress float64 // progress is that of a kernel that has run all along
	var now time.Duration
	for _, e := range edges {
		progress += float64(e.at-now) / max(load, 1)
		now, load = e.at, load+e.load
		if p := model.Nanoseconds(progress); e.load > 0 {
			alone[e.op] = p
		} else {
			alone[e.op] = p - alone[e.op]
		}
	}
	return alone
}

// GridOf returns a kernel's shape in the model's terms.
func GridOf(o *record.Op) model.Grid {
	if o.Grid[0] == 0 { // a graph that is shown as one piece
		return model.Grid{}
	}
	return model.Grid{Blocks: int64(o.Blocks()), Threads: o.Threads(), Registers: o.Registers, Shared: o.Shared}
}
