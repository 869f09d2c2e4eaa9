package sim

import (
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/model"
)

// Callback queues f. It takes modelled time only through Work.
func (d *Device) Callback(h driver.Stream, f func(), tag driver.Tag) error {
	return d.queue(d.stream(h), node{
		call: model.Call{Kind: model.Callback, Held: true}, kind: driver.CallbackActivity,
		effect: func(w work) model.Effect {
			c := &callback{work: w, f: f}
			d.mu.Lock()
			defer d.mu.Unlock()
			d.callbacks[c] = struct{}{}
			return c
		},
	}, tag, nil)
}

// expectCallbacks tells the clock of those among some calls that have just been issued.
func (d *Device) expectCallbacks(calls ...model.Call) {
	for i := range calls {
		if calls[i].Kind == model.Callback {
			d.clock.Expect()
		}
	}
}

type callback struct {
	work
	f  func()
	op *model.Op // set while it holds its stream; guarded by Device.mu
}

func (c *callback) Start(op *model.Op) {
	d := c.d
	d.mu.Lock()
	_, wanted := d.callbacks[c]
	c.op = op
	d.mu.Unlock()
	d.clock.Spawn(func() {
		defer c.release()
		if wanted {
			c.f()
		}
	})
}

// release forgets the callback, and lets its stream go on if it has started.
func (c *callback) release() {
	d := c.d
	d.mu.Lock()
	op := c.op
	c.op = nil
	delete(d.callbacks, c)
	d.mu.Unlock()
	if op != nil {
		d.clock.Change(func() { d.card.Release(op) })
	}
}

// GiveUpCallbacks stops waiting for the running callbacks, and drops those queued so
// far, which may be just as endless.
func (d *Device) GiveUpCallbacks() {
	d.mu.Lock()
	all := d.callbacks
	d.callbacks = map[*callback]struct{}{}
	d.mu.Unlock()
	for c := range all {
		c.release()
	}
}
