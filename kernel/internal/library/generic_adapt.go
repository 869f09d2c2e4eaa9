package library

import (
	"go/types"
	"reflect"
)

// adapt makes a generic function of gpunb's own for named types such as a cell's
// `type Celsius float32`, from its instance for their underlying types.
func adapt(fn *types.Func, targs []reflect.Type, sig reflect.Type) (reflect.Value, bool) {
	args := make([]reflect.Type, len(targs))
	for i, t := range targs {
		args[i] = sameKind(t)
	}
	compiled := reflect.ValueOf(linkedInstance(fn, args))
	if !compiled.IsValid() || !sameLayout(compiled.Type(), sig) {
		return reflect.Value{}, false
	}
	return reinterpret(compiled, sig), true
}

// sameKind strips the name from a named number, string or boolean.
func sameKind(t reflect.Type) reflect.Type {
	if basic, ok := predeclared[t.Kind().String()]; ok {
		return basic
	}
	return t
}
