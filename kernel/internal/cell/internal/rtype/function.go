package rtype

import (
	"go/token"
	"reflect"
	"unsafe"
)

// Jump is a function value that passes each call on to the one that To points to by then.
// A struct that starts with a Jump is a function value too, and can hold more.
type Jump struct {
	code unsafe.Pointer
	To   *unsafe.Pointer
}

// JumpCode is the first word of every Jump.
var JumpCode = jumpStart()

// JumpTo returns a Jump.
func JumpTo(to *unsafe.Pointer) Jump { return Jump{JumpCode, to} }

// IsJump reports whether a function value is a Jump.
func IsJump(fn unsafe.Pointer) bool { return *(*unsafe.Pointer)(fn) == JumpCode }

// Func is what a function value made by reflect.MakeFunc points to. The address of a copy is a function value too.
type Func struct {
	code    uintptr
	_       unsafe.Pointer
	_, _    uintptr
	typ     unsafe.Pointer
	Handler func([]reflect.Value) []reflect.Value
}

var madeFuncCode = FuncOf(reflect.TypeFor[func()]()).code

// FuncOf returns a Func of a function type, without a Handler.
func FuncOf(t reflect.Type) Func {
	return *(*Func)(FuncValue(reflect.MakeFunc(t, nil)))
}

// FuncValue returns the pointer that a variable holding the function v would hold.
func FuncValue(v reflect.Value) unsafe.Pointer {
	fn := v.Interface()
	return (*Interface)(unsafe.Pointer(&fn)).Data
}

// Unwrapped returns a function that does what f does. If reflect.MakeFunc made f, that calls
// its handler directly, which spares the work of passing arguments that there aren't.
func Unwrapped(f func()) func() {
	made := *(**Func)(unsafe.Pointer(&f))
	if made.code != madeFuncCode {
		return f
	}
	return func() { made.Handler(nil) }
}

// MethodValue returns a type's method, exported or not, as a function value whose
// first argument is the receiver. It returns nil if there is no such method.
func MethodValue(t reflect.Type, name string) unsafe.Pointer {
	h := headerOf(t)
	for _, m := range h.methods() {
		if decodeName(resolveNameOff(h, m.name)) != name {
			continue
		}
		code := m.direct
		if code == -1 && h.flags&flagDirect != 0 { // the linker kept it for interfaces only
			code = m.viaInterface
		}
		if code != -1 {
			return unsafe.Pointer(new(resolveTextOff(h, code)))
		}
	}
	return nil
}

// PrivateMethods returns the unexported methods of a compiled named type, less
// those that the linker has dropped.
func PrivateMethods(t reflect.Type) (list []Method) {
	pointer := reflect.PointerTo(t)
	h := headerOf(pointer)
	for _, m := range h.methods() {
		name := decodeName(resolveNameOff(h, m.name))
		signature, onPointer := resolveTypeOff(h, m.signature), MethodValue(pointer, name)
		if !token.IsExported(name) && signature != nil && onPointer != nil {
			list = append(list, Method{name, t.PkgPath(), FromWord(signature), MethodValue(t, name), onPointer})
		}
	}
	return list
}
