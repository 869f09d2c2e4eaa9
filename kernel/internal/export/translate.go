package export

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/hostlib/stub"
	"github.com/gpunb/gpunb/kernel/internal/native"
	"github.com/gpunb/gpunb/kernel/internal/rewrite"
)

// translation is one run of Go on its way into the program.
type translation struct {
	*program
	src         *source
	patch       *rewrite.Patch
	own         []*symbol // what its declarations declare
	definitions map[int]*definition
	native      bool     // it is compiled on its own, so its functions call each other directly
	before      []string // statements that go in front of its own
}

// translate adds the declarations of some Go to the current cell, and returns its
// statements. If result is set, it wraps the last expression, if that has a value.
func (p *program) translate(code string, native bool, result resultFunc) (statements string, err error) {
	p.step++
	t := &translation{program: p, src: split(code, native), patch: rewrite.NewPatch(code), native: native}
	if t.src.readsAsFile() {
		t.src = split(code, true)
	}
	if t.src.quiet {
		result = nil
	}
	maps.Copy(p.words, t.src.words)
	if err := t.bindDeclarations(); err != nil {
		return "", err
	}
	t.recordDefinitions()
	// Statements are checked first, for the types of the variables that they declare.
	// Functions may use those variables, so they are checked again afterwards.
	first := p.newProbe(t.src)
	if err := first.check(t.own, true); err != nil {
		return "", err
	}
	if err := first.failure(first.body); err != nil {
		return "", err
	}
	t.statements(first, result)
	second := p.newProbe(t.src)
	if err := second.check(t.own, false); err != nil {
		return "", err
	}
	if err := second.failure(second.decls); err != nil {
		return "", err
	}
	after := t.declarations(second)
	for _, d := range append(t.src.decls, t.src.hidden) {
		if d.end > d.start {
			t.patch.Replace(d.start, d.end, "")
		}
	}
	return strings.Join(t.before, "") + strings.TrimSpace(t.patch.String()) + "\n" + after, nil
}

// bindDeclarations gives the names that the code declares outside its statements
// their new symbols.
func (t *translation) bindDeclarations() error {
	decls, _ := t.src.halves()
	// Imports may stand anywhere in a cell, and the parser wants them first. They are
	// read one by one, and then left out.
	for i, d := range t.src.decls {
		f, err := parser.ParseFile(token.NewFileSet(), "", "package main;"+decls[d.start:d.end], parser.ImportsOnly)
		if err != nil || len(f.Decls) == 0 {
			continue
		}
		for _, spec := range f.Imports {
			if err := t.bindImport(spec); err != nil {
				return &lineError{strings.Count(decls[:d.start], "\n"), err.Error()}
			}
		}
		t.src.dropped = append(t.src.dropped, i)
	}
	t.dropUnchanged()
	decls, _ = t.src.halves()
	file, err := t.newProbe(t.src).parse("", decls, "\n")
	if err != nil {
		return err
	}
	bind := func(k kind, id *ast.Ident, owner *symbol) {
		if id.Name == "_" || id.Name == "init" && owner == nil {
			return
		}
		s := t.newSymbol(k, id.Name)
		s.owner = owner
		t.scope[s.key()] = s
		t.own = append(t.own, s)
	}
	for n := range ast.Preorder(withoutBodies(file)) {
		switch n := n.(type) {
		case *ast.TypeSpec:
			bind(kindFixed, n.Name, nil)
			if s := t.scope[n.Name.Name]; s != nil {
				s.typeOfCell = t.current.number
			}
		case *ast.GenDecl:
			for _, spec := range n.Specs {
				if spec, ok := spec.(*ast.ValueSpec); ok {
					for _, id := range spec.Names {
						bind(map[token.Token]kind{token.CONST: kindFixed, token.VAR: kindVar}[n.Tok], id, nil)
					}
				}
			}
		}
	}
	for _, decl := range file.Decls { // after the types, which methods may precede
		if f, ok := decl.(*ast.FuncDecl); ok && f.Recv == nil {
			bind(kindFunc, f.Name, nil)
		} else if ok && len(f.Recv.List) == 1 {
			if owner := t.scope[stub.ReceiverName(f.Recv.List[0].Type)]; owner != nil {
				bind(kindFunc, f.Name, owner)
			}
		}
	}
	return nil
}

// withoutBodies strips a file of all that could declare local names.
func withoutBodies(file *ast.File) *ast.File {
	for n := range ast.Preorder(file) {
		switch n := n.(type) {
		case *ast.FuncDecl:
			n.Body = nil
		case *ast.ValueSpec:
			n.Values = nil
		}
	}
	return file
}

func (t *translation) bindImport(spec *ast.ImportSpec) error {
	path, _ := strconv.Unquote(spec.Path.Value)
	pkg, err := native.Types.Import(path)
	if err != nil {
		return fmt.Errorf("cannot import %s: %w", path, err)
	}
	name := pkg.Name()
	if spec.Name != nil {
		name = spec.Name.Name
	}
	switch name {
	case "_":
		t.blankImports[path] = true
	case ".":
		if !slices.Contains(t.dotImports, path) {
			t.dotImports = append(t.dotImports, path)
		}
	default:
		t.scope[name] = t.imported(name, path)
	}
	return nil
}
