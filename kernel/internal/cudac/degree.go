package cudac

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
)

// maxTerms bounds the size of an index, once the variables in it are replaced by their definitions.
const maxTerms = 200

// Degrees of an integer expression in a loop's counter. They hold modulo its type's range.
const (
	fixed = iota
	linear
	other
)

// degrees reads the expressions of a loop's body, or of a function that it calls.
type degrees struct {
	*function
	loop        ast.Node // during which a fixed variable must stay the same
	turn        ast.Node // what is declared in it is new in each turn
	counter     *types.Var
	given       map[*types.Var]sample // the counter, or the function's parameters
	definitions map[*types.Var]ast.Expr
	terms       int
}

// A sample is a value in the loop's first turn, and when the counter is one further.
type sample struct {
	degree      int
	first, next value
}

// sampleOf has no values if the degree is other.
func (d *degrees) sampleOf(e ast.Expr) sample {
	d.terms = 0
	s := sample{degree: d.of(e)}
	if s.degree == other {
		return s
	}
	variables := d.variables
	d.variables, d.inlined, d.ordering = maps.Clone(variables), d.definitions, ordering{}
	for v, given := range d.given {
		d.variables[v] = given.first
	}
	s.first = d.exact(d.expression(e), d.typeOf(e))
	for v, given := range d.given {
		d.variables[v] = given.next
	}
	s.next = d.exact(d.expression(e), d.typeOf(e))
	d.variables, d.inlined = variables, nil
	return s
}

// of returns the degree of e, which is other if e may panic or read memory.
func (d *degrees) of(e ast.Expr) int {
	if d.terms++; d.terms > maxTerms {
		return other
	} else if d.Info.Types[e].Value != nil {
		return fixed
	}
	onlyFixed := func(list ...ast.Expr) int {
		if slices.ContainsFunc(list, func(e ast.Expr) bool { return d.of(e) != fixed }) {
			return other
		}
		return fixed
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		switch v := d.variable(e); {
		case d.given[v].first.text != "":
			return d.given[v].degree
		case d.definitions[v] != nil:
			return d.of(d.definitions[v])
		case d.stable(v, d.loop) && contains(d.Decl, v.Pos()) && !contains(d.turn, v.Pos()):
			return fixed
		}
	case *ast.SelectorExpr:
		if s := d.Info.Selections[e]; s != nil && s.Kind() == types.FieldVal && !s.Indirect() {
			return onlyFixed(e.X)
		}
	case *ast.UnaryExpr:
		if e.Op == token.SUB || e.Op == token.XOR {
			return d.of(e.X)
		}
	case *ast.BinaryExpr:
		switch constant := d.Info.Types[e.Y].Value != nil; {
		case e.Op == token.ADD || e.Op == token.SUB:
			return max(d.of(e.X), d.of(e.Y))
		case e.Op == token.MUL || e.Op == token.SHL && constant:
			return min(d.of(e.X)+d.of(e.Y), other)
		case e.Op == token.AND || e.Op == token.OR || e.Op == token.XOR || constant && is(d.typeOf(e), types.IsInteger):
			return onlyFixed(e.X, e.Y)
		}
	case *ast.CallExpr:
		if kind := d.Info.Types[e.Fun]; kind.IsBuiltin() && slices.Contains([]string{"len", "cap", "min", "max"}, builtinName(e)) {
			return onlyFixed(e.Args...)
		} else if kind.IsType() && is(d.typeOf(e), types.IsInteger) && is(d.typeOf(e.Args[0]), types.IsInteger) {
			if d.widened(e) == e || d.counter != nil && d.variable(e.Args[0]) == d.counter { // which never wraps round
				return d.of(e.Args[0])
			}
			return onlyFixed(e.Args[0])
		}
	}
	return other
}

// widened returns what e converts, if that is a smaller integer, and otherwise e.
func (f *function) widened(e ast.Expr) ast.Expr {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && f.Info.Types[call.Fun].IsType() {
		if from := f.typeOf(call.Args[0]); is(from, types.IsInteger) && sizes.Sizeof(from) < sizes.Sizeof(f.typeOf(e)) {
			return call.Args[0]
		}
	}
	return e
}
