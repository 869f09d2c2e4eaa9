package sim

import (
	"sync"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/model"
)

type stream struct {
	model.Stream
	sibling int      // how many streams its goroutine had made before it
	rank    int      // its place among streams by first use, from 1; the stepper's
	capture *capture // guarded by Device.mu
}

// NewStream takes no modelled time, so goroutines may make streams in any order.
func (d *Device) NewStream(nonBlocking bool, priority int) (driver.Stream, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	h, maker := driver.Stream(d.handle()), d.currentCaller()
	d.streams[h] = &stream{
		Stream:  model.Stream{ID: int(h), NonBlocking: nonBlocking, Priority: priority},
		sibling: maker.streams,
	}
	maker.streams++
	return h, nil
}

// DestroyStream forgets the stream. Its work goes on.
func (d *Device) DestroyStream(h driver.Stream) error {
	d.mu.Lock()
	delete(d.streams, h)
	d.mu.Unlock()
	d.ForgetStream(h)
	return nil
}

func (d *Device) stream(h driver.Stream) *stream {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.streams[h]
}

// SyncStream waits for the stream's work.
func (d *Device) SyncStream(h driver.Stream, c driver.Cancel) error {
	return d.wait(&call{Call: model.Call{Kind: model.SyncStream}, stream: d.stream(h)}, c)
}

// QueryStream reports whether the stream's work has finished.
func (d *Device) QueryStream(h driver.Stream) (bool, error) {
	return d.query(d.stream(h), func() bool { return d.card.StreamDone(int(h)) })
}

// Hold queues a gate.
func (d *Device) Hold(h driver.Stream) (release func(), err error) {
	var gate *model.Op
	t := &call{Call: model.Call{Kind: model.Gate, Held: true}, stream: d.stream(h), issued: func(op *model.Op) { gate = op }}
	release = sync.OnceFunc(func() {
		d.clock.Change(func() {
			if gate != nil {
				d.card.Release(gate)
			}
		})
	})
	if err := d.do(t, nil); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// Lend returns the simulator's own handle, which no library can use.
func (d *Device) Lend(s driver.Stream) uintptr { return uintptr(s) }
