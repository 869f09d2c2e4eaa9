package model

// order holds CUDA's rules on which work waits for which.
type order struct {
	streams map[int]*stream
	events  map[int]*Op // each event's latest Record

	legacy       *Op       // the default stream's latest op
	sinceLegacy  []*stream // blocking streams given work since then
	barrier      *Op       // the latest wait for the whole device
	sinceBarrier []*stream
}

type stream struct {
	tail      *Op
	backlog   []*Op  // launches and copies that may be unfinished
	number    int    // counts streams in the order of their first use
	kernel    *Op    // its latest
	compute   *queue // of that kernel
	inLegacy  bool   // listed in sinceLegacy
	inBarrier bool   // listed in sinceBarrier
}

func newOrder() order {
	return order{streams: map[int]*stream{}, events: map[int]*Op{}}
}

// stream returns the stream with that number.
func (c *Card) stream(o *order, id int) *stream {
	s := o.streams[id]
	if s == nil {
		s = &stream{number: c.queues.streams}
		c.queues.streams++
		o.streams[id] = s
	}
	return s
}

// append puts op at the end of its stream.
func (c *Card) append(o *order, op *Op) {
	s := op.stream
	c.follow(op, s.tail)
	s.tail = op
	switch op.Call.Kind {
	case Record:
		o.events[op.Call.Event] = op
	case Wait:
		c.follow(op, o.events[op.Call.Event])
	}
	if !s.inBarrier {
		s.inBarrier, o.sinceBarrier = true, append(o.sinceBarrier, s)
	}
	switch {
	case op.inGraph || op.Call.Stream.NonBlocking:
	case op.Call.Stream.ID == 0:
		for _, other := range o.sinceLegacy {
			c.follow(op, other.tail)
			other.inLegacy = false
		}
		o.legacy, o.sinceLegacy = op, o.sinceLegacy[:0]
	case !s.inLegacy:
		c.follow(op, o.legacy)
		s.inLegacy, o.sinceLegacy = true, append(o.sinceLegacy, s)
	}
}

// followAll makes op wait for all work so far.
func (c *Card) followAll(o *order, op *Op) {
	c.follow(op, o.barrier)
	for _, s := range o.sinceBarrier {
		c.follow(op, s.tail)
		s.inBarrier = false
	}
	o.barrier, o.sinceBarrier = op, o.sinceBarrier[:0]
}

// awaited returns the ops that a sync or query of a stream looks at. For the
// default stream those include the work of every blocking stream.
func (o *order) awaited(id int) []*Op {
	var ops []*Op
	if s := o.streams[id]; s != nil {
		ops = append(ops, s.tail)
	}
	if id == 0 {
		for _, s := range o.sinceLegacy {
			ops = append(ops, s.tail)
		}
	}
	return ops
}

// StreamDone reports whether a query would find the stream's work finished.
func (c *Card) StreamDone(id int) bool {
	for _, op := range c.order.awaited(id) {
		if !op.Done() {
			return false
		}
	}
	return true
}

// Recorded returns the event's latest Record, or nil. Its End is the event's time.
func (c *Card) Recorded(event int) *Op { return c.order.events[event] }

// ForgetStream drops a stream whose number won't be used again. Its work goes on.
func (c *Card) ForgetStream(id int) { delete(c.order.streams, id) }

// ForgetEvent drops an event whose number won't be used again.
func (c *Card) ForgetEvent(event int) { delete(c.order.events, event) }
