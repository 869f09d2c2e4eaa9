package model

import "time"

// copies holds the copy engines. Each runs one copy at a time, and two share the link.
type copies struct {
	engines [2]copyEngine
	updated time.Duration // when the engines' progress was last counted
	epoch   int           // tells the scheduled end of a copy that speeds have changed
}

type copyEngine struct {
	waiting heap[*Op]
	busy    bool
	op      *Op     // the copy that is on the link
	left    float64 // nanoseconds that it still needs, at full speed
	demand  float64 // bytes a second, at full speed
	speed   float64 // share of full speed
}

func (c *copies) engine(e Engine) *copyEngine {
	if e == DownloadEngine {
		return &c.engines[1]
	}
	return &c.engines[0]
}

func (c *Card) dispatchCopy(e *copyEngine) {
	if e.busy || len(e.waiting) == 0 {
		return
	}
	op := e.waiting.pop()
	e.busy = true
	c.leaveQueue(op)
	c.start(op)
	c.countProgress()
	e.op, e.left = op, float64(c.duration(op))
	rate := c.p.Link.Upload
	if op.Call.Kind == Download {
		rate = c.p.Link.Download
	}
	e.demand = min(rate, float64(op.Call.Bytes)*1e9/e.left)
	c.shareLink()
}

func (c *Card) countProgress() {
	for i := range c.copies.engines {
		e := &c.copies.engines[i]
		e.left -= float64(e.speed * float64(c.now-c.copies.updated))
	}
	c.copies.updated = c.now
}

// shareLink slows both directions alike when together they ask for more than the link gives.
func (c *Card) shareLink() {
	speed := 1.0
	if a, b := &c.copies.engines[0], &c.copies.engines[1]; a.op != nil && b.op != nil {
		speed = min(1, max(c.p.Link.Both, a.demand, b.demand)/max(a.demand+b.demand, 1))
	}
	c.copies.epoch++
	epoch := c.copies.epoch
	for i := range c.copies.engines {
		e := &c.copies.engines[i]
		if e.op == nil {
			continue
		}
		e.speed = speed
		c.after(Nanoseconds(e.left/speed), func() {
			if epoch == c.copies.epoch {
				c.endCopy(e)
			}
		})
	}
}

func (c *Card) endCopy(e *copyEngine) {
	op := e.op
	c.countProgress()
	e.op, e.speed = nil, 0
	c.shareLink()
	c.end(op)
	c.after(c.p.Delays.CopyGap, func() {
		e.busy = false
		c.dispatchCopy(e)
	})
}
