package model

// queues holds the hardware queues. Each has a line for every engine, which is
// served in issue order: work that isn't ready holds up whatever is behind it,
// even work of other streams. With one queue, as before Hyper-Q, that makes
// issue order matter.
type queues struct {
	lines map[line]*queue
	turn  int
	group *signalGroup // of the latest op, if it was a kernel
}

type line struct {
	queue  int
	engine Engine
}

type queue struct {
	ops     []*Op
	offered bool // the engine knows of ops[0]
}

func (q *queues) take(count int) int {
	q.turn++
	return (q.turn - 1) % count
}

func (c *Card) engineFor(kind Kind) Engine {
	engines := c.p.Queues.CopyEngines
	switch {
	case kind == Launch || kind == Memset || kind == DeviceCopy:
		return Compute
	case kind != Upload && kind != Download:
		return NoEngine
	case engines == 0:
		return Compute
	case engines == 1:
		return CopyEngine
	case kind == Upload:
		return UploadEngine
	}
	return DownloadEngine
}

func (c *Card) joinQueue(op *Op) {
	c.joinGroup(op)
	if op.Engine == NoEngine {
		return
	}
	if c.queues.lines == nil {
		c.queues.lines = map[line]*queue{}
	}
	key := line{op.stream.queue, op.Engine}
	if op.queue = c.queues.lines[key]; op.queue == nil {
		op.queue = &queue{}
		c.queues.lines[key] = op.queue
	}
	op.queue.ops = append(op.queue.ops, op)
}

// offer hands the head of q to its engine, if it is ready.
func (c *Card) offer(q *queue) {
	if q.offered || len(q.ops) == 0 || q.ops[0].state != ready {
		return
	}
	q.offered = true
	if op := q.ops[0]; op.Engine == Compute {
		c.kernels.waiting.push(op)
	} else {
		c.copies.engine(op.Engine).waiting.push(op)
	}
}

// leaveQueue takes op, which its engine has accepted, off the head of its line.
func (c *Card) leaveQueue(op *Op) {
	q := op.queue
	q.ops[0], q.ops, q.offered = nil, q.ops[1:], false
	op.queue = nil
	c.offer(q)
}

func (c *Card) dispatch(e Engine) {
	if e == Compute {
		c.dispatchBlocks()
	} else {
		c.dispatchCopy(c.copies.engine(e))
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
	if op.Call.Kind != Launch || op.inGraph || op.Call.Stream.ID == 0 {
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
