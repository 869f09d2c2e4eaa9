package model

import "github.com/gpunb/gpunb/gpu/internal/streams"

// expand queues a graph's nodes between two markers in the replaying stream. It
// returns the first; the second is op itself.
func (c *Card) expand(op *Op) *Op {
	begin := c.newOp(Call{Stream: op.Call.Stream})
	begin.stream = op.stream
	c.append(&c.order, begin)
	c.joinQueue(begin)

	inner := newOrder()
	nodes := make([]*Op, len(op.Call.Nodes))
	for i, call := range op.Call.Nodes {
		if call.Kind == Replay || !call.Kind.queuesWork() {
			call = Call{Stream: call.Stream}
		}
		call.Stream.Priority, call.Stream.NonBlocking = op.Call.Stream.Priority, true
		node := c.newOp(call)
		node.inGraph, node.Called = true, op.Called
		s := inner.streams[call.Stream.ID]
		if s == nil {
			// Each branch gets the next copy queue.
			s = &stream{Queue: streams.Queue[*Op]{Tail: begin}, number: op.stream.number + len(inner.streams)}
			inner.streams[call.Stream.ID] = s
		}
		node.stream, nodes[i] = s, node
		c.append(&inner, node)
		c.joinQueue(node)
		c.unblock(node)
	}
	c.append(&c.order, op)
	inner.SyncDevice(op, func(node *Op) { c.follow(op, node) })
	c.unblock(op)
	op.then(func() {
		op.Ready, op.Start = begin.Ready, begin.End
		op.Nodes = make([]Timing, len(nodes))
		for i, node := range nodes {
			op.Nodes[i] = node.Timing
			op.Nodes[i].Returned = op.Returned
		}
	})
	return begin
}
