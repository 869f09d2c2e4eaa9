package cudac

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
)

// These are the steps of flow.go's walk, over code that has been translated and so is within the subset.

func (fr *frame) statements(list []ast.Stmt, end token.Pos) {
	for _, s := range list {
		// A goto backwards makes a loop of the rest of the block.
		if l, ok := s.(*ast.LabeledStmt); ok && slices.ContainsFunc(fr.gotos[fr.Info.Defs[l.Label]], func(pos token.Pos) bool { return pos > l.Pos() }) {
			fr.block = life{fr.depth, l.Pos(), end}
			fr.turn = fr.block
		}
		fr.statement(s)
	}
}

func (fr *frame) statement(s ast.Stmt) {
	switch s.(type) {
	case *ast.BlockStmt, *ast.CaseClause, *ast.IfStmt, *ast.SwitchStmt, *ast.ForStmt, *ast.RangeStmt:
		defer func(block, turn life) { fr.block, fr.turn = block, turn }(fr.block, fr.turn)
		if s != fr.bodyOf() { // which is one scope with the parameters
			fr.block = life{fr.depth, s.Pos(), s.End()}
		}
	}
	switch s := s.(type) {
	case *ast.BlockStmt:
		fr.statements(s.List, s.End())
	case *ast.CaseClause:
		fr.values(s.List...)
		fr.statements(s.Body, s.End())
	case *ast.LabeledStmt:
		fr.statement(s.Stmt)
	case *ast.ExprStmt:
		fr.values(s.X)
	case *ast.IncDecStmt:
		fr.assign([]ast.Expr{s.X}, nil)
	case *ast.AssignStmt:
		fr.assign(s.Lhs, fr.values(s.Rhs...))
	case *ast.DeclStmt:
		for _, spec := range s.Decl.(*ast.GenDecl).Specs {
			if spec, ok := spec.(*ast.ValueSpec); ok && s.Decl.(*ast.GenDecl).Tok == token.VAR {
				fr.assign(each(spec.Names, func(id *ast.Ident) ast.Expr { return id }), fr.values(spec.Values...))
			}
		}
	case *ast.ReturnStmt:
		home := fr
		for _, isRange := home.node.(*ast.RangeStmt); isRange; _, isRange = home.node.(*ast.RangeStmt) {
			home = home.lexical
		}
		for i, v := range fr.values(s.Results...) {
			home.giveBack(i, v, s.Pos())
		}
	case *ast.IfStmt:
		fr.statement(s.Init)
		fr.values(s.Cond)
		fr.statement(s.Body)
		fr.statement(s.Else)
	case *ast.SwitchStmt:
		fr.statement(s.Init)
		fr.values(s.Tag)
		fr.statement(s.Body)
	case *ast.ForStmt:
		fr.statement(s.Init)
		fr.turn = life{fr.depth, s.Pos() + 1, s.End()}
		if init, ok := s.Init.(*ast.AssignStmt); ok { // each turn has its own copy, which starts with the last one's value
			for _, e := range init.Lhs {
				if v := fr.defined(e); v != nil {
					fr.places[v].lasts = fr.turn
				}
			}
		}
		fr.values(s.Cond)
		fr.statement(s.Post)
		fr.statement(s.Body)
	case *ast.RangeStmt:
		fr.rangeLoop(s)
	}
}

func (fr *frame) bodyOf() ast.Stmt {
	switch n := fr.node.(type) {
	case *ast.FuncDecl:
		return n.Body
	case *ast.FuncLit:
		return n.Body
	}
	return nil
}

func (fr *frame) rangeLoop(s *ast.RangeStmt) {
	x, targets := fr.value(s.X), []ast.Expr{s.Key, s.Value}
	if fr.isLambda(s) {
		body := fr.place(s, "", life{})
		body.call = func(from *frame, at ast.Node, arguments []refs) []refs {
			turn := from.frameFor(site{at, body}, fr.function, s, fr)
			turn.assign(targets, arguments)
			turn.statements(s.Body.List, s.End())
			return nil
		}
		fr.apply(x, s, []refs{refTo(body)})
		return
	}
	if !has[*types.Array](fr.typeOf(s.X)) {
		x = x.load()
	}
	fr.turn = fr.block
	fr.assign(targets, []refs{nil, x})
	fr.statements(s.Body.List, s.End())
}

