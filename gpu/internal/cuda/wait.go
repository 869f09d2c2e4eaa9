package cuda

// #include "calls.h"
import "C"

import (
	"time"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// CUDA's waits cannot be interrupted. One that may have to be polls first, which
// is what CUDA does too. If that takes longer than patience, the real call moves to
// another goroutine, where a wake-up's delay no longer counts and it can be left behind.
const patience = 25 * time.Millisecond

// wait makes a blocking call. It is expected not to block for long once ready reports true.
func wait(cancel driver.Cancel, ready func() (bool, error), call func() error) error {
	if cancel == nil {
		return call()
	}
	// After a fault the call reports it too, and also brings out the device's printf.
	if done, err := ready(); done || err != nil {
		return call()
	}
	return aside(cancel, call)
}

// aside runs f on another goroutine, and stops waiting for it if cancel fires.
func aside(cancel driver.Cancel, f func() error) error {
	result := make(chan error, 1)
	go func() { result <- f() }()
	select {
	case err := <-result:
		return err
	case <-cancel:
		return driver.ErrCancelled
	}
}

func (d *device) pollStream(s *stream, limit time.Duration) (bool, error) {
	s.life.RLock()
	defer s.life.RUnlock()
	if s.destroyed {
		return true, nil
	}
	issued := s.issued.Load()
	done, err := queried(C.gpu_poll(d.scope, s.handle, nil, C.int64_t(limit)))
	if done {
		s.finished.Store(issued)
	}
	return done, err
}

// pollStreams polls all streams, or those that the default stream waits for.
func (d *device) pollStreams(all bool, limit time.Duration) (bool, error) {
	end := d.Now() + limit
	for _, s := range *d.streams.Load() {
		if s.mayBeBusy() && (all || !s.nonBlocking) {
			if done, err := d.pollStream(s, end-d.Now()); !done {
				return false, err
			}
		}
	}
	return true, nil
}

// pollBefore polls for the work that the next operation in s would come after.
func (d *device) pollBefore(s *stream, limit time.Duration) (bool, error) {
	if s.handle == nil {
		return d.pollStreams(false, limit)
	}
	return d.pollStream(s, limit)
}

func (d *device) Sync(cancel driver.Cancel) error {
	return d.waited(wait(cancel,
		func() (bool, error) { return d.pollStreams(true, patience) },
		func() error { return check(C.gpu_cuCtxSynchronize(d.scope)) }))
}

func (d *device) SyncStream(h driver.Stream, cancel driver.Cancel) error {
	s := d.stream(h)
	return d.waited(wait(cancel,
		func() (bool, error) { return d.pollBefore(s, patience) },
		func() error { return d.syncStream(s) }))
}

func (d *device) syncStream(s *stream) error {
	s.life.RLock()
	defer s.life.RUnlock()
	if s.destroyed {
		return nil
	}
	return check(C.gpu_cuStreamSynchronize(d.scope, s.handle))
}

func (d *device) SyncEvent(h driver.Event, cancel driver.Cancel) error {
	e := pointer[C.gpu_event](h)
	return d.waited(wait(cancel,
		func() (bool, error) { return queried(C.gpu_poll(d.scope, nil, e, C.int64_t(patience))) },
		func() error { return check(C.gpu_cuEventSynchronize(d.scope, e)) }))
}
