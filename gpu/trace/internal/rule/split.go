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
	// splitInto is how many chunks one large piece of work is cut into.
	splitInto = 8
	// mostToSplit is the most operations that are still one piece, to a reader.
	mostToSplit = 12
	// leastSplitShare is the least gain that is worth rewriting a kernel's launch for.
	leastSplitShare = 0.2
)

// splitting is single-stream's proposal for one large piece of work: upload
// everything, compute, download everything.
func splitting(r *replay.Run, stream int, ops []int) []proposal {
	l := r.Log
	stage := map[record.OpKind]int{record.Upload: 0, record.Memset: 0, record.Kernel: 1, record.DeviceCopy: 1, record.Callback: 1, record.Download: 2}
	isKernel := func(op int) bool { return l.Ops[op].Kind == record.Kernel }
	isTransfer := func(op int) bool { return l.Ops[op].Transfer() }
	if len(ops) > mostToSplit || !slices.ContainsFunc(ops, isKernel) || !slices.ContainsFunc(ops, isTransfer) {
		return nil
	}
	flow := r.Flow()
	for i, op := range ops {
		if i > 0 && stage[l.Ops[op].Kind] < stage[l.Ops[ops[i-1]].Kind] || flow.Chain[op] != flow.Chain[ops[0]] {
			return nil
		}
	}
	all, length := &blamedLine{members: ops}, "n"
	if name := quoted(l, ops[slices.IndexFunc(ops, isTransfer)]).Host; name != "" {
		length = "len(" + name + ")"
	}
	propose := func(byStage bool, advice string) proposal {
		return proposal{
			Finding: Finding{
				Site: l.Place(ops[0]), Ops: ops, Count: len(ops),
				Cause: fmt.Sprintf("The data went through %s in one piece, so each copy and kernel had to wait for the whole of the one before.", streamName(stream)),
				Fix: sentences(fmt.Sprintf("If the kernel can work on a part of the data, cut it into %d chunks. Make %s %s, and run these calls in %s.",
					splitInto, newStreams.in(l, splitInto), beforehand.in(l), eachChunk.in(l, splitInto, length)), onManyStreams(l, ops), advice),
			},
			least: time.Duration(leastSplitShare * float64(l.Elapsed)),
			apply: func(p *replay.Program) bool { return split(p, all, byStage) },
		}
	}
	byChunk := propose(false, "")
	byChunk.inPipeline = pipelineFix(l, ops[0], splitInto, true)
	return []proposal{byChunk, propose(true, stageByStage)}
}

// split replaces some operations by chunks of them, where the last one was.
func split(p *replay.Program, ops *blamedLine, byStage bool) bool {
	var pieces []replay.Step
	last := 0
	for i := range p.Steps {
		if s := &p.Steps[i]; ops.has(s.Op) {
			pieces, last = append(pieces, chunkOf(p, p.Extra(s))), i
			p.Remove(s)
		}
	}
	if len(pieces) == 0 {
		return false
	}
	chunks := make([]replay.Step, splitInto*len(pieces))
	old := pieces[0].Stream
	for c := range splitInto {
		stream := p.NewStream()
		for n, piece := range pieces {
			piece.Stream, piece.Thread = stream, p.Steps[last].Thread
			if byStage {
				chunks[n*splitInto+c] = piece
			} else {
				chunks[c*len(pieces)+n] = piece
			}
		}
	}
	p.Steps = slices.Insert(p.Steps, last+1, chunks...)
	for i := last; i < len(p.Steps); i++ {
		waitForAll(&p.Steps[i], old.ID)
	}
	return true
}

// chunkOf returns one chunk of a step. A kernel's blocks take as long as before, so
// a chunk is only as much quicker as it has fewer waves of them.
func chunkOf(p *replay.Program, s replay.Step) replay.Step {
	s.Unblock()
	fixed, share := model.Alone(p.Card, model.Call{Kind: s.Kind}), 1.0/splitInto
	s.Bytes /= splitInto
	if s.Kind == model.Launch {
		before := s.Load
		s.Grid.Blocks = (s.Grid.Blocks + splitInto - 1) / splitInto
		s.Load = replay.Load(p.Card, s.Grid)
		share = min(share*before/s.Load, 1)
	}
	s.Duration = min(s.Duration, fixed) + model.Nanoseconds(float64(s.Duration-fixed)*share)
	if s.Pageable {
		s.Cost, s.Tail = s.Cost/splitInto, s.Tail/splitInto
	}
	return s
}
