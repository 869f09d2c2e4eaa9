package cudac

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A loop is a for statement in C, with all but its body translated.
type loop struct {
	ast.Stmt
	body             *ast.BlockStmt
	label            types.Object
	init, test, post string
	enter            func() // starts each turn
	counter          *counter
}

func (f *function) one(t types.Type) value { return f.constant(constant.MakeInt64(1), t) }

// isSingle reports whether some text is one statement, which a for statement's header can hold.
func isSingle(text string) bool { return strings.Count(text, ";") == 1 && strings.HasSuffix(text, ";") }

func (f *function) loop(l loop) {
	f.pos = l.Pos()
	q, t := f.hoist(l), &target{label: l.label, isLoop: true}
	if q != nil || !isSingle(l.init) {
		f.out.WriteString(l.init)
		l.init = ";"
	}
	defer func(outer int64) { f.unrolled = outer }(f.unrolled)
	unrolls := f.unrolls(l)
	write := func(header string) {
		if unrolls {
			f.out.WriteString(directive("pragma unroll"))
		}
		f.emitAt(l.Pos(), "for ("+header+") {")
		f.withStorage(l.body.Lbrace, func() {
			t.again = ""
			text := f.capture(func() {
				f.pos, f.ordering = l.Pos(), ordering{}
				l.enter()
				f.statements(l.body.List)
			})
			if t.again != "" {
				text = " {" + text + f.mark(l.body.Rbrace) + "} " + t.again + ":;"
			}
			f.out.WriteString(text)
		})
		f.emitAt(l.body.Rbrace, "}")
	}
	f.within(t, l, func() {
		if q != nil {
			f.out.WriteString(directive("if GO_HOIST"))
			f.emitAt(l.Pos(), "if ("+q.guard()+")")
			f.proof = q.proof
			write("; " + q.trip + ".turns > 0; " + q.trip + ".turns--," + l.post)
			f.proof = proof{}
			if f.out.WriteString(" else"); !q.arrays && !unrolls {
				f.out.WriteString(directive("pragma unroll 1"))
			}
			f.out.WriteString(directive("endif"))
		}
		write(strings.TrimPrefix(l.init, f.mark(l.Pos())) + l.test + ";" + l.post)
	})
}

// Beyond these, an array is too large for registers, and nested loops too long to unroll.
const maxInRegisters, maxUnrolled = 1 << 10, 1 << 10 // bytes; turns

// unrolls reports whether a loop is a short one whose counter picks from a thread's own array. That
// can live in registers only if every index is a constant, and Go has no #pragma unroll to ask for it.
func (f *function) unrolls(l loop) bool {
	c := l.counter
	if c == nil || c.first == nil || c.end.known == nil || c.step.known == nil {
		return false
	}
	distance := constant.BinaryOp(c.end.known, token.SUB, c.first)
	turns, fits := constant.Int64Val(constant.BinaryOp(distance, token.QUO_ASSIGN, c.step.known))
	if turns = max(turns, -turns, 1); !fits || turns > maxUnrolled/max(f.unrolled, 1) {
		return false
	}
	picks := func(n ast.Node) bool {
		e, ok := n.(*ast.IndexExpr)
		if !ok || !f.Info.Types[e].IsValue() || f.holder(e) == nil || sizes.Sizeof(f.concrete(f.holder(e).Type())) > maxInRegisters {
			return false
		}
		return slices.ContainsFunc(slices.Collect(ast.Preorder(e.Index)), func(n ast.Node) bool { return c.variable != nil && f.variable(n) == c.variable })
	}
	r, isRange := l.Stmt.(*ast.RangeStmt)
	overArray := isRange && !isBlank(r.Value) && has[*types.Array](f.typeOf(r.X)) && sizes.Sizeof(f.typeOf(r.X)) <= maxInRegisters
	if !overArray && !slices.ContainsFunc(slices.Collect(ast.Preorder(l.body)), picks) {
		return false
	}
	f.unrolled = max(f.unrolled, 1) * turns
	return true
}

func (f *function) forLoop(s *ast.ForStmt, label types.Object) {
	l := loop{Stmt: s, body: s.Body, label: label, enter: func() {}}
	l.init = f.capture(func() { f.statement(s.Init, nil) })
	if f.pos = s.Pos(); s.Cond != nil {
		l.test = " " + f.condition(s.Cond).String()
	}
	l.counter = f.counterOf(s)
	if step, ok := s.Post.(*ast.IncDecStmt); ok && l.counter != nil && l.counter.strict { // which cannot overflow
		l.post = " " + f.expression(step.X).text + step.Tok.String()
	} else if l.post = f.capture(func() { f.statement(s.Post, nil) }); isSingle(l.post) {
		l.post = strings.TrimSuffix(l.post, ";")
	} else if l.post != "" {
		l.post = " [&] {" + l.post + " }()"
	}
	f.loop(l)
}

