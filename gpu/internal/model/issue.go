package model

import (
	"time"

	"github.com/gpunb/gpunb/gpu/internal/streams"
)

// backlogLimit is how many launches and copies a stream holds before further calls block.
const backlogLimit = 1024

// inlineLimit is the largest copy that the driver treats as small: it needs no
// staging buffer, and other engines learn of its end sooner.
const inlineLimit = 64 << 10

// Issue makes a host call at the card's present time. When the call returns, in
// a later Step, the card calls returned, which may issue more.
func (c *Card) Issue(call Call, returned func(*Op)) *Op {
	op := c.newOp(call)
	op.Called = c.now
	leave := func() {
		op.Returned = c.now
		if !op.Call.Kind.queuesWork() {
			op.Ready, op.Start, op.End = c.now, c.now, c.now
			op.state = done
			op.notify()
		}
		returned(op)
	}
	switch kind := call.Kind; {
	case kind.queuesWork():
		// A free keeps the driver locked while it waits, which stops every other thread.
		c.freeing.then(func() { c.submit(op, leave) })
	case kind == Free:
		c.freeing = op
		c.waitFor(call).then(func() { c.after(c.hostTime(&op.Call), leave) })
	case kind == SyncStream || kind == SyncEvent || kind == SyncDevice:
		c.streamed = 0
		work := c.waitFor(call)
		c.after(c.hostTime(&op.Call), func() { c.await(work, leave) })
	default:
		c.after(c.hostTime(&op.Call), leave)
	}
	return op
}

// await calls leave when the host sees that work is done. A call that has to wait
// polls the card, so it sees that a little later.
func (c *Card) await(work *Op, leave func()) {
	if work.Done() {
		leave()
		return
	}
	work.then(func() { c.after(c.p.Delays.Wake, leave) })
}

func (c *Card) submit(op *Op, leave func()) {
	if op.Call.Kind == Upload && op.Call.Pageable {
		op.Call.streamed = c.streamed
		c.streamed += op.Call.Bytes
	}
	cost := c.hostTime(&op.Call)
	first, awaited := c.enqueue(op)
	first.earliest = max(first.earliest, c.now+cost+c.p.Delays.Submit)
	first.Ready = max(first.Ready, c.now+cost)
	if Blocks(c.p, op.Call) {
		awaited = op
	} else if op.Call.Kind == Upload && op.Call.Pageable && op.Call.Bytes > inlineLimit {
		awaited, c.staged = c.staged[0], [2]*Op{c.staged[1], op}
	}
	c.after(cost, func() {
		first.submitted = true
		c.unblock(first)
		c.await(awaited, leave)
	})
}

func (k Kind) queuesWork() bool {
	switch k {
	case Host, SyncStream, SyncEvent, SyncDevice, Alloc, Pin, Free:
		return false
	}
	return true
}

func (c *Card) newOp(call Call) *Op {
	c.serial++
	op := &Op{Call: call, serial: c.serial, blockers: 1}
	op.Engine = call.Kind.Engine(c.p.Queues.CopyEngines)
	op.lane = op.Engine
	return op
}

// waitFor returns an op that is done when all that a waiting call looks at is.
func (c *Card) waitFor(call Call) *Op {
	op := c.newOp(Call{})
	follow := func(work *Op) { c.follow(op, work) }
	switch {
	case call.Kind == SyncEvent:
		follow(c.order.events[call.Event])
	case call.Kind != SyncStream:
		c.order.SyncDevice(op, follow)
	case call.Stream.ID == streams.Default:
		c.order.SyncDefault(op, follow)
	default:
		follow(c.order.tail(call.Stream.ID))
	}
	if op.blockers == 1 {
		op.state = done
		return op
	}
	c.unblock(op)
	return op
}

// enqueue puts op in its stream. It returns the op with which the call's work
// begins, and, if the stream is full, the op that must end to make room.
func (c *Card) enqueue(op *Op) (first, full *Op) {
	s := c.stream(op.Call.Stream.ID)
	op.stream = s
	if op.Call.Kind == Replay {
		first = c.expand(op)
	} else {
		first = op
		c.append(&c.order, op)
		c.joinQueue(op)
	}
	for len(s.backlog) > 0 && s.backlog[0].Done() {
		s.backlog[0], s.backlog = nil, s.backlog[1:]
	}
	if op.Engine != NoEngine || op.Call.Kind == Replay {
		if len(s.backlog) >= backlogLimit {
			full = s.backlog[len(s.backlog)-backlogLimit]
		}
		s.backlog = append(s.backlog, op)
	}
	return first, full
}

// hostTime returns how long the call takes before any waiting for the card.
func (c *Card) hostTime(call *Call) time.Duration {
	if call.Cost > 0 {
		return min(call.Cost, horizon/2)
	}
	cost := Cost(c.p, *call)
	if call.Kind.queuesWork() {
		// Threads take turns in the driver, so launching from many is no faster.
		c.driverFree = max(c.driverFree, c.now) + cost
		return c.driverFree - c.now
	}
	return cost
}
