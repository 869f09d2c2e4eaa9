package inject

import (
	"maps"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/streams"
)

// The handles that stand for the two default streams, and the flag of a stream that doesn't block.
const (
	legacyStream    = 1
	perThreadStream = 2
	nonBlocking     = 1
)

// handles numbers a process's streams and events, whose handles the driver uses again.
type handles struct {
	streams  []record.Stream // the one with ID i is at i-1
	byHandle map[streamKey]int
	events   map[uint64]int
	made     int // events

	// The streams that are being captured and the events recorded in them, each with the stream that began it.
	capturing, captured map[int]int
}

type streamKey struct{ handle, thread uint64 }

func newHandles() *handles {
	return &handles{byHandle: map[streamKey]int{}, events: map[uint64]int{}, capturing: map[int]int{}, captured: map[int]int{}}
}

func (h *handles) newStream(key streamKey, flags, priority uint64) int {
	id := len(h.streams) + 1
	h.streams = append(h.streams, record.Stream{ID: id, NonBlocking: flags&nonBlocking != 0, Priority: int(int16(priority))})
	h.byHandle[key] = id
	return id
}

// stream takes one whose making wasn't seen to be blocking, as a thread's default stream is.
func (h *handles) stream(handle, thread uint64, f function) int {
	key := streamKey{handle: handle}
	switch {
	case handle == perThreadStream, handle == 0 && f.perThread:
		key = streamKey{perThreadStream, thread}
	case handle <= legacyStream:
		return streams.Default
	}
	if id, ok := h.byHandle[key]; ok {
		return id
	}
	return h.newStream(key, 0, 0)
}

func (h *handles) event(handle uint64) int {
	if h.events[handle] == 0 {
		h.made++
		h.events[handle] = h.made
	}
	return h.events[handle]
}

// inCapture follows a capture from stream to stream, and reports whether a call only added to one.
func (h *handles) inCapture(c *record.Call) bool {
	origin, in := h.capturing[c.Stream]
	switch c.Kind {
	case record.RecordEvent:
		if delete(h.captured, c.Event); in {
			h.captured[c.Event] = origin
		}
	case record.WaitEvent:
		if origin, joins := h.captured[c.Event]; joins {
			h.capturing[c.Stream], in = origin, true
		}
	case record.Issue, record.Replay:
	default:
		return false
	}
	return in
}

func (h *handles) endCapture(stream int) {
	began := func(_, origin int) bool { return origin == stream }
	maps.DeleteFunc(h.capturing, began)
	maps.DeleteFunc(h.captured, began)
}
