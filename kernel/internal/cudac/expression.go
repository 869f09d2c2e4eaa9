package cudac

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// zero is the zero value of whatever type is expected, and so nil.
const zero = "{}"

// expression translates one that has a single value.
func (f *function) expression(e ast.Expr) value {
	t := f.typeOf(e)
	if isNil(t) {
		return primary(zero)
	} else if known := f.Info.Types[e].Value; known != nil {
		return f.constant(known, t)
	}
	v := f.variable(e)
	if s, ok := e.(*ast.SelectorExpr); ok {
		v = f.variable(s.Sel) // a package's
	}
	if v != nil && !contains(f.Decl, v.Pos()) {
		f.refuse("a kernel cannot use %s, which is a variable of the host's; pass it as an argument (a buffer, for a slice), or declare it with const", types.ExprString(e))
	}
	if f.spellOrAuto(t) == "auto" {
		if c := f.callee(e); c != nil {
			return f.functionValue(c, t.Underlying().(*types.Signature))
		}
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return f.expression(e.X)
	case *ast.Ident:
		if definition := f.inlined[v]; definition != nil {
			return f.exact(f.expression(definition), t)
		}
		return f.variables[v]
	case *ast.FuncLit:
		return f.literal(e, false)
	case *ast.CompositeLit:
		return f.composite(e, t)
	case *ast.UnaryExpr:
		return f.unary(e)
	case *ast.BinaryExpr:
		return f.placed(e.Pos(), f.binary(e))
	case *ast.StarExpr:
		return dereference(f.expression(e.X))
	case *ast.CallExpr:
		return f.placed(e.Pos(), f.call(e))
	case *ast.SelectorExpr:
		field, _ := f.fields(f.expression(e.X), f.typeOf(e.X), f.Info.Selections[e].Index())
		return field
	case *ast.IndexExpr:
		x, _ := f.through(f.expression(e.X), f.typeOf(e.X))
		if f.proven[e] {
			x = x.then(".data")
		}
		return f.placed(e.Pos(), x.then("["+f.expression(e.Index).String()+"]"))
	case *ast.SliceExpr:
		x, _ := f.through(f.expression(e.X), f.typeOf(e.X))
		arguments := []value{x}
		if e.Low == nil && (e.High != nil || has[*types.Slice](f.typeOf(e.X))) {
			arguments = append(arguments, primary("0"))
		}
		for _, bound := range []ast.Expr{e.Low, e.High, e.Max} {
			if bound != nil {
				arguments = append(arguments, f.expression(bound))
			}
		}
		return f.inOrder(e, f.placed(e.Pos(), primary("go::slice(%s)", list(arguments))))
	case *ast.TypeAssertExpr:
		f.spell(f.typeOf(e.X))
	}
	f.refuse("a kernel cannot evaluate %s", types.ExprString(e))
	return value{}
}

// placed keeps a value on its own line, if its statement has several.
func (f *function) placed(pos token.Pos, v value) value {
	v.text = f.markWithin(pos) + v.text
	return v
}

// as translates an expression that is assigned to something of type t.
func (f *function) as(e ast.Expr, t types.Type) value {
	if isNil(f.typeOf(e)) {
		f.spell(t)
	}
	f.spellOrAuto(t)
	return f.expression(e)
}

// through dereferences x if it is a pointer.
func (f *function) through(x value, t types.Type) (value, types.Type) {
	if has[*types.Pointer](t) {
		return dereference(x), element(t)
	}
	return x, t
}

// fields selects a field, by way of embedded ones.
func (f *function) fields(x value, t types.Type, path []int) (value, types.Type) {
	for _, i := range path {
		x, t = f.through(x, t)
		field := t.Underlying().(*types.Struct).Field(i)
		x, t = x.then("."+safe(field.Name())), field.Type()
	}
	return x, t
}

// stored puts a value where it lasts until the present turn of the innermost loop or function ends, and returns that place.
func (f *function) stored(v value, t types.Type) value {
	f.fits(t)
	name := f.unique("storage")
	*f.storage = append(*f.storage, declaration(f.spell(t), name)+";")
	return primary("(%s = %v)", name, v)
}

// sliceOf returns a slice of new elements.
func (f *function) sliceOf(elements []value, element types.Type) value {
	t := types.NewArray(element, int64(len(elements)))
	return primary("go::slice(%v)", f.stored(primary("%s{{%s}}", f.spell(t), list(elements)), t))
}

func (f *function) composite(e *ast.CompositeLit, t types.Type) value {
	if has[*types.Pointer](t) { // its & is implied
		return address(f.stored(f.composite(e, element(t)), element(t)))
	}
	f.fits(t)
	fields, isStruct := t.Underlying().(*types.Struct)
	var parts []value
	next := 0
	for _, part := range e.Elts {
		if pair, ok := part.(*ast.KeyValueExpr); ok && isStruct {
			part, next = pair.Value, slices.IndexFunc(slices.Collect(fields.Fields()), func(v *types.Var) bool { return v.Name() == pair.Key.(*ast.Ident).Name })
		} else if ok {
			key, _ := constant.Int64Val(constant.ToInt(f.Info.Types[pair.Key].Value))
			f.fits(types.NewArray(types.Typ[types.Byte], key))
			part, next = pair.Value, int(key)
		}
		for len(parts) <= next {
			parts = append(parts, primary(zero))
		}
		parts[next] = f.expression(part)
		next++
	}
	// NVRTC 12.9 and 13.0 miscompile a nested literal that has a variable and leaves its last parts out.
	padded := func(n int) []value {
		if !slices.ContainsFunc(parts, func(v value) bool { return v.known == nil && v.text != zero }) {
			return parts
		}
		return append(parts, slices.Repeat([]value{primary(zero)}, n-len(parts))...)
	}
	switch u := t.Underlying().(type) {
	case *types.Slice:
		return f.sliceOf(parts, u.Elem())
	case *types.Array:
		return primary("%s{{%s}}", f.spell(t), list(padded(int(u.Len()))))
	}
	var texts []string
	for i, part := range padded(fields.NumFields()) {
		if fields.Field(i).Name() != "_" {
			texts = append(texts, part.String())
		}
	}
	return primary("%s{%s}", f.spell(t), strings.Join(texts, ", "))
}
