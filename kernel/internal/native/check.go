package native

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/kernel/internal/cell"
	"github.com/gpunb/gpunb/kernel/internal/goversion"
	"github.com/gpunb/gpunb/kernel/internal/hostlib"
	"github.com/gpunb/gpunb/kernel/internal/hostlib/stub"
	"github.com/gpunb/gpunb/kernel/internal/rewrite"
)

// unit is a native cell as a checked Go file.
type unit struct {
	cell    int
	session *types.Scope
	fset    *token.FileSet
	file    *ast.File
	pkg     *types.Package
	info    *types.Info
	patch   *rewrite.Patch
	imports []types.Object // those that the cell itself has
	faults  []*cell.Error

	text      string // of the file
	codeStart int    // where the cell's own text starts in it
	generic   string // the declarations that later cells interpret
	boxed     []boxedType
	continued map[types.Object]bool // its variables that the session already has
}

func (u *unit) fault(name string, at token.Position, format string, args ...any) {
	u.faults = append(u.faults, &cell.Error{Name: name, Message: fmt.Sprintf(format, args...), Cell: u.cell, Line: at.Line, Column: at.Column})
}

func (u *unit) refuse(pos token.Pos, format string, args ...any) {
	u.fault(cell.Unsupported, u.fset.Position(pos), format, args...)
}

// maxFaults is as many as the compiler reports.
const maxFaults = 10

// err returns the faults so far as one error, or nil.
func (u *unit) err() error {
	if len(u.faults) == 0 {
		return nil
	}
	slices.SortStableFunc(u.faults, func(a, b *cell.Error) int { return a.Line - b.Line })
	first := u.faults[0]
	first.More = u.faults[1:min(len(u.faults), maxFaults)]
	return first
}

func (u *unit) offset(pos token.Pos) int { return int(pos - u.file.FileStart) }

// parse makes a file of code, with extra imports above it.
func (u *unit) parse(code string, line int, imports string) error {
	code = strings.TrimPrefix(code, "\uFEFF")
	if f, err := parser.ParseFile(token.NewFileSet(), "", code, parser.PackageClauseOnly); err == nil {
		start, end := int(f.Package-f.FileStart), int(f.Name.End()-f.FileStart)
		code = code[:start] + strings.Repeat("\n", strings.Count(code[start:end], "\n")) + strings.TrimPrefix(code[end:], ";")
	}
	// Without the constraint the language would be go.mod's, which is the oldest release's.
	text := fmt.Sprintf("//go:build %s\n\npackage main\n%s\n//line %s:%d:1\n%s\n", goversion.Language(), imports, hostlib.NativeFile, max(line, 1), code)
	u.fset, u.patch, u.text, u.codeStart = token.NewFileSet(), rewrite.NewPatch(text), text, len(text)-len(code)-1
	var err error
	u.file, err = parser.ParseFile(u.fset, "cell.go", text, parser.ParseComments|parser.SkipObjectResolution)
	if list := (scanner.ErrorList)(nil); errors.As(err, &list) {
		if strings.HasPrefix(list[0].Msg, "expected declaration") {
			list[0].Msg = "a %%native cell holds only declarations; call its functions from the next cell"
		}
		list[0].Pos.Line = min(list[0].Pos.Line, line+strings.Count(code, "\n"))
		u.fault(cell.CompileError, list[0].Pos, "%s", list[0].Msg)
	}
	return u.err()
}

// check parses and type-checks a cell, in which the session's names are in scope.
func (u *unit) check(w *workspace, code string, line int) error {
	if err := u.parse(code, line, ""); err != nil {
		return err
	}
	if err := w.require(Requirements(code)); err != nil {
		return err
	}
	taken := u.declaredNames()
	for _, spec := range u.file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		pkg, err := w.importTypes(path)
		switch {
		case errors.Is(err, interrupt.Err):
			return err
		case err != nil:
			u.fault(cell.CompileError, u.fset.Position(spec.Pos()), "cannot import %s: %v", path, err)
		case spec.Name == nil:
			taken[pkg.Name()] = true
		default:
			taken[spec.Name.Name] = true
		}
	}
	own := len(u.file.Imports)
	if err := u.parse(code, line, u.missingImports(taken)); err != nil {
		return err
	}
	u.pkg = types.NewPackage("main", "main")
	for _, name := range u.session.Names() {
		obj := u.session.Lookup(name)
		if _, isImport := obj.(*types.PkgName); !isImport && !taken[name] && name != "main" {
			u.pkg.Scope().Insert(obj)
		}
	}
	if err := u.checkReceivers(); err != nil {
		return err
	}
	u.checkTypes(w)
	for _, spec := range u.file.Imports[len(u.file.Imports)-own:] {
		if name := u.info.PkgNameOf(spec); name != nil && name.Name() != "_" && name.Name() != "." {
			u.imports = append(u.imports, name)
		}
	}
	return u.err()
}