// assign stores values, of which there may be too few.
func (fr *frame) assign(targets []ast.Expr, values []refs) {
	for i, e := range targets {
		if isBlank(e) {
			continue
		}
		if v := fr.defined(e); v != nil {
			fr.place(v, v.Name(), fr.block)
		}
		var value refs
		if i < len(values) {
			value = values[i].only(fr.typeOf(e), "")
		}
		if s, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
			value = value.inField(s.Sel.Name, fr.typeOf(e))
		}
		fr.store(fr.locate(e).refs, value, e.Pos())
	}
}

// An operand is some places if it is in memory, and otherwise a value.
type operand struct {
	refs     refs
	inMemory bool
	field    string // that it is, if any
}

func (o operand) value(t types.Type) refs {
	if isPlain(t) {
		return nil
	} else if o.inMemory {
		return o.refs.load().only(t, o.field)
	}
	return o.refs.only(t, o.field)
}

// inside returns where the elements or fields of an operand of type t lie.
func (o operand) inside(t types.Type) operand {
	if element(t) != t {
		return operand{refs: o.value(t), inMemory: true}
	}
	return operand{refs: o.refs, inMemory: o.inMemory}
}

func (o operand) fields(t types.Type, path []int) (operand, types.Type) {
	for _, i := range path {
		field := element(t).Underlying().(*types.Struct).Field(i)
		o = o.inside(t)
		o.field, t = field.Name(), field.Type()
	}
	return o, t
}

func (fr *frame) value(e ast.Expr) refs { return fr.locate(e).value(fr.typeOf(e)) }

// values returns a value for each expression, or for each result of a lone call.
func (fr *frame) values(list ...ast.Expr) (all []refs) {
	for _, e := range list {
		if tuple, several := fr.Info.TypeOf(e).(*types.Tuple); several {
			all = append(all, append(fr.call(ast.Unparen(e).(*ast.CallExpr)), make([]refs, tuple.Len())...)[:tuple.Len()]...)
		} else if e != nil {
			all = append(all, fr.value(e))
		}
	}
	return all
}

func (fr *frame) locate(e ast.Expr) operand {
	if kind := fr.Info.Types[e]; kind.Value != nil || kind.IsNil() || kind.IsType() {
		return operand{}
	} else if has[*types.Signature](fr.typeOf(e)) {
		if c := fr.callee(e); c != nil {
			return operand{refs: fr.bind(c, e)}
		}
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return fr.locate(e.X)
	case *ast.Ident:
		home := fr
		for home.places[fr.variable(e)] == nil {
			home = home.lexical
		}
		return operand{refs: refTo(home.places[fr.variable(e)]), inMemory: true}
	case *ast.SelectorExpr:
		o, _ := fr.locate(e.X).fields(fr.typeOf(e.X), fr.Info.Selections[e].Index())
		return o
	case *ast.IndexExpr:
		fr.values(e.Index)
		return fr.locate(e.X).inside(fr.typeOf(e.X))
	case *ast.StarExpr:
		return fr.locate(e.X).inside(fr.typeOf(e.X))
	case *ast.SliceExpr:
		fr.values(e.Low, e.High, e.Max)
		return operand{refs: fr.locate(e.X).inside(fr.typeOf(e.X)).refs}
	case *ast.UnaryExpr:
		if o := fr.locate(e.X); e.Op == token.AND && !o.inMemory {
			return operand{refs: fr.fresh(e, o.refs)}
		} else if e.Op == token.AND {
			return operand{refs: o.refs}
		}
	case *ast.BinaryExpr:
		fr.values(e.X, e.Y)
	case *ast.CallExpr:
		return operand{refs: union(fr.call(e)...)}
	case *ast.CompositeLit:
		return operand{refs: fr.composite(e, fr.typeOf(e))}
	case *ast.FuncLit:
		lambda := fr.place(e, "", life{})
		lambda.call = func(from *frame, at ast.Node, arguments []refs) []refs {
			return from.frameFor(site{at, lambda}, fr.function, e, fr).run(fr.Info.TypeOf(e).Underlying().(*types.Signature), e.Body, arguments)
		}
		return operand{refs: refTo(lambda)}
	}
	return operand{}
}

