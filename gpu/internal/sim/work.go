package sim

import (
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/model"
)

// work is the part that all effects share: being counted and traced.
type work struct {
	d        *Device
	activity driver.Activity
}

func (d *Device) newWork(tag driver.Tag, kind driver.ActivityKind) work {
	d.unfinished.Add(1)
	return work{d, driver.Activity{Tag: tag, Kind: kind}}
}

func (w *work) Start(*model.Op) {}

func (w *work) End(op *model.Op) {
	d := w.d
	d.unfinished.Add(-1)
	if w.activity.Tag == 0 {
		return
	}
	w.activity.Start, w.activity.End = op.Start, op.End
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.recording != nil && op.Called >= d.traceStart {
		d.recording.Activities = append(d.recording.Activities, w.activity)
	}
}

// StartTrace starts recording, which costs no modelled time.
func (d *Device) StartTrace() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.recording, d.traceStart, d.touches = &driver.Recording{Method: "simulated"}, d.Now(), 0
	return nil
}

// StopTrace returns the work that has ended since StartTrace.
func (d *Device) StopTrace() (*driver.Recording, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	r := d.recording
	d.recording = nil
	return r, nil
}

// node is a call that can be issued at once, or kept in a graph and issued many times.
type node struct {
	call   model.Call
	kind   driver.ActivityKind
	effect func(work) model.Effect // nil for events and waits
	record int                     // for a captured Wait, the index of its Record
}

// instance returns the call with an effect of its own. place is Activity.Node.
func (n *node) instance(d *Device, tag driver.Tag, place int) model.Call {
	call := n.call
	if n.effect != nil {
		w := d.newWork(tag, n.kind)
		w.activity.Node = place
		call.Effect = n.effect(w)
	}
	return call
}

// queue issues n in a stream, or adds it to the stream's capture.
func (d *Device) queue(s *stream, n node, tag driver.Tag, cancel driver.Cancel) error {
	d.mu.Lock()
	c := s.capture
	if c != nil {
		n.call.Stream = s.Stream
		c.nodes = append(c.nodes, n)
	}
	d.mu.Unlock()
	if c != nil {
		return d.do(&call{Call: model.Call{Cost: d.profile.Calls.Record}, stream: s}, nil)
	}
	t := &call{Call: n.instance(d, tag, 0), stream: s}
	if c, ok := t.Effect.(*copying); ok && c.Direction != driver.HostToDevice {
		t.issued = func(op *model.Op) { c.watch(s, op) }
	} else if t.Kind == model.Callback {
		t.issued = func(*model.Op) { d.expectCallbacks(t.Call) }
	}
	return d.do(t, cancel)
}

// wait makes a call that waits for the device, and so reports its output and faults.
func (d *Device) wait(t *call, cancel driver.Cancel) error {
	if err := d.do(t, cancel); err != nil {
		return err
	}
	return d.report()
}
