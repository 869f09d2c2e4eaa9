// Package bridge lets packages bench and host reach parts of package gpu that are
// no promise to users. Package gpu sets every variable when it is initialised, so
// import it too. A stream is a *gpu.Stream, and a module a *gpu.Module.
package bridge

import (
	"reflect"
	"time"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/hook"
)

// Watched is what a function asked of the current device, from any goroutine.
type Watched struct {
	Streams []any // that were given work, in the order of first use
	Blocked bool  // it made a call that waits for the device or polls it
	Bytes   int64 // that it copied
	Issued  int   // launches, copies and other work that it queued
}

// For package bench.
var (
	// Watch calls f and says what it did.
	Watch func(f func()) Watched
	// Hold keeps a stream's later work from starting until release is called. The
	// gate also opens at the timeout, and before any call that waits for the device
	// or polls it; release then reports true.
	Hold func(stream any, timeout time.Duration) (release func() (broken bool))
	// Throttled reports whether heat or power is holding the current card's clock down.
	Throttled func() bool
	// Measuring keeps garbage from being released until done is called.
	Measuring func() (done func())
	// Tidy releases garbage if enough has piled up and the device is idle. Call it outside Measuring.
	Tidy func()
)

// Launch is a kernel's name and the line that launched it.
type Launch struct {
	Kernel string
	Site   hook.Site
}

// Allocation is a live buffer or pinned slice.
type Allocation struct {
	Kind   string // "device", "pinned", "mapped", or "staging" for what Upload and Download keep
	Device string
	Type   string // of the elements
	Len    int
	Bytes  int64
	Site   hook.Site // where it was made
	Key    uint64    // what KeyOf gives for any part of it
}

// For package host, which documents them.
var (
	Alloc       func(stream any, async bool, elem reflect.Type, n int) (buffer unsafe.Pointer)
	Pin         func(elem reflect.Type, n int, mapped bool) unsafe.Pointer
	PinnedAt    func(p unsafe.Pointer) (base unsafe.Pointer, bytes int, mapped, ok bool)
	Compile     func(name string, line int, text string, options []string) (module any)
	CardCheck   func(name string, line int, text string, options []string) func() string
	Fault       func() error
	Busy        func() bool
	InFlight    func() []Launch
	Allocations func() []Allocation
	KeyOf       func(value any) uint64
	Limits      func() (device, pinned int64)
	Profiles    func() []string
)
