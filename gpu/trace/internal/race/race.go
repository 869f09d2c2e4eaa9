// Package race finds unordered uses of the same memory.
package race

import (
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/memory"
	"github.com/gpunb/gpunb/gpu/trace/internal/order"
)

// Race is an operation, and something later that nothing orders after it.
type Race struct {
	First memory.Use
	// The later party is an operation, or else a call of host work, or else (if
	// both are record.None) host code that changed the source of the upload First.
	Op, Call int
	Access   *record.Access // the later party's; nil for host code
}

// maxPartners is how many races are listed for one access.
const maxPartners = 4

// Find returns at least one race for everything that races with an earlier operation.
func Find(g *order.Graph) []Race {
	l := g.Log
	f := finder{Graph: g, plain: memory.NewIndex(l), explained: map[int]bool{}}
	for c := range l.Calls {
		call := &l.Calls[c]
		for i := range call.Memory {
			f.check(Race{Op: record.None, Call: c, Access: &call.Memory[i]}, call.Start)
		}
		for op, end := g.Ops(c); op < end; op++ {
			f.operation(op)
		}
	}
	return append(f.races, f.changedSources()...)
}

type finder struct {
	*order.Graph
	plain     *memory.Index
	atomic    *memory.Index // apart, since an atomic use cannot stand for a plain one; nil until there is one
	races     []Race
	explained map[int]bool // uploads whose source something in the log wrote to
}

func (f *finder) operation(op int) {
	o := &f.Log.Ops[op]
	var accesses []*record.Access
	used, from := o.Used(), len(f.races)
	if memory.Unsure(f.Log, op) { // it may only read
		used = slices.Clone(used)
		for i := range used {
			used[i].Write = false
		}
	}
	for i := range used {
		// CUDA is done with pageable memory when the call returns.
		if a := &used[i]; a.Buffer != record.Host || !o.Pageable {
			accesses = append(accesses, a)
			f.check(Race{Op: op, Call: record.None, Access: a}, f.Log.Issued(op))
		}
	}
	if o.Touched != nil {
		f.keepOneEach(from)
	}
	for _, a := range accesses {
		index := f.plain
		if a.Atomic {
			if f.atomic == nil {
				f.atomic = memory.NewIndex(f.Log)
			}
			index = f.atomic
		}
		index.Add(memory.Use{Op: op, Lane: f.Lane(op), Access: a})
	}
}

// keepOneEach leaves one of the latest races for each earlier operation, however many pieces of memory the two share.
func (f *finder) keepOneEach(from int) {
	met := map[int]bool{}
	kept := slices.DeleteFunc(f.races[from:], func(r Race) bool {
		again := met[r.First.Op]
		met[r.First.Op] = true
		return again
	})
	f.races = f.races[:from+len(kept)]
}

// check completes r with each earlier use that conflicts with it.
func (f *finder) check(r Race, now time.Duration) {
	from := len(f.races)
	var by *memory.Searcher
	if r.Op != record.None && f.Log.Ops[r.Op].Changed == 0 { // else even an ordered write explains the change
		by = &memory.Searcher{Op: r.Op, Before: f.Before}
	}
	visit := func(u memory.Use) memory.Action {
		if f.Known[u.Op] <= now {
			return memory.Forget
		}
		if !f.certain(u.Op, u.Access, r.Access) || !f.certain(r.Op, r.Access, u.Access) {
			return memory.Next
		}
		if r.Op == record.None {
			f.explained[u.Op] = true
		} else if r.Access.Buffer == record.Host && f.Log.Ops[r.Op].Changed != 0 {
			f.explained[r.Op] = true
		}
		if r.Op != record.None && f.Before(u.Op, r.Op) {
			return memory.Ordered
		}
		if len(f.races)-from == maxPartners {
			return memory.Enough
		}
		if !slices.ContainsFunc(f.races[from:], func(r Race) bool { return r.First.Op == u.Op }) {
			r.First = u
			f.races = append(f.races, r)
		}
		return memory.Next
	}
	search := func(index *memory.Index) {
		index.Search(r.Access, true, by, visit)
		if r.Access.Write {
			index.Search(r.Access, false, by, visit)
		}
	}
	if search(f.plain); f.atomic != nil && !r.Access.Atomic {
		search(f.atomic)
	}
}

// certain reports whether an operation's access is sure to meet another that it overlaps. Where the
// part that it uses is unknown, that takes one that holds every part.
func (f *finder) certain(op int, own, other *record.Access) bool {
	return op == record.None || !memory.Unsure(f.Log, op) || memory.Covers(other, own)
}

// changedSources returns the uploads whose source changed before the host had
// waited for them. A callback may change it in stream order, so one excuses it.
func (f *finder) changedSources() []Race {
	l := f.Log
	var pending []record.Interval
	for op := range l.Ops {
		if l.Ops[op].Kind == record.Callback {
			pending = append(pending, record.Interval{Start: l.Issued(op), End: min(f.Known[op], l.Elapsed)})
		}
	}
	callbacks := record.Union(pending)

	// Host work that was reported against an upload stands for earlier ones of its line.
	reported := map[record.Place]bool{}
	for _, r := range f.races {
		if r.Call != record.None {
			reported[l.Place(r.First.Op)] = true
		}
	}
	var races []Race
	for op := range l.Ops {
		o := &l.Ops[op]
		if o.Changed != 0 && o.Changed < f.Known[op] && !f.explained[op] && !reported[l.Place(op)] &&
			callbacks.Within(l.Issued(op), o.Changed) == 0 {
			races = append(races, Race{First: memory.Use{Op: op}, Op: record.None, Call: record.None})
		}
	}
	return races
}
