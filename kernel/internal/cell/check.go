package cell

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/lower"
)

// compilation is a cell on its way into a session.
type compilation struct {
	*source
	*lower.Unit
	session *Session

	enclosing *types.Scope            // the session, as the cell sees it
	imported  map[string]*declaration // by the cell's import declarations
	errors    []*Error

	lateMethods []*ast.FuncDecl // those of earlier cells' types
	extended    []*types.Named  // the earlier types whose method sets change
	undo        []func()
	unusedOK    ast.Expr // the last expression
}

func (s *Session) newCompilation(src *source) *compilation {
	c := &compilation{
		source: src, session: s, imported: map[string]*declaration{},
		enclosing: types.NewScope(types.Universe, token.NoPos, token.NoPos, "session"),
		Unit: &lower.Unit{
			Package:  types.NewPackage(lower.PackagePath, lower.PackagePath),
			Outer:    types.NewPackage(lower.PackagePath, lower.PackagePath),
			Files:    src.files(),
			Info:     lower.NewInfo(),
			Bindings: map[types.Object]any{},
		},
	}
	// The cell's own names then hide the session's, with no clash to resolve.
	*c.Package.Scope() = *types.NewScope(c.enclosing, token.NoPos, token.NoPos, "cell")
	c.resolveImports()
	return c
}

// lookup returns what a name means outside the cell's own declarations.
func (c *compilation) lookup(name string) *declaration {
	if d := c.imported[name]; d != nil {
		return d
	}
	return c.session.names[name]
}

// expose lets the cell see one of the session's names.
func (c *compilation) expose(name string) {
	d := c.lookup(name)
	if d == nil || c.enclosing.Lookup(name) != nil {
		return
	}
	obj := d.objectFor(name, c.Package, c.Outer)
	if d.variable != nil {
		c.bindOuter(obj, d.variable)
	} else if d.function != nil && d.function.Generic == nil {
		c.bindOuter(obj, d.function)
	}
	c.enclosing.Insert(obj)
}

func (c *compilation) bindOuter(obj types.Object, to any) {
	c.Outer.Scope().Insert(obj)
	c.Bindings[obj] = to
}

// pauses lets the front end act in the middle of type checking: go/types asks for
// the size of a marker type when it reaches a statement that pause has written.
type pauses struct {
	types.Sizes
	actions map[types.Type]func()
}

func (p pauses) Sizeof(t types.Type) int64 {
	if action := p.actions[t]; action != nil {
		action()
	}
	return p.Sizes.Sizeof(t)
}

func (c *compilation) pause(p pauses, name string, action func()) ast.Stmt {
	marker := types.NewArray(types.Typ[types.Int], 0)
	p.actions[marker] = action
	c.enclosing.Insert(types.NewPkgName(token.NoPos, c.Package, "·unsafe", types.Unsafe))
	c.enclosing.Insert(types.NewVar(token.NoPos, nil, name, marker))
	sizeof := &ast.SelectorExpr{X: ast.NewIdent("·unsafe"), Sel: ast.NewIdent("Sizeof")}
	return &ast.AssignStmt{
		Lhs: []ast.Expr{ast.NewIdent("_")}, Tok: token.ASSIGN,
		Rhs: []ast.Expr{&ast.CallExpr{Fun: sizeof, Args: []ast.Expr{ast.NewIdent(name)}}},
	}
}

// check type-checks the cell. go/types takes all signatures first, then the
// statements, then the other bodies, so one pass is enough: methods join earlier
// types before the statements, and variables join the package after them.
func (c *compilation) check() {
	// An earlier cell is not kept alive for a name that this one declares again.
	own := c.ownNames()
	for _, file := range c.files() {
		mentions(file, func(name string) {
			if !own[name] {
				c.expose(name)
			}
		})
	}
	for name, pkg := range c.autoImports() {
		c.enclosing.Insert(types.NewPkgName(token.NoPos, c.Package, name, pkg))
	}
	c.findLateMethods()
	for _, decl := range c.declarationFile.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Body == nil { // go/types allows for assembly
			c.errors = append(c.errors, c.errorf(f.Pos(), CompileError, "missing function body"))
		}
	}

	sizes := pauses{types.SizesFor("gc", runtime.GOARCH), map[types.Type]func(){}}
	body := c.function.Body
	statements := body.List
	body.List = slices.Concat(
		[]ast.Stmt{c.pause(sizes, "·before", c.addLateMethods)},
		statements,
		[]ast.Stmt{c.pause(sizes, "·after", c.publishLocals)},
	)
	config := &types.Config{Sizes: sizes, Error: c.report}
	_ = types.NewChecker(config, c.fset, c.Package, c.Info).Files(c.files()) // report has seen each error
	body.List = statements
}

// publishLocals shows the cell's functions what its statements declare.
func (c *compilation) publishLocals() {
	scope := c.Info.Scopes[c.function.Type]
	for _, name := range scope.Names() {
		if obj := scope.Lookup(name); c.Package.Scope().Insert(obj) != nil {
			c.errors = append(c.errors, c.errorf(obj.Pos(), CompileError, "%s redeclared in this cell", name))
		}
	}
}

func (c *compilation) report(err error) {
	var e types.Error
	errors.As(err, &e)
	within := func(n ast.Node) bool { return n.Pos() <= e.Pos && e.Pos < n.End() }
	switch {
	case strings.HasPrefix(e.Msg, "\t"): // a further place of the last error
	case strings.HasPrefix(e.Msg, "declared and not used"):
	case strings.HasSuffix(e.Msg, " declared and not used") && !strings.HasPrefix(e.Msg, "label "):
	case strings.HasSuffix(e.Msg, " is not used") && c.unusedOK != nil && e.Pos == c.unusedOK.Pos():
	case strings.HasPrefix(e.Msg, "cannot define new methods on non-local type") &&
		slices.ContainsFunc(c.lateMethods, func(m *ast.FuncDecl) bool { return within(m.Recv) }):
	case len(c.errors) < 10*maxErrors:
		message := strings.Replace(e.Msg, " in argument to "+resultName, "", 1)
		c.errors = append(c.errors, c.errorf(e.Pos, CompileError, "%s%s", message, c.hint(message)))
	}
}

// hint explains an error that comes from a type being declared again.
func (c *compilation) hint(message string) string {
	for name := range c.session.replacedTypes {
		spelled := regexp.MustCompile(`\bmain\.` + name + `\b`)
		if n := len(spelled.FindAllString(message, 2)); n > 1 || n == 1 && strings.Contains(message, "has no field or method") {
			return " (" + name + " has been declared again: run the cells that use the old one again too)"
		}
	}
	return ""
}

// abandon takes back what checking did to the session's types.
func (c *compilation) abandon() {
	for _, back := range slices.Backward(c.undo) {
		back()
	}
	c.undo = nil
}
