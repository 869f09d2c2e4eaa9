package sim

import (
	"time"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/model"
)

// event is guarded by Device.mu.
type event struct {
	latest *stamp

	// An event recorded in a capture stands for one of its nodes.
	capture *capture
	node    int
}

// stamp is one Record of an event.
type stamp struct {
	d       *Device
	at      time.Duration
	reached bool
}

func (s *stamp) Start(*model.Op) {}

func (s *stamp) End(op *model.Op) {
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	s.at, s.reached = op.End, true
}

// NewEvent takes no modelled time.
func (d *Device) NewEvent() (driver.Event, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	h := driver.Event(d.handle())
	d.events[h] = &event{}
	return h, nil
}

// DestroyEvent forgets the event.
func (d *Device) DestroyEvent(h driver.Event) error {
	d.mu.Lock()
	delete(d.events, h)
	d.mu.Unlock()
	d.clock.Change(func() { d.card.ForgetEvent(int(h)) })
	return nil
}

// Record makes the event stand for the stream's work so far.
func (d *Device) Record(s driver.Stream, h driver.Event) error {
	record := model.Call{Kind: model.Record, Event: int(h)}
	d.mu.Lock()
	e, in := d.events[h], d.streams[s]
	if e.capture = in.capture; e.capture != nil {
		e.node = len(e.capture.nodes)
	} else {
		e.latest = &stamp{d: d}
		record.Effect = e.latest
	}
	d.mu.Unlock()
	return d.queue(in, node{call: record}, 0, nil)
}

// Wait makes the stream's later work wait for the event.
func (d *Device) Wait(s driver.Stream, h driver.Event) error {
	d.mu.Lock()
	e, in := d.events[h], d.streams[s]
	n := node{call: model.Call{Kind: model.Wait, Event: int(h)}, record: e.node}
	err := e.capture.join(in)
	d.mu.Unlock()
	if err != nil {
		return err
	}
	return d.queue(in, n, 0, nil)
}

// SyncEvent waits for the event.
func (d *Device) SyncEvent(h driver.Event, c driver.Cancel) error {
	return d.wait(&call{Call: model.Call{Kind: model.SyncEvent, Event: int(h)}}, c)
}

// QueryEvent reports whether the event has been reached.
func (d *Device) QueryEvent(h driver.Event) (bool, error) {
	return d.query(nil, func() bool { return d.card.Recorded(int(h)).Done() })
}

// Elapsed returns the modelled time between two events.
func (d *Device) Elapsed(start, end driver.Event) (time.Duration, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	a, b := d.events[start].latest, d.events[end].latest
	switch {
	case a == nil || b == nil:
		return 0, &driver.Error{Code: driver.InvalidHandle, Message: "the event was never recorded outside a capture"}
	case !a.reached || !b.reached:
		return 0, &driver.Error{Code: driver.NotReady, Message: "the device has not reached the event yet"}
	}
	return b.at - a.at, nil
}
