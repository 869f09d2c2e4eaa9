package front

import (
	"go/ast"
	"go/token"
	"slices"
)

// A cell's variables are declared in one of two ways.
//
// Among statements, "x := e" is checked as a local, so that e sees the x of an
// earlier cell, and is followed by "x = x". Binding then turns every x but that
// last one into the scope's variable, which thus changes only if e succeeds.
//
// In a cell that is just a Go file, variables are the package's, and are
// initialised in the order of their dependencies.

// variableNames returns the names that a statement declares in its own block.
func variableNames(stmt ast.Stmt) (names []*ast.Ident) {
	switch stmt := stmt.(type) {
	case *ast.LabeledStmt:
		return variableNames(stmt.Stmt)
	case *ast.AssignStmt:
		for _, target := range stmt.Lhs {
			if name, ok := target.(*ast.Ident); ok && stmt.Tok == token.DEFINE {
				names = append(names, name)
			}
		}
	case *ast.DeclStmt:
		if isGenDecl(stmt.Decl, token.VAR) {
			names = declaredNames(stmt.Decl)
		}
	}
	return slices.DeleteFunc(names, func(name *ast.Ident) bool { return name.Name == "_" })
}

// declaredNames returns the names that a declaration puts in its scope.
func declaredNames(decl ast.Decl) (names []*ast.Ident) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv == nil && decl.Name.Name != "init" {
			names = append(names, decl.Name)
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.ValueSpec:
				names = append(names, spec.Names...)
			case *ast.TypeSpec:
				names = append(names, spec.Name)
			}
		}
	}
	return slices.DeleteFunc(names, func(name *ast.Ident) bool { return name.Name == "_" })
}

// ownNames returns what the cell declares for the whole of itself.
func (c *Cell) ownNames() map[string]bool {
	own := map[string]bool{}
	for _, decl := range c.declarationFile.Decls {
		for _, name := range declaredNames(decl) {
			own[name.Name] = true
		}
	}
	return own
}

func (c *Cell) variableSet() map[string]bool {
	set := map[string]bool{}
	for _, stmt := range c.function.Body.List {
		for _, name := range variableNames(stmt) {
			set[name.Name] = true
		}
	}
	return set
}

func (c *Cell) declaresFunction(name string) bool {
	return slices.ContainsFunc(c.declarationFile.Decls, func(d ast.Decl) bool {
		f, ok := d.(*ast.FuncDecl)
		return ok && f.Recv == nil && f.Name.Name == name
	})
}

// variableSpecs returns the cell's var declarations, and whether it has no other statements.
func (c *Cell) variableSpecs() (specs []*ast.ValueSpec, only bool) {
	only = true
	for _, stmt := range c.function.Body.List {
		if d, ok := stmt.(*ast.DeclStmt); ok && isGenDecl(d.Decl, token.VAR) {
			for _, spec := range d.Decl.(*ast.GenDecl).Specs {
				specs = append(specs, spec.(*ast.ValueSpec))
			}
		} else if _, empty := stmt.(*ast.EmptyStmt); !empty {
			only = false
		}
	}
	return specs, only
}

// readsAsFile reports whether the cell's variables can be a package's, and might need to be.
func (c *Cell) readsAsFile() bool {
	specs, only := c.variableSpecs()
	if !only || len(specs) == 0 {
		return false
	}
	if c.clause.end > 0 {
		return true
	}
	for _, spec := range specs {
		own := map[string]bool{}
		for _, name := range spec.Names {
			own[name.Name] = name.Name != "_"
		}
		if slices.ContainsFunc(spec.Values, func(e ast.Expr) bool { return mentionsAny(e, own) }) {
			return false // as in "var n = n + 1"
		}
	}
	return len(specs) > 1 || c.declaresFunction("init") || c.sizedBy(c.variableSet()) != nil
}

// moveVariablesToFile makes the cell's variables the package's.
func (c *Cell) moveVariablesToFile() {
	for _, stmt := range c.function.Body.List {
		if d, ok := stmt.(*ast.DeclStmt); ok {
			c.declarationFile.Decls = append(c.declarationFile.Decls, d.Decl)
			c.Declarations = append(c.Declarations, d.Decl)
		}
	}
	c.function.Body.List, c.Statements = nil, nil
}

// sizedBy returns an array length, in a type or a signature, that mentions one of the names.
func (c *Cell) sizedBy(names map[string]bool) (length ast.Expr) {
	ast.Inspect(c.declarationFile, func(n ast.Node) bool {
		if array, ok := n.(*ast.ArrayType); ok && array.Len != nil && mentionsAny(array.Len, names) {
			length = array.Len
		}
		_, isBody := n.(*ast.BlockStmt)
		return !isBody
	})
	return length
}

// moveConstantsToStatements moves the constants that need a variable's type, as
// "const n = len(table)" does, to their places among the statements.
func (c *Cell) moveConstantsToStatements() error {
	local := c.variableSet()
	c.declarationFile.Decls = slices.DeleteFunc(c.declarationFile.Decls, func(d ast.Decl) bool {
		if !isGenDecl(d, token.CONST) || !slices.ContainsFunc(d.(*ast.GenDecl).Specs, func(spec ast.Spec) bool {
			return slices.ContainsFunc(spec.(*ast.ValueSpec).Values, func(e ast.Expr) bool { return mentionsAny(e, local) })
		}) {
			return false
		}
		for _, name := range declaredNames(d) {
			local[name.Name] = true
		}
		list := c.function.Body.List
		before, _ := slices.BinarySearchFunc(list, c.Offset(d.Pos()), func(stmt ast.Stmt, at int) int { return c.Offset(stmt.Pos()) - at })
		c.function.Body.List = slices.Insert(list, before, ast.Stmt(&ast.DeclStmt{Decl: d}))
		return true
	})
	if length := c.sizedBy(local); length != nil {
		return c.Errorf(length.Pos(), Unsupported, "this length depends on a variable of the same cell: use a constant, or declare the variable in an earlier cell")
	}
	return nil
}

// hoist follows each declaration of a variable with "x = x", and returns those assignments.
func (c *Cell) hoist() (copies []*ast.AssignStmt) {
	var list []ast.Stmt
	seen := map[string]bool{}
	add := func(stmt ast.Stmt) {
		list = append(list, stmt)
		for _, name := range variableNames(stmt) {
			if !seen[name.Name] {
				seen[name.Name] = true
				to, from := *name, *name
				copied := &ast.AssignStmt{Lhs: []ast.Expr{&to}, Tok: token.ASSIGN, Rhs: []ast.Expr{&from}}
				list, copies = append(list, copied), append(copies, copied)
			}
		}
	}
	for _, stmt := range c.function.Body.List {
		d, ok := stmt.(*ast.DeclStmt)
		if !ok || !isGenDecl(d.Decl, token.VAR) {
			add(stmt)
			continue
		}
		for _, spec := range d.Decl.(*ast.GenDecl).Specs { // each may read the one before
			add(&ast.DeclStmt{Decl: &ast.GenDecl{TokPos: d.Pos(), Tok: token.VAR, Specs: []ast.Spec{spec}}})
		}
	}
	c.function.Body.List = list
	return copies
}

// callMain runs a pasted program, unless the cell's statements see to that.
func (c *Cell) callMain() {
	c.CallsMain = c.declaresFunction("main") && !mentionsAny(c.function.Body, map[string]bool{"main": true})
	if c.CallsMain {
		c.function.Body.List = append(c.function.Body.List, &ast.ExprStmt{X: &ast.CallExpr{Fun: ast.NewIdent("main")}})
	}
}
