package cudac

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// An index that may end the thread keeps a card from issuing the next loads early, and that can make an
// inner loop 2.6 times as slow. But most indexes there follow the loop's counter with a fixed slope, and so
// are in range throughout if they are at both ends. Such a loop is written twice. The first copy leaves
// those checks out, and runs if they pass beforehand. The second panics just where Go would.
// The first also counts its turns, so a compiler can unroll it even if the step varies, as a grid's does.
type hoisting struct {
	proven  map[*ast.IndexExpr]bool // while the first copy is written
	inlined map[*types.Var]ast.Expr // while its guard is: the definitions of the body's variables
}

// A counter is a variable that only its loop's header changes, by a fixed step towards a fixed end.
type counter struct {
	variable      *types.Var
	typ           types.Type
	end, step     value
	rises, strict bool // strict says that it stops short of the end
}

// maxTerms bounds the size of an index, once the variables in it are replaced by their definitions.
const maxTerms = 200

// Degrees of an integer expression in a loop's counter. They hold modulo its type's range.
const (
	fixed = iota
	linear
	other
)

type degrees struct {
	*function
	loop        ast.Stmt
	turn        ast.Node // what is declared in it is new in each turn
	counter     *types.Var
	definitions map[*types.Var]ast.Expr
	terms       int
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
		case v != nil && v == d.counter:
			return linear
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
			if d.widened(e) == e || d.variable(e.Args[0]) == d.counter { // which never wraps round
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

// counterOf returns the counter of a loop such as for i := a; i < b; i += c, or nil.
func (f *function) counterOf(s *ast.ForStmt) *counter {
	test, ok := ast.Unparen(s.Cond).(*ast.BinaryExpr)
	if !ok || bindings[test.Op] != relation {
		return nil
	}
	c := &counter{variable: f.variable(test.X), typ: f.typeOf(test.X)}
	c.rises, c.strict = test.Op == token.LSS || test.Op == token.LEQ, test.Op == token.LSS || test.Op == token.GTR
	d := &degrees{function: f, loop: s, turn: s.Body}
	if !is(c.typ, types.IsInteger) || !f.stable(c.variable, s.Body) || d.of(test.Y) != fixed {
		return nil
	}
	switch post := s.Post.(type) {
	case *ast.IncDecStmt:
		if f.variable(post.X) == c.variable && (post.Tok == token.INC) == c.rises {
			c.step = f.one(c.typ)
		}
	case *ast.AssignStmt:
		if f.variable(post.Lhs[0]) == c.variable && post.Tok == map[bool]token.Token{true: token.ADD_ASSIGN, false: token.SUB_ASSIGN}[c.rises] && d.of(post.Rhs[0]) == fixed {
			c.step = f.expression(post.Rhs[0])
		}
	}
	if c.step.text == "" || c.step.known != nil && constant.Sign(c.step.known) <= 0 {
		return nil
	}
	c.end = f.expression(test.Y)
	return c
}

// A quickCopy is the first of a loop's two.
type quickCopy struct {
	trip, course string   // a variable of type go::Trip, and its value
	tests        []string // that must pass
	proven       map[*ast.IndexExpr]bool
	plain        bool // the loop uses no array, which might need it unrolled
}

// hoist returns nil if a second copy of the loop would gain nothing.
func (f *function) hoist(l loop) *quickCopy {
	c := l.counter
	if c == nil || !f.mayCopy(l.body) {
		return nil
	}
	d := &degrees{function: f, loop: l.Stmt, turn: l.body, counter: c.variable, definitions: map[*types.Var]ast.Expr{}}
	if _, isRange := l.Stmt.(*ast.RangeStmt); isRange {
		d.turn = l.Stmt
	}
	f.inlined, f.ordering = d.definitions, ordering{}
	defer func() { f.inlined = nil }()

	first, gap, direction := f.variables[c.variable], 0, token.SUB
	if c.strict {
		gap = 1
	}
	if c.rises {
		direction = token.ADD
	}
	q := &quickCopy{proven: map[*ast.IndexExpr]bool{}, plain: true}
	q.course = fmt.Sprintf("go::trip<%t, %s>(%v, %v, %d, %v)", c.rises, f.spell(c.typ), first, c.end, gap, c.step)
	pays := c.step.known == nil
	for n := range ast.Preorder(l.body) {
		if s, ok := n.(*ast.AssignStmt); ok && len(s.Lhs) == len(s.Rhs) {
			for i, e := range s.Lhs {
				if v := f.defined(e); f.stable(v, f.Decl) && is(f.typeOf(e), types.IsInteger) {
					d.definitions[v] = s.Rhs[i]
				}
			}
		}
		e, ok := n.(*ast.IndexExpr)
		if !ok || !f.Info.Types[e].IsValue() || has[*types.Signature](f.typeOf(e.X)) {
			continue
		}
		array, isArray := arrayOf(f.typeOf(e.X))
		index := f.widened(e.Index)
		d.terms, q.plain = 0, q.plain && !isArray
		if f.Unchecked || d.of(index) == other || isArray && f.Info.Types[index].Value != nil || !isArray && (!has[*types.Slice](f.typeOf(e.X)) || d.of(e.X) != fixed) {
			continue
		}
		at := f.expression(index)
		f.variables[c.variable] = f.arithmetic(first, direction, f.one(c.typ), c.typ).settled()
		next := f.expression(index)
		f.variables[c.variable] = first
		length := ""
		if isArray {
			length, pays = fmt.Sprint(array.Len()), pays || c.end.known == nil // a compiler sees by itself that a constant range fits
		} else {
			length, pays = f.expression(e.X).then(".len").text, true
		}
		test := fmt.Sprintf("go::within<%s>(\x02, %v, %v, %s)", f.spell(f.typeOf(index)), at, next, length)
		if q.proven[e] = true; !slices.Contains(q.tests, test) {
			q.tests = append(q.tests, test)
		}
	}
	if !pays {
		return nil
	}
	q.trip = f.local("trip")
	q.tests = append([]string{q.trip + ".sure"}, each(q.tests, func(test string) string { return strings.Replace(test, "\x02", q.trip, 1) })...)
	return q
}

// mayCopy reports whether a loop's body is an innermost one, which threads can run apart from each other.
func (f *function) mayCopy(body *ast.BlockStmt) bool {
	for n := range ast.Preorder(body) {
		switch n := n.(type) {
		case *ast.ForStmt, *ast.RangeStmt, *ast.FuncLit, *ast.LabeledStmt:
			return false
		case ast.Stmt:
			f.pos = n.Pos() // for any refusal
		case *ast.CallExpr:
			if f.Info.Types[n].Value == nil {
				if _, cooperates := f.nature(n); cooperates {
					return false
				}
			}
		}
	}
	return true
}
