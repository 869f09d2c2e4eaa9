package replay

import (
	"math"
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/profile"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/streams"
)

// Program is a run's steps and card, free to be changed.
type Program struct {
	Run   *Run
	Card  *profile.Profile
	Steps []Step

	// Rewired says that a change may have lost the order between an operation and
	// its producers. Events that cost nothing then restore it.
	Rewired bool

	scale           float64     // the run's time, as a multiple of these steps'
	pinned          bool        // the speed of some copies now comes from the run's Card
	merged          map[int]int // operations that another now stands for
	streams, events int         // how many have been added
}

// Program returns a copy of the run as recorded.
func (r *Run) Program() *Program { return r.copyOf(excerpt{r.Steps, 1}) }

func (r *Run) copyOf(e excerpt) *Program {
	return &Program{Run: r, Card: r.Card.Clone(), Steps: slices.Clone(e.steps), scale: e.scale, merged: map[int]int{}}
}

// NewStream returns a stream that nothing uses yet.
func (p *Program) NewStream() model.Stream {
	p.streams++
	last := 0
	if all := p.Run.Log.Streams; len(all) > 0 {
		last = all[len(all)-1].ID
	}
	return model.Stream{ID: last + p.streams}
}

// Remove takes a call out. Whatever work the host did before it stays.
func (p *Program) Remove(s *Step) {
	s.erase()
	s.Gap = max(s.Gap-p.Run.loop, 0)
}

// Merge adds one copy's bytes to another, which takes over its place in the flow of data.
func (p *Program) Merge(into, from *Step) {
	p.merged[from.Op], p.Rewired = into.Op, true
	into.Bytes += from.Bytes
	into.Duration, into.Cost = 0, 0
	if from.erase(); from.Gap < p.Run.Hiccup {
		from.Gap = 0
	}
}

// Capture replaces steps of one thread by the replay of a graph of them.
func (p *Program) Capture(stretch []int) {
	graph := Step{Origin: p.Steps[stretch[0]].Origin, Op: record.None}
	graph.Kind, graph.Stream = model.Replay, p.Steps[stretch[0]].Stream
	graph.Nodes, graph.nodeOps = make([]model.Call, len(stretch)), make([]int, len(stretch))
	bare := p.Run.bare()
	for n, i := range stretch {
		s := &p.Steps[i]
		graph.Nodes[n], graph.nodeOps[n] = s.Call, s.Op
		if bare != nil && s.Op != record.None && s.Duration == p.Run.Alone[s.Op] { // no other change has touched it
			graph.Nodes[n].Duration = bare[s.Op]
		}
		p.Rewired = p.Rewired || s.Stream != graph.Stream
		if s.erase(); n > 0 {
			s.Gap = 0
		}
	}
	graph.Cost = p.Run.usualCost(graph.Call)
	p.Steps[stretch[0]].Exchange(graph)
}

// Pause is the least time between two calls that counts as work of the host's own.
const Pause = 50 * time.Microsecond

// Stretches returns each thread's longest runs of steps that keep accepts, by index.
// Erased steps don't end a run; nor does a gap before a step, unless it is as long as pause.
func Stretches(steps []Step, pause time.Duration, keep func(*Step) bool) (all [][]int) {
	open := map[int]int{} // by thread
	for i := range steps {
		s := &steps[i]
		if len(s.After) > 0 || s.Gap >= pause {
			delete(open, s.Thread)
		}
		if s.Erased() {
			continue
		}
		if s.Origin == record.None || !keep(s) {
			delete(open, s.Thread)
			continue
		}
		n, ok := open[s.Thread]
		if !ok {
			n, all = len(all), append(all, nil)
			open[s.Thread] = n
		}
		all[n] = append(all[n], i)
	}
	return all
}

// Predict returns the elapsed time that the program would have on the run's card.
func (p *Program) Predict() time.Duration {
	return model.Nanoseconds(float64(p.time()) * p.scale * p.Run.correction())
}

