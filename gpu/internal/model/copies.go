package model

import "time"

// copies holds the copy engines. Each runs one copy at a time, and two share the link.
type copies struct {
	engines [2]copyEngine
	updated time.Duration // when the engines' progress was last counted
	epoch   int           // tells the scheduled end of a copy that speeds have changed
}

type copyEngine struct {
	current int // the queue that it served last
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

// dispatchCopy starts the engine's next copy. An engine stays with one queue for
// as long as that has a copy ready, and then tries the others in turn.
func (c *Card) dispatchCopy(engine Engine) {
	e, all := c.copies.engine(engine), c.queues.byEngine[engine]
	var op *Op
	for i := 0; i < len(all) && op == nil && !e.busy; i++ {
		if q := (e.current + i) % len(all); all[q].ready() {
			op, e.current = all[q].ops[0], q
		}
	}
	if op == nil {
		return
	}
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

// shareLink gives each direction its share when together they ask for more than
// the link has. What one leaves unused goes to the other.
func (c *Card) shareLink() {
	up, down := &c.copies.engines[0], &c.copies.engines[1]
	up.speed, down.speed = 1, 1
	both := max(c.p.Link.Both, up.demand, down.demand)
	if up.op != nil && down.op != nil && up.demand+down.demand > both {
		share := min(max(c.p.Link.UploadShare, 1), 99) / 100
		upRate := min(up.demand, max(float64(both*share), both-down.demand))
		up.speed, down.speed = upRate/up.demand, (both-upRate)/down.demand
	}
	c.copies.epoch++
	epoch := c.copies.epoch
	for i := range c.copies.engines {
		e := &c.copies.engines[i]
		if e.op == nil {
			continue
		}
		c.after(Nanoseconds(e.left/e.speed), func() {
			if epoch == c.copies.epoch {
				c.endCopy(e)
			}
		})
	}
}

func (c *Card) endCopy(e *copyEngine) {
	op := e.op
	c.countProgress()
	e.op = nil
	c.shareLink()
	c.end(op)
	c.after(c.p.Delays.CopyGap, func() {
		e.busy = false
		c.dispatchCopy(op.Engine)
	})
}
