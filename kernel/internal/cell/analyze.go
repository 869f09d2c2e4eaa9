package cell

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// Analysis is what the type checker made of a cell that may be unfinished.
type Analysis struct {
	Fset    *token.FileSet
	Files   []*ast.File // the statements, wrapped in a function, and the declarations
	Package *types.Package
	Info    *types.Info

	source *source
}

// Analyze type-checks as much of code as it can, and changes nothing.
func (s *Session) Analyze(code string) *Analysis {
	if len(code) > MaxSize {
		code = ""
	}
	src, _ := parse(token.NewFileSet(), code+"\n"+split(code).unclosed, 0, 1)
	c := s.newCompilation(src)
	for _, names := range []map[string]*declaration{c.imported, s.names} {
		for name := range names {
			c.expose(name)
		}
	}
	func() {
		defer c.abandon()
		defer func() { _ = recover() }() // what was checked until then is still of use
		if c.findLateMethods(); len(c.lateMethods) == 0 && src.readsAsFile() {
			src.moveVariablesToFile()
		}
		c.check()
	}()
	return &Analysis{Fset: src.fset, Files: src.files(), Package: c.Package, Info: c.Info, source: src}
}

func (a *Analysis) fileAt(offset int) *ast.File {
	if slices.ContainsFunc(a.source.declared, func(at span) bool { return at.start <= offset && offset <= at.end }) {
		return a.source.declarationFile
	}
	return a.source.statementFile
}

// Pos returns the position of a byte offset in the cell's text.
func (a *Analysis) Pos(offset int) token.Pos {
	return a.fileAt(offset).FileStart + token.Pos(a.source.prefix+offset)
}

// Offset is the inverse of Pos. It fails for a position outside the cell's text.
func (a *Analysis) Offset(pos token.Pos) (int, bool) { return a.source.offset(pos) }

// Scope returns the innermost scope at a byte offset. Its parents hold the
// cell's declarations, then its imports and the session's names. Names that
// start with a middle dot are not the user's.
func (a *Analysis) Scope(offset int) *types.Scope {
	pos := a.Pos(offset)
	for _, file := range a.Files {
		if outer := a.Info.Scopes[file]; outer != nil {
			for child := range outer.Children() {
				if inner := child.Innermost(pos); inner != nil {
					return inner
				}
			}
		}
	}
	return a.Package.Scope()
}

// Doc returns the doc comment of a declared name, or of a method as "T.Name".
func (s *Session) Doc(name string) string { return s.docs[name] }

// Document sets what Doc returns.
func (s *Session) Document(name, doc string) { s.docs[name] = doc }

// docs returns the doc comment of everything that the cell declares, even if it is empty.
func (s *source) docs() map[string]string {
	docs := map[string]string{}
	for name := range s.variableSet() {
		docs[name] = ""
	}
	for _, decl := range s.declarationFile.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv.NumFields() > 0 {
				docs[receiverName(decl)+"."+decl.Name.Name] = decl.Doc.Text()
			} else {
				docs[decl.Name.Name] = decl.Doc.Text()
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					docs[spec.Name.Name] = cmp.Or(spec.Doc, decl.Doc).Text()
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						docs[name.Name] = cmp.Or(spec.Doc, decl.Doc).Text()
					}
				}
			}
		}
	}
	return docs
}
