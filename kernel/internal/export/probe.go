package export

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
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/hostlib"
	"github.com/gpunb/gpunb/kernel/internal/native"
	"github.com/gpunb/gpunb/kernel/internal/rewrite"
)

// probe is a run of Go, type-checked against the symbols that it can reach.
type probe struct {
	*program
	src         *source
	fset        *token.FileSet
	pkg         *types.Package
	info        *types.Info
	decls, body *ast.File // body has the statements in one function
	origin      map[*token.File]int
	names       map[string]*symbol // by their names in the probe
	locals      map[types.Object]*symbol
	direct      bool // the code's own functions are never replaced, as far as it can see
	errors      []types.Error
}

// lineError is a fault at a line of the run of Go, counted from 0.
type lineError struct {
	line    int
	message string
}

func (e *lineError) Error() string { return e.message }

// parse parses some of the code, between text on its first line and text after it.
func (b *probe) parse(before, code, after string) (*ast.File, error) {
	before = "package cell;" + before // in package main, only a function could be named main
	file, err := parser.ParseFile(b.fset, "", before+code+after, parser.SkipObjectResolution)
	if list := (scanner.ErrorList)(nil); errors.As(err, &list) {
		return nil, &lineError{min(list[0].Pos.Line-1, strings.Count(code, "\n")), list[0].Msg}
	}
	b.origin[b.fset.File(file.FileStart)] = len(before)
	return file, nil
}

func (b *probe) offset(pos token.Pos) int {
	file := b.fset.File(pos)
	return file.Offset(pos) - b.origin[file]
}

func (p *program) newProbe(src *source) *probe {
	return &probe{program: p, src: src, fset: token.NewFileSet(), origin: map[*token.File]int{}, names: map[string]*symbol{}, locals: map[types.Object]*symbol{}}
}

// check type-checks the code. The symbols in own are those that it declares itself.
func (b *probe) check(own []*symbol, withStatements bool) (err error) {
	decls, statements := b.src.halves()
	imports := b.importLines()
	if b.decls, err = b.parse(imports, decls, "\n"); err != nil {
		return err
	}
	prelude, err := b.parse("", b.prelude(own), "")
	if err != nil {
		return err
	}
	files := []*ast.File{prelude, b.decls}
	if withStatements {
		if b.body, err = b.parse(imports+"func _() {", statements, "\n}"); err != nil {
			return err
		}
		files = append(files, b.body)
	}
	b.info = &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	b.pkg = checkFiles(b.fset, files, b.info, func(e types.Error) { b.errors = append(b.errors, e) })
	return nil
}

func checkFiles(fset *token.FileSet, files []*ast.File, info *types.Info, report func(types.Error)) *types.Package {
	config := types.Config{Importer: native.Types, Sizes: types.SizesFor("gc", runtime.GOARCH), Error: func(err error) {
		if e, ok := errors.AsType[types.Error](err); ok {
			report(e)
		}
	}}
	pkg, _ := config.Check("main", fset, files, info) // report has had them all
	return pkg
}

// failure returns the first error in a file that a cell would not excuse.
func (b *probe) failure(file *ast.File) error {
	for _, e := range b.errors {
		excused := strings.HasSuffix(e.Msg, "is not used") || strings.HasPrefix(e.Msg, "no new variables") || rewrite.ExcuseUnused(rewrite.NewPatch(""), file, e)
		if file.FileStart <= e.Pos && e.Pos <= file.FileEnd && !excused {
			return &lineError{b.fset.Position(e.Pos).Line - 1, e.Msg}
		}
	}
	return nil
}

// importLines imports what the code may mean by the words that it selects from.
func (b *probe) importLines() string {
	var lines strings.Builder
	for _, word := range slices.Sorted(maps.Keys(b.src.selectors)) {
		path := ""
		if s := b.scope[word]; s == nil {
			path, _ = hostlib.AutoImport(word, b.src.selectors[word]...)
		} else {
			path = s.path
		}
		if path != "" {
			fmt.Fprintf(&lines, "import %s %q;", word, path)
		}
	}
	for _, path := range b.dotImports {
		fmt.Fprintf(&lines, "import . %q;", path)
	}
	return lines.String()
}

// probeName is a symbol's own name only while that still means it.
func (b *probe) probeName(s *symbol) string {
	if s.kind == kindVersion {
		s = s.same.target()
	}
	if s.kind != kindImport && b.scope[s.key()] == s {
		return s.name
	}
	return fmt.Sprintf("%sˍ%d", s.name, s.id)
}

