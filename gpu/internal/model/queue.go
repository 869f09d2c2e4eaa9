package model

import "github.com/gpunb/gpunb/gpu/internal/streams"

// queues holds the hardware queues. Each engine has its own, and serves each in
// issue order: work that isn't ready holds up whatever is behind it, even work of
// other streams. That is why issue order matters, most of all with one queue.
type queues struct {
	byEngine [Engines][]queue
	streams  int          // that have been used
	next     int          // the compute queue after the one chosen last
	group    *signalGroup // of the latest op, if it was a kernel
}

type queue struct {
	ops        []*Op
	unfinished int  // ops, and those that have left it and still run
	offered    bool // the block scheduler knows of ops[0]
}

func (q *queue) ready() bool { return len(q.ops) > 0 && q.ops[0].state == ready }

func newQueues(work int) queues {
	var q queues
	q.byEngine[Compute] = make([]queue, work)
	for _, e := range []Engine{UploadEngine, DownloadEngine, CopyEngine} {
		q.byEngine[e] = make([]queue, max(work/2, 1))
	}
	return q
}

// choose returns the queue for a stream's next op. Its copies always use the same
// one. For kernels it keeps a queue while one is unfinished, and otherwise takes
// the next idle one, or else simply the next.
func (q *queues) choose(s *stream, op *Op) *queue {
	all := q.byEngine[op.Engine]
	if op.Engine != Compute {
		return &all[s.number%len(all)]
	}
	if s.kernel.Done() {
		best := q.next
		for i := range all {
			if i = (q.next + i) % len(all); all[i].unfinished == 0 {
				best = i
				break
			}
		}
		s.compute, q.next = &all[best], (best+1)%len(all)
	}
	s.kernel = op
	return s.compute
}

func (c *Card) joinQueue(op *Op) {
	c.joinGroup(op)
	if op.Engine != NoEngine {
		op.queue = c.queues.choose(op.stream, op)
		op.queue.ops = append(op.queue.ops, op)
		op.queue.unfinished++
	}
}

// offer shows the head of q to the block scheduler, if it is a kernel and is ready.
func (c *Card) offer(q *queue) {
	if !q.offered && q.ready() && q.ops[0].Engine == Compute {
		q.offered = true
		c.kernels.waiting.push(q.ops[0])
	}
}

// leaveQueue takes op, which its engine has accepted, off the head of its queue.
func (c *Card) leaveQueue(op *Op) {
	q := op.queue
	q.ops[0], q.ops, q.offered = nil, q.ops[1:], false
	c.offer(q)
}

func (c *Card) dispatch(e Engine) {
	if e == Compute {
		c.dispatchBlocks()
	} else {
		c.dispatchCopy(e)
	}
}

// signalGroup is a run of kernels issued back to back in different streams. A
// card with late signals reports them all when the last has ended.
type signalGroup struct {
	streams map[*stream]bool
	running int
	ended   []*Op
}

func (c *Card) joinGroup(op *Op) {
	if !c.p.Queues.LateSignals {
		return
	}
	if op.Call.Kind != Launch || op.inGraph || op.Call.Stream.ID == streams.Default {
		c.queues.group = nil
		return
	}
	g := c.queues.group
	if g == nil || g.running == 0 || g.streams[op.stream] {
		g = &signalGroup{streams: map[*stream]bool{}}
	}
	g.streams[op.stream] = true
	g.running++
	op.group, c.queues.group = g, g
}

func (c *Card) endInGroup(op *Op) {
	g := op.group
	g.ended = append(g.ended, op)
	if g.running--; g.running == 0 {
		for _, member := range g.ended {
			c.signal(member)
		}
		g.ended = nil
	}
}
