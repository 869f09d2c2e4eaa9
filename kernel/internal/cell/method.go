package cell

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/lower"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
)

// findLateMethods lists the cell's methods whose types come from earlier cells.
func (c *compilation) findLateMethods() {
	own := c.ownNames()
	c.lateMethods = slices.DeleteFunc(c.methods(), func(m *ast.FuncDecl) bool {
		d := c.lookup(receiverName(m))
		if d == nil || d.object == nil || own[receiverName(m)] {
			return true
		}
		named, ok := types.Unalias(d.object.Type()).(*types.Named)
		return !ok || !c.session.world.DeclaredByCell(named) || named.TypeArgs().Len() > 0
	})
}

// addLateMethods gives them to their types, after the checks that go/types
// makes only of a package's own.
func (c *compilation) addLateMethods() {
	type key struct {
		receiver *types.Named
		name     string
	}
	seen := map[key]bool{}
	for _, decl := range c.lateMethods {
		m, _ := c.Info.Defs[decl.Name].(*types.Func)
		if m == nil || m.Name() == "_" || m.Signature().Recv() == nil || lower.ReceiverOf(m) == nil {
			continue
		}
		t := lower.ReceiverOf(m).Origin()
		problem := receiverProblem(t, m.Name())
		if seen[key{t, m.Name()}] {
			problem = "it is already declared in this cell"
		}
		seen[key{t, m.Name()}] = true
		if problem != "" {
			c.errors = append(c.errors, c.errorf(m.Pos(), CompileError, "cannot declare method %s.%s: %s", t.Obj().Name(), m.Name(), problem))
			continue
		}
		var users []types.Object
		if t.TypeParams().Len() > 0 {
			users = c.session.objects()
		}
		changed, undo := c.session.world.SetMethod(t, m, users)
		c.undo = append(c.undo, undo)
		if changed {
			c.extended = append(c.extended, t)
		}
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

// renewValues lets the values that are already in interfaces have the methods that their types have gained.
func (s *Session) renewValues() {
	var variables []reflect.Value
	for _, d := range s.names {
		if d.variable != nil && d.variable.Value().IsValid() {
			variables = append(variables, d.variable.Value())
		}
	}
	machine.Renew(variables, lower.PackagePath)
}
