package memory

import (
	"cmp"
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/order"
)

// Why says why something must wait for an operation.
type Why uint8

// The reasons. All but the first go away if the later party gets other memory, or another time.
const (
	Result  Why = iota // it reads or updates what the operation left
	Reuse              // a loop's next turn overwrites memory that the operation used
	Refill             // the host overwrites a slice that the operation used
	Reading            // the host reads what the operation wrote
	Unknown            // it may need to, for all that the log shows
)

// A Need is a pair of uses of the same memory, one of them a write, that the run kept in order.
type Need struct {
	Why    Why
	Op     int    // the earlier party
	Buffer uint64 // the memory

	// The later party is the operation Later. If Call isn't record.None it is the host instead,
	// and Later is the next operation to use the slice, if there is one.
	Later, Call int
	// Guessed marks what a log cannot show. For a Reuse, that a kernel doesn't read what it
	// overwrites. For the host, that its own code used the slice once Call had let it.
	Guessed bool
}

// mostPartners bounds the earlier uses that one access is held to; the latest are kept.
const mostPartners = 64

// needs finds a flow's Needs and Producers, given the log's calls and operations in order.
type needs struct {
	*order.Graph
	guesser
	flow     *Flow
	index    *Index // each use has a lane of its own, so that none stands for another
	gone     []bool // by lane: it has been overwritten
	written  map[target]uint64
	readings map[int][]int // by operation, the indexes in Needs of the host's reads of its result
	previous map[int]int   // by stream, its latest operation
	decides  map[record.Place]bool
	symbols  []record.Access // what any kernel may do with the device variables that the run copies
}

// target is where a line of code writes.
type target struct {
	site           record.Place
	kind           record.OpKind
	buffer, offset uint64
}

func newNeeds(g *order.Graph, f *Flow) *needs {
	n := &needs{
		Graph: g, flow: f, index: NewIndex(g.Log), guesser: guesser{worked: map[int]int{}, latest: record.None},
		written: map[target]uint64{}, readings: map[int][]int{}, previous: map[int]int{}, decides: map[record.Place]bool{},
	}
	for op := range g.Log.Ops {
		for _, a := range g.Log.Ops[op].Memory {
			// What the host sets, kernels read; what it fetches, they write.
			if a.Write = !a.Write; a.Symbol && g.Log.Ops[op].Kind != record.Kernel && len(n.symbols) < mostPartners && !slices.Contains(n.symbols, a) {
				n.symbols = append(n.symbols, a)
			}
		}
	}
	return n
}

// live returns the writes or the reads of a that haven't been overwritten, the latest first.
func (n *needs) live(a *record.Access, writes bool) (uses []Use) {
	n.index.Search(a, writes, nil, func(u Use) Action {
		if n.gone[u.Lane] {
			return Forget
		}
		if uses = append(uses, u); len(uses) >= mostPartners {
			return Enough
		}
		return Next
	})
	slices.SortFunc(uses, func(a, b Use) int { return cmp.Compare(b.Lane, a.Lane) })
	uses = slices.Compact(uses)
	if whole := slices.IndexFunc(uses, func(u Use) bool { return Covers(u.Access, a) }); writes && whole >= 0 {
		uses = uses[:whole+1]
	}
	return uses
}

// conflicts returns the earlier uses that an access must follow, and retires those that it overwrites.
func (n *needs) conflicts(a *record.Access) []Use {
	uses := n.live(a, true)
	if a.Write {
		uses = append(n.live(a, false), uses...)
		for _, u := range uses {
			n.gone[u.Lane] = Covers(a, u.Access)
		}
	}
	return uses
}

// released returns the call after which the host may touch an operation's slice, or record.None.
func (n *needs) released(op int) int {
	if n.Log.Ops[op].Pageable {
		return n.Log.Ops[op].Call
	}
	return n.KnownBy[op]
}

func (n *needs) add(need Need) { n.flow.Needs = append(n.flow.Needs, need) }

func (n *needs) hostWork(call int) {
	for i := range n.Log.Calls[call].Memory {
		a := &n.Log.Calls[call].Memory[i]
		for _, u := range n.conflicts(a) {
			why := Reading
			if a.Write && Covers(a, u.Access) {
				why = Refill
			} else if a.Write {
				why = Result
			}
			if why == Reading {
				n.readings[u.Op] = append(n.readings[u.Op], len(n.flow.Needs))
			}
			n.add(Need{Why: why, Op: u.Op, Later: record.None, Call: call})
		}
	}
}

