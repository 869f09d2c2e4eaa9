package machine

import (
	"reflect"
	"unsafe"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
)

// Run-time errors are raised by doing the faulty operation in compiled Go, so
// that their types and messages are the runtime's own.

var nowhere *struct{ byte }

func checkNil(p unsafe.Pointer) {
	if p == nil {
		nowhere.byte++
	}
}

// CheckNil panics if the first word of x, a pointer, function or interface, is nil.
func CheckNil(x Reg) Step {
	return func(f *Frame) { checkNil(*at[unsafe.Pointer](f, x)) }
}

// CheckReceiver panics with a message if the pointer in x is nil.
func CheckReceiver(x Reg, message string) Step {
	return func(f *Frame) {
		if *at[unsafe.Pointer](f, x) == nil {
			panic(runtimeError(message))
		}
	}
}

// Move copies one register to another.
func Move(dst, src Reg, l *Layout) Step {
	if l.class == bytes8 {
		return func(f *Frame) { *at[uint64](f, dst) = *at[uint64](f, src) }
	}
	return func(f *Frame) { l.Copy(f.reg[dst], f.reg[src]) }
}

// Zero zeroes a register.
func Zero(dst Reg, l *Layout) Step {
	return func(f *Frame) { l.Clear(f.reg[dst]) }
}

// New allocates a variable.
func New(dst Reg, l *Layout) Step {
	return func(f *Frame) { *at[unsafe.Pointer](f, dst) = l.New() }
}

// Load is dst = *address.
func Load(dst, address Reg, l *Layout) Step {
	return func(f *Frame) {
		p := *at[unsafe.Pointer](f, address)
		checkNil(p)
		l.Copy(f.reg[dst], p)
	}
}

// Store is *address = src.
func Store(address, src Reg, l *Layout) Step {
	return func(f *Frame) {
		p := *at[unsafe.Pointer](f, address)
		checkNil(p)
		l.Copy(p, f.reg[src])
	}
}

// Transfer is *to = *from, which spares a register for a large value.
func Transfer(to, from Reg, l *Layout) Step {
	return func(f *Frame) {
		dst, src := *at[unsafe.Pointer](f, to), *at[unsafe.Pointer](f, from)
		checkNil(src)
		checkNil(dst)
		l.Copy(dst, src)
	}
}

// FieldAddress is dst = &x.field, for a pointer x.
func FieldAddress(dst, x Reg, offset uintptr) Step {
	return func(f *Frame) {
		p := *at[unsafe.Pointer](f, x)
		checkNil(p)
		*at[unsafe.Pointer](f, dst) = unsafe.Add(p, offset)
	}
}

// Field is dst = x.field, for a struct x.
func Field(dst, x Reg, offset uintptr, l *Layout) Step {
	return func(f *Frame) { l.Copy(f.reg[dst], unsafe.Add(f.reg[x], offset)) }
}

// Equal compares two structs, arrays or pointers. It sets dst to whether the
// outcome is want.
func Equal(dst, x, y Reg, l *Layout, want bool) Step {
	equal := rtype.Equal(l.Type)
	if k := l.Type.Kind(); k != reflect.Struct && k != reflect.Array {
		// A slice, map or function is only compared with nil, which its first word tells.
		equal = rtype.Equal(reflect.TypeFor[unsafe.Pointer]())
	}
	return func(f *Frame) { *at[bool](f, dst) = equal(f.reg[x], f.reg[y]) == want }
}

// Do runs a Go function.
func Do(fn func()) Step { return func(*Frame) { fn() } }
