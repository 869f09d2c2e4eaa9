package rule

import (
	"fmt"
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/memory"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

const (
	// dominantShare is the share of the device's work on one stream from which the others don't count.
	dominantShare = 0.9
	// farthest is how many calls or operations away the rest of a piece of work is looked for.
	farthest = 256
	// streamsToUse is how many streams independent work is given.
	streamsToUse = 8
)

// singleStream blames one stream for running, in turn, work that could run side by side.
func singleStream(r *replay.Run) []proposal {
	l := r.Log
	stream, ok := dominantStream(l)
	// Work that leaves the default stream for streams that are there already is a matter for default-stream.
	if !ok || sharedByDefault(l) || stream == 0 && usesBlockingStreams(l) {
		return nil
	}
	var ops []int
	for op := range l.Ops {
		if o := &l.Ops[op]; o.Stream == stream && o.Call != record.None && l.Calls[o.Call].Kind == record.Issue {
			ops = append(ops, op)
		}
	}
	if !worthOverlapping(r, ops) {
		return nil
	}
	proposals := splitting(r, stream, ops)
	if slices.ContainsFunc(ops, func(op int) bool { return memory.Blind(&l.Ops[op]) }) {
		return append(proposals, prefetching(r, stream, ops)...)
	}
	ops, starts, staying := pieces(r, ops)
	if len(starts) < 2 {
		return proposals
	}

	n := min(len(starts), streamsToUse)
	spreading := proposal{
		Finding: Finding{
			Site: l.Place(starts[1]), Ops: ops, Count: len(ops),
			Cause: fmt.Sprintf("%s of work were issued on %s, which runs one operation at a time, so nothing overlapped.",
				count(len(starts), "separate piece", "separate pieces"), streamName(stream)),
			Fix: sentences(fmt.Sprintf("Make %s %s. A piece starts at %s: issue all calls of piece i on %s, as in %s.",
				newStreams.in(l, n), beforehand.in(l), theOps(l, starts),
				streamOfPiece.in(l, n), rewritten(quoted(l, starts[0]), "s")), onManyStreams(l, ops)),
		},
		inPipeline: pipelineFix(l, starts[0], n, false),
		apply:      func(p *replay.Program) bool { return spread(p, stream, &blamedLine{members: staying}) },
	}
	if len(staying) > 0 {
		spreading.Fix += " Leave " + theOps(l, staying) + " unchanged."
	}
	proposals = append(proposals, spreading)
	if r.Card.Queues.Work == 1 || r.Card.Queues.CopyEngines == 1 {
		staged := spreading
		staged.Fix, staged.inPipeline = staged.Fix+" "+stageByStage, ""
		staged.apply = func(p *replay.Program) bool { return spreading.apply(p) && reorder(p, byStage) }
		proposals = append(proposals, staged)
	}
	return proposals
}

const stageByStage = "On this card, loop over the streams once for the uploads, then for the kernels, then for the downloads."

// onManyStreams says what else changes when work leaves its one stream.
func onManyStreams(l *record.Log, ops []int) string {
	text := "Wait with " + syncDevice.in(l) + ", not for one stream."
	if l.Language == record.PyTorch || slices.ContainsFunc(ops, func(op int) bool { return l.Calls[l.Ops[op].Call].Blocks }) {
		return "Copy with " + copyOnStream.in(l) + ", which doesn't block. " + text
	}
	return text
}

// pieces returns the operations that could go to other streams, the first of each piece, and
// the rest. If the pieces come from a loop, a line that serves only one of them stays.
func pieces(r *replay.Run, all []int) (ops, starts, staying []int) {
	chain := r.Flow().Chain
	first, inLoop := map[record.Place]int{}, map[record.Place]bool{}
	for _, op := range all {
		if piece, ok := first[r.Log.Place(op)]; !ok {
			first[r.Log.Place(op)] = chain[op]
		} else if piece != chain[op] {
			inLoop[r.Log.Place(op)] = true
		}
	}
	started := map[int]bool{}
	for _, op := range all {
		if len(inLoop) == 0 || inLoop[r.Log.Place(op)] {
			if ops = append(ops, op); !started[chain[op]] {
				started[chain[op]], starts = true, append(starts, op)
			}
		} else {
			staying = append(staying, op)
		}
	}
	return ops, starts, staying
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

// spread deals a stream's operations, but for some, out to new streams, piece by piece.
func spread(p *replay.Program, id int, staying *blamedLine) bool {
	chain := p.Run.Flow().Chain
	streams := make([]model.Stream, streamsToUse)
	for i := range streams {
		streams[i] = p.NewStream()
	}
	turns := map[int]int{} // by chain
	for i := range p.Steps {
		if s := &p.Steps[i]; s.Stream.ID == id && s.Op != record.None && s.Origin != record.None && !staying.has(s.Op) {
			if _, ok := turns[chain[s.Op]]; !ok {
				turns[chain[s.Op]] = len(turns) % streamsToUse
			}
			s.Stream = streams[turns[chain[s.Op]]]
			s.Unblock()
		}
	}
	for i := range p.Steps {
		if waitForAll(&p.Steps[i], id); p.Steps[i].Stream.ID == id {
			followWork(p.Steps, i)
		}
	}
	return true
}

// waitForAll turns a wait for a stream, whose work has gone to others, into one for the device.
func waitForAll(s *replay.Step, id int) {
	if s.Kind == model.SyncStream && s.Stream.ID == id {
		s.Kind = model.SyncDevice
	}
}

// followWork moves step i, if it records an event, to the stream of its thread's previous
// operation; and if it waits for one, to that of the next.
func followWork(steps []replay.Step, i int) {
	s := &steps[i]
	direction := map[model.Kind]int{model.Record: -1, model.Wait: 1}[s.Kind]
	for j := i + direction; direction != 0 && j >= max(i-farthest, 0) && j < min(i+farthest, len(steps)); j += direction {
		if steps[j].Op != record.None && steps[j].Thread == s.Thread {
			s.Stream = steps[j].Stream
			return
		}
	}
}
