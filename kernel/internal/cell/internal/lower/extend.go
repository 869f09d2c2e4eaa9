package lower

import (
	"go/types"
	"maps"
	"reflect"
	"slices"
	"unsafe"
)

// A cell may declare a method of a type from an earlier cell, which Go forbids.
// The type stays the same type, so variables and earlier functions still fit it.

// SetMethod adds a method to a type of an earlier cell, or replaces the one of
// that name. Users are the types and generic functions of the session. It reports
// whether the method set has changed, and returns how to take the change back.
func (w *World) SetMethod(t *types.Named, m *types.Func, users []types.Object) (changed bool, undo func()) {
	before := slices.Collect(t.Methods())
	after := slices.Clone(before)
	if i := slices.IndexFunc(before, func(old *types.Func) bool { return old.Name() == m.Name() }); i >= 0 {
		after[i] = m
		changed = !sameMethod(before[i].Signature(), m.Signature())
	} else {
		after, changed = append(after, m), true
	}
	set := func(methods []*types.Func) {
		// go/types can add a method but not remove one.
		field := reflect.ValueOf(t).Elem().FieldByName("methods")
		reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem().Set(reflect.ValueOf(methods))
		if t.TypeParams().Len() > 0 {
			w.renewInstances(t, users)
		}
	}
	set(after)
	return changed, func() { set(before) }
}

// sameMethod reports whether two methods of one type can stand for each other.
func sameMethod(a, b *types.Signature) bool {
	_, aPointer := types.Unalias(a.Recv().Type()).(*types.Pointer)
	_, bPointer := types.Unalias(b.Recv().Type()).(*types.Pointer)
	return aPointer == bPointer && types.Identical(a, b)
}

// renewInstances resets a generic type's instances, which have copies of its old methods.
func (w *World) renewInstances(generic *types.Named, users []types.Object) {
	var instances []*types.Named
	seen := map[types.Type]bool{}
	collect := func(t types.Type) {
		w.walk(t, seen, false, func(named *types.Named) {
			if named != generic && named.Origin() == generic {
				instances = append(instances, named)
			}
		})
	}
	for _, t := range slices.Concat(w.types.Keys(), w.methods.Keys()) {
		collect(t)
	}
	for _, obj := range users {
		collect(obj.Type())
		if obj.Pkg() != nil && unitOf(obj.Pkg()) != nil {
			for _, instance := range unitOf(obj.Pkg()).Info.Instances {
				collect(instance.Type)
			}
		}
	}
	for _, named := range instances {
		// Instantiate fails only when asked to validate.
		fresh, _ := types.Instantiate(nil, generic, slices.Collect(named.TypeArgs().Types()), false)
		reflect.ValueOf(named).Elem().Set(reflect.ValueOf(fresh).Elem())
	}
}

// forget drops every descriptor that involves one of the types, and returns the
// types that now need new ones.
func (b *build) forget(extended []*types.Named) (stale []types.Type) {
	if len(extended) == 0 {
		return nil
	}
	b.types.Iterate(func(t types.Type, value any) {
		if b.involves(t, extended) {
			entry := value.(*runtimeType)
			old := entry.descriptor
			entry.descriptor = nil
			b.undo = append(b.undo, func() { entry.descriptor = old })
			stale = append(stale, t)
		}
	})
	return stale
}

func (w *World) involves(t types.Type, extended []*types.Named) (involved bool) {
	w.walk(t, map[types.Type]bool{}, true, func(named *types.Named) {
		involved = involved || slices.Contains(extended, named.Origin())
	})
	return involved
}

// remake replaces what forget has dropped, and the compiled instances that used it.
func (b *build) remake(stale []types.Type, extended []*types.Named) {
	if len(stale) == 0 {
		return
	}
	for generic, instances := range maps.Clone(b.instances) {
		for _, in := range instances {
			if slices.ContainsFunc(in.arguments, func(t types.Type) bool { return b.involves(t, extended) }) {
				b.fillCompiled(generic, in)
			}
		}
	}
	for _, t := range stale {
		b.descriptor(t)
	}
}

// walk visits the named types that t is made of. The methods of instances are
// left alone unless expand is set, since looking at them creates them.
func (w *World) walk(t types.Type, seen map[types.Type]bool, expand bool, visit func(*types.Named)) {
	if t = types.Unalias(t); seen[t] {
		return
	}
	seen[t] = true
	parts := Parts(t)
	if t, ok := t.(*types.Named); ok {
		visit(t)
		if w.DeclaredByCell(t) {
			parts = append(parts, t.Underlying())
			if !expand {
				t = t.Origin()
			}
			parts = append(parts, each(slices.Collect(t.Methods()), (*types.Func).Type)...)
		}
	}
	for _, part := range parts {
		w.walk(part, seen, expand, visit)
	}
}

// Parts returns the types that are written within a type.
func Parts(t types.Type) []types.Type {
	switch t := t.(type) {
	case *types.Named:
		return slices.Collect(t.TypeArgs().Types())
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		return []types.Type{t.Elem()}
	case *types.Struct:
		return each(slices.Collect(t.Fields()), (*types.Var).Type)
	case *types.Interface:
		return each(slices.Collect(t.Methods()), (*types.Func).Type)
	case *types.Signature:
		return append(typesOf(t.Params()), typesOf(t.Results())...)
	}
	return nil
}