func (p *Program) time() time.Duration {
	calls, _ := p.calls()
	return model.Elapsed(model.Schedule(p.Card, calls))
}

// calls returns the program for the model, and the index there of each step.
func (p *Program) calls() (calls []model.Call, index []int) {
	needs, signals := p.lostOrder()
	calls, index = make([]model.Call, 0, len(p.Steps)+2*len(needs)+1), make([]int, len(p.Steps))
	placed := slices.Repeat([]int{record.None}, len(p.Run.Log.Calls))
	event := func(step int) int { return math.MinInt + step } // apart from the recorded ones
	for i := range p.Steps {
		s, first := &p.Steps[i], len(calls)
		for _, producer := range needs[i] {
			calls = append(calls, model.Call{Kind: model.Wait, Stream: s.Stream, Event: event(producer), Cost: instant})
		}
		index[i], calls = len(calls), append(calls, s.Call)
		if signals[i] {
			calls = append(calls, model.Call{Kind: model.Record, Stream: s.Stream, Event: event(i), Cost: instant})
		}
		if s.Tail > 0 {
			calls = append(calls, model.Call{Cost: s.Tail})
		}
		for j := first; j < len(calls); j++ {
			calls[j].Thread, calls[j].Gap, calls[j].After = s.Thread, 0, nil
		}
		calls[first].Gap = s.Gap
		for _, call := range s.After {
			calls[first].After = append(calls[first].After, placed[call])
		}
		if s.slot != record.None {
			placed[s.slot] = len(calls) - 1
		}
	}
	return calls, index
}

// lostOrder returns, for each step, the earlier steps on other streams whose results
// it needs, and the set of those.
func (p *Program) lostOrder() (needs map[int][]int, signals map[int]bool) {
	if !p.Rewired {
		return nil, nil
	}
	needs, signals = map[int][]int{}, map[int]bool{}
	stepOf := slices.Repeat([]int{record.None}, len(p.Run.Log.Ops))
	for i := range p.Steps {
		s := &p.Steps[i]
		if s.Op != record.None {
			stepOf[s.Op] = i
		}
		for _, op := range s.nodeOps {
			if op != record.None {
				stepOf[op] = i
			}
		}
	}
	for op, into := range p.merged {
		stepOf[op] = stepOf[into]
	}
	type wait struct{ stream, on int }
	latest := map[wait]int{} // one more than the last step that a stream has waited for on another
	for op, producers := range p.Run.Flow().Producers {
		for _, producer := range producers {
			from, to := stepOf[producer], stepOf[op]
			if from == record.None || from >= to || streams.Ordered(p.Steps[from].Stream, p.Steps[to].Stream) {
				continue
			}
			if w := (wait{p.Steps[to].Stream.ID, p.Steps[from].Stream.ID}); latest[w] <= from {
				latest[w] = from + 1
				needs[to], signals[from] = append(needs[to], from), true
			}
		}
	}
	return needs, signals
}

// EachOp lets change alter the call of every operation, those in graphs too.
func (p *Program) EachOp(change func(op int, c *model.Call)) {
	for i := range p.Steps {
		s := &p.Steps[i]
		if s.Op != record.None {
			change(s.Op, &s.Call)
		}
		s.Nodes = slices.Clone(s.Nodes)
		for n, op := range s.nodeOps {
			if op != record.None {
				change(op, &s.Nodes[n])
			}
		}
	}
}

// AppendJoin appends steps that cost nothing, and make next's stream wait for another.
// They are for inserting just before next, whose pause they take over.
func (p *Program) AppendJoin(steps []Step, next *Step, other model.Stream) []Step {
	p.events++
	signal := Step{Origin: next.Origin, Op: record.None, slot: record.None}
	signal.Call = model.Call{Kind: model.Record, Stream: other, Event: -p.events, Cost: instant, Thread: next.Thread}
	wait := signal
	wait.Kind, wait.Stream = model.Wait, next.Stream
	signal.Gap, signal.After, next.Gap, next.After = next.Gap, next.After, 0, nil
	return append(steps, signal, wait)
}