// prelude declares the earlier symbols that the code can reach, and no others, so
// that a cell costs no more in a long notebook.
func (b *probe) prelude(own []*symbol) string {
	queue := slices.Clone(own)
	for _, word := range slices.Sorted(maps.Keys(b.src.words)) {
		queue = append(queue, b.history[word]...)
		if s := b.scope[word]; s != nil && s.kind != kindImport {
			queue = append(queue, s)
		}
	}
	var imports, decls strings.Builder
	seen, written := map[*symbol]bool{}, map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if seen[s] || s.kind == kindVersion {
			continue
		}
		seen[s] = true
		if s.owner == nil {
			b.names[b.probeName(s)] = s
		} else {
			b.names[s.owner.ref()+b.probeName(s)] = s
		}
		queue = append(queue, s.methods...)
		if s.kind == kindImport {
			fmt.Fprintf(&imports, "import %s %q\n", b.probeName(s), s.path)
		} else if !slices.Contains(own, s) && !written[s.header] {
			written[s.header] = true
			decls.WriteString(b.expand(s.header, func(s *symbol) string {
				queue = append(queue, s)
				return b.probeName(s)
			}) + "\n")
		}
	}
	return imports.String() + decls.String()
}

// symbolOf returns the symbol of an object, or nil for one that keeps its name.
func (b *probe) symbolOf(obj types.Object) *symbol {
	if s := b.locals[obj]; s != nil || obj.Pkg() != b.pkg {
		return s
	}
	switch obj := obj.(type) {
	case *types.PkgName:
		return b.imported(obj.Name(), obj.Imported().Path())
	case *types.Func:
		if recv := obj.Signature().Recv(); recv != nil {
			if owner := b.symbolOfType(recv.Type()); owner != nil {
				return b.names[owner.ref()+obj.Name()]
			}
			return nil
		}
	case *types.Var:
		if obj.Embedded() { // a field that is named after its type
			if s := b.symbolOfType(obj.Type()); s != nil && b.probeName(s) == obj.Name() {
				return s
			}
			return nil
		}
	}
	if obj.Parent() != b.pkg.Scope() {
		return nil
	}
	return b.names[obj.Name()]
}

func (b *probe) symbolOfType(t types.Type) *symbol {
	if p, ok := t.(*types.Pointer); ok {
		t = p.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return b.symbolOf(named.Origin().Obj())
	}
	return nil
}

// namer spells types as templates.
func (b *probe) namer() rewrite.Namer {
	return func(obj *types.TypeName) string {
		if s := b.symbolOf(obj); s != nil {
			return s.ref()
		}
		if obj.Pkg() == b.pkg { // declared inside a function
			return obj.Name()
		}
		return b.imported(obj.Pkg().Name(), obj.Pkg().Path()).ref() + "." + obj.Name()
	}
}

// variableType returns what follows the name where a variable of type t is declared. An
// unexported type, such as binary.LittleEndian's, can be had only from a value.
func (b *probe) variableType(t types.Type) string {
	if named, ok := t.(*types.Named); ok && !named.Obj().Exported() && named.Obj().Pkg() != nil && named.Obj().Pkg() != b.pkg {
		pkg := named.Obj().Pkg()
		for _, name := range pkg.Scope().Names() {
			if v, ok := pkg.Scope().Lookup(name).(*types.Var); ok && v.Exported() && v.Type() == t {
				return "= " + b.imported(pkg.Name(), pkg.Path()).ref() + "." + name
			}
		}
	}
	return b.namer().Type(t)
}

// refer puts references in the place of the names in node, and tells used of each.
func (b *probe) refer(patch *rewrite.Patch, node ast.Node, used func(*symbol)) {
	ast.PreorderStack(node, nil, func(n ast.Node, stack []ast.Node) bool {
		id, ok := n.(*ast.Ident)
		if !ok || b.offset(id.Pos()) < 0 {
			return true
		}
		obj := b.info.Uses[id]
		if obj == nil {
			obj = b.info.Defs[id]
		}
		if obj == nil {
			return true
		}
		sel, _ := stack[len(stack)-1].(*ast.SelectorExpr)
		if s := b.symbolOf(obj); s != nil {
			ref := s.ref()
			if b.direct && s.step == b.step && s.version != nil {
				ref = s.version.ref()
			}
			patch.Replace(b.offset(id.Pos()), b.offset(id.End()), ref)
			used(s.target())
		} else if obj.Parent() == types.Universe {
			b.predeclared[id.Name] = true
		} else if pkg := obj.Pkg(); pkg != nil && pkg != b.pkg && obj.Parent() == pkg.Scope() && (sel == nil || sel.Sel != id) {
			patch.Insert(b.offset(id.Pos()), b.imported(pkg.Name(), pkg.Path()).ref()+".") // from a dot import
		}
		return true
	})
}
