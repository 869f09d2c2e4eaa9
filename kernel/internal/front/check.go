package front

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// lookup returns what a name means outside the cell's own declarations.
func (c *Cell) lookup(name string) *Declaration {
	if d := c.imported[name]; d != nil {
		return d
	}
	if kept, ok := c.scope.again.keeps(name); ok {
		return kept.meant
	}
	return c.scope.names[name]
}

// expose lets the cell see one of the scope's names. Variables and functions get new
// objects in Outer, so that no cell keeps an earlier one alive.
func (c *Cell) expose(name string) {
	d := c.lookup(name)
	if d == nil || c.enclosing.Lookup(name) != nil {
		return
	}
	obj := d.Object
	if imported, ok := obj.(*types.PkgName); ok { // which go/types wants to be the package's own
		obj = types.NewPkgName(token.NoPos, c.Package, name, imported.Imported())
	} else if d.Entity != nil && !IsGeneric(obj) {
		obj = detach(obj, c.Outer)
		c.Outer.Scope().Insert(obj)
		c.Entities[obj] = d.Entity
	}
	c.enclosing.Insert(obj)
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

func (c *Cell) pause(p pauses, name string, action func()) ast.Stmt {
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
func (c *Cell) check() {
	// An earlier cell is not kept alive for a name that this one declares again.
	own := c.ownNames()
	for _, file := range c.Files {
		mentions(file, func(name string) {
			if !own[name] {
				c.expose(name)
			}
		})
	}
	c.importAutomatically()
	c.findLateMethods()
	linked := c.compiled && strings.Contains(c.code, "//go:linkname") // which the compiler judges
	for _, decl := range c.declarationFile.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Body == nil && !linked { // go/types allows for assembly
			c.fail(f.Pos(), "missing function body")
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
	_ = types.NewChecker(config, c.Fset, c.Package, c.Info).Files(c.Files) // report has seen each error
	body.List = statements
}

// publishLocals shows the cell's functions what its statements declare.
func (c *Cell) publishLocals() {
	scope := c.Info.Scopes[c.function.Type]
	for _, name := range scope.Names() {
		if obj := scope.Lookup(name); c.Package.Scope().Insert(obj) != nil {
			c.fail(obj.Pos(), "%s redeclared in this cell", name)
		}
	}
}

func (c *Cell) report(err error) {
	var e types.Error
	errors.As(err, &e)
	within := func(n ast.Node) bool { return n.Pos() <= e.Pos && e.Pos < n.End() }
	switch {
	case strings.HasPrefix(e.Msg, "\t"): // a further place of the last error
	case strings.HasPrefix(e.Msg, "declared and not used"),
		strings.HasSuffix(e.Msg, " declared and not used") && !strings.HasPrefix(e.Msg, "label "):
		c.Unused = append(c.Unused, e.Pos)
	case strings.HasSuffix(e.Msg, " is not used") && c.lastCall != nil && e.Pos == c.lastCall.Pos():
	case strings.HasPrefix(e.Msg, "cannot define new methods on non-local type") &&
		slices.ContainsFunc(c.lateMethods, func(m *ast.FuncDecl) bool { return within(m.Recv) }):
	case len(c.errors) < 10*maxErrors:
		message := strings.Replace(e.Msg, " in argument to "+resultName, "", 1)
		if strings.HasPrefix(message, "in call to "+resultName+", cannot infer") {
			message = "a generic function is no value until it has types; call it, or put ? after its name for help"
		}
		c.fail(e.Pos, "%s%s", message, c.hint(message))
	}
}

// hint explains an error that comes from a name being declared again.
func (c *Cell) hint(message string) string {
	if c.scope.again != nil { // whose errors get advice of their own
		return ""
	}
	if hint := c.hiddenHint(message); hint != "" {
		return hint
	}
	for name := range c.scope.replacedTypes {
		spelled := regexp.MustCompile(`\bmain\.` + name + `\b`)
		if n := len(spelled.FindAllString(message, 2)); n > 1 || n == 1 && strings.Contains(message, "has no field or method") {
			return " (" + name + " has been declared again: run the cells that use the old one again too)"
		}
	}
	if m := typeAsType.FindStringSubmatch(message); m != nil && m[1] == m[2] && !strings.Contains(m[1], "main.") {
		return " (its package has been edited since the value was made: run the cell that made it again)"
	}
	return ""
}

var typeAsType = regexp.MustCompile(`^cannot use .* type (\S+\.\S+)\) as (\S+) value`)
