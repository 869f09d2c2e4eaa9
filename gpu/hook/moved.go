package hook

import (
	"github.com/petermattis/goid"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/hook/interrupt"
)

// Site is a place in the user's code. It is the released form of [callsite.Site], which
// package host reports too. apidiff would count an alias as another type.
type Site callsite.Site

// String returns "In[3]:7" or "main.go:7", or "" for an unknown site.
func (s Site) String() string { return callsite.Site(s).String() }

// Mark says that the calling goroutine is at a line of a cell.
//
// Deprecated: use [callsite.Mark].
func Mark(cell, line int) { callsite.Mark(cell, line) }

// Marked returns the calling goroutine's last mark.
//
// Deprecated: use [callsite.Marked].
func Marked() Site { return Site(callsite.Marked()) }

// Here returns the user's line that led to the call.
//
// Deprecated: use [callsite.Here].
func Here() Site { return Site(callsite.Here()) }

// Goroutine returns the calling goroutine's number.
//
// Deprecated: use [goid.Get].
func Goroutine() int64 { return goid.Get() }

// ErrInterrupted is the value that an interrupted goroutine panics with.
//
// Deprecated: use [interrupt.Err].
var ErrInterrupted = interrupt.Err

// Begin makes the calling goroutine the one that Interrupt stops.
//
// Deprecated: use [interrupt.Begin].
func Begin() (end func()) { return interrupt.Begin() }

// Interrupt asks the goroutine that called Begin to stop.
//
// Deprecated: use [interrupt.Raise].
func Interrupt() { interrupt.Raise() }

// Interrupted reports whether the calling goroutine has been asked to stop.
//
// Deprecated: use [interrupt.Raised].
func Interrupted() bool { return interrupt.Raised() }

// Poll panics if the calling goroutine has been asked to stop.
//
// Deprecated: use [interrupt.Poll].
func Poll() { interrupt.Poll() }

// Done returns a channel that is closed when the calling goroutine is asked to stop.
//
// Deprecated: use [interrupt.Done].
func Done() <-chan struct{} { return interrupt.Done() }
