package rule

import (
	"fmt"
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

const (
	// dominantShare is the share of the device's work on one stream from which the others don't count.
	dominantShare = 0.9
	// streamsToUse is how many streams independent work is given.
	streamsToUse = 8
)

// singleStream blames one stream for running, in turn, work that could run side by side.
func singleStream(r *replay.Run) []proposal {
	if stream, ok := dominantStream(r.Log); ok && !sharedByDefault(r.Log) {
		return spreadingProposals(r, stream)
	}
	return nil
}

// spreadingProposals proposes ways to move a stream's work to several.
func spreadingProposals(r *replay.Run, stream int) []proposal {
	l := r.Log
	chain := r.Flow().Chain
	var ops, starts []int
	reuses := false
	for op := range l.Ops {
		if o := &l.Ops[op]; o.Stream == stream && o.Call != record.None && l.Calls[o.Call].Kind == record.Issue {
			if ops = append(ops, op); chain[op] == op {
				starts = append(starts, op)
			}
			old := r.Flow().Reuses[op]
			reuses = reuses || old != record.None && chain[old] != chain[op]
		}
	}
	if len(starts) == 0 || !worthOverlapping(r, ops) {
		return nil
	}
	proposals := splitting(r, stream, ops)
	if len(starts) == 1 {
		return proposals
	}

	spreading := proposal{
		Finding: Finding{
			Site: l.Site(starts[1]), Ops: ops, Count: len(ops),
			Cause: fmt.Sprintf("%s of work were all issued on %s, which runs one operation at a time, so nothing overlapped.",
				count(len(starts), "separate piece", "separate pieces"), streamName(stream)),
			Fix: fmt.Sprintf("Take streams := gpu.NewStreams(%d), and issue piece i on streams[i%%len(streams)].", min(len(starts), streamsToUse)),
		},
		apply: func(p *replay.Program) bool { return spread(p, stream) },
	}
	if dependent(r, ops) {
		spreading.Fix += " Where a piece needs another's result, use b.Wait(a.Record())."
	}
	if slices.ContainsFunc(ops, func(op int) bool { return l.Calls[l.Ops[op].Call].Blocks }) {
		spreading.Fix += " Copy with CopyAsync, which doesn't block."
	}
	if reuses {
		spreading.Fix += " Each stream needs buffers of its own."
	}
	proposals = append(proposals, spreading)
	if r.Card.Queues.Work == 1 || r.Card.Queues.CopyEngines == 1 {
		staged := spreading
		staged.Fix += " On this card, issue all uploads first, then all kernels, then all downloads."
		staged.apply = func(p *replay.Program) bool { return spread(p, stream) && reorder(p, byStage) }
		proposals = append(proposals, staged)
	}
	return proposals
}

func dominantStream(l *record.Log) (id int, ok bool) {
	work := map[int]float64{}
	var all float64
	for op := range l.Ops {
		o := &l.Ops[op]
		work[o.Stream] += float64(o.Duration())
		all += float64(o.Duration())
	}
	for id, own := range work {
		if own > dominantShare*all {
			return id, true
		}
	}
	return 0, false
}

// worthOverlapping reports whether some operations could run side by side, and last
// long enough for that to matter more than the cost of issuing them.
func worthOverlapping(r *replay.Run, ops []int) bool {
	var took time.Duration
	kinds := map[record.OpKind]bool{}
	for _, op := range ops {
		took += r.Alone[op]
		kinds[r.Log.Ops[op].Kind] = true
	}
	return (len(kinds) > 1 || kinds[record.Kernel]) && took > 2*r.Card.Calls.Launch*time.Duration(len(ops))
}

// dependent reports whether any of the operations reads the result of another piece of work.
func dependent(r *replay.Run, ops []int) bool {
	flow := r.Flow()
	return slices.ContainsFunc(ops, func(op int) bool {
		return slices.ContainsFunc(flow.Producers[op], func(p int) bool { return flow.Chain[p] != flow.Chain[op] })
	})
}

// spread deals one stream's pieces of work out to new streams. Whatever waited for
// that stream then waits for them all.
func spread(p *replay.Program, id int) bool {
	chain := p.Run.Flow().Chain
	streams := make([]model.Stream, streamsToUse)
	for i := range streams {
		streams[i] = p.NewStream()
	}
	turns := map[int]int{} // by chain
	var used [streamsToUse]bool
	steps := make([]replay.Step, 0, len(p.Steps))
	for _, s := range p.Steps {
		switch {
		case s.Stream.ID != id || s.Origin == record.None:
		case s.Op != record.None:
			turn, ok := turns[chain[s.Op]]
			if !ok {
				turn = len(turns) % streamsToUse
				turns[chain[s.Op]] = turn
			}
			s.Stream, used[turn] = streams[turn], true
			s.Unblock()
		case s.Kind == model.SyncStream || s.Kind == model.Record || s.Kind == model.Replay:
			for turn := range used {
				if used[turn] {
					steps = p.AppendJoin(steps, &s, streams[turn])
				}
			}
			clear(used[:])
		}
		steps = append(steps, s)
	}
	p.Steps, p.Rewired = steps, true
	return true
}
