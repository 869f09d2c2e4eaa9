package cudac

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
)

var bindings = map[token.Token]int{
	token.LOR: logicalOr, token.LAND: logicalAnd, token.OR: bitOr, token.XOR: bitXor, token.AND: bitAnd, token.EQL: equality, token.NEQ: equality,
	token.LSS: relation, token.LEQ: relation, token.GTR: relation, token.GEQ: relation, token.SHL: shifting, token.SHR: shifting,
	token.ADD: sum, token.SUB: sum, token.MUL: product, token.QUO: product, token.REM: product,
}

// overflows reports whether C++ does something else than Go when arithmetic on a type overflows.
// It leaves that undefined for signed integers, and computes with small ones as signed ints.
func overflows(t types.Type) bool {
	return is(t, types.IsInteger) && (!is(t, types.IsUnsigned) || isSmall(t))
}

func isSmall(t types.Type) bool { return is(t, types.IsInteger) && sizes.Sizeof(t) < 4 }

// unsigned returns an operand for wrapping arithmetic.
func (f *function) unsigned(x value, t types.Type) value {
	if x.wrapped == "" {
		x = primary("wrap(%v)", f.exact(x, t))
	}
	return x
}

// narrowed converts back what C++ has promoted to int.
func (f *function) narrowed(x value, t types.Type) value {
	if isSmall(t) {
		return primary("%s(%s)", f.spell(t), x.text)
	}
	return x
}

// arithmetic applies an operator whose result has the type t of its left operand.
func (f *function) arithmetic(x value, op token.Token, y value, t types.Type) value {
	spelt := f.spell(t)
	if x.known != nil && y.known != nil { // as an instance of a generic function may have
		x = f.exact(x, t)
	}
	switch {
	case !is(t, types.IsInteger):
	case op == token.SHL || op == token.SHR:
		if y.known == nil || constant.Compare(y.known, token.GEQ, constant.MakeInt64(8*sizes.Sizeof(t))) {
			return primary("go::%s<%s>(%v, %v)", map[token.Token]string{token.SHL: "shl", token.SHR: "shr"}[op], spelt, x, y)
		} else if op == token.SHL && overflows(t) {
			v := infix(f.unsigned(x, t), "<<", shifting, y)
			v.wrapped = spelt
			return v
		}
	case op == token.QUO || op == token.REM:
		if y.known == nil || constant.Sign(y.known) <= 0 {
			return primary("go::%s<%s>(%v, %v)", map[token.Token]string{token.QUO: "div", token.REM: "rem"}[op], spelt, x, y)
		}
	case op == token.AND_NOT:
		op, y = token.AND, prefixed("~", f.exact(y, t))
	case overflows(t) && (op == token.ADD || op == token.SUB || op == token.MUL):
		// One unsigned operand makes C++ convert the other.
		if y.wrapped == "" && x.known != nil {
			y = f.unsigned(y, t)
		} else if y.wrapped == "" {
			x = f.unsigned(x, t)
		}
		v := infix(x, op.String(), bindings[op], y)
		v.wrapped = spelt
		return v
	}
	return f.narrowed(infix(x.settled(), op.String(), bindings[op], y.settled()), t)
}

func (f *function) binary(e *ast.BinaryExpr) value {
	switch binding := bindings[e.Op]; {
	case e.Op == token.LAND || e.Op == token.LOR:
		return f.inOrder(e, infix(f.expression(e.X), e.Op.String(), binding, f.condition(e.Y)))
	case binding == equality || binding == relation:
		return f.comparison(f.expression(e.X), e.Op, e.Y, f.typeOf(e.X))
	}
	x := f.expression(e.X)
	return f.arithmetic(x, e.Op, f.operand(e.Op, e.Y), f.typeOf(e))
}

// comparison compares x, whose type is t, with an expression.
func (f *function) comparison(x value, op token.Token, other ast.Expr, t types.Type) value {
	y := f.expression(other)
	if isNil(t) {
		x, y, t = y, x, f.typeOf(other)
	}
	if f.spell(t); y.text == zero {
		y = primary("nullptr")
	}
	switch t.Underlying().(type) {
	case *types.Slice:
		x = x.then(".data")
	case *types.Pointer:
	default:
		if f.compares(t); op == token.NEQ && !is(t, types.IsOrdered|types.IsBoolean) {
			return prefixed("!", infix(x, "==", equality, y))
		}
	}
	return infix(x.settled(), op.String(), bindings[op], y.settled())
}

func isNil(t types.Type) bool { return t == types.Typ[types.UntypedNil] }

func (f *function) unary(e *ast.UnaryExpr) value {
	t := f.typeOf(e)
	if lit, ok := ast.Unparen(e.X).(*ast.CompositeLit); ok && e.Op == token.AND {
		return address(f.stored(f.expression(lit), f.typeOf(lit)))
	}
	x := f.expression(e.X)
	switch {
	case e.Op == token.AND:
		return address(x)
	case e.Op == token.XOR:
		return f.narrowed(prefixed("~", x.settled()), t)
	case e.Op == token.SUB && overflows(t):
		x = prefixed("-", f.unsigned(x, t))
		x.wrapped = f.spell(t)
	case e.Op != token.ADD:
		return prefixed(e.Op.String(), x.settled())
	}
	return x
}

func (f *function) conversion(to types.Type, e ast.Expr) value {
	spelt, from := f.spellOrAuto(to), f.typeOf(e)
	if known := f.Info.Types[e].Value; known != nil { // to a type argument
		return f.exact(f.constant(known, to), to)
	} else if isNil(from) {
		return primary("go::zero<%s>()", f.spell(to))
	} else if v, ok := f.inSinglePrecision(to, e); ok {
		return v
	}
	if b, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && b.Op == token.MUL && is(to, types.IsFloat) && spelt == f.spell(from) {
		x := f.expression(b.X) // the conversion forbids a fused multiply-add
		return primary("__%cmul_rn(%v, %v)", map[string]rune{"float32": 'f', "float64": 'd'}[spelt], x, f.expression(b.Y))
	}
	x := f.expression(e)
	switch {
	case has[*types.Slice](from) && !has[*types.Slice](to):
		p := primary("go::toArray<%d>(%v)", element(to).Underlying().(*types.Array).Len(), x)
		if has[*types.Pointer](to) {
			return p
		}
		return primary("(*%v)", p)
	case spelt == f.spellOrAuto(from):
		return x
	case is(to, types.IsComplex):
		return primary("go::toComplex<%s>(%v)", spelt, x)
	case is(to, types.IsInteger) && is(from, types.IsFloat):
		return primary("go::toInt<%s>(%v)", spelt, x)
	}
	return cast(spelt, x.String())
}

// operand translates the right side of an operator. A shift's constant count may have been written as 2.0.
func (f *function) operand(op token.Token, e ast.Expr) value {
	if known := f.Info.Types[e].Value; known != nil && (op == token.SHL || op == token.SHR) {
		return f.constant(known, types.Typ[types.Uint64])
	}
	return f.expression(e)
}
