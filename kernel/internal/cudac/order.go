package cudac

import (
	"go/ast"
	"go/types"
	"slices"
)

// Go makes a statement's calls from left to right, and C++ in any order. So if one has effects that
// the rest of its statement could see, each call gets a statement of its own. Variables are then
// read after the calls, which is the order that Go's compiler chooses.
type ordering struct {
	ordered bool
	root    ast.Expr // the call that comes last in any case
}

// order comes before the expressions of a statement. Root may be nil.
func (f *function) order(root ast.Expr, expressions ...ast.Expr) {
	f.ordering = ordering{root: ast.Unparen(root)}
	for _, e := range expressions {
		ast.Inspect(e, func(n ast.Node) bool {
			if call, ok := n.(*ast.CallExpr); ok && call != f.root && f.Info.Types[call].Value == nil {
				effects, _ := f.nature(call)
				f.ordered = f.ordered || effects
			}
			_, isLiteral := n.(*ast.FuncLit)
			return !isLiteral
		})
	}
}

// nature reports whether a call may have effects, and whether it may wait for other threads.
func (f *function) nature(e *ast.CallExpr) (effects, cooperates bool) {
	if kind := f.Info.Types[e.Fun]; kind.IsType() || kind.IsBuiltin() {
		return kind.IsBuiltin() && slices.Contains([]string{"copy", "clear", "print", "println"}, builtinName(e)), false
	}
	switch c := f.callee(e.Fun); {
	case c == nil:
		return true, true
	case c.function == nil:
		return libraryNature(c.object)
	default:
		return c.function.effects, c.function.cooperates
	}
}

// inOrder works out the value of a call or its like now, if the order matters.
func (f *function) inOrder(e ast.Expr, v value) value {
	if _, several := f.Info.TypeOf(e).(*types.Tuple); !f.ordered || e == f.root || several {
		return v
	}
	return f.temporary("value", f.spellOrAuto(f.typeOf(e)), v)
}

// temporary declares a variable for the present statement.
func (f *function) temporary(name, typ string, v value) value {
	name = f.local(name)
	f.emit("%s = %v;", declaration(typ, name), v)
	return primary("%s", name)
}

// condition translates an expression that is not evaluated when its statement starts, or not only then.
func (f *function) condition(e ast.Expr) value {
	return f.deferred(e, func() value { return f.expression(e) })
}

// deferred is condition for a test that is made of e.
func (f *function) deferred(e ast.Expr, test func() value) (v value) {
	outer := f.ordering
	before := f.capture(func() {
		f.scope(func() {
			f.order(e, e)
			v = test()
		})
	})
	if f.ordering = outer; before != "" {
		return primary("[&] {%s return %v; }()", before, v)
	}
	return v
}