func (n *needs) operation(op int) {
	o := &n.Log.Ops[op]
	memory := n.flow.Memory(op)
	if o.Kind == record.Kernel && len(n.symbols) > 0 {
		memory = slices.Concat(memory, n.symbols)
	}
	partners := make([][]Use, len(memory))
	for i := range memory {
		partners[i] = n.conflicts(&memory[i])
	}
	var producers []int
	for i := range memory {
		a := &memory[i]
		turn := n.overwrites(op, *a, partners[i], partners)
		for _, u := range partners[i] {
			need := Need{Op: u.Op, Buffer: a.Buffer, Later: op, Call: record.None}
			if turn != nil && Covers(turn, u.Access) {
				need.Why, need.Guessed = Reuse, o.Kind == record.Kernel
			} else if u.Access.Write && (!a.Write || o.Kind == record.Kernel) && n.Before(u.Op, op) { // a kernel may read through any pointer
				producers = append(producers, u.Op)
			}
			n.add(need)
			if a.Buffer == record.Host {
				n.endReadings(u.Op, op)
			}
		}
		if a.Buffer == record.Host {
			n.guessHost(op, a)
		}
	}
	if n.Log.Language != record.Go {
		producers = append(producers, n.guess(op)...)
	}
	if p, ok := n.previous[o.Stream]; ok && feedsUnseen(&n.Log.Ops[p], o) {
		producers = append(producers, p)
		n.add(Need{Op: p, Later: op, Call: record.None})
	}
	n.previous[o.Stream] = op
	slices.Sort(producers)
	n.flow.Producers[op] = slices.Compact(producers)
	for i := range memory {
		n.index.Add(Use{Op: op, Lane: int32(len(n.gone)), Access: &memory[i]})
		n.gone = append(n.gone, false)
	}
}

// endReadings notes that an operation is the next to use a slice after the host's reads of an earlier result.
func (n *needs) endReadings(result, next int) {
	n.readings[result] = slices.DeleteFunc(n.readings[result], func(r int) bool {
		need := &n.flow.Needs[r]
		if need.Call < n.Log.Ops[next].Call {
			need.Later = next
		}
		return need.Later == next
	})
}

// overwrites returns the memory that an access fills anew at each turn of a loop, or nil.
// It is given the earlier uses that the access conflicts with, and those of each of the operation's.
//
// A kernel is taken to do so if it has new input, and the result of its last turn has been fetched.
func (n *needs) overwrites(op int, a record.Access, own []Use, all [][]Use) *record.Access {
	o := &n.Log.Ops[op]
	if !a.Write || a.Symbol || strided(&a) {
		return nil
	}
	at := target{n.Log.Place(op), o.Kind, a.Buffer, a.Offset}
	before := n.written[at]
	a.Bytes = max(a.Bytes, before)
	if n.written[at] = a.Bytes; before == 0 {
		return nil
	}
	if o.Kind == record.Kernel {
		unread := func(u Use) bool { return u.Access.Write && !n.flow.Read[u.Op] }
		foreign := func(u Use) bool { return u.Access.Write && n.Log.Place(u.Op) != at.site }
		fetches := func(u Use) bool { return !u.Access.Write }
		if !slices.ContainsFunc(own, fetches) || slices.ContainsFunc(own, foreign) || !slices.ContainsFunc(slices.Concat(all...), unread) {
			return nil
		}
	}
	return &a
}

// guessHost adds what host code may have done with an operation's slice. It may read a result as
// soon as it has waited for it, and it may have refilled a slice that is sent a second time.
func (n *needs) guessHost(op int, a *record.Access) {
	if a.Write {
		n.guessReading(op)
		return
	}
	for _, u := range n.live(a, false) {
		if call := n.released(u.Op); call != record.None && call < n.Log.Ops[op].Call {
			n.gone[u.Lane] = true
			n.add(Need{Why: Refill, Op: u.Op, Later: op, Call: call, Guessed: true})
		}
	}
}

// feedsUnseen reports whether a is taken to feed b, which follows it in a stream,
// because nothing is known of the memory that one of them uses.
func feedsUnseen(a, b *record.Op) bool {
	if len(a.Memory) > 0 && len(b.Memory) > 0 || (Blind(a) || Blind(b)) && a.Kind != record.Callback && b.Kind != record.Callback {
		return false
	}
	return a.Kind == record.Callback || b.Kind == record.Callback ||
		a.Kind != b.Kind && a.Kind != record.Download && b.Kind != record.Upload
}
