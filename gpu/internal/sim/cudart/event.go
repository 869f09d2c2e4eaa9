package cudart

import (
	"time"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

type event struct {
	id       int
	handle   driver.Event
	untimed  bool
	recorded bool // outside a capture

	// If it was last recorded in a capture, it stands for some nodes.
	capture *capture
	after   []*node
}

func (t *thread) event(h handle) *event { return lookUp[*event](t, h, invalidHandle, "event") }

func (t *thread) createEvent(p address, flags uint32) {
	const untimed, interprocess = 2, 4
	check(flags < 8 && flags&(untimed|interprocess) != interprocess, "the flags %#x are unknown, or don't go together", flags)
	e := &event{untimed: flags&untimed != 0}
	e.id = int(t.create(p, e)-firstHandle) / 16
	e.handle, _ = t.dev.NewEvent() // which never fails
}

func (t *thread) recordEvent(h, in handle) {
	e, s := t.event(h), t.streamForWork(in)
	if e.capture, e.after, e.recorded = s.capture, s.tail, s.capture == nil; e.recorded {
		t.device(func() error { return t.dev.Record(s.handle, e.handle) })
		t.note(record.Call{Kind: record.RecordEvent, Event: e.id}, s)
	}
}

func (t *thread) waitEvent(in, h handle, flags uint32) {
	e, s := t.event(h), t.streamForWork(in)
	check(flags < 2, "the flags %#x are unknown", flags)
	switch {
	case e.capture != nil:
		t.join(s, e)
	case !e.recorded:
	case s.capture != nil:
		t.spoil([]*capture{s.capture}, captureIsolation, "a captured stream cannot wait for an event from outside the capture")
	default:
		t.device(func() error { return t.dev.Wait(s.handle, e.handle) })
		t.note(record.Call{Kind: record.WaitEvent, Event: e.id}, s)
	}
}

// awaitedEvent returns an event that the host is about to wait for, or to ask about.
func (t *thread) awaitedEvent(h handle) *event {
	e := t.event(h)
	if e.capture != nil {
		t.spoil([]*capture{e.capture}, capturedEvent, "the event was recorded in a capture, where it only orders the graph's work")
	}
	return e
}

func (t *thread) synchronizeEvent(h handle) {
	if e := t.awaitedEvent(h); e.recorded {
		t.waits(record.NoStream)
		t.device(func() error { return t.dev.SyncEvent(e.handle, nil) })
		t.note(record.Call{Kind: record.SyncEvent, Event: e.id}, nil)
	}
}

func (t *thread) queryEvent(h handle) {
	switch e := t.awaitedEvent(h); {
	case !e.recorded:
	case t.poll(func() (bool, error) { return t.dev.QueryEvent(e.handle) }):
		t.waits(record.NoStream)
		t.note(record.Call{Kind: record.SyncEvent, Event: e.id}, nil)
	default:
		t.note(record.Call{Kind: record.Poll, Event: e.id}, nil)
	}
}

func (t *thread) elapsedTime(p address, from, to handle) {
	t.need(p)
	start, end := t.awaitedEvent(from), t.awaitedEvent(to)
	if !start.recorded || !end.recorded || start.untimed || end.untimed {
		fail(invalidHandle, "one of the events was never recorded, or was made with cudaEventDisableTiming")
	}
	if elapsed, err := t.dev.Elapsed(start.handle, end.handle); err == nil {
		t.put(p, float32(elapsed)/float32(time.Millisecond))
		t.timed = true
	} else if t.result = notReady; t.x.Drops(t.line, t.name) {
		t.warn(&failure{code: notReady, call: t.name, site: t.site, why: "the device has not reached both events, so no time was stored; call cudaEventSynchronize first"})
	}
}
