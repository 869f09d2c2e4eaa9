package native

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/gotext"
	"github.com/gpunb/gpunb/kernel/internal/library"
)

// A twin behaves as its original except inside an interface, where it is another
// type. So a cell that would put a twin there, or look for one there, is refused.

// indifferent packages use the values that they are given in interfaces, and neither
// compare their types nor hand them back.
var indifferent = []string{"fmt", "log", "encoding", "sort", "text", "html", "io", library.Module}

func (u *unit) checkIdentity() {
	ast.PreorderStack(u.file, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.TypeAssertExpr:
			u.refuseTwin(n.Type, u.Info.TypeOf(n.Type))
		case *ast.TypeSwitchStmt:
			for _, clause := range n.Body.List {
				for _, t := range clause.(*ast.CaseClause).List {
					u.refuseTwin(t, u.Info.TypeOf(t))
				}
			}
		case *ast.SwitchStmt:
			for _, clause := range n.Body.List {
				for _, value := range clause.(*ast.CaseClause).List {
					u.compared(value, n.Tag)
				}
			}
		case *ast.BinaryExpr:
			u.compared(n.X, n.Y)
		case *ast.CallExpr:
			u.checkCall(n)
		case *ast.AssignStmt:
			u.assigned(n.Rhs, func(i int) types.Type { return u.Info.TypeOf(n.Lhs[i]) })
		case *ast.ValueSpec:
			u.assigned(n.Values, func(i int) types.Type { return u.Info.TypeOf(n.Names[i]) })
		case *ast.SendStmt:
			if c, ok := u.Info.TypeOf(n.Chan).Underlying().(*types.Chan); ok {
				u.assigned([]ast.Expr{n.Value}, always(c.Elem()))
			}
		case *ast.IndexExpr:
			if m, ok := underlying(u.Info.TypeOf(n.X)).(*types.Map); ok {
				u.assigned([]ast.Expr{n.Index}, always(m.Key()))
			}
		case *ast.ReturnStmt:
			u.assigned(n.Results, func(i int) types.Type { return u.enclosing(stack).Results().At(i).Type() })
		case *ast.CompositeLit:
			u.checkLiteral(n)
		}
		return true
	})
}

func underlying(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	return t.Underlying()
}

func always(t types.Type) func(int) types.Type { return func(int) types.Type { return t } }

func (u *unit) enclosing(stack []ast.Node) *types.Signature {
	for _, n := range slices.Backward(stack) {
		if lit, ok := n.(*ast.FuncLit); ok {
			return u.Info.TypeOf(lit).(*types.Signature)
		}
	}
	return u.Info.TypeOf(stack[1].(*ast.FuncDecl).Name).(*types.Signature)
}

func (u *unit) compared(x, y ast.Expr) {
	if y != nil {
		u.assigned([]ast.Expr{x}, always(u.Info.TypeOf(y)))
		u.assigned([]ast.Expr{y}, always(u.Info.TypeOf(x)))
	}
}

// assigned checks values, or the results of one call, against the types that they are given to.
func (u *unit) assigned(values []ast.Expr, target func(i int) types.Type) {
	for i, value := range values {
		for j, t := range front.Values(u.Info.TypeOf(value)) {
			to := target(i + j)
			if _, isParam := to.(*types.TypeParam); to != nil && !isParam && types.IsInterface(to) {
				u.refuseTwin(value, t)
			}
		}
	}
}

func (u *unit) checkCall(call *ast.CallExpr) {
	fun := u.Info.Types[call.Fun]
	if fun.IsType() {
		u.assigned(call.Args, always(fun.Type))
		return
	}
	sig, ok := underlying(fun.Type).(*types.Signature)
	if !ok {
		return
	}
	if callee := typeutil.Callee(u.Info, call); callee != nil && callee.Pkg() != nil {
		path := callee.Pkg().Path()
		if path == "errors" && callee.Name() == "AsType" {
			u.refuseTwin(call, sig.Results().At(0).Type())
		}
		wraps := path == "fmt" && callee.Name() == "Errorf" &&
			slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return isError(u.Info.TypeOf(arg)) })
		if !wraps && slices.ContainsFunc(indifferent, func(p string) bool { return strings.HasPrefix(path+"/", p+"/") }) {
			return
		}
	}
	u.assigned(call.Args, func(i int) types.Type {
		last := sig.Params().Len() - 1
		t := sig.Params().At(min(i, last)).Type()
		if slice, ok := t.(*types.Slice); ok && sig.Variadic() && i >= last && !call.Ellipsis.IsValid() {
			return slice.Elem()
		}
		return t
	})
}

func isError(t types.Type) bool {
	return !types.IsInterface(t) && types.AssignableTo(t, types.Universe.Lookup("error").Type()) && t != types.Typ[types.UntypedNil]
}

func (u *unit) checkLiteral(lit *ast.CompositeLit) {
	t := u.Info.TypeOf(lit).Underlying()
	if p, ok := t.(*types.Pointer); ok {
		t = p.Elem().Underlying()
	}
	for i, value := range lit.Elts {
		var key ast.Expr
		if pair, ok := value.(*ast.KeyValueExpr); ok {
			key, value = pair.Key, pair.Value
		}
		var to types.Type
		switch t := t.(type) {
		case *types.Struct:
			if key != nil {
				to = u.Info.TypeOf(key)
			} else {
				to = t.Field(i).Type()
			}
		case *types.Map:
			u.assigned([]ast.Expr{key}, always(t.Key()))
			to = t.Elem()
		case interface{ Elem() types.Type }:
			to = t.Elem()
		}
		u.assigned([]ast.Expr{value}, always(to))
	}
}

func (u *unit) refuseTwin(at ast.Expr, t types.Type) {
	if t == nil || types.IsInterface(t) {
		return
	}
	u.noteBoxed(at, types.Unalias(t))
	gotext.Mentions(types.Unalias(t), func(obj *types.TypeName) bool {
		if !u.borrowed(obj) {
			return false
		}
		if obj.IsAlias() {
			u.refuseTwin(at, types.Unalias(obj.Type()))
			return false
		}
		u.refuse(at.Pos(), "a %%%%native cell cannot keep another cell's type %[1]s in an interface; declare %[1]s in this cell", obj.Name())
		return true
	})
}
