package machine

import (
	"time"
	"unsafe"
)

// DeferStack gives the handle of the frame's deferred calls. The body of a range
// over a function is a function too, and defers to the frame that encloses it.
func DeferStack(dst Reg) Step {
	return func(f *Frame) { *at[unsafe.Pointer](f, dst) = unsafe.Pointer(f) }
}

// Defer adds a call to the deferred calls whose handle is in stack.
func Defer(stack Reg, call Later) Step {
	return func(f *Frame) {
		owner := *at[*Frame](f, stack)
		owner.defers = append(owner.defers, call.evaluate(f))
	}
}

// RunDefers runs the deferred calls before a return. It sets Failed.
func RunDefers(f *Frame) { *f.failed = !f.runDefers() }

func (f *Frame) runDefers() bool {
	for len(f.defers) > 0 {
		if !f.runLastDefer(nil) {
			return false
		}
	}
	return true
}

func (f *Frame) runLastDefer(by *Failure) bool {
	last := len(f.defers) - 1
	p := f.defers[last]
	f.defers[last], f.defers = nil, f.defers[:last]
	p.deferredBy = by
	return f.thread.enter(&p.Frame, 1)
}

// unwind runs the deferred calls of a failed frame, and reports whether one recovered.
func (f *Frame) unwind() bool {
	t := f.thread
	for len(f.defers) > 0 && t.failure.Kind <= Goexited {
		failure, before := t.failure, t.cleanupEnds
		t.failure = nil
		if failure.Kind == Interrupted && before.IsZero() {
			if failure.cleanupEnds.IsZero() {
				failure.cleanupEnds = time.Now().Add(cleanupTime)
			}
			t.cleanupEnds = failure.cleanupEnds
		}
		returned := f.runLastDefer(failure)
		t.cleanupEnds = before
		switch {
		case !returned && t.failure.Kind > failure.Kind, !returned && failure.Kind == Panicked:
			// The new failure replaces the old.
		case !failure.recovered:
			t.failure = failure
		case f.runDefers():
			*f.failed = false
			f.run(f.code.Recovered)
			return true
		}
	}
	return false
}
