package rule

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/streams"
	"github.com/gpunb/gpunb/gpu/trace/internal/order"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

// arrangement is an order in which to issue pieces of work that have several stages.
type arrangement int

const (
	byChunk arrangement = iota // each piece from start to end
	byStage                    // the first stage of one piece on each stream, then the second
)

// leastByStage is the least gain for which a card with many queues is told to issue
// by stage. Smaller ones come from which streams happen to share a queue.
const leastByStage = 0.2

// issueOrder blames the order of calls, where a hardware queue or a stream made
// work wait behind other work that it doesn't depend on.
func issueOrder(r *replay.Run) []proposal {
	var proposals []proposal
	for _, how := range []arrangement{byChunk, byStage} {
		var held []int
		for _, stretch := range reorderable(r.Steps) {
			for to, from := range arrange(r, r.Steps, stretch, how) {
				if from > stretch[to] {
					held = append(held, r.Steps[from].Op)
				}
			}
		}
		if len(held) == 0 {
			continue
		}
		var least time.Duration
		if q := r.Card.Queues; how == byStage && q.Work > 1 && q.CopyEngines > 1 {
			least = time.Duration(leastByStage * float64(r.Log.Elapsed))
		}
		why, fix := explainOrder(r, how, held[0])
		proposals = append(proposals, proposal{
			Finding: Finding{Site: r.Log.Place(held[0]), Ops: held, Count: len(held), Cause: why, Fix: fix},
			least:   least,
			apply:   func(p *replay.Program) bool { return reorder(p, how) },
		})
	}
	return proposals
}

func explainOrder(r *replay.Run, how arrangement, held int) (why, fix string) {
	label := shortName(r.Log.Ops[held].Label())
	if how == byStage {
		return fmt.Sprintf("The work was issued chunk by chunk and this card takes it in that order, so each %s stood behind the previous chunk's later stages.", label),
			"Issue stage by stage: one loop over the streams for the uploads, one for the kernels, and one for the downloads. With more chunks than streams, repeat those loops for each round."
	}
	why = fmt.Sprintf("The work was issued stage by stage, so each %s stood in its stream or hardware queue behind other chunks' work that it doesn't need.", label)
	if r.Card.Queues.LateSignals {
		why = "The kernels were issued back to back, and this card reports such kernels finished only when the last one is, which held back every download."
	}
	return why, "Issue chunk by chunk: one loop that uploads, launches and downloads each chunk in turn."
}

func reorderable(steps []replay.Step) [][]int {
	return replay.Stretches(steps, order.Never, func(s *replay.Step) bool {
		return s.Op != record.None && s.Stream.ID != streams.Default && !s.Blocking && !s.Pageable
	})
}

// reorder issues every stretch of asynchronous calls in another order.
func reorder(p *replay.Program, how arrangement) bool {
	changed := false
	for _, stretch := range reorderable(p.Steps) {
		changed = permute(p, stretch, arrange(p.Run, p.Steps, stretch, how)) || changed
	}
	return changed
}

// permute puts step from[i] in the place of step places[i].
func permute(p *replay.Program, places, from []int) bool {
	if slices.Equal(places, from) {
		return false
	}
	moved := make([]replay.Step, len(from))
	for i := range from {
		moved[i] = p.Steps[from[i]]
	}
	for i := range moved {
		p.Steps[places[i]].Exchange(moved[i])
	}
	return true
}

// arrange returns a stretch's steps in another order, or in the same if there is only one stream.
func arrange(r *replay.Run, steps []replay.Step, stretch []int, how arrangement) []int {
	if !slices.ContainsFunc(stretch, func(i int) bool { return steps[i].Stream != steps[stretch[0]].Stream }) {
		return stretch
	}
	flow := r.Flow()
	type key struct{ stream, chain int }
	type piece struct{ number, round, stages int }
	type place struct{ step, piece, round, stage int }
	pieces, rounds := map[key]*piece{}, map[int]int{}
	places := make([]place, len(stretch))
	for n, i := range stretch {
		k := key{steps[i].Stream.ID, flow.Chain[steps[i].Op]}
		if pieces[k] == nil {
			pieces[k] = &piece{number: len(pieces), round: rounds[k.stream]}
			rounds[k.stream]++
		}
		p := pieces[k]
		places[n] = place{i, p.number, p.round, p.stages}
		p.stages++
	}
	slices.SortStableFunc(places, func(a, b place) int {
		if how == byStage {
			return cmp.Or(cmp.Compare(a.round, b.round), cmp.Compare(a.stage, b.stage), cmp.Compare(a.piece, b.piece))
		}
		return cmp.Compare(a.piece, b.piece)
	})

	arranged := make([]int, len(places))
	for n, p := range places {
		arranged[n] = p.step
	}
	return arranged
}
