package front

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
)

// Cell is a checked cell. Until it is committed or abandoned, its scope must check no other.
type Cell struct {
	// The cell as a Go package.
	Fset    *token.FileSet
	Files   []*ast.File // the statements, wrapped in Main, and then the declarations
	Info    *types.Info
	Package *types.Package
	Main    *types.Func
	// Outer holds an object for each variable and plain function of the scope that the
	// cell uses, and for each variable that its statements declare.
	Outer *types.Package
	// Entities has the entity of each variable and function, in Package and in Outer.
	Entities map[types.Object]*Entity
	// Hoisted has the objects of Outer whose assignment gives a variable its first value.
	Hoisted map[types.Object]*Declaration

	// The cell as it was written.
	Text         string     // with its package clause and its imports blanked
	Declarations []ast.Decl // but for imports; they include variables if the cell reads as a file
	Statements   []ast.Stmt
	Result       *Result     // nil unless the last statement is an expression with values
	CallsMain    bool        // Main ends by calling a function main, which no statement does
	Unused       []token.Pos // the variables that the compiler would refuse for that

	// What the cell does to the scope.
	Imports   []*types.PkgName        // those named _ and . too
	Declared  map[string]*Declaration // all else that is new
	Unchanged map[string]bool         // the constants and types that stay the scope's own
	Extended  []*types.Named          // the earlier types whose method sets change

	*parts
	scope        *Scope
	code         string
	number, line int  // line is where the code starts in the notebook's cell
	compiled     bool // it is for the Go compiler
	derived      bool // it repeats declarations that the ledger has

	statementFile, declarationFile *ast.File
	function                       *ast.FuncDecl // holds the statements
	importSpecs                    []*ast.ImportSpec
	lateMethods                    []*ast.FuncDecl // those of earlier cells' types
	lastCall                       ast.Expr        // the last statement, if it is a call

	enclosing   *types.Scope            // the scope, as the cell sees it
	imported    map[string]*Declaration // by the cell's import declarations
	definitions map[string]*definition
	docs        map[string]string
	errors      []*Error
	undo        []func()
}

// Check checks code that starts on the given line of a cell. An error is an *Error,
// and leaves the scope unchanged.
func (s *Scope) Check(code string, number, line int) (*Cell, error) {
	return (&Cell{scope: s, code: code, number: number, line: line}).run(s.importer, nil)
}

// CheckDerived is Check for code that a back end has made from the cell that it has just committed.
func (s *Scope) CheckDerived(code string, number, line int) (*Cell, error) {
	return (&Cell{scope: s, code: code, number: number, line: line, derived: true}).run(s.importer, nil)
}

// CheckCompiled is Check for a cell that the Go compiler will take as a package. Such a
// cell holds only declarations, and its import declarations go through importer. Its
// types are always new ones, and no methods pass between it and other cells' types.
func (s *Scope) CheckCompiled(code string, number, line int, importer Importer) (*Cell, error) {
	return (&Cell{scope: s, code: code, number: number, line: line, compiled: true}).run(importer, nil)
}

// open parses the cell, and gives it an empty package within the scope.
func (c *Cell) open(fset *token.FileSet) {
	c.Fset, c.Package, c.Outer, c.Info = fset, newPackage(), newPackage(), NewInfo()
	c.Entities, c.imported = map[types.Object]*Entity{}, map[string]*Declaration{}
	c.enclosing = types.NewScope(types.Universe, token.NoPos, token.NoPos, "session")
	// The cell's own names then hide the scope's, with no clash to resolve.
	*c.Package.Scope() = *types.NewScope(c.enclosing, token.NoPos, token.NoPos, "cell")
	c.parse()
}

