package front

import (
	"go/ast"
	"go/types"
	"slices"
)

// go/types lets a cell name the unexported fields of an earlier cell's struct, but
// not fill them by position, as in point{1, 2}. A cell that does so is checked
// again with those literals keyed.

// literalKeys has the field names for struct literals, by the offset of their braces.
type literalKeys map[int][]string

// positionalLiterals returns the keys of the literals that checking has refused for that reason.
func (c *Cell) positionalLiterals() literalKeys {
	keys := literalKeys{}
	for expr, checked := range c.Info.Types {
		literal, ok := expr.(*ast.CompositeLit)
		if !ok || len(literal.Elts) == 0 || slices.ContainsFunc(literal.Elts, isKeyed) {
			continue
		}
		t := checked.Type.Underlying()
		if pointer, ok := t.(*types.Pointer); ok { // &T is elided
			t = pointer.Elem().Underlying()
		}
		if s, ok := t.(*types.Struct); ok && s.NumFields() == len(literal.Elts) {
			var names []string
			earlier := false
			for field := range s.Fields() {
				names = append(names, field.Name())
				earlier = earlier || !field.Exported() && field.Pkg() != c.Package && FromCell(field)
			}
			if earlier {
				keys[c.Offset(literal.Lbrace)] = names
			}
		}
	}
	return keys
}

func isKeyed(e ast.Expr) bool {
	_, ok := e.(*ast.KeyValueExpr)
	return ok
}

// keyLiterals adds the keys. Each has the position of its value, and so has its colon.
func (c *Cell) keyLiterals(keys literalKeys) {
	for _, file := range c.Files {
		for n := range ast.Preorder(file) {
			literal, ok := n.(*ast.CompositeLit)
			if !ok {
				continue
			}
			offset := c.Offset(literal.Lbrace)
			if keys[offset] == nil {
				continue
			}
			values := literal.Elts
			literal.Elts = nil
			for i, name := range keys[offset] {
				at := values[i].Pos()
				if _, isConstant := values[i].(*ast.BasicLit); name != "_" || !isConstant { // nothing is stored in a blank field
					literal.Elts = append(literal.Elts, &ast.KeyValueExpr{Key: &ast.Ident{NamePos: at, Name: name}, Colon: at, Value: values[i]})
				}
			}
		}
	}
}
