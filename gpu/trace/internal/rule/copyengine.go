package rule

import (
	"fmt"
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/text/units"
	"github.com/gpunb/gpunb/gpu/trace/internal/cause"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

// copyEngine blames a copy engine that made copies take turns: either an urgent
// one stood behind a long one, or the card has too few engines.
func copyEngine(r *replay.Run) []proposal {
	return append(overtaking(r), moreEngines(r)...)
}

// overtaking proposes to issue first the copies on the critical path that waited
// for a longer one, in the same direction, from another stream.
func overtaking(r *replay.Run) []proposal {
	l := r.Log
	var held tally
	blockers := map[int]int{}
	for op, w := range r.Causes.Waits {
		o := &l.Ops[op]
		if !r.Causes.Critical[op] || w.Reason != cause.Engine || !o.Transfer() || o.Call == record.None {
			continue
		}
		// The engine may have served several longer copies in a row.
		blocker := record.None
		for ahead, n := w, 0; ahead.Op != record.None && n < mostOvertaken; ahead, n = r.Causes.Waits[ahead.Op], n+1 {
			if b := &l.Ops[ahead.Op]; b.Kind != o.Kind || b.Stream == o.Stream || b.Bytes < 2*o.Bytes || ahead.Op > op {
				break
			}
			blocker = ahead.Op
		}
		if blocker != record.None {
			blockers[op] = blocker
			held.add(l.Place(op), op, w.For)
		}
	}
	if len(held.lines) == 0 {
		return nil
	}
	all := held.all()
	op := held.main().members[0]
	o, b := &l.Ops[op], &l.Ops[blockers[op]]
	return []proposal{{
		Finding: Finding{
			Site: all.site, Ops: all.members, Count: len(all.members),
			Cause: fmt.Sprintf("This %s of %s waited %s behind one of %s%s, because copies in one direction share an engine whatever their streams.",
				o.Kind, units.Bytes(o.Bytes), units.Duration(r.Causes.Waits[op].For), units.Bytes(b.Bytes), at(l.Place(blockers[op]))),
			Fix: fmt.Sprintf("Move %s, with its stream's calls before it, ahead of %s. The work that needs it then runs during the long copy.",
				theOp(l, op), theOp(l, blockers[op])),
		},
		apply: func(p *replay.Program) bool { return overtake(p, blockers) },
	}}
}

// mostOvertaken bounds how many calls a copy moves up by.
const mostOvertaken = 64

// overtake moves each copy, with its stream's calls before it, ahead of its blocker.
func overtake(p *replay.Program, blockers map[int]int) bool {
	changed := false
	for _, stretch := range reorderable(p.Steps) {
		for n, i := range stretch {
			blocker, ok := blockers[p.Steps[i].Op]
			if !ok {
				continue
			}
			places := stretch[max(n-mostOvertaken, 0) : n+1]
			first := slices.IndexFunc(places, func(j int) bool { return p.Steps[j].Op == blocker })
			if first < 0 {
				continue
			}
			var own, others []int
			for _, j := range places[first:] {
				if p.Steps[j].Stream == p.Steps[i].Stream {
					own = append(own, j)
				} else {
					others = append(others, j)
				}
			}
			changed = permute(p, places[first:], append(own, others...)) || changed
		}
	}
	return changed
}

// moreEngines shows what a card with an engine for each direction would gain.
func moreEngines(r *replay.Run) []proposal {
	l, engines := r.Log, r.Card.Queues.CopyEngines
	if engines >= 2 {
		return nil
	}
	var held tally
	kinds := map[record.OpKind]bool{}
	for op, w := range r.Causes.Waits {
		o := &l.Ops[op]
		kinds[o.Kind] = true
		if o.Transfer() && (w.Reason == cause.Engine || w.Reason == cause.Queue) {
			blame := time.Duration(0)
			if l.Ops[w.Op].Kind != o.Kind {
				blame = w.For
			}
			held.add(l.Place(op), op, blame)
		}
	}
	if len(held.lines) == 0 || engines == 1 && (!kinds[record.Upload] || !kinds[record.Download]) {
		return nil
	}
	why := "This card has one copy engine, so uploads and downloads took turns whatever their streams."
	if engines == 0 {
		why = "This card has no copy engine, so copies and kernels took turns whatever their streams."
	}
	all := held.all()
	return []proposal{{
		Finding: Finding{
			Site: all.site, Ops: all.members, Count: len(all.members), Cause: why,
			Fix: "The gain is that of a card with two copy engines" + withTwoEngines.in(l) + ". On this one, move fewer bytes: keep results on the device.",
		},
		lastResort: true,
		apply: func(p *replay.Program) bool {
			p.SetCopyEngines(2)
			return true
		},
	}}
}
