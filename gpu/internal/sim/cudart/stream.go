package cudart

import (
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

type stream struct {
	record.Stream
	handle  driver.Stream
	capture *capture
	tail    []*node // in a capture, what its next node follows
}

// mostStreams is far above what a card can use, and stops a runaway loop.
const mostStreams = 1 << 14

func (t *thread) stream(h handle) *stream {
	const legacy, perThread = 1, 2
	switch {
	case h == perThread || h == 0 && t.source.StreamPerThread:
		if t.ownStream == nil {
			t.ownStream = t.newStream(false, 0)
		}
		return t.ownStream
	case h == 0 || h == legacy:
		return t.legacy
	}
	return lookUp[*stream](t, h, invalidHandle, "stream")
}

func (t *thread) newStream(nonBlocking bool, priority int) *stream {
	if t.liveStreams == mostStreams {
		refuse("the program has %d streams, which is the simulator's limit; reuse some, or destroy them", mostStreams)
	}
	t.streams, t.liveStreams = t.streams+1, t.liveStreams+1
	s := &stream{Stream: record.Stream{ID: t.streams, NonBlocking: nonBlocking, Priority: min(max(priority, t.props.GreatestPriority), t.props.LeastPriority)}}
	s.handle, _ = t.dev.NewStream(nonBlocking, s.Priority) // which never fails
	return s
}

func (t *thread) createStream(p address, flags uint32, priority int32) {
	t.need(p)
	check(flags < 2, "the flags must be cudaStreamDefault or cudaStreamNonBlocking")
	t.create(p, t.newStream(flags == 1, int(priority)))
}

func (t *thread) destroyStream(h handle) {
	s := lookUp[*stream](t, h, invalidHandle, "stream")
	delete(t.objects, h)
	t.liveStreams--
	t.dev.ForgetStream(s.handle)
}

// setStreamAttribute checks a window of the L2 cache, which the model leaves out.
func (t *thread) setStreamAttribute(h handle, attribute uint32, from address) {
	const accessPolicyWindow = 1
	var window struct {
		Start, Bytes uint64
		HitRatio     float32
	}
	if t.stream(h); attribute == accessPolicyWindow {
		t.get(&window, from)
		check(window.HitRatio >= 0 && window.HitRatio <= 1, "the hit ratio must be from 0 to 1")
	}
}

// awaited returns a stream that the host is about to wait for, or to ask about.
func (t *thread) awaited(h handle) *stream {
	s := t.streamForWork(h)
	if s.capture != nil {
		t.spoil([]*capture{s.capture}, captureUnsupported, "the stream is being captured, so it has no work to wait for")
	}
	t.refuseDuringCapture()
	return s
}

func (t *thread) synchronizeStream(h handle) {
	s := t.awaited(h)
	t.waits(s.ID)
	t.device(func() error { return t.dev.SyncStream(s.handle, nil) })
	t.note(record.Call{Kind: record.SyncStream}, s)
}

func (t *thread) queryStream(h handle) {
	s := t.awaited(h)
	if t.poll(func() (bool, error) { return t.dev.QueryStream(s.handle) }) {
		t.waits(s.ID)
		t.note(record.Call{Kind: record.SyncStream}, s)
	} else {
		t.note(record.Call{Kind: record.Poll}, s)
	}
}

// poll makes a query. Its "not ready" is a result, and never becomes the last error.
func (t *thread) poll(query func() (bool, error)) (done bool) {
	t.device(func() (err error) {
		done, err = query()
		return err
	})
	if !done {
		t.result = notReady
	}
	return done
}
