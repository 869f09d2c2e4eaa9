// Package stub writes the API of type-checked packages as Go declarations with no
// bodies. Checking those declarations gives back equivalent packages, with no
// toolchain, and as text they can be read, compared and merged.
package stub

import (
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/front"
)

// Set is the exported API of some packages, and every type that it mentions.
type Set struct {
	// Doc returns the doc comment of an object, or of the package for a nil object.
	// It may be nil.
	Doc func(pkg *types.Package, key string) string

	objects map[*types.Package]map[types.Object]bool
	sealed  map[string]bool // by Id: the unexported methods of interfaces
}

// Collect gathers the API of roots.
func Collect(roots ...*types.Package) *Set {
	s := &Set{objects: map[*types.Package]map[types.Object]bool{}, sealed: map[string]bool{}}
	// What a type must keep depends on which interfaces are sealed, and keeping
	// more can reveal more of them.
	for known := -1; known != len(s.sealed); {
		known = len(s.sealed)
		clear(s.objects)
		for _, pkg := range roots {
			if s.objects[pkg] == nil {
				s.objects[pkg] = map[types.Object]bool{}
			}
			for _, name := range pkg.Scope().Names() {
				if obj := pkg.Scope().Lookup(name); offered(obj) {
					s.add(obj)
				}
			}
		}
	}
	return s
}

// offered reports whether a declaration is API. A function that takes gpunb's internal key is not.
func offered(obj types.Object) bool {
	f, ok := obj.(*types.Func)
	return obj.Exported() && (!ok || !strings.Contains(f.Signature().Params().String(), "/internal/bridge.Key"))
}

// Packages lists the packages that have declarations in s, by path.
func (s *Set) Packages() []*types.Package {
	return slices.SortedFunc(maps.Keys(s.objects), func(a, b *types.Package) int {
		return strings.Compare(a.Path(), b.Path())
	})
}

// Objects lists the declarations of pkg that are in s, by name.
func (s *Set) Objects(pkg *types.Package) []types.Object {
	return slices.SortedFunc(maps.Keys(s.objects[pkg]), func(a, b types.Object) int {
		return strings.Compare(a.Name(), b.Name())
	})
}

func (s *Set) add(obj types.Object) {
	pkg := obj.Pkg()
	if pkg == nil || pkg == types.Unsafe || s.objects[pkg][obj] {
		return
	}
	if s.objects[pkg] == nil {
		s.objects[pkg] = map[types.Object]bool{}
	}
	s.objects[pkg][obj] = true
	if _, ok := obj.(*types.TypeName); !ok {
		s.reach(obj.Type())
		return
	}
	switch t := obj.Type().(type) {
	case *types.Alias:
		s.reachParams(t.TypeParams())
		s.reach(t.Rhs())
	case *types.Named:
		s.reachParams(t.TypeParams())
		if st, ok := t.Underlying().(*types.Struct); ok {
			for f := range st.Fields() {
				if s.keepsField(f) {
					s.reach(f.Type())
				}
			}
		} else {
			s.reach(t.Underlying())
		}
		for m := range t.Methods() {
			if s.keepsMethod(m) {
				s.reach(m.Type())
			}
		}
	}
}

func (s *Set) keepsMethod(m types.Object) bool { return m.Exported() || s.sealed[m.Id()] }

// keepsField reports whether other packages can see a field or see through it.
// The rest count only for the struct's layout.
func (s *Set) keepsField(f *types.Var) bool {
	return f.Exported() || f.Embedded() && s.promotes(f.Type(), map[types.Type]bool{})
}

func (s *Set) promotes(t types.Type, seen map[types.Type]bool) bool {
	if p, ok := t.(*types.Pointer); ok {
		t = p.Elem()
	}
	if seen[t] {
		return false
	}
	seen[t] = true
	for _, recv := range []types.Type{t, types.NewPointer(t)} {
		for m := range types.NewMethodSet(recv).Methods() {
			if s.keepsMethod(m.Obj()) {
				return true
			}
		}
	}
	if st, ok := t.Underlying().(*types.Struct); ok {
		for f := range st.Fields() {
			if f.Exported() || f.Embedded() && s.promotes(f.Type(), seen) {
				return true
			}
		}
	}
	return false
}

func (s *Set) reachParams(params *types.TypeParamList) {
	for p := range params.TypeParams() {
		s.reach(p.Constraint())
	}
}

func (s *Set) reach(t types.Type) {
	switch t := t.(type) {
	case *types.Named, *types.Alias:
		if obj := t.(interface{ Obj() *types.TypeName }).Obj(); obj.Pkg() != nil { // an instance has an object of its own
			s.add(obj.Pkg().Scope().Lookup(obj.Name()))
		}
	case *types.Signature:
		s.reachParams(t.TypeParams())
	case *types.Interface:
		for m := range t.ExplicitMethods() {
			if !m.Exported() {
				s.sealed[m.Id()] = true
			}
			s.reach(m.Type())
		}
		for e := range t.EmbeddedTypes() {
			s.reach(e)
		}
		return // the methods that it embeds come with those
	case *types.Union:
		for term := range t.Terms() {
			s.reach(term.Type())
		}
	}
	for _, part := range front.Within(t) {
		s.reach(part)
	}
}
