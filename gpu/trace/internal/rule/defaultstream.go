package rule

import (
	"fmt"
	"maps"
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
		return streamForEachGoroutine(r)
	}
	if !usesBlockingStreams(l) {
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
			calls.add(c.Place(), i, 0)
		case first < end:
			calls.add(c.Place(), i, blame[first]+l.Ops[first].Duration())
		}
	}
	// An event on each of a loop's turns is a barrier. One before and one after are a stopwatch.
	for _, at := range calls.lines {
		at.blame = max(at.blame, time.Duration(len(at.members)-1))
	}

	home := homes(r, calls.lines)
	var proposals []proposal
	for _, chosen := range calls.choices() {
		lines := calls.within(chosen)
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
				Fix: leavingFix(r, lines, home),
			},
			apply: func(p *replay.Program) bool { return leaveDefaultStream(p, chosen, home) },
		})
	}
	return proposals
}

func usesBlockingStreams(l *record.Log) bool {
	return slices.ContainsFunc(l.Ops, func(o record.Op) bool { return l.Stream(o.Stream).Blocking() })
}

// sharedByDefault reports whether nearly all work was on the default stream, and came
// from several goroutines.
func sharedByDefault(l *record.Log) bool {
	// PyTorch's threads take turns at one piece of work, forwards and backwards.
	if stream, ok := dominantStream(l); !ok || stream != streams.Default || l.Language == record.PyTorch {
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

func streamForEachGoroutine(r *replay.Run) []proposal {
	l := r.Log
	var work tally
	for op := range l.Ops {
		if o := &l.Ops[op]; o.Stream == streams.Default && o.Call != record.None && l.Calls[o.Call].Goroutine != l.Goroutine {
			work.add(l.Place(op), op, o.Duration())
		}
	}
	all := work.all()
	if !worthOverlapping(r, all.members) {
		return nil
	}
	return []proposal{{
		Finding: Finding{
			Site: all.site, Ops: all.members, Count: len(all.members),
			Cause: "Several " + l.Language.Thread() + "s issued their work on the default stream, which they all share, so it ran one operation at a time.",
			Fix: fmt.Sprintf("Make %s, %s. Let each make all its calls on its own, as in %s, and wait with %s alone.",
				streamOfEach.in(l), beforehand.in(l), rewritten(quoted(l, work.main().members[0]), "s"), syncStream.in(l, "s")),
		},
		apply: func(p *replay.Program) bool {
			own := map[int]model.Stream{}
			for i := range p.Steps {
				if s := &p.Steps[i]; s.Origin != record.None && s.Thread != int(l.Goroutine) && s.Stream.ID == streams.Default {
					if _, ok := own[s.Thread]; !ok {
						own[s.Thread] = p.NewStream()
					}
					if s.Stream = own[s.Thread]; s.Kind == model.SyncDevice {
						s.Kind = model.SyncStream
					}
					s.Unblock()
				}
			}
			return true
		},
	}}
}

// homes returns, for the calls of some lines, an operation on another stream that works on the same data.
func homes(r *replay.Run, lines []*blamedLine) map[int]int {
	home := map[int]int{}
	for _, line := range lines {
		for _, direction := range []int{-1, 1} {
			if found := mates(r, line.members, direction); found != nil {
				maps.Copy(home, found)
				break
			}
		}
	}
	return home
}

// mates returns, for each call, the nearest operation of its piece of work in one direction that is on another
// stream. A line can be edited in only one way, so those must be the nearest runs of one line; else it returns nil.
func mates(r *replay.Run, calls []int, direction int) map[int]int {
	l, chain := r.Log, r.Flow().Chain
	found := map[int]int{}
	for _, call := range calls {
		op, end := r.Ops(call)
		passed := map[record.Place]bool{}
		for other := op + direction; op < end && other >= 0 && other < len(l.Ops) && (other-op)*direction < farthest; other += direction {
			if o := &l.Ops[other]; o.Stream != streams.Default && o.Call != record.None {
				if chain[other] == chain[op] && !passed[l.Place(other)] {
					found[call] = other
					break
				}
				passed[l.Place(other)] = true
			}
		}
		if mate, ok := found[call]; !ok || l.Place(mate) != l.Place(found[calls[0]]) {
			return nil
		}
	}
	return found
}

func leavingFix(r *replay.Run, lines []*blamedLine, home map[int]int) string {
	l := r.Log
	var edits, apart []string
	for _, line := range lines {
		call := line.members[0]
		c, q := &l.Calls[call], quotedCall(r, call)
		switch mate, ok := home[call]; {
		case ok:
			edits = append(edits, fmt.Sprintf("%s on the stream of %s, whose data it shares, as %s", theCall(l, c), theOp(l, mate), rewritten(q, quoted(l, mate).Stream)))
		case c.Kind == record.RecordEvent:
			edits = append(edits, theCall(l, c)+" on the stream of the work just before it")
		case c.Kind == record.WaitEvent:
			edits = append(edits, theCall(l, c)+" on the stream of the work just after it")
		default:
			apart = append(apart, theCall(l, c)+" as "+rewritten(q, "side"))
		}
	}
	var fix string
	if len(edits) > 0 {
		fix = "Issue " + list(edits) + "."
	}
	if len(apart) > 0 {
		fix = sentences(fix, fmt.Sprintf("Make %s %s, and issue %s.", newStream.in(l, "side"), beforehand.in(l), list(apart)))
	}
	return fix
}

// leaveDefaultStream moves each of some calls to the stream of its home, or to one new stream.
func leaveDefaultStream(p *replay.Program, calls *blamedLine, home map[int]int) bool {
	l, side := p.Run.Log, p.NewStream()
	for i := range p.Steps {
		if s := &p.Steps[i]; calls.has(s.Origin) && (s.Op != record.None || s.Kind == model.Replay) {
			s.Stream = side
			if mate, ok := home[s.Origin]; ok {
				s.Stream = l.Stream(l.Ops[mate].Stream)
			}
			s.Unblock()
		}
	}
	for i := range p.Steps {
		if calls.has(p.Steps[i].Origin) {
			followWork(p.Steps, i)
		}
	}
	return true
}
