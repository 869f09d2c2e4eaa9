package front

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"unsafe"
)

// A cell may declare a method of a type from an earlier cell, which Go forbids.
// The type stays the same type, so variables and earlier functions still fit it.

// extensible reports whether later cells may add methods to a type. Compiled code has
// fixed those of its types, but for the generic ones, which it leaves to the interpreter.
func (s *Scope) extensible(t *types.Named) bool {
	return FromCell(t.Obj()) && (!s.compiled[t.Obj().Pkg()] || t.TypeParams().Len() > 0)
}

// refuseLateMethods replaces what go/types says of such a method in a compiled cell.
func (c *Cell) refuseLateMethods() error {
	var errs []*Error
	for _, decl := range c.methods() {
		if m, ok := c.Info.Defs[decl.Name].(*types.Func); ok && c.compiled && m.Signature().Recv() != nil {
			if t := ReceiverOf(m); t != nil && FromCell(t.Obj()) && t.Obj().Pkg() != c.Package {
				errs = append(errs, c.Errorf(decl.Pos(), Unsupported, "a %%%%native cell can add methods only to its own types; declare %s in this cell", t.Obj().Name()))
			}
		}
	}
	return Join(errs)
}

// findLateMethods lists the cell's methods whose types come from earlier cells.
func (c *Cell) findLateMethods() {
	own := c.ownNames()
	c.lateMethods = slices.DeleteFunc(c.methods(), func(m *ast.FuncDecl) bool {
		d := c.lookup(ReceiverName(m))
		if c.compiled || d == nil || d.Entity != nil || own[ReceiverName(m)] {
			return true
		}
		named, ok := types.Unalias(d.Object.Type()).(*types.Named)
		return !ok || !c.scope.extensible(named) || named.TypeArgs().Len() > 0
	})
}

// addLateMethods gives them to their types, after the checks that go/types
// makes only of a package's own.
func (c *Cell) addLateMethods() {
	type key struct {
		receiver *types.Named
		name     string
	}
	seen := map[key]bool{}
	for _, decl := range c.lateMethods {
		m, _ := c.Info.Defs[decl.Name].(*types.Func)
		if m == nil || m.Name() == "_" || m.Signature().Recv() == nil || ReceiverOf(m) == nil {
			continue
		}
		t := ReceiverOf(m).Origin()
		problem := receiverProblem(t, m.Name())
		if seen[key{t, m.Name()}] {
			problem = "it is already declared in this cell"
		}
		seen[key{t, m.Name()}] = true
		if problem != "" {
			c.fail(m.Pos(), "cannot declare method %s.%s: %s", t.Obj().Name(), m.Name(), problem)
			continue
		}
		c.setMethod(t, m)
	}
}

// setMethod adds a method to a type of an earlier cell, or replaces the one of that name.
func (c *Cell) setMethod(t *types.Named, m *types.Func) {
	before := slices.Collect(t.Methods())
	after := slices.Clone(before)
	i := slices.IndexFunc(before, func(old *types.Func) bool { return old.Name() == m.Name() })
	if i >= 0 {
		after[i] = m
	} else {
		after = append(after, m)
	}
	if i < 0 || !SameMethod(before[i].Signature(), m.Signature()) {
		c.Extended = append(c.Extended, t)
	}
	set := func(methods []*types.Func) {
		// go/types can add a method but not remove one.
		field := reflect.ValueOf(t).Elem().FieldByName("methods")
		reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem().Set(reflect.ValueOf(methods))
		if t.TypeParams().Len() > 0 {
			c.scope.renewInstances(t)
		}
	}
	set(after)
	c.undo = append(c.undo, func() { set(before) })
}

// SameMethod reports whether a method that is declared again takes the earlier one's place.
func SameMethod(a, b *types.Signature) bool {
	_, aPointer := types.Unalias(a.Recv().Type()).(*types.Pointer)
	_, bPointer := types.Unalias(b.Recv().Type()).(*types.Pointer)
	return aPointer == bPointer && types.Identical(a, b)
}

// renewInstances resets a generic type's instances, which have copies of its old methods.
func (s *Scope) renewInstances(generic *types.Named) {
	var roots []types.Type
	for obj := range s.Objects() {
		roots = append(roots, obj.Type())
	}
	if s.Retained != nil {
		roots = append(roots, s.Retained()...)
	}
	var instances []*types.Named
	Walk(roots, func(named *types.Named) *types.Named {
		if named != generic && named.Origin() == generic {
			instances = append(instances, named)
		}
		if !FromCell(named.Obj()) {
			return nil
		}
		return named.Origin() // to look at an instance's methods would create them
	})
	for _, named := range instances {
		// Instantiate fails only when asked to validate.
		fresh, _ := types.Instantiate(nil, generic, slices.Collect(named.TypeArgs().Types()), false)
		reflect.ValueOf(named).Elem().Set(reflect.ValueOf(fresh).Elem())
	}
}

func receiverProblem(t *types.Named, method string) string {
	switch u := t.Underlying().(type) {
	case *types.Pointer, *types.Interface:
		return "a pointer or interface type cannot be a receiver"
	case *types.Basic:
		if u.Kind() == types.UnsafePointer {
			return "unsafe.Pointer cannot be a receiver"
		}
	case *types.Struct:
		for field := range u.Fields() {
			if field.Name() == method {
				return "a field has the same name"
			}
		}
	}
	return ""
}
