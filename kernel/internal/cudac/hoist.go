package cudac

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// An index that may end the thread keeps a card from issuing the next loads early, and that can make an
// inner loop 2.6 times as slow. But most indexes there follow the loop's counter with a fixed slope, and so
// are in range throughout if they are at both ends. Such a loop is written twice. The first copy leaves
// those checks out, and runs if they pass beforehand. The second panics just where Go would.
// The first also counts its turns, so a compiler can unroll it even if the step varies, as a grid's does.
type hoisting struct {
	proof                           // while the first copy is written
	inlined map[*types.Var]ast.Expr // while its guard is: the definitions of the body's variables
}

// A proof is what the first copy of a loop, or of a function that it calls, need not check.
type proof struct {
	proven map[*ast.IndexExpr]bool
	copies map[*ast.CallExpr]*function
}

// maxFollowed is how deep the calls in a loop are followed, such as those of a matrix's At.
const maxFollowed = 2

// A counter is a variable that only its loop's header changes, by a fixed step towards a fixed end.
type counter struct {
	variable      *types.Var // nil if Go has no name for it, or changes that
	typ           types.Type
	first         constant.Value // if it is known
	end, step     value
	rises, strict bool // strict says that it stops short of the end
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
	if init, ok := s.Init.(*ast.AssignStmt); ok && len(init.Lhs) == 1 && f.defined(init.Lhs[0]) == c.variable && f.Info.Types[init.Rhs[0]].Value != nil {
		c.first = constant.ToInt(f.Info.Types[init.Rhs[0]].Value)
	}
	c.end = f.expression(test.Y)
	return c
}

// A quickCopy is the first of a loop's two.
type quickCopy struct {
	proof
	trip, course string   // a variable of type go::Trip, and its value
	bounds       []string // the arguments of go::within for each index, but for the trip
	kinds        []string // the types of those indexes
	slices       bool     // some of them are a slice's
	arrays       bool     // the loop uses an array, which might need it unrolled
}

// hoist returns nil if a second copy of the loop would gain nothing.
func (f *function) hoist(l loop) *quickCopy {
	c := l.counter
	if c == nil || c.variable == nil || !f.mayCopy(l.body) {
		return nil
	}
	first, gap, direction := f.variables[c.variable], 0, token.SUB
	if c.strict {
		gap = 1
	}
	if c.rises {
		direction = token.ADD
	}
	d := &degrees{function: f, loop: l.Stmt, turn: l.body, counter: c.variable}
	d.given = map[*types.Var]sample{c.variable: {linear, first, f.arithmetic(first, direction, f.one(c.typ), c.typ).settled()}}
	if _, isRange := l.Stmt.(*ast.RangeStmt); isRange {
		d.turn = l.Stmt
	}
	q := &quickCopy{course: fmt.Sprintf("go::trip<%t, %s>(%v, %v, %d, %v)", c.rises, f.spell(c.typ), first, c.end, gap, c.step)}
	q.proof = q.prove(d, l.body, 0)
	// A compiler sees by itself that a constant range fits an array.
	if c.step.known != nil && !q.slices && (len(q.bounds) == 0 || c.end.known != nil) {
		return nil
	}
	q.trip = f.local("trip")
	return q
}

// guard returns the head of the if statement that chooses the copy.
func (q *quickCopy) guard() string {
	text := "go::Trip " + q.trip + " = " + q.course + "; " + q.trip + ".sure"
	for i, bounds := range q.bounds {
		text += fmt.Sprintf(" & go::within<%s>(%s, %s)", q.kinds[i], q.trip, bounds)
	}
	return text
}

// prove adds to the guard what it can of a body's indexes.
func (q *quickCopy) prove(d *degrees, body *ast.BlockStmt, depth int) proof {
	p := proof{map[*ast.IndexExpr]bool{}, map[*ast.CallExpr]*function{}}
	d.definitions = map[*types.Var]ast.Expr{}
	for n := range ast.Preorder(body) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for i, e := range n.Lhs {
				if v := d.defined(e); d.stable(v, d.Decl) && len(n.Lhs) == len(n.Rhs) && is(d.typeOf(e), types.IsInteger) {
					d.definitions[v] = n.Rhs[i]
				}
			}
		case *ast.IndexExpr:
			if d.Info.Types[n].IsValue() && q.proveIndex(d, n) {
				p.proven[n] = true
			}
		case *ast.CallExpr:
			if depth < maxFollowed && d.isCall(n) && !d.Info.Types[n.Fun].IsBuiltin() {
				if copied := q.proveCall(d, n, depth+1); copied != nil {
					p.copies[n] = copied
				}
			}
		}
	}
	return p
}

func (q *quickCopy) proveIndex(d *degrees, e *ast.IndexExpr) bool {
	array, isArray := arrayOf(d.typeOf(e.X))
	q.arrays = q.arrays || isArray
	if d.Unchecked || isArray && d.Info.Types[e.Index].Value != nil || !isArray && !has[*types.Slice](d.typeOf(e.X)) {
		return false
	}
	index := d.widened(e.Index)
	at, length := d.sampleOf(index), ""
	if at.degree == other {
		return false
	} else if isArray {
		length = fmt.Sprint(array.Len())
	} else if x := d.sampleOf(e.X); x.degree == fixed {
		length, q.slices = x.first.then(".len").text, true
	} else {
		return false
	}
	if bounds := fmt.Sprintf("%v, %v, %s", at.first, at.next, length); !slices.Contains(q.bounds, bounds) {
		q.bounds, q.kinds = append(q.bounds, bounds), append(q.kinds, d.spell(d.typeOf(index)))
	}
	return true
}

// proveCall returns a copy of the called function that checks less, or nil.
func (q *quickCopy) proveCall(d *degrees, e *ast.CallExpr, depth int) *function {
	c, arguments := d.callee(e.Fun), e.Args
	if c.receiver != nil {
		arguments = append([]ast.Expr{c.receiver}, arguments...)
	}
	f := c.function
	if f == nil || len(c.path) > 0 || f.Object.Signature().Variadic() || len(arguments) != len(parameters(f.Object.Signature())) || !f.mayCopy(f.Decl.Body) {
		return nil
	}
	inner := &degrees{function: f, loop: f.Decl, turn: f.Decl, given: map[*types.Var]sample{}}
	for i, v := range parameters(f.Object.Signature()) {
		if t := f.concrete(v.Type()); f.stable(v, f.Decl) && !has[*types.Signature](t) && types.Identical(t, d.typeOf(arguments[i])) {
			inner.given[v] = d.sampleOf(arguments[i])
		}
	}
	if p := q.prove(inner, f.Decl.Body, depth); len(p.proven)+len(p.copies) > 0 {
		return f.write(&function{Body: f.Body, arguments: f.arguments, name: f.unique(f.name + "_unchecked"), hoisting: hoisting{proof: p}})
	}
	return nil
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
