package machine

import (
	"time"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
)

// cleanupTime is how long the deferred calls of an interrupted cell may take.
// They run so that locks are released and the session stays usable.
const cleanupTime = 200 * time.Millisecond

// PollOnEntry is the poll of a function, which ends any recursion. It lets a
// deferred call start, so that a cleanup is not skipped.
func PollOnEntry(f *Frame) {
	if interrupt.Raised() && (f.caller == nil || !f.caller.code.pending) {
		f.thread.poll()
	}
}

// poll stops an interrupted cell. Every loop has one, and so has every call of compiled code.
func (t *thread) poll() {
	if t.interrupted() {
		panic(interrupt.Err)
	}
}

func (t *thread) interrupted() bool {
	return interrupt.Raised() && (t.cleanupEnds.IsZero() || time.Now().After(t.cleanupEnds))
}

// stop returns a channel that is closed when a wait must give up. It is nil in
// the goroutines that interrupts leave alone.
func (t *thread) stop() <-chan struct{} {
	if t.cleanupEnds.IsZero() {
		return interrupt.Done()
	}
	late := make(chan struct{})
	time.AfterFunc(time.Until(t.cleanupEnds), func() { close(late) })
	return late
}

// stopSignal is stop for code that has no frame.
func stopSignal() <-chan struct{} {
	if !interrupt.Raised() {
		return interrupt.Done()
	}
	t, isNew := currentThread()
	if isNew {
		defer t.end()
	}
	return t.stop()
}
