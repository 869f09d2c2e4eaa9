package cell

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/lower"
)

// result is a cell's last expression, which is passed to a variable of type func(...any).
type result struct {
	expression *ast.ExprStmt
	call       *ast.CallExpr
	receiver   *lower.Variable
	hidden     []func(value any) bool // for each value, whether to leave it out
}

const resultName = "·result"

var receiverType = types.NewSignatureType(nil, nil, nil,
	types.NewTuple(types.NewParam(token.NoPos, nil, "", types.NewSlice(types.Universe.Lookup("any").Type()))), nil, true)

// captureResult prepares, before checking, to capture the last expression.
func (c *compilation) captureResult() *result {
	body := c.function.Body
	if len(body.List) == 0 {
		return nil
	}
	last, ok := body.List[len(body.List)-1].(*ast.ExprStmt)
	if !ok {
		return nil
	}
	r := &result{expression: last, receiver: &lower.Variable{Type: receiverType, InFile: true}}
	obj := types.NewVar(token.NoPos, c.Outer, resultName, receiverType)
	c.bindOuter(obj, r.receiver)
	c.enclosing.Insert(obj)
	r.call = &ast.CallExpr{Fun: &ast.Ident{Name: obj.Name(), NamePos: last.Pos()}, Lparen: last.Pos(), Rparen: last.Pos()}
	if call, ok := ast.Unparen(last.X).(*ast.CallExpr); ok {
		// Only checking tells whether it has values.
		c.unusedOK = call
		last.X = call
		body.List = append(body.List, &ast.ExprStmt{X: r.call})
	} else {
		r.call.Args, last.X = []ast.Expr{last.X}, r.call
	}
	return r
}

// finish completes the capture after checking.
func (r *result) finish(c *compilation) {
	body := c.function.Body
	if r.expression.X != r.call {
		body.List = slices.DeleteFunc(body.List, func(stmt ast.Stmt) bool {
			e, ok := stmt.(*ast.ExprStmt)
			return ok && e.X == r.call
		})
		if c.Info.Types[r.expression.X].IsVoid() {
			return
		}
		r.call.Args, r.expression.X = []ast.Expr{r.expression.X}, r.call
	}

	expression := r.call.Args[0]
	results := []types.Type{c.Info.TypeOf(expression)}
	if tuple, ok := results[0].(*types.Tuple); ok {
		results = results[:0]
		for v := range tuple.Variables() {
			results = append(results, v.Type())
		}
	}
	for i, t := range results {
		isError := types.Identical(t, types.Universe.Lookup("error").Type())
		always := c.quiet || i == 0 && len(results) == 2 && countsBytes(c.Info, expression)
		r.hidden = append(r.hidden, func(value any) bool { return always || isError && value == nil })
	}
}

// countsBytes reports whether e is a call of a compiled function that prints or writes.
func countsBytes(info *types.Info, e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	if !ok {
		return false
	}
	f, ok := typeutil.Callee(info, call).(*types.Func)
	if !ok || f.Pkg() == nil || f.Pkg().Path() == lower.PackagePath {
		return false
	}
	return slices.ContainsFunc([]string{"Print", "Fprint", "Write"}, func(verb string) bool { return strings.HasPrefix(f.Name(), verb) })
}

func (r *result) shown(values []any) (shown []any) {
	for i, v := range values {
		if !r.hidden[i](v) {
			shown = append(shown, v)
		}
	}
	return shown
}
