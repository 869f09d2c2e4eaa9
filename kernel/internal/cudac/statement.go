package cudac

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/gpunb/gpunb/kernel/internal/front"
)

func (f *function) statements(list []ast.Stmt) {
	for _, s := range list {
		f.statement(s, nil)
	}
}

// braced emits what write does, in a block.
func (f *function) braced(from, to token.Pos, write func()) {
	f.emitAt(from, "{")
	f.scope(write)
	f.emitAt(to, "}")
}

func (f *function) block(b *ast.BlockStmt) {
	f.braced(b.Lbrace, b.Rbrace, func() { f.statements(b.List) })
}

// enclosed emits what write does, in a block if that declares anything. A goto may not pass a declaration.
func (f *function) enclosed(s ast.Node, write func()) {
	f.scope(func() {
		before := len(f.scopes)
		if text := f.capture(write); len(f.scopes) > before {
			f.braced(s.Pos(), s.End()-1, func() { f.out.WriteString(text) })
		} else {
			f.out.WriteString(text)
		}
	})
}

// statement translates s, which has the given label or none.
func (f *function) statement(s ast.Stmt, label types.Object) {
	if s == nil {
		return
	}
	f.pos, f.ordering = s.Pos(), ordering{}
	switch s := s.(type) {
	case *ast.EmptyStmt:
	case *ast.BlockStmt:
		f.block(s)
	case *ast.LabeledStmt:
		if label = f.Info.Defs[s.Label]; f.gotos[label] != nil {
			f.emit("%s:;", f.label(label))
		}
		f.statement(s.Stmt, label)
	case *ast.DeclStmt:
		for _, spec := range s.Decl.(*ast.GenDecl).Specs {
			if spec, ok := spec.(*ast.ValueSpec); ok && s.Decl.(*ast.GenDecl).Tok == token.VAR {
				f.pos = spec.Pos()
				f.assign(each(spec.Names, func(id *ast.Ident) ast.Expr { return id }), spec.Values)
			}
		}
	case *ast.AssignStmt:
		switch s.Tok {
		case token.DEFINE:
			f.assign(s.Lhs, s.Rhs)
		case token.ASSIGN:
			f.enclosed(s, func() { f.assign(s.Lhs, s.Rhs) })
		default:
			f.enclosed(s, func() { f.update(s.Lhs[0], s.Tok-token.ADD_ASSIGN+token.ADD, s.Rhs[0]) })
		}
	case *ast.IncDecStmt:
		f.enclosed(s, func() { f.update(s.X, s.Tok-token.INC+token.ADD, nil) })
	case *ast.ExprStmt:
		f.enclosed(s, func() {
			call, ok := ast.Unparen(s.X).(*ast.CallExpr)
			if !ok {
				f.spell(f.typeOf(ast.Unparen(s.X).(*ast.UnaryExpr).X))
			}
			f.order(call, call)
			f.emit("%v;", f.call(call))
		})
	case *ast.ReturnStmt:
		f.enclosed(s, func() { f.leave(s) })
	case *ast.BranchStmt:
		f.branch(s)
	case *ast.IfStmt:
		f.enclosed(s, func() { f.choice(s) })
	case *ast.SwitchStmt:
		f.enclosed(s, func() { f.cases(s, label) })
	case *ast.ForStmt:
		f.enclosed(s, func() { f.forLoop(s, label) })
	case *ast.RangeStmt:
		f.enclosed(s, func() { f.rangeLoop(s, label) })
	case *ast.GoStmt:
		f.refuse("a kernel cannot start goroutines; its threads already run side by side, so call the function, or launch more threads")
	case *ast.DeferStmt:
		f.refuse("a kernel cannot defer; make the call before each return")
	case *ast.TypeSwitchStmt:
		f.refuse("a kernel has no interfaces, and so no type switch; use a type parameter with a method, or a switch on a number")
	default:
		f.spell(types.NewChan(types.SendRecv, types.Typ[types.Int]))
	}
}

// defined returns the variable that e declares, or nil.
func (f *function) defined(e ast.Expr) *types.Var {
	if v := f.variable(e); v != nil && v.Pos() == e.Pos() && v.Name() != "_" {
		return v
	}
	return nil
}

func isBlank(e ast.Expr) bool {
	id, ok := ast.Unparen(e).(*ast.Ident)
	return e == nil || ok && id.Name == "_"
}

// place translates what is assigned to.
func (f *function) place(e ast.Expr) value {
	f.effects = f.effects || f.holder(e) == nil
	if has[*types.Signature](f.typeOf(e)) {
		f.spell(f.typeOf(e))
	}
	return f.expression(e)
}

