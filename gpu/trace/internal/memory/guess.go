package memory

import (
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/quote"
)

// Unsure reports whether an operation's Memory says only what it may have used.
// A C++ pointer has no length, so that is so of any kernel that wasn't watched as it ran.
func Unsure(l *record.Log, op int) bool {
	o := &l.Ops[op]
	return o.Unsure || l.Language != record.Go && o.Kind == record.Kernel && o.Touched == nil && len(o.Memory) > 0
}

// Blind reports whether nothing at all is known of the memory that an operation used.
func Blind(o *record.Op) bool { return o.Unsure && len(o.Memory) == 0 }

// parts returns the parts of their allocations that a C++ program's kernels work on, by operation. A
// kernel that was watched used all from its first byte to its last. Another is taken to work on one
// chunk if a loop copies a chunk of that allocation for each of its launches.
func parts(l *record.Log) map[int][]record.Access {
	if l.Language != record.CUDA {
		return nil
	}
	type use struct {
		place  record.Place
		kind   record.OpKind
		buffer uint64
	}
	turns, copies := map[use][]*record.Access{}, map[uint64][]use{}
	narrowed := map[int][]record.Access{}
	for op := range l.Ops {
		o := &l.Ops[op]
		memory := o.Memory
		if o.Touched != nil {
			narrowed[op] = hulls(o.Touched)
			continue
		} else if Unsure(l, op) && len(memory) > 0 {
			memory = hulls(memory)
			narrowed[op] = memory
		}
		for i := range memory {
			u := use{l.Place(op), o.Kind, memory[i].Buffer}
			if turns[u] = append(turns[u], &memory[i]); len(turns[u]) == 2 && o.Transfer() && len(copies[u.buffer]) < mostPartners {
				copies[u.buffer] = append(copies[u.buffer], u)
			}
		}
	}
	for u, given := range turns {
		i := slices.IndexFunc(copies[u.buffer], func(c use) bool { return len(turns[c]) == len(given) })
		for turn := 0; u.kind == record.Kernel && i >= 0 && turn < len(given); turn++ {
			if a, chunk := given[turn], *turns[copies[u.buffer][i]][turn]; Covers(a, &chunk) {
				chunk.Write = a.Write
				*a = chunk
			}
		}
	}
	return narrowed
}

// hulls returns, for each buffer, one access that holds all of its accesses.
func hulls(accesses []record.Access) (all []record.Access) {
	for i := range accesses {
		a := &accesses[i]
		n := slices.IndexFunc(all, func(h record.Access) bool { return h.Buffer == a.Buffer })
		if n < 0 {
			n, all = len(all), append(all, record.Access{Buffer: a.Buffer, Offset: a.Offset})
		}
		h := &all[n]
		from := min(h.Offset, a.Offset)
		h.Offset, h.Bytes, h.Write = from, max(end(h), end(a))-from, h.Write || a.Write
	}
	return all
}

// guesser holds what is needed to guess the flow of data where memory is unknown.
type guesser struct {
	unread []int       // the latest uploads that nothing is known to have read
	worked map[int]int // by stream, its latest operation that is no transfer
	latest int         // the latest of those in any stream, or record.None
}

// guess adds the needs of an operation whose memory, or whose neighbours', is unknown, and returns its producers.
// A stream's kernels are taken to form a chain, each to read the uploads before it, and a download to fetch what
// the last one left. Any other order that the run kept may be needed too, which advice must then say.
func (n *needs) guess(op int) (producers []int) {
	l, o := n.Log, &n.Log.Ops[op]
	follows := func(p int) bool { return p != record.None && (Blind(o) || Blind(&l.Ops[p])) && n.Before(p, op) }
	if o.Kind != record.Upload {
		n.unread = slices.DeleteFunc(n.unread, func(p int) bool {
			if follows(p) && o.Kind != record.Download {
				producers = append(producers, p)
				return true
			}
			return n.flow.Read[p]
		})
		own, ok := n.worked[o.Stream]
		if ok && follows(own) {
			producers = append(producers, own)
		}
		// Work on another stream that has no input of its own goes on with the latest.
		fed := o.Kind == record.Download && ok || len(producers) > 0 && l.Ops[producers[0]].Kind == record.Upload
		if !fed && follows(n.latest) && !slices.Contains(producers, n.latest) {
			producers = append(producers, n.latest)
		}
	}
	for _, p := range producers {
		n.add(Need{Op: p, Later: op, Call: record.None})
	}
	previous, ok := n.previous[o.Stream]
	if !ok {
		previous = record.None
	}
	for _, p := range slices.Compact(slices.Sorted(slices.Values([]int{previous, op - 1, n.latest}))) {
		if p != record.None && !slices.Contains(producers, p) && (Unsure(l, p) || Unsure(l, op)) && n.Before(p, op) {
			n.add(Need{Why: Unknown, Op: p, Later: op, Call: record.None})
		}
	}
	switch {
	case o.Kind == record.Upload:
		n.unread = append(n.unread[max(len(n.unread)+1-mostPartners, 0):], op)
	case o.Kind != record.Download:
		n.worked[o.Stream], n.latest = op, op
	case Blind(o):
		n.guessReading(op)
	}
	return producers
}

// guessReading adds that the host may read a download as soon as it has waited for it.
func (n *needs) guessReading(op int) {
	call := n.released(op)
	if call == record.None {
		return
	}
	wait := n.Log.Calls[call].Place()
	if _, known := n.decides[wait]; !known {
		n.decides[wait] = quote.Decides(n.Log, wait)
	}
	why := Reading
	if n.decides[wait] { // the loop's test needs it, so it cannot be read later
		why = Result
	}
	n.readings[op] = append(n.readings[op], len(n.flow.Needs))
	n.add(Need{Why: why, Op: op, Later: record.None, Call: call, Guessed: true})
}
