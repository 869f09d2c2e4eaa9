package hostlib

import (
	"go/types"
	"reflect"
)

// adapt makes a generic function of gpunb's own for type arguments that it was not
// compiled with, by calling an instance that behaves the same.
func adapt(fn *types.Func, targs []reflect.Type, sig reflect.Type) (reflect.Value, bool) {
	for _, standIn := range []func(reflect.Type) reflect.Type{sameKind, widest, boxed} {
		args := make([]reflect.Type, len(targs))
		for i, t := range targs {
			args[i] = standIn(t)
		}
		compiled := reflect.ValueOf(linkedInstance(fn, args))
		if !compiled.IsValid() || !adaptable(sig, compiled.Type()) {
			continue
		}
		return reflect.MakeFunc(sig, func(in []reflect.Value) (out []reflect.Value) {
			for i := range in {
				in[i] = convert(in[i], compiled.Type().In(i))
			}
			if sig.IsVariadic() {
				out = compiled.CallSlice(in)
			} else {
				out = compiled.Call(in)
			}
			for i := range out {
				out[i] = convert(out[i], sig.Out(i))
			}
			return out
		}), true
	}
	return reflect.Value{}, false
}

// sameKind strips the name from a named number, string or boolean, or from the
// elements of a slice of them. Values keep their layout, so slices stay shared.
func sameKind(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Slice {
		return reflect.SliceOf(sameKind(t.Elem()))
	}
	if basic, ok := predeclared[t.Kind().String()]; ok {
		return basic
	}
	return t
}

// widest is for functions of two type parameters, which are compiled for few types.
// Slices are copied, so those functions must only read them.
func widest(t reflect.Type) reflect.Type {
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Slice:
		return reflect.SliceOf(widest(t.Elem()))
	case zero.CanInt():
		return predeclared["int64"]
	case zero.CanUint():
		return predeclared["uint64"]
	}
	return sameKind(t)
}

// boxed is for functions that take any type, and likewise only read.
func boxed(reflect.Type) reflect.Type { return predeclared["any"] }

func adaptable(want, have reflect.Type) bool {
	for i := range want.NumIn() {
		if !convertible(want.In(i), have.In(i)) {
			return false
		}
	}
	for i := range want.NumOut() {
		if !convertible(want.Out(i), have.Out(i)) {
			return false
		}
	}
	return true
}

// convertible reports whether convert can go between a caller's type and the
// stand-in's, in either direction.
func convertible(own, standIn reflect.Type) bool {
	switch {
	case own.Kind() == reflect.Slice && standIn.Kind() == reflect.Slice:
		return convertible(own.Elem(), standIn.Elem())
	case own.Kind() == reflect.Func && standIn.Kind() == reflect.Func:
		return adaptable(own, standIn)
	}
	return own.ConvertibleTo(standIn)
}

func convert(v reflect.Value, t reflect.Type) reflect.Value {
	if v.Kind() == reflect.Interface && t.Kind() != reflect.Interface {
		v = v.Elem()
	}
	switch {
	case !v.IsValid():
		return reflect.Zero(t)
	case sameKind(v.Type()) == sameKind(t):
		return reinterpret(v, t)
	case t.Kind() == reflect.Slice && !v.IsNil():
		s := reflect.MakeSlice(t, v.Len(), v.Len())
		for i := range v.Len() {
			s.Index(i).Set(convert(v.Index(i), t.Elem()))
		}
		return s
	case t.Kind() == reflect.Func && !v.IsNil():
		return reflect.MakeFunc(t, func(in []reflect.Value) []reflect.Value {
			for i := range in {
				in[i] = convert(in[i], v.Type().In(i))
			}
			out := v.Call(in)
			for i := range out {
				out[i] = convert(out[i], t.Out(i))
			}
			return out
		})
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Func:
		return reflect.Zero(t)
	}
	return v.Convert(t)
}
