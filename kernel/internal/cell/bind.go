package cell

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"weak"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/lower"
)

// recall finds, by name, the variable or function that some code still uses and
// that fits a new declaration. Reusing it is how earlier functions see the new one.
type recall[T any] map[string][]weak.Pointer[T]

func (r recall[T]) find(name string, fits func(*T) bool) *T {
	for _, p := range slices.Backward(r[name]) {
		if v := p.Value(); v != nil && fits(v) {
			return v
		}
	}
	return nil
}

func (r recall[T]) add(name string, v *T) {
	r[name] = append(slices.DeleteFunc(r[name], func(p weak.Pointer[T]) bool { return p.Value() == nil || p.Value() == v }), weak.Make(v))
}

func (s *Session) variableFor(name string, t types.Type) *lower.Variable {
	if v := s.variables.find(name, func(v *lower.Variable) bool { return types.Identical(v.Type, t) }); v != nil {
		return v
	}
	return &lower.Variable{Name: name, Type: t}
}

func (s *Session) functionFor(name string, sig *types.Signature) *lower.Function {
	generic := sig.TypeParams().Len() > 0 // each instance is matched by its own signature
	if f := s.functions.find(name, func(f *lower.Function) bool {
		return generic && f.Generic != nil || types.Identical(f.Signature, sig)
	}); f != nil {
		return f
	}
	return &lower.Function{Signature: sig}
}

// bind returns what the cell declares, and tells lowering where each name is kept.
// Copies are the assignments that hoist added.
func (c *compilation) bind(copies []*ast.AssignStmt, restoring bool) map[string]*declaration {
	declared := map[string]*declaration{}
	scope := c.Package.Scope()
	for _, name := range scope.Names() {
		switch obj := scope.Lookup(name).(type) {
		case *types.Var:
			v := c.session.variableFor(name, obj.Type())
			if restoring && !v.Allocated() {
				v.Lost.Store(true)
			}
			declared[name] = &declaration{variable: v}
			if obj.Parent() == scope {
				v.InFile, declared[name].inFile = true, true
				c.Bindings[obj] = v
			}
		case *types.Func:
			if name != statementsName {
				declared[name] = &declaration{function: c.session.functionFor(name, obj.Signature()), signature: obj.Signature()}
				c.Bindings[obj] = declared[name].function
			}
		default:
			declared[name] = &declaration{object: obj}
		}
	}

	session := c.session
	hoisted := map[types.Object]types.Object{}
	for _, copied := range copies {
		local := c.Info.Uses[copied.Rhs[0].(*ast.Ident)]
		hoisted[local] = c.outerVariable(local, "·", declared[local.Name()].variable)
	}
	for id, obj := range c.Info.Uses {
		if global := hoisted[obj]; global != nil {
			c.Info.Uses[id] = global
		}
	}
	for _, copied := range copies {
		to, from := copied.Lhs[0].(*ast.Ident), copied.Rhs[0].(*ast.Ident)
		local, d := scope.Lookup(to.Name), declared[to.Name]
		c.Info.Uses[from] = local
		c.Info.Uses[to] = c.outerVariable(local, "·new", &lower.Declaration{
			Variable: d.variable,
			Done:     func() { session.set(d.variable.Name, d) },
		})
	}
	return declared
}

func (c *compilation) outerVariable(local types.Object, suffix string, to any) types.Object {
	obj := types.NewVar(token.NoPos, c.Outer, local.Name()+suffix, local.Type())
	c.bindOuter(obj, to)
	return obj
}
