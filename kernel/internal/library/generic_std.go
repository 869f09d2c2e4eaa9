package library

import (
	"errors"
	"hash/maphash"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"unique"
	"unsafe"
	"weak"
)

// opaque is the type argument of carriers that only ever hold its address.
type opaque struct{ _ *byte }

func address(p reflect.Value) *opaque { return (*opaque)(p.UnsafePointer()) }

// pointer returns p as a pointer to the call's type argument.
func (c call) pointer(p *opaque) []reflect.Value {
	return results(reflect.NewAt(c.targs[0], unsafe.Pointer(p)))
}

func carrier[T any]([]reflect.Type) reflect.Type { return reflect.TypeFor[T]() }

// The generic API of the standard library outside cmp, iter, maps and slices.
func init() {
	once := func(c call) []reflect.Value {
		get := sync.OnceValue(func() []reflect.Value { return c.in[0].Call(nil) })
		return results(makeFunc(c.sig.Out(0), func([]reflect.Value) []reflect.Value { return slices.Clone(get()) }))
	}
	define("sync", map[string]body{"OnceValue": once, "OnceValues": once})

	carriers["sync/atomic.Pointer"] = carrier[atomic.Pointer[opaque]]
	cell := func(c call) *atomic.Pointer[opaque] { return (*atomic.Pointer[opaque])(c.in[0].UnsafePointer()) }
	define("sync/atomic", map[string]body{
		"Pointer.Load":  func(c call) []reflect.Value { return c.pointer(cell(c).Load()) },
		"Pointer.Store": func(c call) []reflect.Value { cell(c).Store(address(c.in[1])); return nil },
		"Pointer.Swap":  func(c call) []reflect.Value { return c.pointer(cell(c).Swap(address(c.in[1]))) },
		"Pointer.CompareAndSwap": func(c call) []reflect.Value {
			return results(cell(c).CompareAndSwap(address(c.in[1]), address(c.in[2])))
		},
	})

	carriers["weak.Pointer"] = carrier[weak.Pointer[opaque]]
	define("weak", map[string]body{
		"Make":          func(c call) []reflect.Value { return results(weak.Make(address(c.in[0]))) },
		"Pointer.Value": func(c call) []reflect.Value { return c.pointer(c.in[0].Interface().(weak.Pointer[opaque]).Value()) },
	})

	carriers["unique.Handle"] = carrier[unique.Handle[any]]
	define("unique", map[string]body{
		"Make":         func(c call) []reflect.Value { return results(unique.Make(c.in[0].Interface())) },
		"Handle.Value": func(c call) []reflect.Value { return results(c.in[0].Interface().(unique.Handle[any]).Value()) },
	})

	define("errors", map[string]body{"AsType": func(c call) []reflect.Value {
		target := reflect.New(c.targs[0])
		err, _ := c.in[0].Interface().(error)
		ok := errors.As(err, target.Interface())
		return results(target.Elem(), ok)
	}})

	define("math/rand/v2", map[string]body{"N": func(c call) []reflect.Value {
		if c.in[0].CanInt() {
			return results(rand.N(c.in[0].Int()))
		}
		return results(rand.N(c.in[0].Uint()))
	}})

	define("hash/maphash", map[string]body{
		"Comparable": func(c call) []reflect.Value {
			return results(maphash.Comparable(c.in[0].Interface().(maphash.Seed), c.in[1].Interface()))
		},
		"WriteComparable": func(c call) []reflect.Value {
			maphash.WriteComparable(c.in[0].Interface().(*maphash.Hash), c.in[1].Interface())
			return nil
		},
	})

	define("reflect", map[string]body{
		"TypeFor": func(c call) []reflect.Value { return results(c.targs[0]) },
		"TypeAssert": func(c call) []reflect.Value {
			held, _ := reflect.TypeAssert[any](c.in[0].Interface().(reflect.Value))
			t, want := reflect.TypeOf(held), c.targs[0]
			if t == want || t != nil && want.Kind() == reflect.Interface && t.Implements(want) {
				return results(reflect.ValueOf(held), true)
			}
			return results(nil, false)
		},
	})
}
