package lower

import (
	"go/types"
	"maps"
	"slices"

	"github.com/gpunb/gpunb/kernel/internal/front"
)

// A cell may declare a method of a type from an earlier cell. Every descriptor that
// lists the type's methods, or leads to one that does, must then be made again.

// retained lists the types that the world holds, with those that earlier generic code instantiates.
func (w *World) retained() []types.Type {
	list := slices.Concat(w.types.Keys(), w.methods.Keys())
	for obj := range w.scope.Objects() {
		if obj.Pkg() != nil && unitOf(obj.Pkg()) != nil {
			for _, instance := range unitOf(obj.Pkg()).Info.Instances {
				list = append(list, instance.Type)
			}
		}
	}
	return list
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
	front.Walk([]types.Type{t}, func(named *types.Named) *types.Named {
		if involved = involved || slices.Contains(extended, named.Origin()); involved || !w.DeclaredByCell(named) {
			return nil
		}
		return named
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
