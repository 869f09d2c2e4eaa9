package rtype

import (
	"reflect"
	"unsafe"
)

// Func is what a function value made by reflect.MakeFunc points to. A struct
// that starts with a copy of one is a function value too, and can hold more.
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

// HandlerCode returns the code of the function value's Handler, or 0 if it is no Func.
func HandlerCode(fn unsafe.Pointer) uintptr {
	if *(*uintptr)(fn) != madeFuncCode {
		return 0
	}
	return **(**uintptr)(unsafe.Pointer(&(*Func)(fn).Handler))
}

// MethodValue returns a type's method, exported or not, as a function value whose
// first argument is the receiver. It returns nil if there is no such method.
func MethodValue(t reflect.Type, name string) unsafe.Pointer {
	h := headerOf(t)
	for _, m := range h.methods() {
		if decodeName(resolveNameOff(h, m.name)) == name && m.direct != -1 {
			code := resolveTextOff(h, m.direct)
			return unsafe.Pointer(&code)
		}
	}
	return nil
}