// run takes a cell through all the passes. If keys is nil, it may do so twice.
func (c *Cell) run(importer Importer, keys literalKeys) (checked *Cell, err error) {
	if len(c.code) > MaxSize {
		return nil, &Error{Name: CompileError, Cell: c.number, Line: c.line,
			Message: fmt.Sprintf("the cell has %d bytes, and the limit is %d: read large data from a file", len(c.code), MaxSize)}
	}
	unopened := *c
	c.open(c.scope.Fset)
	defer func() {
		if v := recover(); v != nil {
			checked, err = nil, c.errorAt(0, Unsupported, fmt.Sprintf("gpunb cannot check this cell (%v): try it as a %%%%native cell", v))
		}
		if checked != c {
			c.Abandon()
		}
	}()
	if len(c.errors) == 0 {
		c.resolveImports(importer)
	}
	if len(c.errors) > 0 {
		return nil, Join(c.errors)
	}
	if keys != nil {
		c.keyLiterals(keys)
	}
	if err := c.arrange(); err != nil {
		return nil, err
	}
	c.callMain()
	c.captureResult()
	copies := c.hoist()

	if c.check(); len(c.errors) > 0 {
		if more := c.positionalLiterals(); keys == nil && len(more) > 0 {
			c.Abandon()
			return unopened.run(importer, more)
		}
		return nil, cmp.Or(c.refuseLateMethods(), Join(c.errors))
	}
	if pos := endlessInstantiation(c.Info); pos.IsValid() {
		return nil, c.Errorf(pos, CompileError, "instantiation cycle")
	}
	c.finishResult()
	c.bind(copies)
	return c, nil
}

// arrange notes how the cell was written, and then moves each declaration to where it is checked.
func (c *Cell) arrange() error {
	c.Declarations, c.Statements = slices.Clone(c.declarationFile.Decls), slices.Clone(c.function.Body.List)
	c.docs = Docs([]*ast.File{c.declarationFile})
	if c.compiled {
		return nil
	}
	c.definitions = c.readDefinitions()
	if c.findLateMethods(); len(c.lateMethods) == 0 && c.readsAsFile() {
		c.moveVariablesToFile()
		return nil
	}
	if !c.rebindsImport() {
		c.Unchanged = c.unchanged()
	}
	c.dropUnchangedTypes()
	return c.moveConstantsToStatements()
}

// Commit declares the cell's imports, constants, types and functions. It returns the
// variables in the order of their names, for the caller to [Scope.Declare] as they get their values.
func (c *Cell) Commit() (variables []*Declaration) {
	s := c.scope
	for _, d := range c.imported {
		s.Declare(d)
	}
	if s.again != nil && !c.compiled && !c.derived { // a group may have members that other cells have replaced
		maps.DeleteFunc(c.Declared, func(name string, _ *Declaration) bool { return !s.again.has(name) })
		maps.DeleteFunc(c.definitions, func(name string, _ *definition) bool { return !s.again.has(name) })
	}
	for _, name := range slices.Sorted(maps.Keys(c.Declared)) {
		delete(s.docs, name)
		if _, isVar := c.Declared[name].Object.(*types.Var); isVar {
			variables = append(variables, c.Declared[name])
		} else {
			s.Declare(c.Declared[name])
		}
	}
	for name, d := range c.definitions {
		for used := range d.uses {
			d.uses[used] = c.static(used)
		}
		if s.names[name] != nil { // even if it is unchanged, its methods may be more
			s.names[name].definition = d
		}
	}
	c.record(variables)
	c.addBodies(s.bodies)
	maps.Copy(s.docs, c.docs)
	if c.compiled {
		s.compiled[c.Package] = true
	}
	if !c.DeclaresGenerics() {
		c.release()
	}
	return variables
}

// Abandon leaves the scope as it was before the cell was checked.
func (c *Cell) Abandon() {
	c.restoreTypes()
	c.release()
}

// restoreTypes takes back the methods that checking gave to the scope's types.
func (c *Cell) restoreTypes() {
	for _, back := range slices.Backward(c.undo) {
		back()
	}
	c.undo = nil
}

// DeclaresGenerics reports whether later cells may need this one's code, to instantiate it.
func (c *Cell) DeclaresGenerics() bool {
	return slices.ContainsFunc(c.declarationFile.Decls, func(decl ast.Decl) bool {
		f, ok := decl.(*ast.FuncDecl)
		return ok && IsGeneric(c.Info.Defs[f.Name])
	})
}
