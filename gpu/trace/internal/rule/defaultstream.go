package rule

import (
	"fmt"
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/streams"
	"github.com/gpunb/gpunb/gpu/trace/internal/cause"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

// defaultStream blames work on the default stream among work on blocking streams.
func defaultStream(r *replay.Run) []proposal {
	l := r.Log
	if sharedByDefault(l) {
		proposals := spreadingProposals(r, streams.Default)
		for i := range proposals {
			proposals[i].Cause = "Several goroutines issued their work on the default stream, which they all share, so it ran one operation at a time."
			proposals[i].Fix = "Give each goroutine a stream of its own, from gpu.NewStream(), and use its Launch and CopyAsync."
		}
		return proposals
	}
	if !slices.ContainsFunc(l.Ops, func(o record.Op) bool { return l.Stream(o.Stream).Blocking() }) {
		return nil
	}
	blame := make([]time.Duration, len(l.Ops))
	for op, w := range r.Causes.Waits {
		if w.Reason == cause.DefaultStream {
			blame[op] += w.For
			blame[w.Op] += w.For
		}
	}
	var calls tally
	for i := range l.Calls {
		c := &l.Calls[i]
		first, end := r.Ops(i)
		switch {
		case c.Stream != streams.Default:
		case c.Kind == record.RecordEvent || c.Kind == record.WaitEvent:
			calls.add(c.Site, i, 0)
		case first < end:
			calls.add(c.Site, i, blame[first]+l.Ops[first].Duration())
		}
	}
	// An event on each of a loop's turns is a barrier. One before and one after are a stopwatch.
	for _, at := range calls.lines {
		at.blame = max(at.blame, time.Duration(len(at.members)-1))
	}

	var proposals []proposal
	for _, chosen := range calls.choices() {
		first := &l.Calls[calls.index[chosen.site].members[0]]
		fix := "Issue it on the stream whose data it uses, or on a new one from gpu.NewStream()."
		if first.Blocks {
			fix = "A blocking copy uses the default stream: use s.CopyAsync on the stream that needs the data."
		}
		var ops []int
		for _, c := range chosen.members {
			for op, end := r.Ops(c); op < end; op++ {
				ops = append(ops, op)
			}
		}
		proposals = append(proposals, proposal{
			Finding: Finding{
				Site: chosen.site, Ops: ops, Count: len(chosen.members),
				Cause: fmt.Sprintf("%s%s went to the default stream, which waits for all earlier work on the other streams and holds back all that follows.",
					count(len(chosen.members), "call", "calls"), calls.elsewhere(chosen)),
				Fix: fix,
			},
			apply: func(p *replay.Program) bool { return leaveDefaultStream(p, chosen) },
		})
	}
	return proposals
}

// sharedByDefault reports whether nearly all work was on the default stream, and came
// from several goroutines.
func sharedByDefault(l *record.Log) bool {
	if stream, ok := dominantStream(l); !ok || stream != streams.Default {
		return false
	}
	workers := map[int64]bool{}
	for op := range l.Ops {
		if o := &l.Ops[op]; o.Stream == streams.Default && o.Call != record.None {
			workers[l.Calls[o.Call].Goroutine] = true
		}
	}
	return len(workers) > 1
}

// leaveDefaultStream moves each of some calls to a stream of its piece of work, or to a new one.
func leaveDefaultStream(p *replay.Program, calls *blamedLine) bool {
	chain := p.Run.Flow().Chain
	home := map[int]model.Stream{}
	for i := range p.Steps {
		if s := &p.Steps[i]; s.Op != record.None && s.Stream.ID != streams.Default {
			if _, ok := home[chain[s.Op]]; !ok {
				home[chain[s.Op]] = s.Stream
			}
		}
	}
	spare := p.NewStream()
	for i := range p.Steps {
		s := &p.Steps[i]
		if !calls.has(s.Origin) || !s.Queues() {
			continue
		}
		s.Stream = spare
		if s.Op != record.None {
			if stream, ok := home[chain[s.Op]]; ok {
				s.Stream = stream
			}
			s.Unblock()
		}
	}
	p.Rewired = true
	return true
}
