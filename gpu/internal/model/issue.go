package model

import "time"

// backlogLimit is how many launches and copies a stream holds before further calls block.
const backlogLimit = 1024

// Issue makes a host call at the card's present time. When the call returns, in
// a later Step, the card calls returned, which may issue more.
func (c *Card) Issue(call Call, returned func(*Op)) *Op {
	op := c.newOp(call)
	op.Called = c.now
	cost := c.hostTime(&op.Call)
	leave := func() {
		op.Returned = c.now
		if !call.Kind.queuesWork() {
			op.Ready, op.Start, op.End = c.now, c.now, c.now
		}
		returned(op)
	}
	// A call that waits polls the card, so it sees the end of the work a little later.
	leaveAfter := func(work *Op) {
		if work.Done() {
			leave()
			return
		}
		work.then(func() { c.after(c.p.Delays.Wake, leave) })
	}

	switch {
	case call.Kind.queuesWork():
		first, full := c.enqueue(op)
		first.earliest = max(first.earliest, c.now+cost+c.p.Delays.Submit)
		first.Ready = max(first.Ready, c.now+cost)
		c.after(cost, func() {
			first.submitted = true
			c.unblock(first)
			switch {
			case Blocks(c.p, call):
				leaveAfter(op)
			case !full.Done():
				leaveAfter(full)
			default:
				leave()
			}
		})
	case call.Kind == Free:
		op.state = done
		c.waitFor(call).then(func() { c.after(cost, leave) })
	case call.Kind == SyncStream || call.Kind == SyncEvent || call.Kind == SyncDevice:
		op.state = done
		work := c.waitFor(call)
		c.after(cost, func() { leaveAfter(work) })
	default:
		op.state = done
		c.after(cost, leave)
	}
	return op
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
	op.Engine = c.engineFor(call.Kind)
	op.lane = op.Engine
	return op
}

// waitFor returns an op that is done when all that a waiting call looks at is.
func (c *Card) waitFor(call Call) *Op {
	op := c.newOp(Call{})
	switch call.Kind {
	case SyncStream:
		for _, work := range c.order.awaited(call.Stream.ID) {
			c.follow(op, work)
		}
	case SyncEvent:
		c.follow(op, c.order.events[call.Event])
	default:
		c.followAll(&c.order, op)
	}
	if op.blockers == 1 {
		op.state = done
		return op
	}
	c.unfinished++
	c.unblock(op)
	return op
}

// enqueue puts op in its stream. It returns the op with which the call's work
// begins, and, if the stream is full, the op that must end to make room.
func (c *Card) enqueue(op *Op) (first, full *Op) {
	s := c.stream(&c.order, op.Call.Stream.ID)
	op.stream = s
	c.unfinished++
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