func (fr *frame) composite(e *ast.CompositeLit, t types.Type) refs {
	if has[*types.Pointer](t) {
		return fr.fresh(e, fr.composite(e, element(t)))
	}
	holds := refs{}
	fields, isStruct := t.Underlying().(*types.Struct)
	for i, part := range e.Elts {
		name := ""
		if pair, ok := part.(*ast.KeyValueExpr); ok {
			part, name = pair.Value, types.ExprString(pair.Key)
		} else if isStruct {
			name = fields.Field(i).Name()
		}
		value := fr.value(part)
		if isStruct {
			value = value.inField(name, fr.typeOf(part))
		}
		maps.Copy(holds, value)
	}
	if has[*types.Slice](t) {
		return fr.fresh(e, holds)
	}
	return holds
}

// bind returns a named function as a value, with its receiver if it has been given one.
func (fr *frame) bind(c *callee, e ast.Expr) refs {
	receiver := func(o operand) refs {
		o, t := o.fields(c.holder, c.path)
		if byPointer(c.object) {
			return o.inside(t).refs
		} else if has[*types.Pointer](t) {
			return o.inside(t).value(element(t))
		}
		return o.value(t)
	}
	bound := fr.place(site{e, c.object.Name()}, "", life{})
	if c.receiver != nil {
		fr.learn(bound.holds, receiver(fr.locate(c.receiver)))
	}
	bound.call = func(from *frame, at ast.Node, arguments []refs) []refs {
		if c.receiver != nil {
			arguments = append([]refs{bound.holds}, arguments...)
		} else if c.holder != nil {
			arguments = append([]refs{receiver(operand{refs: arguments[0]})}, arguments[1:]...)
		}
		if c.function == nil {
			return fr.library(c, e, arguments)
		}
		return from.enter(c.function, at, arguments)
	}
	return refTo(bound)
}

// apply calls whichever functions a value may be.
func (fr *frame) apply(functions refs, at ast.Node, arguments []refs) (results []refs) {
	for f := range functions {
		if f.call == nil {
			continue
		}
		for i, r := range f.call(fr, at, arguments) {
			results = append(results, make([]refs, max(i+1-len(results), 0))...)
			results[i] = union(results[i], r)
		}
	}
	return results
}

func (fr *frame) call(e *ast.CallExpr) []refs {
	arguments, kind := fr.values(e.Args...), fr.Info.Types[e.Fun]
	switch {
	case kind.IsType() && has[*types.Slice](fr.typeOf(e.Args[0])) && has[*types.Array](fr.typeOf(e)):
		return []refs{arguments[0].load()}
	case kind.IsType():
		return arguments
	case !kind.IsBuiltin():
		sig := fr.typeOf(e.Fun).Underlying().(*types.Signature)
		if fixed := sig.Params().Len() - 1; sig.Variadic() && !e.Ellipsis.IsValid() {
			arguments = append(arguments[:fixed:fixed], fr.fresh(e, union(arguments[fixed:]...)))
		}
		return fr.apply(fr.value(e.Fun), e, arguments)
	}
	switch builtinName(e) {
	case "new", "make":
		return []refs{fr.fresh(e, arguments[0])}
	case "copy":
		fr.store(arguments[0], arguments[1].load().only(element(fr.typeOf(e.Args[0])), ""), e.Pos())
	case "clear":
		fr.store(arguments[0], nil, e.Pos())
	}
	return nil
}
