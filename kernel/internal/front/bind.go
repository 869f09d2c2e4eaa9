package front

import (
	"go/ast"
	"go/token"
	"go/types"
)

// bind finds what the cell declares, and the entity of each variable and function.
// Copies are the assignments that hoist added.
func (c *Cell) bind(copies []*ast.AssignStmt) {
	c.Main = c.Info.Defs[c.function.Name].(*types.Func)
	c.Declared, c.Hoisted = map[string]*Declaration{}, map[types.Object]*Declaration{}
	scope := c.Package.Scope()
	for _, name := range scope.Names() {
		obj := scope.Lookup(name)
		if obj == c.Main || c.Unchanged[name] {
			continue
		}
		d := c.scope.NewDeclaration(obj)
		if d.Entity != nil {
			c.Entities[obj], d.InFile = d.Entity, obj.Parent() == scope
		}
		if name != "main" || !c.compiled { // which runs once, and is gone
			c.Declared[name] = d
		}
	}

	outer := func(local types.Object, suffix string) types.Object {
		obj := types.NewVar(token.NoPos, c.Outer, local.Name()+suffix, local.Type())
		c.Outer.Scope().Insert(obj)
		c.Entities[obj] = c.Entities[local]
		return obj
	}
	hoisted := map[types.Object]types.Object{}
	for _, copied := range copies {
		local := c.Info.Uses[copied.Rhs[0].(*ast.Ident)]
		hoisted[local] = outer(local, "·")
	}
	for id, obj := range c.Info.Uses {
		if global := hoisted[obj]; global != nil {
			c.Info.Uses[id] = global
		}
	}
	for _, copied := range copies {
		to, from := copied.Lhs[0].(*ast.Ident), copied.Rhs[0].(*ast.Ident)
		local := scope.Lookup(to.Name)
		c.Info.Uses[from], c.Info.Uses[to] = local, outer(local, "·new")
		c.Hoisted[c.Info.Uses[to]] = c.Declared[to.Name]
	}
}
