package lower

import (
	"errors"
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/library"
)

var errNotLinked = errors.New("it is not in this binary")

func (b *build) refuseCompiled(what any, why error) {
	panic(&Refusal{Pos: b.pos, Cause: why, Message: front.Spelt(fmt.Sprintf("cannot use %v: %v; use it in a %%%%native cell", what, why))})
}

// standInFor returns what cells call in place of a compiled function, or nil.
func standInFor(obj *types.Func) any {
	if standIn := library.WallClock[obj.FullName()]; standIn != nil {
		return standIn
	}
	if obj.FullName() != "time.Sleep" {
		return machine.StandIns[obj.FullName()]
	}
	return func(d time.Duration) {
		if machine.Sleep(d) {
			library.Slept(d)
		}
	}
}

// compiledFunction returns the address of the value of a compiled package's function.
func (b *build) compiledFunction(obj *types.Func, fn *ssa.Function) unsafe.Pointer {
	if standIn := standInFor(obj); standIn != nil {
		return addressOf(rtype.FuncValue(reflect.ValueOf(standIn)))
	}
	if standIn := b.loader.Registering(obj); standIn != nil {
		return addressOf(rtype.FuncValue(reflect.ValueOf(standIn)))
	}
	if len(fn.TypeArgs()) > 0 {
		return b.compiledInstance(obj, fn.TypeArgs(), fn.Signature)
	}
	v, ok := b.loader.Value(obj)
	if !ok {
		b.refuseCompiled(obj.FullName(), errNotLinked)
	}
	return addressOf(rtype.FuncValue(v))
}

// compiledMethod is compiledFunction for a method.
func (b *build) compiledMethod(obj *types.Func) unsafe.Pointer {
	if standIn := standInFor(obj); standIn != nil {
		return addressOf(rtype.FuncValue(reflect.ValueOf(standIn)))
	}
	if arguments := front.ReceiverOf(obj).TypeArgs(); arguments.Len() > 0 {
		return b.compiledInstance(obj.Origin(), slices.Collect(arguments.Types()), obj.Signature())
	}
	value := rtype.MethodValue(b.descriptor(obj.Signature().Recv().Type()), obj.Name())
	if value == nil {
		b.refuseCompiled(obj.FullName(), errNotLinked)
	}
	return addressOf(value)
}

// compiledInstance is compiledFunction for generic code. An instance has a slot,
// because it is made again when one of its arguments gains a method.
func (b *build) compiledInstance(generic *types.Func, arguments []types.Type, sig *types.Signature) unsafe.Pointer {
	before := b.instances[generic]
	for _, in := range before {
		if slices.EqualFunc(in.arguments, arguments, types.Identical) {
			return in.slot.Address()
		}
	}
	in := &instance{arguments: arguments, signature: sig}
	b.instances[generic] = append(slices.Clip(before), in)
	b.undo = append(b.undo, func() { b.instances[generic] = before })
	b.fillCompiled(generic, in)
	return in.slot.Address()
}

func (b *build) fillCompiled(generic *types.Func, in *instance) {
	// Where the declaration itself names a generic type, the loader expects its carrier.
	describe := func(declared, actual []types.Type) (list []reflect.Type) {
		for i, t := range actual {
			switch shape := types.Unalias(declared[i]); {
			case isInstance(shape):
				list = append(list, b.compiledType(types.Unalias(t).(*types.Named)))
			case isPointerToInstance(shape):
				list = append(list, reflect.PointerTo(b.compiledType(types.Unalias(elementOf(t)).(*types.Named))))
			default:
				list = append(list, b.descriptor(t))
			}
		}
		return list
	}
	declared, sig := generic.Signature(), in.signature
	v, err := b.loader.Func(generic, each(in.arguments, b.descriptor), reflect.FuncOf(
		describe(parameters(declared), parameters(sig)),
		describe(front.Values(declared.Results()), front.Values(sig.Results())), sig.Variadic()))
	if err != nil {
		b.refuseCompiled(generic.FullName(), err)
	}
	b.commit = append(b.commit, func() { in.slot.Set(rtype.FuncValue(v)) })
}

func isInstance(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.TypeArgs().Len() > 0
}

func isPointerToInstance(t types.Type) bool {
	pointer, ok := t.(*types.Pointer)
	return ok && isInstance(pointer.Elem())
}

func (b *build) compiledVariable(obj types.Object) unsafe.Pointer {
	v, ok := b.loader.Value(obj)
	if !ok {
		b.refuseCompiled(obj.Pkg().Name()+"."+obj.Name(), errNotLinked)
	}
	return v.Addr().UnsafePointer()
}
