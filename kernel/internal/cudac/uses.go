package cudac

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// uses says where a function's variables may change, after their declarations.
type uses struct {
	written map[*types.Var][]token.Pos
	exposed map[*types.Var]bool // to pointers, or to the writes of a lambda
	gotos   map[types.Object][]token.Pos
}

// variable returns the variable that a node names, or nil.
func (f *function) variable(n ast.Node) *types.Var {
	if id, ok := n.(*ast.Ident); ok {
		if v, ok := f.Info.ObjectOf(id).(*types.Var); ok && !v.IsField() {
			return v
		}
	}
	return nil
}

// holder returns the variable that e is a part of, or nil if e lies behind a pointer or a slice.
func (f *function) holder(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		if s := f.Info.Selections[e]; s != nil && !s.Indirect() {
			return f.holder(e.X)
		}
	case *ast.IndexExpr:
		if has[*types.Array](f.typeOf(e.X)) {
			return f.holder(e.X)
		}
	}
	return f.variable(ast.Unparen(e))
}

// stable reports whether a variable keeps its value while a node runs.
func (f *function) stable(v *types.Var, n ast.Node) bool {
	return v != nil && !f.exposed[v] && !slices.ContainsFunc(f.written[v], func(pos token.Pos) bool { return contains(n, pos) })
}

func (f *function) findUses() {
	f.uses = uses{map[*types.Var][]token.Pos{}, map[*types.Var]bool{}, map[types.Object][]token.Pos{}}
	ast.PreorderStack(f.Decl, nil, func(n ast.Node, stack []ast.Node) bool {
		write := func(targets ...ast.Expr) {
			for _, e := range targets {
				if v := f.holder(e); v != nil && v.Pos() != e.Pos() {
					f.written[v] = append(f.written[v], e.Pos())
					f.exposed[v] = f.exposed[v] || slices.ContainsFunc(append(stack, n), func(n ast.Node) bool { return f.isLambda(n) && !contains(n, v.Pos()) })
				}
			}
		}
		switch n := n.(type) {
		case *ast.AssignStmt:
			write(n.Lhs...)
		case *ast.IncDecStmt:
			write(n.X)
		case *ast.RangeStmt:
			write(n.Key, n.Value)
		case *ast.BranchStmt:
			if n.Tok == token.GOTO {
				f.gotos[f.Info.Uses[n.Label]] = append(f.gotos[f.Info.Uses[n.Label]], n.Pos())
			}
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				f.exposed[f.holder(n.X)] = true
			}
		case *ast.SliceExpr:
			if has[*types.Array](f.typeOf(n.X)) {
				f.exposed[f.holder(n.X)] = true
			}
		case *ast.SelectorExpr:
			if s := f.Info.Selections[n]; s != nil && s.Kind() == types.MethodVal && byPointer(s.Obj().(*types.Func)) && !has[*types.Pointer](f.typeOf(n.X)) {
				f.exposed[f.holder(n.X)] = true
			}
		}
		return true
	})
}

func byPointer(method *types.Func) bool { return has[*types.Pointer](method.Signature().Recv().Type()) }

func (f *function) isLambda(n ast.Node) bool {
	r, isRange := n.(*ast.RangeStmt)
	_, isLiteral := n.(*ast.FuncLit)
	return isLiteral || isRange && has[*types.Signature](f.typeOf(r.X))
}
