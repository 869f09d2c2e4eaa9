package cuda

// #include "calls.h"
import "C"

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// A stream counts what it is given, since CUDA has no query for a whole device:
// the device is idle when every stream that had work is.
type stream struct {
	handle      C.gpu_stream
	nonBlocking bool
	issued      atomic.Uint64
	finished    atomic.Uint64 // what issued was before the last wait or query that found it idle
	lent        atomic.Bool   // others may give it work, which is not counted
	closing     atomic.Bool   // it is destroyed once it has been seen idle

	life      sync.RWMutex // read-locked by queries that the stream's owner didn't make
	destroyed bool
}

func (d *device) stream(s driver.Stream) *stream { return (*d.streams.Load())[s] }

func (s *stream) mayBeBusy() bool {
	return s != nil && (s.issued.Load() != s.finished.Load() || s.lent.Load())
}

func (d *device) Lend(h driver.Stream) uintptr {
	s := d.stream(h)
	s.lent.Store(true)
	return handle(s.handle)
}

// queued notes the result of a call that gave the stream work.
func (s *stream) queued(result C.unsigned) error {
	s.issued.Add(1)
	return check(result)
}

func (d *device) NewStream(nonBlocking bool, priority int) (driver.Stream, error) {
	var flags C.unsigned
	if nonBlocking {
		flags = C.GPU_CU_STREAM_NON_BLOCKING
	}
	var h C.gpu_stream
	if err := check(C.gpu_cuStreamCreateWithPriority(d.scope, &h, flags, C.int(priority))); err != nil {
		return 0, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	streams := d.reap()
	i := slices.Index(streams, nil)
	if i < 0 {
		i, streams = len(streams), append(streams, nil)
	}
	streams[i] = &stream{handle: h, nonBlocking: nonBlocking}
	d.streams.Store(&streams)
	return driver.Stream(i), nil
}

func (d *device) DestroyStream(s driver.Stream) error {
	d.stream(s).closing.Store(true)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.streams.Store(new(d.reap()))
	return nil
}

// reap destroys the closing streams that are idle, and returns a copy of the table without them.
func (d *device) reap() []*stream {
	streams := slices.Clone(*d.streams.Load())
	for i, s := range streams {
		if s == nil || !s.closing.Load() || !s.life.TryLock() {
			continue
		}
		if C.gpu_cuStreamQuery(d.scope, s.handle) == 0 {
			C.gpu_cuStreamDestroy_v2(d.scope, s.handle)
			s.destroyed, streams[i] = true, nil
		}
		s.life.Unlock()
	}
	return streams
}

func (d *device) QueryStream(s driver.Stream) (bool, error) {
	return d.asked(d.pollStream(d.stream(s), 0))
}

func (d *device) Idle() (bool, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.capturing > 0 {
		return false, nil
	}
	return d.pollStreams(true, 0)
}
