package lower

import (
	"go/types"
	"reflect"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
)

// Native is compiled declarations that enter a session.
type Native struct {
	Types     map[*types.TypeName]reflect.Type
	Methods   map[*types.Func]reflect.Value // each takes its receiver first
	Functions map[*Function]reflect.Value
	// Variables has the storage of each, or an invalid value for new storage.
	Variables map[*Variable]reflect.Value
}

// Adopt adds compiled declarations to the world. Their run-time types need only
// have the layouts of their static ones.
func (w *World) Adopt(n Native) *Refusal {
	return w.transact(func(b *build) {
		for name, t := range n.Types {
			b.native[name] = t
			b.undo = append(b.undo, func() { delete(b.native, name) })
		}
		for obj, v := range n.Methods {
			m, _ := b.methodSlot(obj)
			b.commit = append(b.commit, func() { m.slot.Set(rtype.FuncValue(v)) })
		}
		for function, v := range n.Functions {
			b.commit = append(b.commit, func() { function.slot.Set(rtype.FuncValue(v)) })
		}
		for variable, v := range n.Variables {
			if v.IsValid() {
				variable.address = v.Addr().UnsafePointer()
			}
			b.allocate(variable)
		}
	})
}

// Slot returns the addressable variable that holds a function, or else a method
// of a cell's type, with the receiver first. It is invalid if there is none.
func (w *World) Slot(obj *types.Func, function *Function) (slot reflect.Value) {
	_ = w.transact(func(b *build) {
		sig := obj.Signature()
		t := b.funcType(parameters(sig), sig)
		if function != nil {
			slot = reflect.NewAt(t, function.slot.Address()).Elem()
		} else {
			slot = reflect.NewAt(t, b.linkMethod(obj)).Elem()
		}
	})
	return slot
}

// StaticType returns the type that a cell gave to a descriptor, or nil.
func (w *World) StaticType(descriptor reflect.Type) (static types.Type) {
	w.types.Iterate(func(t types.Type, entry any) {
		if entry.(*runtimeType).descriptor == descriptor {
			static = t
		}
	})
	return static
}
