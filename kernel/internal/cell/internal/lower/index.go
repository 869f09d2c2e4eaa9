package lower

import (
	"go/ast"
	"go/token"
	"go/types"
)

// In f()[g()], go/ssa calls g first if f returns an array or a string. It has the
// order right for a pointer and a slice, so the operand is made one: new(f()), or
// []byte(f()).
func (b *build) orderIndexes(u *Unit) {
	for _, file := range u.Files {
		for n := range ast.Preorder(file) {
			e, ok := n.(*ast.IndexExpr)
			if !ok || !u.Info.Types[e].IsValue() || u.Info.Types[e].Addressable() || !u.Info.Types[e.X].IsValue() || u.Info.Types[e.X].Value != nil {
				continue
			}
			t := u.Info.TypeOf(e.X)
			array := allAre(t, isArray)
			if !array && !allAre(t, isText) || !hasCall(e.X) || !hasCall(e.Index) {
				continue
			}
			name := ast.NewIdent("new")
			operand := evaluate("new(int)")
			if array {
				b.pos = e.Pos()
				u.Info.Uses[name], operand.Type = types.Universe.Lookup("new"), types.NewPointer(b.soleArray(t))
			} else {
				u.Info.Types[name] = evaluate("[]byte")
				operand.Type = u.Info.Types[name].Type
			}
			e.X = &ast.CallExpr{Fun: name, Args: []ast.Expr{e.X}}
			u.Info.Types[e.X] = operand
		}
	}
}

// soleArray returns the array type behind t, which may be a type parameter.
func (b *build) soleArray(t types.Type) (array types.Type) {
	if !allAre(t, func(term types.Type) bool {
		if array == nil && isArray(term) {
			array = term.Underlying()
		}
		return array != nil && types.Identical(array, term.Underlying())
	}) {
		b.refuse("cannot index a call's result that may be one of several array types by another call: put it in a variable")
	}
	return array
}

// isText reports whether t is a string type, or the slice of bytes that a type parameter may have instead.
func isText(t types.Type) bool {
	return is(t, types.IsString) || types.Identical(t.Underlying(), types.NewSlice(types.Typ[types.Byte]))
}

// allAre applies a test to a type or, for a type parameter, to every type that its constraint lists.
func allAre(t types.Type, test func(types.Type) bool) bool {
	switch u := t.Underlying().(type) {
	case *types.Interface: // each of whose parts narrows it
		for part := range u.EmbeddedTypes() {
			if allAre(part, test) {
				return true
			}
		}
		return false
	case *types.Union:
		for term := range u.Terms() {
			if !allAre(term.Type(), test) {
				return false
			}
		}
		return true
	}
	return test(t)
}

// evaluate describes an expression of predeclared names, in the terms that only go/types can make.
func evaluate(expression string) types.TypeAndValue {
	described, err := types.Eval(token.NewFileSet(), nil, token.NoPos, expression)
	if err != nil {
		panic(err)
	}
	return described
}