// assign declares or assigns. With no sources, it declares zeros.
func (f *function) assign(targets, sources []ast.Expr) {
	var root ast.Expr
	if len(sources) == 1 && !slices.ContainsFunc(targets, func(e ast.Expr) bool { return f.variable(e) == nil && !isBlank(e) }) {
		root = sources[0]
	}
	f.order(root, slices.Concat(targets, sources)...)
	if len(targets) == len(sources) { // shared memory takes its variable's name
		for i := len(targets) - 1; i >= 0; i-- {
			if copied, ok := sources[i].(*ast.StarExpr); ok && f.defined(targets[i]) != nil {
				if _, c := f.libraryCall(copied.X); c != nil && c.object.Name() == "Shared" {
					f.refuse("the * gives each thread its own copy, which shares nothing; leave it out, since a pointer to an array can be indexed as it is")
				}
			}
			if _, c := f.libraryCall(sources[i]); c != nil && c.object.Name() == "Shared" && f.stable(f.defined(targets[i]), f.Decl) {
				f.spell(f.typeOf(targets[i]))
				f.variables[f.defined(targets[i])] = f.sharedVariable(f.defined(targets[i]).Name(), c.arguments[0])
				targets, sources = slices.Delete(slices.Clone(targets), i, i+1), slices.Delete(slices.Clone(sources), i, i+1)
			}
		}
	}
	f.store(targets, func(wanted []types.Type) []value {
		if len(sources) > 0 {
			return f.values(sources, wanted)
		}
		return each(wanted, func(t types.Type) value {
			if t != nil {
				f.spell(t)
			}
			return primary(zero)
		})
	})
}

// store gives values to targets. All operands are worked out before anything changes.
func (f *function) store(targets []ast.Expr, sources func(wanted []types.Type) []value) {
	places, wanted, changes := make([]value, len(targets)), make([]types.Type, len(targets)), false
	for i, e := range targets {
		if !isBlank(e) {
			if wanted[i] = f.typeOf(e); f.defined(e) == nil {
				places[i], changes = f.place(e), true
			}
		}
	}
	values := sources(wanted)
	for i, e := range targets {
		switch {
		case isBlank(e) && values[i].text != zero:
			f.emit("(void)%s;", values[i].settled().within(prefix))
		case !isBlank(e) && changes && len(targets) > 1:
			if f.variable(e) == nil {
				places[i] = f.temporary("place", declaration(f.spell(wanted[i]), "&"), places[i])
			}
			if values[i].known == nil {
				values[i] = f.temporary("value", f.spellOrAuto(wanted[i]), values[i])
			}
		}
	}
	for i, e := range targets {
		if v := f.defined(e); v != nil {
			f.define(v, values[i].String())
		} else if !isBlank(e) {
			f.emit("%v = %v;", places[i], values[i])
		}
	}
}

// update translates target op= source, or ++ or -- if there is no source.
func (f *function) update(target ast.Expr, op token.Token, source ast.Expr) {
	t := f.typeOf(target)
	f.order(nil, slices.DeleteFunc([]ast.Expr{target, source}, func(e ast.Expr) bool { return e == nil })...)
	place, y := f.place(target), f.one(t)
	if source != nil {
		y = f.operand(op, source)
	}
	switch {
	case is(t, types.IsFloat), is(t, types.IsInteger) && (op == token.AND || op == token.OR || op == token.XOR || !overflows(t) && op <= token.MUL):
		f.emit("%v %v= %v;", place, op, y)
		return
	case f.variable(target) == nil:
		place = f.temporary("place", declaration(f.spell(t), "&"), place)
	}
	f.emit("%v = %v;", place, f.arithmetic(place, op, y, t))
}

// leave translates a return.
func (f *function) leave(s *ast.ReturnStmt) {
	home := f.context
	for home.outer != nil {
		home = home.outer
	}
	results := home.signature.Results()
	typ := f.results(results)
	var values []value
	switch {
	case typ == "auto":
		values = []value{f.literal(ast.Unparen(s.Results[0]).(*ast.FuncLit), true)}
	case len(s.Results) == 1:
		f.order(s.Results[0], s.Results...)
	default:
		f.order(nil, s.Results...)
	}
	if len(s.Results) == 0 {
		values = each(slices.Collect(results.Variables()), func(v *types.Var) value { return f.variables[v] })
	} else if values == nil {
		values = f.values(s.Results, front.Values(results))
	}
	result := " " + list(values)
	if len(values) == 0 {
		result = ""
	} else if len(values) > 1 {
		result = " {" + list(values) + "}"
	}
	if home != f.context && result != "" {
		name := f.unique("result")
		*home.storage = append(*home.storage, declaration(typ, name)+";")
		f.emit("%s =%s;", name, result)
		result = " " + name
	}
	f.jump(home, func() { f.emit("return%s;", result) })
}
