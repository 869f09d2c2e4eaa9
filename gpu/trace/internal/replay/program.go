package replay

import (
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/profile"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/memory"
)

// Program is a run's steps and card, free to be changed.
type Program struct {
	Run   *Run
	Card  *profile.Profile
	Steps []Step

	scale           float64       // the run's time, as a multiple of these steps'
	rest            time.Duration // and what is to be added
	needs           func() []memory.Need
	pinned          bool           // the speed of some copies now comes from the run's Card
	merged          map[int]int    // for each copy that has been gathered, the one that stands for all
	hoisted         []int          // the calls whose host work is done before the run
	streams, events int            // how many have been added
	apart           []model.Stream // those of the streams that are non-blocking
}

// Program returns a copy of the run as recorded.
func (r *Run) Program() *Program { return r.copyOf(r.whole) }

func (r *Run) copyOf(e excerpt) *Program {
	return &Program{Run: r, Card: r.Card.Clone(), Steps: slices.Clone(e.steps), scale: e.scale, rest: e.rest, needs: e.needs, merged: map[int]int{}}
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

func (p *Program) newStreamApart() model.Stream {
	p.apart = append(p.apart, model.Stream{ID: p.NewStream().ID, NonBlocking: true})
	return p.apart[len(p.apart)-1]
}

// Remove takes a call out. Whatever work the host did before it stays.
func (p *Program) Remove(s *Step) {
	s.erase()
	s.Gap = max(s.Gap-p.Run.loop, 0)
}

// Hoist notes that host work on unknown memory, in a call or just before it, is done before the run instead.
func (p *Program) Hoist(call int) { p.hoisted = append(p.hoisted, call) }

// Merge adds one copy's bytes to another, which takes over its place in the flow of data.
// That one is then asynchronous, and pinned.
func (p *Program) Merge(into, from *Step) {
	p.merged[from.Op], p.merged[into.Op] = into.Op, into.Op
	into.Bytes += from.Bytes
	into.Duration, into.Cost, into.Tail, into.Pageable, into.Blocking = 0, 0, 0, false, false
	if from.erase(); from.Gap < p.Run.Hiccup {
		from.Gap = 0
	}
}

// Capture replaces steps of one thread by the replay, on a stream, of a graph that runs
// their operations one after another. Their events go.
func (p *Program) Capture(stretch []int, on model.Stream) {
	graph := Step{Origin: p.Steps[stretch[0]].Origin, Op: record.None}
	graph.Kind, graph.Stream = model.Replay, on
	bare := p.Run.bare()
	for n, i := range stretch {
		s := &p.Steps[i]
		if node := s.Call; s.Op != record.None {
			if node.Stream = on; bare != nil && s.Duration == p.Run.Alone[s.Op] { // no other change has touched it
				node.Duration = bare[s.Op]
			}
			graph.Nodes, graph.nodeOps = append(graph.Nodes, node), append(graph.nodeOps, s.Op)
		}
		if s.erase(); n > 0 {
			s.Gap = 0
		}
	}
	graph.Cost = p.Run.usualCost(graph.Call)
	p.Steps[stretch[0]].Exchange(graph)
}

// Stretches returns each thread's longest runs of steps that keep accepts, by index.
// Erased steps don't end a run; nor does a gap before a step, unless it is as long as pause.
func Stretches(steps []Step, pause time.Duration, keep func(*Step) bool) (all [][]int) {
	open := map[int]int{} // by thread
	for i := range steps {
		s := &steps[i]
		if len(s.After) > 0 || s.Gap >= pause {
			delete(open, s.Thread)
		}
		if s.Erased {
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
	return model.Nanoseconds(float64(p.time())*p.scale*p.Run.correction()) + p.rest
}

func (p *Program) time() time.Duration {
	calls, _ := p.calls()
	return model.Elapsed(model.Schedule(p.Card, calls))
}

// calls returns the program for the model, and the index there of each step.
func (p *Program) calls() (calls []model.Call, index []int) {
	calls, index = make([]model.Call, 0, len(p.Steps)+1), make([]int, len(p.Steps))
	placed := slices.Repeat([]int{record.None}, len(p.Run.Log.Calls))
	for i := range p.Steps {
		s := &p.Steps[i]
		call := s.Call
		call.After = nil
		for _, earlier := range s.After {
			call.After = append(call.After, placed[earlier])
		}
		if index[i], calls = len(calls), append(calls, call); s.Tail > 0 {
			calls = append(calls, model.Call{Cost: s.Tail, Thread: s.Thread})
		}
		if s.slot != record.None {
			placed[s.slot] = len(calls) - 1
		}
	}
	return calls, index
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
