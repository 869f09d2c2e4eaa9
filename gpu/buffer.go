package gpu

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// Buffer is an array in device memory, or a part of one. T is a number, a bool, or
// an array or struct of those.
//
// The memory is released some time after the buffer and all its slices have
// become unreachable, at a moment when the device is idle.
type Buffer[T any] struct{ v view }

// A view is what a Buffer holds, whatever its type. The notebook makes buffers of
// types that exist only at run time, so nothing but Download may depend on T.
type view struct {
	alloc  *allocation
	elem   *element
	offset int64 // in bytes
	n      int
	cut    *cut // set for a pipeline's chunk
}

// deviceMemory is a *Buffer or a *Symbol.
type deviceMemory interface{ memory() *view }

func (b *Buffer[T]) memory() *view { return (*view)(unsafe.Pointer(b)) }

// Alloc returns n elements of device memory, as cudaMalloc does. Their values are undefined.
func Alloc[T any](n int) *Buffer[T] {
	return &Buffer[T]{allocate("Alloc", nil, reflect.TypeFor[T](), n)}
}

// AllocAsync is like Alloc, but takes the memory from a pool in the stream's
// order, as cudaMallocAsync does. Another stream must wait for an event of s before
// it uses the buffer. [Stream.FreeAsync] gives it back without stalling anything.
func AllocAsync[T any](s *Stream, n int) *Buffer[T] {
	return &Buffer[T]{allocateAsync(s, reflect.TypeFor[T](), n)}
}

// Upload returns a new buffer that holds a copy of xs; see [Buffer.Upload].
func Upload[T any](xs []T) *Buffer[T] {
	b := &Buffer[T]{allocate("Upload", nil, reflect.TypeFor[T](), len(xs))}
	b.Upload(xs)
	return b
}

// Len returns the number of elements.
func (b *Buffer[T]) Len() int { return b.memory().len() }

// Bytes returns the size of the elements in bytes.
func (b *Buffer[T]) Bytes() int64 { return b.memory().bytes() }

// Slice returns the elements from lo up to hi. It shares b's memory.
func (b *Buffer[T]) Slice(lo, hi int) *Buffer[T] {
	return &Buffer[T]{(*view)(unsafe.Pointer(b)).slice(lo, hi)}
}

// Upload copies a slice of the buffer's length and type into it. It runs in the
// default stream and waits, as [Copy] does, but moves a large pageable slice several
// times faster: many goroutines pass it through pinned memory.
func (b *Buffer[T]) Upload(src any) { transfer("Upload", b, src, driver.HostToDevice) }

// DownloadTo copies the buffer into a slice of its length and type, in the manner of [Buffer.Upload].
func (b *Buffer[T]) DownloadTo(dst any) { transfer("Download", dst, b, driver.DeviceToHost) }

// Download returns a copy of the buffer as a new slice, in the manner of [Buffer.Upload].
func (b *Buffer[T]) Download() []T {
	v := b.memory()
	v.mustExist("Download")
	if v.n == 0 {
		b.DownloadTo([]T{})
		return []T{}
	}
	xs := unsafe.Slice((*T)(uncleared("Download", v.bytes())), v.n)
	b.DownloadTo(xs)
	return xs
}

// Free releases the memory now, as cudaFree does: it first waits for all work on
// the device. The buffer must be whole, not a slice of part of one. Any later use of
// it or of its slices is an error, except another Free.
func (b *Buffer[T]) Free() { b.memory().free() }

// String describes the buffer. If that needs no wait it adds the first and last values, and
// otherwise says why not. It never reads the device during a timing, a trace or a capture.
func (b *Buffer[T]) String() string { return b.memory().String() }

func (v *view) mustExist(op string) {
	if v == nil || v.alloc == nil {
		panic(invalid(op, "the buffer is nil; make one with gpu.Alloc or gpu.Upload"))
	}
}

func (v *view) len() int {
	if v == nil {
		return 0
	}
	return v.n
}

func (v *view) bytes() int64 {
	if v.len() == 0 {
		return 0
	}
	return int64(v.n) * int64(v.elem.size)
}

func (v *view) ptr() driver.Ptr { return v.alloc.ptr + driver.Ptr(v.offset) }

func (v *view) slice(lo, hi int) view {
	v.mustExist("Slice")
	switch {
	case v.alloc.retired():
		panic(invalid("Slice", "the buffer has been freed; allocate it again"))
	case lo < 0 || hi < lo || hi > v.n:
		panic(invalid("Slice", "[%d:%d] is out of range for a buffer of %d elements", lo, hi, v.n))
	}
	return view{alloc: v.alloc, elem: v.elem, offset: v.offset + int64(lo)*int64(v.elem.size), n: hi - lo}
}

func (v *view) String() string {
	switch {
	case v == nil || v.alloc == nil:
		return "nil buffer"
	case v.alloc.retired():
		return fmt.Sprintf("freed buffer of %d %s", v.n, v.elem.name)
	}
	return fmt.Sprintf("buffer of %d %s (%s) on %s%s", v.n, v.elem.name, units.Bytes(v.bytes()), v.alloc.d.name, v.preview())
}
