package memory

import (
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/order"
)

// Flow says how data moves through a log. Its slices but Needs are indexed by operation.
type Flow struct {
	Producers [][]int // the earlier operations whose results it reads
	Read      []bool  // a later operation reads its result
	Chain     []int   // the first operation of its piece of work, such as one chunk's upload, kernels and download
	Needs     []Need  // the order that any re-arrangement must keep, by the later party

	log   *record.Log
	parts map[int][]record.Access
}

// Memory returns the memory that an operation is taken to use.
func (f *Flow) Memory(op int) []record.Access {
	if parts, ok := f.parts[op]; ok {
		return parts
	}
	return f.log.Ops[op].Memory
}

// Follow works out the flow of data.
func Follow(g *order.Graph) *Flow {
	l := g.Log
	f := &Flow{Producers: make([][]int, len(l.Ops)), Read: make([]bool, len(l.Ops)), Chain: make([]int, len(l.Ops))}
	f.log, f.parts = l, parts(l)
	n := newNeeds(g, f)
	op := 0
	for call := record.None; call < len(l.Calls); call++ {
		if call != record.None {
			n.hostWork(call)
		}
		for ; op < len(l.Ops) && l.Ops[op].Call == call; op++ {
			n.operation(op)
			f.chain(l, op)
		}
	}
	for op := range f.Chain {
		f.Chain[op] = f.root(op)
	}
	return f
}

func (f *Flow) root(op int) int {
	for f.Chain[op] != op {
		f.Chain[op] = f.Chain[f.Chain[op]]
		op = f.Chain[op]
	}
	return op
}

// chain joins an operation to the producers that it is the first to read. A
// kernel with fresh input starts a new piece, even if it adds to an earlier result.
func (f *Flow) chain(l *record.Log, op int) {
	f.Chain[op] = op
	kind, producers := l.Ops[op].Kind, f.Producers[op]
	fresh := slices.ContainsFunc(producers, func(p int) bool { return !f.Read[p] && l.Ops[p].Kind == record.Upload })
	for i, p := range producers {
		joins := !f.Read[p] && kind != record.Upload && (!fresh || l.Ops[p].Kind != record.Kernel)
		if kind == record.Download {
			joins = i == len(producers)-1
		}
		if joins {
			a, b := f.root(p), f.root(op)
			f.Chain[max(a, b)] = min(a, b)
		}
		f.Read[p] = true
	}
}
