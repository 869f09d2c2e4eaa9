package lower

import (
	"errors"
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
	"github.com/gpunb/gpunb/kernel/internal/hostlib"
)

var errNotLinked = errors.New("it is not in this binary")

func (b *build) refuseCompiled(what any, why error) {
	panic(&Refusal{Pos: b.pos, Cause: why, Message: fmt.Sprintf("cannot use %v: %v; use it in a %%%%native cell", what, why)})
}

// compiledFunction returns a function of a compiled package as a function value.
func (b *build) compiledFunction(obj *types.Func, fn *ssa.Function) unsafe.Pointer {
	if standIn, ok := machine.StandIns[obj.FullName()]; ok {
		return rtype.FuncValue(reflect.ValueOf(standIn))
	}
	if len(fn.TypeArgs()) > 0 {
		return b.compiledInstance(obj, fn.TypeArgs(), fn.Signature)
	}
	v, ok := hostlib.Value(obj)
	if !ok {
		b.refuseCompiled(obj.FullName(), errNotLinked)
	}
	return rtype.FuncValue(v)
}

func (b *build) compiledInstance(generic *types.Func, arguments []types.Type, sig *types.Signature) unsafe.Pointer {
	v, err := hostlib.Func(generic, each(arguments, b.descriptor), b.funcType(parameters(sig), sig))
	if err != nil {
		b.refuseCompiled(generic.FullName(), err)
	}
	return rtype.FuncValue(v)
}

func (b *build) compiledMethod(obj *types.Func) unsafe.Pointer {
	if standIn, ok := machine.StandIns[obj.FullName()]; ok {
		return rtype.FuncValue(reflect.ValueOf(standIn))
	}
	if arguments := ReceiverOf(obj).TypeArgs(); arguments.Len() > 0 {
		return b.compiledInstance(obj.Origin(), slices.Collect(arguments.Types()), obj.Signature())
	}
	value := rtype.MethodValue(b.descriptor(obj.Signature().Recv().Type()), obj.Name())
	if value == nil {
		b.refuseCompiled(obj.FullName(), errNotLinked)
	}
	return value
}

func (b *build) compiledVariable(obj types.Object) unsafe.Pointer {
	v, ok := hostlib.Value(obj)
	if !ok {
		b.refuseCompiled(obj.Pkg().Name()+"."+obj.Name(), errNotLinked)
	}
	return v.Addr().UnsafePointer()
}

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