// kept returns the value that e has when a range starts, in a variable unless it is one that stays.
func (f *function) kept(s *ast.RangeStmt, name string, t types.Type) value {
	x := f.expression(s.X)
	if x.known != nil || f.stable(f.holder(s.X), s) && !f.mayPanic(s.X) {
		return x
	}
	f.fits(t)
	return f.temporary(name, f.spell(t), x)
}

// mayPanic reports whether e has an index or a call, which must not be repeated.
func (f *function) mayPanic(e ast.Expr) bool {
	return slices.ContainsFunc(slices.Collect(ast.Preorder(e)), func(n ast.Node) bool {
		_, isIndex := n.(*ast.IndexExpr)
		return isIndex || f.isCall(n)
	})
}

func (f *function) isCall(n ast.Node) bool {
	call, ok := n.(*ast.CallExpr)
	return ok && f.Info.Types[call].Value == nil && !f.Info.Types[call.Fun].IsType()
}

func (f *function) rangeLoop(s *ast.RangeStmt, label types.Object) {
	t := f.typeOf(s.X)
	f.order(s.X, s.X)
	if sig, ok := t.Underlying().(*types.Signature); ok {
		f.rangeFunction(s, label, sig)
		return
	}
	c := &counter{typ: types.Typ[types.Int], first: constant.MakeInt64(0), rises: true, strict: true}
	var elements value
	switch array, isArray := arrayOf(t); {
	case is(t, types.IsInteger):
		if c.typ = t; !isBlank(s.Key) {
			c.typ = f.typeOf(s.Key)
		}
		c.end = f.kept(s, "end", c.typ)
	case !isArray:
		elements = f.kept(s, "range", t)
		c.end = elements.then(".len")
	default:
		if c.end = f.constant(constant.MakeInt64(array.Len()), c.typ); !isBlank(s.Value) {
			elements, _ = f.through(f.kept(s, "range", t), t)
		} else if x := f.expression(s.X); slices.ContainsFunc(slices.Collect(ast.Preorder(s.X)), f.isCall) {
			f.emit("(void)%s;", x.within(prefix))
		}
	}
	targets := []ast.Expr{s.Key, s.Value}
	c.step = f.one(c.typ)
	l := loop{Stmt: s, body: s.Body, label: label, counter: c}
	var i value
	if key := f.defined(s.Key); f.stable(key, s) {
		i, targets[0] = primary("%s", f.declare(key)), nil
		c.variable = key
	} else {
		i = primary("%s", f.local("turn"))
	}
	l.init, l.test, l.post = f.mark(s.Pos())+declaration(f.spell(c.typ), i.text)+" = 0;", " "+i.text+" < "+c.end.within(sum), " "+i.text+"++"
	l.enter = func() { f.receive(targets, []value{i, elements.then(".data[" + i.text + "]")}) }
	f.loop(l)
}

// receive gives the variables of a range their values.
func (f *function) receive(targets []ast.Expr, values []value) {
	for i := len(targets) - 1; i >= 0; i-- {
		if isBlank(targets[i]) {
			targets, values = slices.Delete(slices.Clone(targets), i, i+1), slices.Delete(slices.Clone(values), min(i, len(values)), min(i+1, len(values)))
		}
	}
	f.order(nil, targets...)
	f.store(targets, func([]types.Type) []value { return values })
}

// rangeFunction passes the loop's body to the function, as a lambda.
func (f *function) rangeFunction(s *ast.RangeStmt, label types.Object, sig *types.Signature) {
	f.effects, f.cooperates = true, true
	iterator := f.expression(s.X)
	state := f.temporary("state", "int", primary("0"))
	c := &context{node: s.Body, outer: f.context, state: state.text, targets: []*target{{label: label, isLoop: true}}}
	f.context = c
	var params []string
	body := f.capture(func() {
		f.withStorage(s.Body.Lbrace, func() {
			var values []value
			for p := range sig.Params().At(0).Type().Underlying().(*types.Signature).Params().Variables() {
				values = append(values, primary("%s", f.local("given")))
				params = append(params, declaration(f.spellOrAuto(p.Type()), values[len(values)-1].text))
			}
			f.emit(`if (%v) go::panic("runtime error: range function continued iteration after function for loop body returned false", 0, 0, go::Signed);`, state)
			f.receive([]ast.Expr{s.Key, s.Value}, values)
			f.statements(s.Body.List)
		})
	})
	f.context, f.pos = c.outer, s.Body.Rbrace
	f.emitAt(s.Pos(), iterator.then("([&]("+strings.Join(params, ", ")+") -> bool {"+body).text)
	f.emit("return true; });")
	for i, exit := range c.exits {
		f.emit("if (%v == %d)", state, i+2)
		exit()
	}
}
