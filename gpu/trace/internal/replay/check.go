package replay

import (
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/memory"
	"github.com/gpunb/gpunb/gpu/trace/internal/order"
)

// A check is the race check of a changed program. It orders the steps as a recorded
// run's calls are ordered, and says whether the run's needs are still met. So it also
// finds two uses that are in order, but no longer in the same order.
type check struct {
	*Program
	graph   *order.Graph
	opOf    []int         // for each step, its operation in the graph
	stepsOf map[int][]int // for each of the run's operations: its step, or one for each chunk
	placeOf map[int]int   // for each of the run's calls, the last step that has its place
}

// tick is when a step begins, on a clock that only counts steps. It returns 1 later.
func tick(step int) time.Duration { return time.Duration(2 * step) }

func (p *Program) check() *check {
	c := &check{Program: p, opOf: make([]int, len(p.Steps)), stepsOf: make(map[int][]int, len(p.Steps)), placeOf: make(map[int]int, len(p.Steps))}
	l := &record.Log{Streams: slices.Concat(p.Run.Log.Streams, p.apart), Calls: make([]record.Call, len(p.Steps))}
	kinds := map[model.Kind]record.CallKind{}
	for logged, kind := range callKinds {
		kinds[kind] = logged
	}
	for i := range p.Steps {
		s, call := &p.Steps[i], &l.Calls[i]
		*call = record.Call{Kind: kinds[s.Kind], Stream: s.Stream.ID, Event: s.Event, Blocks: s.Blocking, Start: tick(i), End: tick(i) + 1}
		if s.Op != record.None || s.Kind == model.Replay { // a graph counts as one operation
			o := record.Op{Call: i, Stream: s.Stream.ID, Pageable: s.Pageable}
			if s.Kind == model.Download {
				o.Kind = record.Download
			}
			call.Kind, c.opOf[i], l.Ops = record.Issue, len(l.Ops), append(l.Ops, o)
			for _, op := range append([]int{s.Op}, s.nodeOps...) {
				c.stepsOf[op] = append(c.stepsOf[op], i)
			}
		}
		c.placeOf[s.slot] = i
	}
	for op, into := range p.merged {
		c.stepsOf[op] = c.stepsOf[into]
	}
	slices.Sort(p.hoisted)
	c.graph = order.Build(l)
	return c
}

// needsOf returns the needs that some unchanged steps meet. The others are races, or lie outside an excerpt.
func (r *Run) needsOf(steps []Step) (met []memory.Need) {
	c := (&Program{Run: r, Steps: steps}).check()
	for _, n := range r.Flow().Needs {
		_, known := c.placeOf[n.Call]
		if n.Call == record.None {
			_, known = c.stepsOf[n.Later]
		}
		if known && c.stepsOf[n.Op] != nil && r.Log.Ops[n.Op].Call != record.None && c.meets(n) {
			met = append(met, n)
		}
	}
	return met
}

func (c *check) meets(n memory.Need) bool {
	if n.Call != record.None {
		return c.meetsHost(n)
	}
	_, _, broken := c.unordered(n)
	return !broken
}

// unordered returns a pair of steps that breaks a need between operations. Chunks need only their own.
func (c *check) unordered(n memory.Need) (from, to int, found bool) {
	earlier, later := c.stepsOf[n.Op], c.stepsOf[n.Later]
	for i := range max(len(earlier), len(later)) {
		from, to = earlier[i%len(earlier)], later[i%len(later)]
		staged := n.Buffer == record.Host && c.Steps[from].Pageable && from < to // CUDA is done with such a slice at once
		if from != to && !staged && !c.graph.Before(c.opOf[from], c.opOf[to]) {
			return from, to, true
		}
	}
	return 0, 0, false
}

func (c *check) meetsHost(n memory.Need) bool {
	place := c.placeOf[n.Call]
	if !n.Guessed && c.Steps[place].Erased { // the host's call has left the run
		return false
	}
	// Unseen code lies somewhere between a wait and the slice's next use, and may have left too.
	if i, _ := slices.BinarySearch(c.hoisted, n.Call); n.Guessed && n.Later != record.None &&
		i < len(c.hoisted) && c.hoisted[i] <= c.Run.Log.Ops[n.Later].Call {
		return false
	}
	return !slices.ContainsFunc(c.stepsOf[n.Op], func(step int) bool {
		return c.graph.Known[c.opOf[step]] > tick(place)+1 && (!c.Steps[step].Pageable || step > place)
	})
}