func (u *unit) checkTypes(w *workspace) {
	u.info = &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Implicits: map[ast.Node]types.Object{},
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}
	config := types.Config{Importer: importerFunc(w.importTypes), Sizes: types.SizesFor("gc", runtime.GOARCH)}
	config.Error = func(err error) {
		var e types.Error
		if !errors.As(err, &e) || rewrite.ExcuseUnused(u.patch, u.file, e) || strings.HasPrefix(e.Msg, "\t") {
			return
		}
		at := u.fset.Position(e.Pos)
		if at.Filename != hostlib.NativeFile { // an import that was added
			at = token.Position{}
		}
		u.fault(cell.CompileError, at, "%s", e.Msg)
	}
	_ = types.NewChecker(&config, u.fset, u.pkg, u.info).Files([]*ast.File{u.file}) // config.Error has them all
}

// checkReceivers refuses methods of the session's types, which would upset the type checker.
func (u *unit) checkReceivers() error {
	aliases := map[string]ast.Expr{}
	for n := range ast.Preorder(u.file) {
		if spec, ok := n.(*ast.TypeSpec); ok && spec.Assign.IsValid() {
			aliases[spec.Name.Name] = spec.Type
		}
	}
	for _, decl := range u.file.Decls {
		f, ok := decl.(*ast.FuncDecl)
		if !ok || f.Recv.NumFields() == 0 {
			continue
		}
		name := stub.ReceiverName(f.Recv.List[0].Type)
		for i := 0; i < len(aliases) && aliases[name] != nil && u.pkg.Scope().Lookup(name) == nil; i++ {
			name = stub.ReceiverName(aliases[name])
		}
		if _, ok := u.pkg.Scope().Lookup(name).(*types.TypeName); ok {
			u.refuse(f.Pos(), "a %%%%native cell can add methods only to its own types; declare %s in this cell", name)
		}
	}
	return u.err()
}

// declaredNames returns the package-level names of the cell, which hide the session's.
func (u *unit) declaredNames() map[string]bool {
	names := map[string]bool{}
	for _, decl := range u.file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil {
				names[decl.Name.Name] = true
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					names[spec.Name.Name] = true
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						names[name.Name] = true
					}
				}
			}
		}
	}
	return names
}

// missingImports returns the imports, the session's or automatic ones, that the cell
// may rely on. One that a local name hides turns out unused, which does no harm.
func (u *unit) missingImports(taken map[string]bool) string {
	members := map[string][]string{}
	for n := range ast.Preorder(u.file) {
		if sel, ok := n.(*ast.SelectorExpr); ok {
			if id, ok := sel.X.(*ast.Ident); ok && !taken[id.Name] {
				members[id.Name] = append(members[id.Name], sel.Sel.Name)
			}
		}
	}
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(members)) {
		path := ""
		switch obj := u.session.Lookup(name).(type) {
		case *types.PkgName:
			path = obj.Imported().Path()
		case nil:
			path, _ = hostlib.AutoImport(name, members[name]...)
		}
		if path != "" {
			fmt.Fprintf(&b, "import %s %q\n", name, path)
		}
	}
	return b.String()
}

// RequireDirective starts a comment line that names modules as "path@version".
const RequireDirective = "//gpunb:require "

// Requirements returns the modules that the directives in code name.
func Requirements(code string) (modules []string) {
	for line := range strings.Lines(code) {
		if list, ok := strings.CutPrefix(line, RequireDirective); ok {
			modules = append(modules, strings.Fields(list)...)
		}
	}
	return modules
}
