package rtype

import (
	"reflect"
	"runtime"
	"unsafe"
)

// The runtime offers these functions to other packages by name, so they need no linker flag.

//go:linkname addReflectOff reflect.addReflectOff
func addReflectOff(unsafe.Pointer) offset

//go:linkname resolveNameOff reflect.resolveNameOff
func resolveNameOff(in *header, name offset) unsafe.Pointer

//go:linkname resolveTypeOff reflect.resolveTypeOff
func resolveTypeOff(in *header, typ offset) unsafe.Pointer

//go:linkname resolveTextOff reflect.resolveTextOff
func resolveTextOff(in *header, code offset) unsafe.Pointer

// New allocates a zero value of the type with the given Word.
//
//go:linkname New reflect.unsafe_New
func New(typ unsafe.Pointer) unsafe.Pointer

// NewArray allocates n zero values of a type.
//
//go:linkname NewArray reflect.unsafe_NewArray
func NewArray(typ unsafe.Pointer, n int) unsafe.Pointer

// Copy copies one value of a type.
//
//go:linkname Copy reflect.typedmemmove
//go:noescape
func Copy(typ, dst, src unsafe.Pointer)

// Clear zeroes n values of a type.
//
//go:linkname Clear reflect.typedarrayclear
//go:noescape
func Clear(typ, p unsafe.Pointer, n int)

//go:linkname getitab runtime.getitab
func getitab(inter, typ unsafe.Pointer, canFail bool) *Table

// Interface is the layout of every interface value. Type is a type's Word in an
// interface without methods, and a *Table in any other.
type Interface struct{ Type, Data unsafe.Pointer }

// Table joins a type to an interface that it implements.
type Table struct {
	Interface, Type unsafe.Pointer
	_               uint32
	first           uintptr
}

// TableOf returns the table of a type for an interface with methods. If the type
// lacks one, it returns nil, or panics as a failed assertion does if must is set.
func TableOf(inter, typ unsafe.Pointer, must bool) *Table { return getitab(inter, typ, !must) }

// Method returns the function for the interface's ith method, whose first
// argument is an interface value's Data. Exported methods come first, by name.
func (t *Table) Method(i int) unsafe.Pointer {
	entry := unsafe.Add(unsafe.Pointer(&t.first), uintptr(i)*wordSize)
	if fn := stubTarget(*(*uintptr)(entry)); fn != nil {
		return fn
	}
	return entry // a function value is the address of a code pointer
}

// Word returns the address of a type's descriptor.
func Word(t reflect.Type) unsafe.Pointer { return (*Interface)(unsafe.Pointer(&t)).Data }

// FromWord is the inverse of Word.
func FromWord(word unsafe.Pointer) reflect.Type {
	var v any
	(*Interface)(unsafe.Pointer(&v)).Type = word
	return reflect.TypeOf(v)
}

// IsDirect reports whether an interface holds a value of the type in Data itself.
func IsDirect(t reflect.Type) bool { return headerOf(t).flags&flagDirect != 0 }

// HasPointers reports whether a value of the type can hold a pointer.
func HasPointers(t reflect.Type) bool { return headerOf(t).pointerBytes != 0 }

// Equal returns the == of a comparable type.
func Equal(t reflect.Type) func(a, b unsafe.Pointer) bool { return headerOf(t).equal }

// At is a quick reflect.NewAt(FromWord(typ), p).Elem().
func At(typ, p unsafe.Pointer) reflect.Value {
	const indirect, addressable = 1 << 7, 1 << 8
	v := struct {
		typ, p unsafe.Pointer
		flags  uintptr
	}{typ, p, indirect | addressable | uintptr((*header)(typ).kind)}
	return *(*reflect.Value)(unsafe.Pointer(&v))
}

// AssertionError returns the error that a failed x.(asserted) panics with.
func AssertionError(static, dynamic, asserted unsafe.Pointer) error {
	return (*runtime.TypeAssertionError)(unsafe.Pointer(&struct {
		static, dynamic, asserted unsafe.Pointer
		missingMethod             string
	}{static: static, dynamic: dynamic, asserted: asserted}))
}
