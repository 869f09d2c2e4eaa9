// Package interrupt stops one goroutine, the one that runs a cell, wherever it is:
// in a loop of interpreted code, or waiting for the device.
//
// The kernel's worker calls [Begin] before a cell and [Raise] when the user presses
// stop. Loops call [Poll], and waits select on [Done]; either ends in a panic with
// [Err], which the worker recovers.
//
// Like its parent, this package serves gpunb's own kernel.
package interrupt

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/petermattis/goid"
)

// Err is the value that an interrupted goroutine panics with.
var Err = errors.New("interrupted")

// foreground is the one goroutine that an interrupt stops. Goroutines that it
// started are the user's background work, and go on.
type foreground struct {
	goroutine int64
	done      chan struct{}
	once      sync.Once
	raised    atomic.Bool
}

var current atomic.Pointer[foreground]

// Begin makes the calling goroutine the one that Raise stops, until end is called.
func Begin() (end func()) {
	f := &foreground{goroutine: goid.Get(), done: make(chan struct{})}
	current.Store(f)
	changed()
	return func() {
		current.CompareAndSwap(f, nil)
		changed()
	}
}

var watchers struct {
	sync.Mutex
	list    []func(pending bool)
	pending bool
}

// Watch has f told whenever an interrupt is raised, and when its goroutine has ended.
// It serves code that has no time to ask [Raised].
func Watch(f func(pending bool)) {
	watchers.Lock()
	defer watchers.Unlock()
	watchers.list = append(watchers.list, f)
}

func changed() {
	watchers.Lock()
	defer watchers.Unlock()
	f := current.Load()
	if pending := f != nil && f.raised.Load(); pending != watchers.pending {
		watchers.pending = pending
		for _, watcher := range watchers.list {
			watcher(pending)
		}
	}
}

// Raise asks the goroutine that called Begin to stop. Without one it does nothing.
func Raise() {
	if f := current.Load(); f != nil {
		f.raised.Store(true)
		changed()
		f.once.Do(func() { close(f.done) })
	}
}

// Raised reports whether the calling goroutine has been asked to stop.
func Raised() bool {
	f := current.Load()
	return f != nil && f.raised.Load() && f.goroutine == goid.Get()
}

// Poll panics with Err if the calling goroutine has been asked to stop.
func Poll() {
	if Raised() {
		panic(Err)
	}
}

// Done returns a channel that is closed when the calling goroutine is asked to
// stop. It is nil in a goroutine that interrupts leave alone.
func Done() <-chan struct{} {
	if f := current.Load(); f != nil && f.goroutine == goid.Get() {
		return f.done
	}
	return nil
}
