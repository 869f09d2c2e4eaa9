// Package host gives a program that hosts experiments, such as the notebook kernel,
// what it needs of package gpu beyond the public API: memory of types that exist
// only at run time, the device's health, and what is installed.
//
// Experiments have no use for this package. It is exported only because the host
// lives outside gpu/.
package host

import (
	"reflect"
	"unsafe"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/internal/bridge"
	"github.com/gpunb/gpunb/gpu/internal/cuda"
	"github.com/gpunb/gpunb/gpu/internal/profile"
	"github.com/gpunb/gpunb/gpu/text/units"
)

var internals = gpu.Internals(bridge.Key{})

// Element stands in for an element type that exists only at run time. Every method
// of a Buffer[Element] but Download works with the real type; use DownloadTo.
type Element struct{}

// Alloc is gpu.Alloc for the given element type.
func Alloc(elem reflect.Type, n int) *gpu.Buffer[Element] {
	return (*gpu.Buffer[Element])(internals.Alloc(elem, n))
}

// AllocAsync is gpu.AllocAsync for the given element type.
func AllocAsync(s *gpu.Stream, elem reflect.Type, n int) *gpu.Buffer[Element] {
	return (*gpu.Buffer[Element])(internals.AllocAsync(s, elem, n))
}

// Pinned is gpu.Pinned for the given element type. It returns the first element's address.
func Pinned(elem reflect.Type, n int) unsafe.Pointer { return internals.Pinned(elem, n) }

// Mapped is gpu.Mapped for the given element type. It returns the first element's address.
func Mapped(elem reflect.Type, n int) unsafe.Pointer { return internals.Mapped(elem, n) }

// PinnedAt describes the pinned slice that p points into, if there is one.
func PinnedAt(p unsafe.Pointer) (base unsafe.Pointer, bytes int, mapped, ok bool) {
	return internals.PinnedAt(p)
}

// Compile is gpu.Compile for text that starts at a line of the named file or cell.
func Compile(name string, line int, text string, options []string) *gpu.Module {
	return internals.Compile(name, line, text, options)
}

// CardCheck returns nil on a card. On the simulator it returns a function, which may take seconds,
// that gives the errors for which a card would refuse a source. That gives "" without NVRTC.
func CardCheck(name string, line int, text string, options []string) func() string {
	return internals.CardCheck(name, line, text, options)
}

// Fault returns the error that has made a card useless to this process, or nil.
// Like Busy and InFlight, it neither opens a device nor waits for one.
func Fault() error { return internals.Fault() }

// Busy reports whether any open device has unfinished work.
func Busy() bool { return internals.Busy() }

// Launch is a kernel's name and the line that launched it.
type Launch = bridge.Launch

// InFlight returns some of the launches in each stream that has unfinished work, and running callbacks.
func InFlight() []Launch { return internals.InFlight() }

// Allocation is a live buffer or pinned slice.
type Allocation = bridge.Allocation

// Allocations returns all that is still reachable, by cell and line. If the device
// is idle, it first releases the rest.
func Allocations() []Allocation { return internals.Allocations() }

// KeyOf returns the Key of the allocation that a buffer or slice is part of, or 0.
func KeyOf(value any) uint64 { return internals.KeyOf(value) }

// Limits returns the caps on device and pinned memory in bytes; a negative one is no cap.
func Limits() (device, pinned int64) { return internals.Limits() }

// FormatBytes returns a size such as "1.5 MiB".
//
// Deprecated: use [units.Bytes].
func FormatBytes(bytes int64) string { return units.Bytes(bytes) }

// Library says where a part of CUDA was found, or why not.
type Library = cuda.Library

// Libraries looks for "CUDA driver", "NVRTC", "CUPTI" and "CUDA headers". It loads
// each library that it finds, but opens no device.
func Libraries() []Library { return cuda.Libraries() }

// CuBLAS looks for the library that blas.MatMul calls on a card, and loads it.
func CuBLAS() Library { return cuda.CuBLAS() }

// Cards returns the name of each card, by its number. It is empty, with no error,
// where there is no driver or no card.
func Cards() ([]string, error) { return cuda.Cards() }

// Profiles returns the names of the simulator's built-in profiles.
func Profiles() []string { return profile.Names() }
