package order

import "github.com/gpunb/gpunb/gpu/internal/record"

// builder plays the calls through CUDA's ordering rules. Nodes are named by their
// index, and record.None is the node that nothing comes before.
type builder struct {
	*Graph
	streams map[int]*stream
	events  map[int]int // the node that each event stands for
	lanes   int32
	waits   []wait

	legacy   *stream
	unjoined []*stream // blocking streams with work that the default stream hasn't waited for
	unsynced []*stream // streams with work since the last device-wide wait
	device   int       // all work before that wait
}

type stream struct {
	blocking           bool // it is ordered with the default stream
	tail               int
	legacySeen         int     // the default stream's tail when this one last waited for it
	lanes              []int32 // its own, then those for a graph's branches
	unjoined, unsynced bool
}

func (b *builder) stream(id int) *stream {
	s := b.streams[id]
	if s == nil {
		blocking := id != record.DefaultStream && !b.Log.Stream(id).NonBlocking
		s = &stream{blocking: blocking, tail: record.None, legacySeen: record.None}
		b.streams[id] = s
	}
	return s
}

func (b *builder) lane(s *stream, branch int) int32 {
	for len(s.lanes) <= branch {
		s.lanes = append(s.lanes, b.lanes)
		b.lanes++
	}
	return s.lanes[branch]
}

func (b *builder) call(i int) {
	c := &b.Log.Calls[i]
	first, end := b.Ops(i)
	if c.Kind == record.Replay {
		b.replay(b.stream(c.Stream), first, end)
	} else {
		for op := first; op < end; op++ {
			b.issue(op)
		}
	}
	if b.Blocks(i) {
		for op := first; op < end; op++ {
			b.await(i, op)
		}
	}
	switch c.Kind {
	case record.RecordEvent:
		s := b.enter(b.stream(c.Stream))
		b.events[c.Event] = s.tail
		b.advance(s, s.tail)
	case record.WaitEvent:
		s := b.enter(b.stream(c.Stream))
		if event, ok := b.events[c.Event]; ok {
			b.advance(s, b.meet(s.tail, Event, event))
		}
	case record.SyncStream:
		s := b.stream(c.Stream)
		if s == b.legacy {
			b.enter(s)
		}
		b.await(i, s.tail)
	case record.SyncEvent:
		if event, ok := b.events[c.Event]; ok {
			b.await(i, event)
		}
	case record.SyncDevice, record.Free:
		n := node{parents: []int{b.device}, last: b.lastOf(b.device)}
		for _, s := range b.unsynced {
			s.unsynced = false
			n.parents = append(n.parents, s.tail)
			n.last = b.later(n.last, b.lastOf(s.tail))
		}
		b.unsynced = b.unsynced[:0]
		b.device = b.add(n)
		b.await(i, b.device)
	}
}

// enter applies the default stream's rule before something is queued on s.
func (b *builder) enter(s *stream) *stream {
	switch {
	case s == b.legacy:
		for _, other := range b.unjoined {
			other.unjoined = false
			s.tail = b.meet(s.tail, DefaultStream, other.tail)
		}
		b.unjoined = b.unjoined[:0]
	case s.blocking && s.legacySeen != b.legacy.tail:
		s.legacySeen = b.legacy.tail
		s.tail = b.meet(s.tail, DefaultStream, b.legacy.tail)
	}
	return s
}

func (b *builder) advance(s *stream, tail int) {
	s.tail = tail
	if s.blocking && !s.unjoined {
		s.unjoined = true
		b.unjoined = append(b.unjoined, s)
	}
	if !s.unsynced {
		s.unsynced = true
		b.unsynced = append(b.unsynced, s)
	}
}

func (b *builder) issue(op int) {
	s := b.enter(b.stream(b.Log.Ops[op].Stream))
	b.place(op, b.lane(s, 0), s.tail)
	b.advance(s, op)
}

// replay places a graph's nodes, splitting them into as few lanes as one pass finds.
func (b *builder) replay(s *stream, first, end int) {
	entry := b.enter(s).tail
	continued := make([]bool, end-first)
	branches := 0
	for op := first; op < end; op++ {
		after, lane := record.None, int32(record.None)
		for _, p := range b.Log.Ops[op].After {
			after = b.meet(after, Stream, first+p)
			if lane == record.None && !continued[p] {
				continued[p], lane = true, b.nodes[first+p].lane
			}
		}
		if after == record.None {
			after = entry
		}
		if lane == record.None {
			lane = b.lane(s, branches)
			branches++
		}
		b.place(op, lane, after)
	}
	exit := entry
	for p, c := range continued {
		if !c {
			exit = b.meet(exit, Stream, first+p)
		}
	}
	b.advance(s, exit)
}

func (b *builder) place(op int, lane int32, after int) {
	n := node{lane: lane, last: Dependency{Op: op}}
	b.Last[op] = b.lastOf(after)
	if b.Log.Ops[op].Untimed {
		n.last = b.Last[op]
	}
	if after != record.None {
		n.parents = []int{after}
		if n.clock = b.nodes[after].clock; b.nodes[after].lane != lane {
			n.clock = b.through(after)
		}
	}
	b.nodes[op] = n
}

// meet returns a node that comes after own, and through a link after other.
func (b *builder) meet(own int, link Link, other int) int {
	if other == record.None || other == own {
		return own
	}
	if own == record.None && link == Stream {
		return other
	}
	return b.add(node{
		parents: []int{own, other},
		clock:   join(b.through(own), b.through(other)),
		last:    b.later(b.lastOf(own), Dependency{b.lastOf(other).Op, link}),
	})
}

func (b *builder) add(n node) int {
	n.lane = record.None
	b.nodes = append(b.nodes, n)
	return len(b.nodes) - 1
}

// through returns the clock of a node and all that comes before it.
func (b *builder) through(n int) *clock {
	switch {
	case n == record.None:
		return nil
	case n < len(b.Log.Ops):
		return b.nodes[n].clock.with(b.nodes[n].lane, int32(n)+1)
	}
	return b.nodes[n].clock
}

func (b *builder) lastOf(n int) Dependency {
	if n == record.None {
		return Dependency{Op: record.None}
	}
	return b.nodes[n].last
}

// later returns whichever ended later, and x if they tie.
func (b *builder) later(x, y Dependency) Dependency {
	if y.Op != record.None && (x.Op == record.None || b.Log.Ops[y.Op].End > b.Log.Ops[x.Op].End) {
		return y
	}
	return x
}

func (b *builder) await(call, n int) {
	b.waits = append(b.waits, wait{n, b.Log.Calls[call].End})
	b.Awaited[call] = b.later(Dependency{Op: b.Awaited[call]}, b.lastOf(n)).Op
}
