package rtype

import (
	"go/token"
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
