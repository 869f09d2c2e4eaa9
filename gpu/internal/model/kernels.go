package model

import (
	"slices"
	"time"
)

// smRoom is the room on one multiprocessor. A block takes an equal part with the
// others of its kernel that would fit; this number divides well.
const smRoom = 720720 * 32

// slicesPerKernel bounds the events of one kernel. Its blocks give up their room
// about this often, which is when a stream of higher priority can take it.
const slicesPerKernel = 16

// kernels is the block scheduler. It places the blocks of one kernel after
// another, by priority and then in issue order, so a kernel starts once those
// before it have placed their last block and there is room.
type kernels struct {
	waiting heap[*Op]
	placing heap[*kernel] // started, with blocks still to place
	running int
	free    int64

	batches []*batch
	updated time.Duration
	slow    float64 // the batches' loads added up, if above 1
	epoch   int
}

type kernel struct {
	op       *Op
	room     int64 // for one block
	unplaced int64
	resident int64 // batches
	rounds   int64 // most waves in one batch

	// A wave of n blocks takes max(latency, n*demand) nanoseconds on an idle card.
	latency, demand float64
}

//nolint:unused // heap calls it
func (k *kernel) before(other *kernel) bool { return k.op.before(other.op) }

// batch is blocks that run side by side, for one or more waves.
type batch struct {
	kernel *kernel
	room   int64
	left   float64 // nanoseconds on an idle card
	load   float64
}

// footprint returns the blocks of op and the room that each takes. Work of
// unknown shape takes the whole card.
func (c *Card) footprint(op *Op) (blocks, room int64) {
	if op.Call.Kind != Launch || op.Call.Grid.Blocks <= 0 {
		return 1, int64(c.p.Multiprocessors) * smRoom
	}
	return op.Call.Grid.Blocks, smRoom / Resident(c.p, op.Call.Grid)
}

func (c *Card) dispatchBlocks() {
	s := &c.kernels
	c.countBlocks()
	for {
		if len(s.waiting) > 0 && s.running < c.p.Queues.Kernels &&
			(len(s.placing) == 0 || s.waiting[0].Call.Stream.Priority < s.placing[0].op.Call.Stream.Priority) {
			if _, room := c.footprint(s.waiting[0]); room > s.free {
				break
			}
			s.placing.push(c.startKernel(s.waiting.pop()))
		}
		if len(s.placing) == 0 || s.placing[0].room > s.free {
			break
		}
		c.place(s.placing[0])
		if s.placing[0].unplaced == 0 {
			s.placing.pop()
		}
	}
	c.scheduleBatch()
}

func (c *Card) startKernel(op *Op) *kernel {
	c.kernels.running++
	c.leaveQueue(op)
	c.start(op)
	k := &kernel{op: op}
	k.unplaced, k.room = c.footprint(op)
	wave := int64(c.p.Multiprocessors) * smRoom / k.room
	waves := (k.unplaced-1)/wave + 1
	k.rounds = (waves-1)/slicesPerKernel + 1

	// Split the time so that the waves add up to it, the last one perhaps partial.
	total := float64(c.duration(op))
	k.demand = min(max(op.Call.Load, 0), 1) * total / float64(k.unplaced)
	k.latency = total / float64(waves)
	if full := float64(wave) * k.demand; full > k.latency {
		k.latency = total - float64(float64(waves-1)*full)
	}
	return k
}

func (c *Card) place(k *kernel) {
	s := &c.kernels
	n := min(k.unplaced, s.free/k.room)
	rounds := min(k.unplaced/n, k.rounds)
	wave := max(k.latency, float64(n)*k.demand)
	s.batches = append(s.batches, &batch{
		kernel: k, room: n * k.room, left: wave * float64(rounds), load: float64(n) * k.demand / wave,
	})
	s.free -= n * k.room
	k.unplaced -= n * rounds
	k.resident++
}

// stretch is how much longer b takes than alone. Blocks that only wait are not slowed.
func (s *kernels) stretch(b *batch) float64 {
	if b.load == 0 {
		return 1
	}
	return s.slow
}

func (c *Card) countBlocks() {
	s := &c.kernels
	if passed := float64(c.now - s.updated); passed > 0 {
		for _, b := range s.batches {
			b.left -= passed / s.stretch(b)
		}
	}
	s.updated = c.now
}

// scheduleBatch schedules the end of the batch that ends first.
func (c *Card) scheduleBatch() {
	s := &c.kernels
	s.epoch++
	if len(s.batches) == 0 {
		return
	}
	load := 0.0
	for _, b := range s.batches {
		load += b.load
	}
	s.slow = max(load, 1)
	first := s.batches[0]
	for _, b := range s.batches {
		if b.left*s.stretch(b) < first.left*s.stretch(first) {
			first = b
		}
	}
	epoch := s.epoch
	c.after(Nanoseconds(first.left*s.stretch(first)), func() {
		if epoch == s.epoch {
			c.endBatches(first)
		}
	})
}

func (c *Card) endBatches(first *batch) {
	s := &c.kernels
	c.countBlocks()
	var finished []*Op
	s.batches = slices.DeleteFunc(s.batches, func(b *batch) bool {
		if b != first && b.left >= 1 {
			return false
		}
		s.free += b.room
		if b.kernel.resident--; b.kernel.resident == 0 && b.kernel.unplaced == 0 {
			s.running--
			finished = append(finished, b.kernel.op)
		}
		return true
	})
	for _, op := range finished {
		c.end(op)
	}
	c.dispatchBlocks()
}
