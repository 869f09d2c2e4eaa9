package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// Result is a cell's last expression.
type Result struct {
	Expr ast.Expr // as it was written
	// Receiver is the variable of Outer, of type func(...any), that Main passes the values to.
	Receiver *types.Var
	Values   []Showing
}

// Showing says when a notebook shows one of a result's values.
type Showing int

// The ways of showing.
const (
	Always    Showing = iota
	UnlessNil         // an error
	Never             // the count of the bytes that were printed, or any value in front of a final semicolon
)

const resultName = "·result"

var (
	receiverType = types.NewSignatureType(nil, nil, nil,
		types.NewTuple(types.NewParam(token.NoPos, nil, "", types.NewSlice(types.Universe.Lookup("any").Type()))), nil, true)
	errorType = types.Universe.Lookup("error").Type()
)

// captureResult prepares, before checking, to pass the last expression to the receiver.
func (c *Cell) captureResult() {
	body := c.function.Body
	if len(body.List) == 0 {
		return
	}
	last, ok := body.List[len(body.List)-1].(*ast.ExprStmt)
	if !ok {
		return
	}
	c.Result = &Result{Expr: last.X, Receiver: types.NewVar(token.NoPos, c.Outer, resultName, receiverType)}
	c.Outer.Scope().Insert(c.Result.Receiver)
	c.enclosing.Insert(c.Result.Receiver)
	pass := &ast.CallExpr{Fun: &ast.Ident{Name: resultName, NamePos: last.Pos()}, Lparen: last.Pos(), Rparen: last.Pos()}
	body.List = body.List[:len(body.List)-1]
	if call, ok := ast.Unparen(last.X).(*ast.CallExpr); ok {
		// Only checking tells whether it has values, so it stands alone until then.
		c.lastCall = call
		body.List = append(body.List, &ast.ExprStmt{X: call})
	} else {
		pass.Args = []ast.Expr{last.X}
	}
	body.List = append(body.List, &ast.ExprStmt{X: pass})
}

// finishResult completes the capture after checking.
func (c *Cell) finishResult() {
	if c.Result == nil {
		return
	}
	body := c.function.Body
	end := len(body.List)
	pass := body.List[end-1].(*ast.ExprStmt).X.(*ast.CallExpr)
	if c.lastCall != nil && c.Info.Types[c.lastCall].IsVoid() {
		body.List, c.Result = body.List[:end-1], nil
		return
	}
	if c.lastCall != nil {
		body.List, pass.Args = slices.Delete(body.List, end-2, end-1), []ast.Expr{c.lastCall}
	}

	values := Values(c.Info.TypeOf(pass.Args[0]))
	c.Result.Values = make([]Showing, len(values))
	for i, t := range values {
		if c.quiet || i == 0 && len(values) == 2 && c.countsBytes(pass.Args[0]) {
			c.Result.Values[i] = Never
		} else if types.Identical(t, errorType) {
			c.Result.Values[i] = UnlessNil
		}
	}
}

// countsBytes reports whether e is a call of a library's function that prints or writes.
func (c *Cell) countsBytes(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	if !ok {
		return false
	}
	f, ok := typeutil.Callee(c.Info, call).(*types.Func)
	if !ok || f.Pkg() == nil || FromCell(f) {
		return false
	}
	return slices.ContainsFunc([]string{"Print", "Fprint", "Write"}, func(verb string) bool { return strings.HasPrefix(f.Name(), verb) })
}
