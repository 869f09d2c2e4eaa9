package library

import (
	"errors"
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/front"
)

// ErrNoInstance is wrapped by the error for generic API that this binary cannot make
// for the given type arguments. The Go toolchain can.
var ErrNoInstance = errors.New("needs the Go compiler")

// A body does the work of a generic function through reflection.
type body func(c call) []reflect.Value

// call is one call of a body.
type call struct {
	in     []reflect.Value
	targs  []reflect.Type
	sig    reflect.Type
	loader *Loader
}

// bodies are keyed by path and name, as in "sync/atomic.Pointer.Load".
var bodies = map[string]body{}

// carriers make the run-time types of generic types, and have the same keys.
var carriers = map[string]func(targs []reflect.Type) reflect.Type{}

// define adds bodies for members of a package.
func define(path string, members map[string]body) {
	for name, b := range members {
		bodies[path+"."+name] = b
	}
}

// Func instantiates a generic function, or a method of a generic type, with any
// type arguments. The result has the type sig, in which a method's receiver comes
// first and generic types are as [Loader.Instance] gives them.
func (l *Loader) Func(fn *types.Func, targs []reflect.Type, sig reflect.Type) (reflect.Value, error) {
	fn = fn.Origin()
	path, name := fn.Pkg().Path(), fn.Name()
	recv := fn.Signature().Recv()
	if recv != nil {
		name = front.ReceiverOf(fn).Obj().Name() + "." + name
	}
	var compiled reflect.Value
	if recv == nil {
		compiled = reflect.ValueOf(linkedInstance(fn, targs))
	} else if m, ok := sig.In(0).MethodByName(fn.Name()); ok {
		compiled = m.Func
	}
	if compiled.IsValid() && compiled.Type() == sig {
		return compiled, nil
	}
	if b, ok := bodies[path+"."+name]; ok {
		return makeFunc(sig, func(in []reflect.Value) []reflect.Value { return b(call{in, targs, sig, l}) }), nil
	}
	if recv == nil {
		if adapted, ok := adapt(fn, targs, sig); ok {
			return adapted, nil
		}
	}
	if recv != nil && compiled.IsValid() && sameLayout(compiled.Type(), sig) {
		return reinterpret(compiled, sig), nil
	}
	v, err := l.compile(fn, targs)
	if err != nil {
		return reflect.Value{}, err
	}
	if !sameLayout(reflect.TypeOf(v), sig) {
		return reflect.Value{}, fmt.Errorf("%s is a %T, not a %s", fn.FullName(), v, sig)
	}
	return reinterpret(reflect.ValueOf(v), sig), nil
}

// sameLayout reports whether a function of one type can be called as one of the
// other. It is a check on types that differ at most by carriers.
func sameLayout(a, b reflect.Type) bool {
	same := func(x, y reflect.Type) bool { return x.Kind() == y.Kind() && x.Size() == y.Size() }
	return slices.EqualFunc(slices.Collect(a.Ins()), slices.Collect(b.Ins()), same) &&
		slices.EqualFunc(slices.Collect(a.Outs()), slices.Collect(b.Outs()), same)
}

// Instance returns the run-time type of a generic type with any type arguments. Where
// the binary lacks that very instance it gives a carrier: a type of the same layout,
// which instances with other arguments may share, and whose methods come from [Loader.Func].
func (l *Loader) Instance(generic *types.TypeName, targs []reflect.Type) (reflect.Type, error) {
	if v := linkedInstance(generic, targs); v != nil {
		return reflect.TypeOf(v).Elem(), nil
	}
	if carrier, ok := carriers[generic.Pkg().Path()+"."+generic.Name()]; ok {
		return carrier(targs), nil
	}
	v, err := l.compile(generic, targs)
	if err != nil {
		return nil, err
	}
	return reflect.TypeOf(v).Elem(), nil
}

// linkedInstance returns the symbol of an instance that is in the binary, or nil.
func linkedInstance(generic types.Object, targs []reflect.Type) any {
	if path := generic.Pkg().Path(); Linked(path) {
		return index(path)[generic.Name()+argumentList(targs)]
	}
	return nil
}

func argumentList(targs []reflect.Type) string {
	names := make([]string, len(targs))
	for i, t := range targs {
		names[i] = strings.ReplaceAll(t.String(), "interface {}", "any")
	}
	return "[" + strings.Join(names, ",") + "]"
}

// makeFunc is reflect.MakeFunc, but converts the results to their declared types.
func makeFunc(sig reflect.Type, f func(in []reflect.Value) []reflect.Value) reflect.Value {
	return reflect.MakeFunc(sig, func(in []reflect.Value) []reflect.Value {
		out := f(in)
		for i, v := range out {
			if !v.IsValid() {
				out[i] = reflect.Zero(sig.Out(i))
			} else if v.Type() != sig.Out(i) {
				out[i] = v.Convert(sig.Out(i))
			}
		}
		return out
	})
}

// results makes a body's results. A reflect.Value stands for what it holds, and nil
// for the zero value.
func results(values ...any) []reflect.Value {
	out := make([]reflect.Value, len(values))
	for i, v := range values {
		if held, ok := v.(reflect.Value); ok {
			out[i] = held
		} else {
			out[i] = reflect.ValueOf(v)
		}
	}
	return out
}

// invoke calls a function that has one result.
func invoke(f reflect.Value, args ...reflect.Value) reflect.Value { return f.Call(args)[0] }

// variable returns a new variable that holds a copy of v.
func variable(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

// reinterpret returns a copy of v as a type of the same layout.
func reinterpret(v reflect.Value, t reflect.Type) reflect.Value {
	if v.Type() == t {
		return v
	}
	return reflect.NewAt(t, variable(v).Addr().UnsafePointer()).Elem()
}

// equal is ==, with its panic for interfaces that hold what cannot be compared.
func equal(a, b reflect.Value) bool { return a.Interface() == b.Interface() }
