package export

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/front"
)

// statements translates the statements. A variable that only they use stays local.
// Any other moves to the package, and its declaration becomes an assignment.
func (t *translation) statements(result resultFunc) {
	for _, stmt := range t.Statements {
		for labeled, ok := stmt.(*ast.LabeledStmt); ok; labeled, ok = stmt.(*ast.LabeledStmt) {
			stmt = labeled.Stmt
		}
		if assign, ok := stmt.(*ast.AssignStmt); ok && assign.Tok == token.DEFINE {
			t.shortDeclaration(assign)
		} else if d, ok := stmt.(*ast.DeclStmt); ok && d.Decl.(*ast.GenDecl).Tok == token.VAR {
			t.varDeclaration(d.Decl.(*ast.GenDecl))
		}
	}
	if t.Result != nil {
		t.lastExpression(result)
	}
	for _, stmt := range t.Statements {
		t.refer(stmt, func(s *symbol) {
			if s.shown = true; s.step != t.step {
				s.hoist()
			}
		})
	}
}

// variables returns the symbols of the names that one statement declares together.
func (t *translation) variables(names []*ast.Ident) (list []*symbol) {
	for _, id := range names {
		if obj := t.Info.ObjectOf(id); id.Name != "_" {
			list = append(list, t.variable(id.Name, t.Entities[obj], obj.Type()))
		}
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

// variable returns the symbol of a variable that is being declared. A new one gets a
// place in the package, should it need one.
func (p *program) variable(name string, e *front.Entity, t types.Type) *symbol {
	if p.entities[e] == nil {
		s := p.newSymbol(kindVar, name)
		s.typ = p.variableType(t)
		p.entities[e], p.current.variables = s, append(p.current.variables, s)
	}
	p.latest[name] = p.entities[e]
	return p.entities[e]
}

// variableType returns what follows the name where a variable of type t is declared. An
// unexported type, such as binary.LittleEndian's, can be had only from a value.
func (p *program) variableType(t types.Type) string {
	if named, ok := t.(*types.Named); ok && !named.Obj().Exported() && named.Obj().Pkg() != nil && !front.FromCell(named.Obj()) {
		pkg := named.Obj().Pkg()
		for _, name := range pkg.Scope().Names() {
			if v, ok := pkg.Scope().Lookup(name).(*types.Var); ok && v.Exported() && v.Type() == t {
				return "= " + p.imported(pkg.Name(), pkg.Path()).ref() + "." + name
			}
		}
	}
	return p.spell(t)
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

func (t *translation) shortDeclaration(stmt *ast.AssignStmt) {
	var names []*ast.Ident
	for _, lhs := range stmt.Lhs {
		names = append(names, lhs.(*ast.Ident))
	}
	t.replace(stmt.TokPos, stmt.TokPos+token.Pos(len(":=")), t.ifGlobal(t.variables(names), "=", ":="))
}

func (t *translation) varDeclaration(decl *ast.GenDecl) {
	if decl.Lparen.IsValid() { // each line gets its own var, or none
		t.replace(decl.Pos(), decl.Lparen+1, "")
		t.replace(decl.Rparen, decl.Rparen+1, "")
	} else {
		t.replace(decl.Pos(), decl.Specs[0].Pos(), "")
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		list := t.variables(spec.Names)
		var names, zeros []string
		for _, id := range spec.Names {
			if s := t.symbolOf(t.Info.Defs[id]); s != nil {
				names, zeros = append(names, s.ref()), append(zeros, zero(t.Info.Defs[id].Type(), s.typ))
			} else {
				names, zeros = append(names, "_"), append(zeros, "0")
			}
		}
		global, local := strings.Join(names, ", "), "var "+strings.Join(names, ", ")
		end := spec.Names[len(spec.Names)-1].End()
		if spec.Type != nil {
			end, local = spec.Type.End(), local+" "+t.spell(t.Info.TypeOf(spec.Type))
		}
		if len(spec.Values) == 0 {
			global += " = " + strings.Join(zeros, ", ")
		}
		t.replace(spec.Pos(), end, t.ifGlobal(list, global, local))
	}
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

// lastExpression passes the values that a notebook would show to result, or else makes a statement of the expression.
func (t *translation) lastExpression(result resultFunc) {
	x, values := t.Result.Expr, t.Result.Values
	const hole = "\x01"
	wrapped := hole
	call, isCall := ast.Unparen(x).(*ast.CallExpr)
	switch shown := result != nil && values[0] != front.Never; {
	case shown && values[len(values)-1] == front.UnlessNil:
		wrapped = result(t.helper("unlessNil") + "(" + hole + ")...")
	case shown:
		wrapped = result(hole)
	case t.Info.Types[x].IsNil():
		wrapped = "var _ any = " + hole
	case !isCall || !t.Info.Types[call.Fun].IsValue(): // Go lets only a function's results go unused
		wrapped = "_ = " + hole
	}
	before, after, _ := strings.Cut(wrapped, hole)
	t.patch.Insert(t.Offset(x.Pos()), before)
	t.patch.Insert(t.Offset(x.End()), after)
}
