package machine

import (
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
)

// Type stands for a type's descriptor. When a later cell adds a method, the type
// gets a new descriptor, because the runtime caches for good which interfaces a
// descriptor implements. Code that was lowered earlier then uses the new one.
type Type struct{ word unsafe.Pointer }

// successors has the Type of each descriptor that has been replaced.
var successors struct {
	sync.Map
	some atomic.Bool
}

// Set gives the type its descriptor.
func (t *Type) Set(descriptor reflect.Type) {
	word := rtype.Word(descriptor)
	if old := atomic.SwapPointer(&t.word, word); old != nil && old != word {
		successors.Store(old, t)
		successors.some.Store(true)
	}
}

// Descriptor returns the type's descriptor.
func (t *Type) Descriptor() reflect.Type { return rtype.FromWord(t.load()) }

func (t *Type) load() unsafe.Pointer { return atomic.LoadPointer(&t.word) }

// latest returns the descriptor that has replaced word, or else word.
func latest(word unsafe.Pointer) unsafe.Pointer {
	if successors.some.Load() {
		if t, ok := successors.Load(word); ok {
			return t.(*Type).load()
		}
	}
	return word
}

// Interface is an interface type. Nil stands for every one without methods.
type Interface = *Type

// dynamic returns an interface value as a type and its data.
func dynamic(f *Frame, x Reg, from Interface) rtype.Interface {
	v := *at[rtype.Interface](f, x)
	if v.Type != nil && from != nil {
		v.Type = (*rtype.Table)(v.Type).Type
	}
	v.Type = latest(v.Type)
	return v
}

// as returns a type and its data as a value of an interface that it implements.
func as(v rtype.Interface, to Interface) rtype.Interface {
	if v.Type != nil && to != nil {
		v.Type = unsafe.Pointer(rtype.TableOf(to.load(), v.Type, true))
	}
	return v
}

// Box converts the value in x to an interface.
func Box(dst Reg, to Interface, x Reg, t *Type, l *Layout) Step {
	if l.class == pointer {
		return func(f *Frame) {
			*at[rtype.Interface](f, dst) = as(rtype.Interface{Type: t.load(), Data: *at[unsafe.Pointer](f, x)}, to)
		}
	}
	return func(f *Frame) {
		*at[rtype.Interface](f, dst) = as(rtype.Interface{Type: t.load(), Data: l.clone(f.reg[x])}, to)
	}
}

// BoxConstant is Box for a register that never changes, which needs no copy.
func BoxConstant(dst Reg, to Interface, value unsafe.Pointer, t *Type, l *Layout) Step {
	if l.class == pointer {
		value = *(*unsafe.Pointer)(value)
	}
	return func(f *Frame) { *at[rtype.Interface](f, dst) = as(rtype.Interface{Type: t.load(), Data: value}, to) }
}

// Rebox converts one interface to another that it implements.
func Rebox(dst Reg, to Interface, x Reg, from Interface) Step {
	return func(f *Frame) { *at[rtype.Interface](f, dst) = as(dynamic(f, x, from), to) }
}

// EqualInterfaces sets dst to whether x == y has the outcome want.
func EqualInterfaces(dst, x, y Reg, of Interface, want bool) Step {
	return func(f *Frame) {
		a, b := dynamic(f, x, of), dynamic(f, y, of)
		*at[bool](f, dst) = (*(*any)(unsafe.Pointer(&a)) == *(*any)(unsafe.Pointer(&b))) == want
	}
}

// Assertion is Dst, OK = X.(Asserted). Without OK, it panics if it fails.
type Assertion struct {
	Dst, OK, X       Reg
	From             Interface
	Static, Asserted *Type
	Layout           *Layout // of the asserted type
}

func (a Assertion) conclude(f *Frame, holds bool, dynamic unsafe.Pointer) {
	if a.OK != None {
		*at[bool](f, a.OK) = holds
	} else if !holds {
		panic(rtype.AssertionError(a.Static.load(), dynamic, a.Asserted.load()))
	}
	if !holds {
		a.Layout.Clear(f.reg[a.Dst])
	}
}

// ToConcrete returns the step for a type that is no interface.
func (a Assertion) ToConcrete() Step {
	return func(f *Frame) {
		v := dynamic(f, a.X, a.From)
		holds := v.Type == a.Asserted.load()
		if holds && a.Layout.class == pointer {
			*at[unsafe.Pointer](f, a.Dst) = v.Data
		} else if holds {
			a.Layout.Copy(f.reg[a.Dst], v.Data)
		}
		a.conclude(f, holds, v.Type)
	}
}

// ToInterface returns the step for an interface type.
func (a Assertion) ToInterface(to Interface) Step {
	return func(f *Frame) {
		v := dynamic(f, a.X, a.From)
		if v.Type != nil && to != nil {
			v.Type = unsafe.Pointer(rtype.TableOf(to.load(), v.Type, a.OK == None))
		}
		*at[rtype.Interface](f, a.Dst) = v
		a.conclude(f, v.Type != nil, nil)
	}
}
