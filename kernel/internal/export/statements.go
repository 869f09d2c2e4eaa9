package export

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// statements translates the statements. A variable that only they use stays local.
// Any other moves to the package, and its declaration becomes an assignment.
func (t *translation) statements(b *probe, result resultFunc) {
	body := b.body.Decls[len(b.body.Decls)-1].(*ast.FuncDecl).Body
	var declared []*symbol
	for _, stmt := range body.List {
		for labeled, ok := stmt.(*ast.LabeledStmt); ok; labeled, ok = stmt.(*ast.LabeledStmt) {
			stmt = labeled.Stmt
		}
		switch stmt := stmt.(type) {
		case *ast.AssignStmt:
			if stmt.Tok == token.DEFINE {
				declared = append(declared, t.shortDeclaration(b, stmt)...)
			}
		case *ast.DeclStmt:
			declared = append(declared, t.varDeclaration(b, stmt.Decl.(*ast.GenDecl))...)
		case *ast.ExprStmt:
			if stmt == body.List[len(body.List)-1] && result != nil {
				t.lastExpression(b, stmt.X, result)
			} else {
				t.discard(b, stmt.X)
			}
		}
	}
	b.refer(t.patch, body, func(s *symbol) {
		t.src.callsMain = t.src.callsMain || s.name == "main"
		if s.shown = true; s.step != t.step {
			s.hoist()
		}
	})
	for _, s := range declared {
		t.scope[s.name] = s.target()
	}
}

// variables returns the symbols of the names that one statement declares together.
func (t *translation) variables(b *probe, names []*ast.Ident) (list []*symbol) {
	for _, id := range names {
		obj := b.info.ObjectOf(id)
		if id.Name == "_" || obj == nil {
			continue
		}
		if b.locals[obj] == nil {
			s := t.newSymbol(kindVar, id.Name)
			b.locals[obj] = s
			if !b.continues(s, obj) {
				t.declareVariable(s, b.variableType(obj.Type()))
			}
		}
		list = append(list, b.locals[obj].target())
	}
	for _, s := range list {
		s.partners = append(s.partners, list...)
	}
	if slices.ContainsFunc(list, func(s *symbol) bool { return s.global || s.step != t.step }) {
		for _, s := range list {
			s.hoist()
		}
	}
	return list
}

// declareVariable gives s its type, and a place in the package should it need one.
func (p *program) declareVariable(s *symbol, typ string) {
	s.typ, s.header = typ, "var "+s.ref()+" "+typ
	p.current.variables = append(p.current.variables, s)
}

// ifGlobal returns a reference to one text or the other, by where the variables end up.
func (t *translation) ifGlobal(list []*symbol, global, local string) string {
	return t.later(func() string {
		if len(list) > 0 && list[0].global {
			return global
		}
		return local
	})
}

func (t *translation) shortDeclaration(b *probe, stmt *ast.AssignStmt) []*symbol {
	var names []*ast.Ident
	local := "="
	for _, lhs := range stmt.Lhs {
		names = append(names, lhs.(*ast.Ident))
		if id := lhs.(*ast.Ident); id.Name != "_" && b.info.Defs[id] != nil {
			local = ":="
		}
	}
	list := t.variables(b, names)
	at := b.offset(stmt.TokPos)
	t.patch.Replace(at, at+len(":="), t.ifGlobal(list, "=", local))
	return list
}

func (t *translation) varDeclaration(b *probe, decl *ast.GenDecl) (declared []*symbol) {
	erase := func(from, to token.Pos) { t.patch.Replace(b.offset(from), b.offset(to), "") }
	if decl.Lparen.IsValid() { // each line gets its own var, or none
		erase(decl.Pos(), decl.Lparen+1)
		erase(decl.Rparen, decl.Rparen+1)
	} else {
		erase(decl.Pos(), decl.Specs[0].Pos())
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		list := t.variables(b, spec.Names)
		declared = append(declared, list...)
		var names, zeros []string
		for _, id := range spec.Names {
			if s := b.locals[b.info.Defs[id]]; s != nil {
				names, zeros = append(names, s.ref()), append(zeros, zero(b.info.Defs[id].Type(), s.target().typ))
			} else {
				names, zeros = append(names, "_"), append(zeros, "0")
			}
		}
		global, local := strings.Join(names, ", "), "var "+strings.Join(names, ", ")
		end := spec.Names[len(spec.Names)-1].End()
		if spec.Type != nil {
			end, local = spec.Type.End(), local+" "+b.namer().Type(b.info.TypeOf(spec.Type))
		}
		if len(spec.Values) == 0 {
			global += " = " + strings.Join(zeros, ", ")
		}
		t.patch.Replace(b.offset(spec.Pos()), b.offset(end), t.ifGlobal(list, global, local))
	}
	return declared
}

// zero returns the zero value of t, which is spelled typ.
func zero(t types.Type, typ string) string {
	switch u := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return typ + "{}"
	case *types.Basic:
		switch {
		case u.Info()&types.IsString != 0:
			return `""`
		case u.Info()&types.IsBoolean != 0:
			return "false"
		case u.Info()&types.IsNumeric != 0:
			return "0"
		}
	}
	return "nil"
}

// discard makes a statement of an expression that is not shown.
func (t *translation) discard(b *probe, x ast.Expr) {
	if slices.ContainsFunc(b.errors, func(e types.Error) bool {
		return x.Pos() <= e.Pos && e.Pos < x.End() && strings.HasSuffix(e.Msg, "is not used")
	}) {
		t.patch.Insert(b.offset(x.Pos()), "_ = ")
	}
}

// lastExpression passes the values that a notebook would show to result.
func (t *translation) lastExpression(b *probe, x ast.Expr, result resultFunc) {
	values := []types.Type{b.info.TypeOf(x)}
	if tuple, ok := values[0].(*types.Tuple); ok {
		values = nil
		for v := range tuple.Variables() {
			values = append(values, v.Type())
		}
	}
	if len(values) == 0 || values[0] == nil || isPrint(b, x) {
		return
	}
	const hole = "\x01"
	wrapped := result(hole)
	if types.Identical(values[len(values)-1], types.Universe.Lookup("error").Type()) {
		wrapped = result(t.helper("unlessNil") + "(" + hole + ")...")
	}
	before, after, _ := strings.Cut(wrapped, hole)
	t.patch.Insert(b.offset(x.Pos()), before)
	t.patch.Insert(b.offset(x.End()), after)
}

// isPrint reports whether x is a call whose result is a count of the bytes it wrote.
func isPrint(b *probe, x ast.Expr) bool {
	call, ok := ast.Unparen(x).(*ast.CallExpr)
	if !ok {
		return false
	}
	f, ok := typeutil.Callee(b.info, call).(*types.Func)
	if !ok || f.Pkg() == b.pkg || f.Signature().Results().Len() != 2 {
		return false
	}
	return slices.ContainsFunc([]string{"Print", "Fprint", "Write"}, func(prefix string) bool { return strings.HasPrefix(f.Name(), prefix) })
}
