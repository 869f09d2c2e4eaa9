package model

import "github.com/gpunb/gpunb/gpu/internal/streams"

// order holds which work waits for which, among a card's streams or a graph's branches.
type order struct {
	streams.Order[*Op]
	streams map[int]*stream
	events  map[int]*Op // each event's latest Record
}

type stream struct {
	streams.Queue[*Op]
	backlog []*Op  // launches and copies that may be unfinished
	number  int    // counts streams in the order of their first use
	kernel  *Op    // its latest
	compute *queue // of that kernel
}

func newOrder() order {
	return order{streams: map[int]*stream{}, events: map[int]*Op{}}
}

// stream returns the card's stream with that number.
func (c *Card) stream(id int) *stream {
	s := c.order.streams[id]
	if s == nil {
		s = &stream{number: c.queues.streams}
		c.queues.streams++
		c.order.streams[id] = s
	}
	return s
}

// append puts op at the end of its stream.
func (c *Card) append(o *order, op *Op) {
	s := op.stream
	c.follow(op, s.Tail)
	switch op.Call.Kind {
	case Record:
		o.events[op.Call.Event] = op
	case Wait:
		c.follow(op, o.events[op.Call.Event])
	}
	o.Issue(op.Call.Stream, &s.Queue, func(work *Op) { c.follow(op, work) })
	s.Tail = op
}

// tail returns a stream's latest op, or nil.
func (o *order) tail(id int) *Op {
	if s := o.streams[id]; s != nil {
		return s.Tail
	}
	return nil
}

// StreamDone reports whether a query would find the stream's work finished.
func (c *Card) StreamDone(id int) bool {
	done := c.order.tail(id).Done()
	if id == streams.Default {
		c.order.QueryDefault(func(work *Op) { done = done && work.Done() })
	}
	return done
}

// Recorded returns the event's latest Record, or nil. Its End is the event's time.
func (c *Card) Recorded(event int) *Op { return c.order.events[event] }

// ForgetStream drops a stream whose number won't be used again. Its work goes on.
func (c *Card) ForgetStream(id int) { delete(c.order.streams, id) }

// ForgetEvent drops an event whose number won't be used again.
func (c *Card) ForgetEvent(event int) { delete(c.order.events, event) }
