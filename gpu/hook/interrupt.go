package hook

import (
	"errors"
	"sync"
	"sync/atomic"
)

// ErrInterrupted is the value that an interrupted goroutine panics with.
var ErrInterrupted = errors.New("interrupted")

// foreground is the one goroutine that an interrupt stops. Goroutines that it
// started are the user's background work, and go on.
type foreground struct {
	goroutine int64
	done      chan struct{}
	once      sync.Once
	raised    atomic.Bool
}

var current atomic.Pointer[foreground]

// Begin makes the calling goroutine the one that Interrupt stops, until end is called.
func Begin() (end func()) {
	f := &foreground{goroutine: Goroutine(), done: make(chan struct{})}
	current.Store(f)
	return func() { current.CompareAndSwap(f, nil) }
}

// Interrupt asks the goroutine that called Begin to stop. Without one it does nothing.
func Interrupt() {
	if f := current.Load(); f != nil {
		f.raised.Store(true)
		f.once.Do(func() { close(f.done) })
	}
}

// Interrupted reports whether the calling goroutine has been asked to stop.
func Interrupted() bool {
	f := current.Load()
	return f != nil && f.raised.Load() && f.goroutine == Goroutine()
}

// Poll panics with ErrInterrupted if the calling goroutine has been asked to stop.
func Poll() {
	if Interrupted() {
		panic(ErrInterrupted)
	}
}

// Done returns a channel that is closed when the calling goroutine is asked to
// stop. It is nil in a goroutine that interrupts leave alone.
func Done() <-chan struct{} {
	if f := current.Load(); f != nil && f.goroutine == Goroutine() {
		return f.done
	}
	return nil
}
