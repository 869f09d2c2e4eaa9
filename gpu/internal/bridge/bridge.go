// Package bridge has the types by which packages bench and host reach parts of package
// gpu that are no promise to users. They get there by calling gpu.Internals with a [Key].
package bridge

import (
	"github.com/gpunb/gpunb/gpu/hook"
)

// Key is a value that no code outside gpu/ can make.
type Key struct{ _ struct{} }

// Watched is what a function asked of the current device, from any goroutine.
type Watched[Stream any] struct {
	Streams []*Stream    // that were given work, in the order of first use
	Blocked bool         // it made a call that waits for the device or polls it
	Bytes   int64        // that it copied
	FLOPs   float64      // of its matrix products
	Kernels map[any]bool // the *gpu.Kernel of each launch
	Issued  int          // launches, copies and other work that it queued
}

// Macro is what -D defines.
type Macro struct{ Name, Value string }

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

// Capture says where a graph came from.
type Capture struct {
	Site   hook.Site
	Count  int      // of the cell that was running, or 0
	Memory []uint64 // the Key of each allocation that it uses
}
