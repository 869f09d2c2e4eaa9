package machine

import (
	"reflect"
	"unsafe"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
)

// Layout says how values of a type are stored. Types that differ only in names,
// methods or what they point to share one.
type Layout struct {
	Type reflect.Type
	Size uintptr

	word     unsafe.Pointer
	class    class
	pointers bool
}

// class picks the quickest copy that keeps the collector informed.
type class uint8

const (
	other class = iota
	bytes1
	bytes4
	bytes8
	pointer
	text
	twoPointers
	slice
)

// sliceHeader is the layout of every slice.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// NewLayout returns the layout of t.
func NewLayout(t reflect.Type) *Layout {
	l := &Layout{Type: t, Size: t.Size(), word: rtype.Word(t), pointers: rtype.HasPointers(t)}
	switch {
	case !l.pointers && uintptr(t.Align()) == l.Size:
		l.class = map[uintptr]class{1: bytes1, 4: bytes4, 8: bytes8}[l.Size]
	case rtype.IsDirect(t):
		l.class = pointer
	case t.Kind() == reflect.String:
		l.class = text
	case t.Kind() == reflect.Interface:
		l.class = twoPointers
	case t.Kind() == reflect.Slice:
		l.class = slice
	}
	return l
}

// IsPointer reports whether a value is one pointer.
func (l *Layout) IsPointer() bool { return l.class == pointer }

// New allocates a zero value.
func (l *Layout) New() unsafe.Pointer { return rtype.New(l.word) }

// Copy copies the value at src to dst.
func (l *Layout) Copy(dst, src unsafe.Pointer) {
	switch l.class {
	case bytes1:
		*(*uint8)(dst) = *(*uint8)(src)
	case bytes4:
		*(*uint32)(dst) = *(*uint32)(src)
	case bytes8:
		*(*uint64)(dst) = *(*uint64)(src)
	case pointer:
		*(*unsafe.Pointer)(dst) = *(*unsafe.Pointer)(src)
	case text:
		*(*string)(dst) = *(*string)(src)
	case twoPointers:
		*(*rtype.Interface)(dst) = *(*rtype.Interface)(src)
	case slice:
		*(*sliceHeader)(dst) = *(*sliceHeader)(src)
	default:
		rtype.Copy(l.word, dst, src)
	}
}

// Clear zeroes the value at p.
func (l *Layout) Clear(p unsafe.Pointer) { rtype.Clear(l.word, p, 1) }

// At returns the value at p, addressable.
func (l *Layout) At(p unsafe.Pointer) reflect.Value { return rtype.At(l.word, p) }

// BoxedByValue reports whether compiled Go puts a value of this layout in an
// interface without taking its address.
func (l *Layout) BoxedByValue() bool {
	t := l.Type
	for t.Kind() == reflect.Struct && t.NumField() == 1 || t.Kind() == reflect.Array && t.Len() == 1 {
		if t.Kind() == reflect.Struct {
			t = t.Field(0).Type
		} else {
			t = t.Elem()
		}
	}
	small := !l.pointers && l.Size > 1 && l.Size == uintptr(t.Align())
	return small || t.Kind() == reflect.String || t.Kind() == reflect.Slice
}

func (l *Layout) clone(src unsafe.Pointer) unsafe.Pointer {
	p := l.New()
	l.Copy(p, src)
	return p
}
