package memory

import (
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/order"
)

// Flow says how data moves through a log, which is the order that any
// re-arrangement of the work must keep. Its slices are indexed by operation.
type Flow struct {
	Producers [][]int // the earlier operations whose results it reads
	Reuses    []int   // the latest earlier reader of device memory that it overwrites, or record.None
	Read      []bool  // a later operation reads its result
	Chain     []int   // the first operation of its piece of work, such as one chunk's upload, kernels and download
}

// maxProducers bounds the producers of one access; the latest are kept.
const maxProducers = 32

// Follow works out the flow of data.
func Follow(g *order.Graph) *Flow {
	l := g.Log
	f := &Flow{
		Producers: make([][]int, len(l.Ops)),
		Reuses:    slices.Repeat([]int{record.None}, len(l.Ops)),
		Read:      make([]bool, len(l.Ops)),
		Chain:     make([]int, len(l.Ops)),
	}
	index := NewIndex(l)
	previous := map[int]int{} // by stream
	for op := range l.Ops {
		o := &l.Ops[op]
		for i := range o.Memory {
			a := &o.Memory[i]
			if !a.Write || o.Kind == record.Kernel { // a kernel may read through any pointer
				f.addProducers(g, index, op, a)
			}
			if a.Write && a.Buffer != record.Host {
				f.noteReuse(index, op, a)
			}
		}
		for i := range o.Memory {
			index.Add(Use{Op: op, Lane: g.Lane(op), Access: &o.Memory[i]})
		}
		if p, ok := previous[o.Stream]; ok && feedsUnseen(&l.Ops[p], o) {
			f.Producers[op] = append(f.Producers[op], p)
		}
		previous[o.Stream] = op
		slices.Sort(f.Producers[op])
		f.Producers[op] = slices.Compact(f.Producers[op])
	}
	f.chain(l)
	return f
}

func (f *Flow) addProducers(g *order.Graph, index *Index, op int, a *record.Access) {
	from, overwritten, visits := len(f.Producers[op]), record.None, 0
	index.Search(a, true, nil, func(u Use) Action {
		if g.Before(u.Op, op) {
			f.Producers[op] = append(f.Producers[op], u.Op)
			if Covers(u.Access, a) {
				overwritten = max(overwritten, u.Op)
				return Enough
			}
		}
		if visits++; visits >= maxProducers {
			return Enough
		}
		return Next
	})
	live := slices.DeleteFunc(f.Producers[op][from:], func(p int) bool { return p < overwritten })
	f.Producers[op] = f.Producers[op][:from+len(live)]
}

func (f *Flow) noteReuse(index *Index, op int, a *record.Access) {
	index.Search(a, false, nil, func(u Use) Action {
		f.Reuses[op] = max(f.Reuses[op], u.Op)
		return Enough
	})
}

// feedsUnseen reports whether a is taken to feed b, which follows it in a stream,
// because nothing is known of the memory that one of them uses.
func feedsUnseen(a, b *record.Op) bool {
	if len(a.Memory) > 0 && len(b.Memory) > 0 {
		return false
	}
	return a.Kind == record.Callback || b.Kind == record.Callback ||
		a.Kind != b.Kind && a.Kind != record.Download && b.Kind != record.Upload
}

// chain joins each operation to the producers that it is the first to read. A
// kernel with fresh input starts a new piece, even if it adds to an earlier result.
func (f *Flow) chain(l *record.Log) {
	root := func(op int) int {
		for f.Chain[op] != op {
			f.Chain[op] = f.Chain[f.Chain[op]]
			op = f.Chain[op]
		}
		return op
	}
	read := f.Read
	for op, producers := range f.Producers {
		f.Chain[op] = op
		kind := l.Ops[op].Kind
		fresh := slices.ContainsFunc(producers, func(p int) bool { return !read[p] && l.Ops[p].Kind == record.Upload })
		for i, p := range producers {
			joins := !read[p] && kind != record.Upload && (!fresh || l.Ops[p].Kind != record.Kernel)
			if kind == record.Download {
				joins = i == len(producers)-1
			}
			if joins {
				a, b := root(p), root(op)
				f.Chain[max(a, b)] = min(a, b)
			}
			read[p] = true
		}
	}
	for op := range f.Chain {
		f.Chain[op] = root(op)
	}
}
