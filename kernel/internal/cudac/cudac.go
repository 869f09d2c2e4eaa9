package cudac

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/kernel/internal/front"
)

// Translation is a %%kernel cell, in its two parts.
type Translation struct {
	Program *host.GoProgram
	// Host is the cell's Go with its kernels blanked, and whatever mentions them.
	Host string
	// Uses lists the declarations of earlier cells that went into Program, with methods as "T.m".
	Uses []string
}

// Options say how much the C checks.
type Options struct {
	Unchecked bool // a card leaves out the checks of indexes and pointers
	Hoist     bool // the simulator runs loops as a card does, which is for testing hoist.go
}

// translator is what the units of one cell share.
type translator struct {
	Options
	cell   *front.Cell
	bodies front.Bodies
	used   map[*front.Body]bool
	// wrapped has the operands that asWritten has taken out of the syntax, to put back.
	wrapped map[*ast.IndexExpr]ast.Expr
}

// asWritten undoes the interpreter's one change to a body: it turns f()[g()] into new(f())[g()], with no positions.
func (t *translator) asWritten(b *front.Body) {
	for n := range ast.Preorder(b.Decl) {
		if e, ok := n.(*ast.IndexExpr); ok {
			if call, ok := e.X.(*ast.CallExpr); ok && !call.Lparen.IsValid() {
				t.wrapped[e], e.X = call, call.Args[0]
			}
		}
	}
}

// Translate checks code that starts on the given line of a cell, and leaves the scope as it was. An error is a *front.Error.
func Translate(scope *front.Scope, code string, number, line int, options Options) (_ *Translation, err error) {
	c, err := scope.Check(code, number, line)
	if err != nil {
		return nil, err
	}
	defer c.Abandon()
	if err := onlyDeclarations(c); err != nil {
		return nil, err
	}
	t := &translator{Options: options, cell: c, bodies: c.Bodies(), used: map[*front.Body]bool{}, wrapped: map[*ast.IndexExpr]ast.Expr{}}
	defer func() {
		for e, operand := range t.wrapped {
			e.X = operand
		}
	}()
	p := &host.GoProgram{Version: host.GoVersion, Name: cellName(number), Line: line, Units: []string{""}}
	kernels := t.kernels()
	if err := attempt(func() {
		plain := t.newUnit()
		for _, b := range kernels {
			if front.IsGeneric(b.Object) {
				p.Kernels = append(p.Kernels, t.generic(p, b, scope))
			} else {
				p.Kernels = append(p.Kernels, plain.kernel(b, nil))
			}
		}
		p.Units[0] = plain.source()
	}); err != nil {
		return nil, err
	}
	p.Sources = t.sources()
	return &Translation{Program: p, Host: t.without(code, kernels), Uses: t.uses()}, nil
}

// attempt returns the refusal that f panics with.
func attempt(f func()) (refusal *front.Error) {
	defer func() {
		if r := recover(); r != nil {
			if refusal, _ = r.(*front.Error); refusal == nil {
				panic(r)
			}
		}
	}()
	f()
	return nil
}

func cellName(number int) string { return fmt.Sprintf("In[%d]", number) }

func onlyDeclarations(c *front.Cell) error {
	const (
		statement = "a %%kernel cell holds only declarations; launch its kernels from the next cell"
		variable  = "a %%kernel cell cannot declare variables; make this a constant, or declare it in another cell and pass it as an argument"
	)
	var errs []*front.Error
	refuse := func(n ast.Node, why string) { errs = append(errs, c.Errorf(n.Pos(), front.Unsupported, "%s", why)) }
	for _, s := range c.Statements[:min(len(c.Statements), 1)] {
		if _, isVar := s.(*ast.DeclStmt); isVar {
			refuse(s, variable)
		} else {
			refuse(s, statement)
		}
	}
	for _, decl := range c.Declarations {
		if g, ok := decl.(*ast.GenDecl); ok && g.Tok == token.VAR {
			refuse(g, variable)
		} else if f, ok := decl.(*ast.FuncDecl); ok && f.Recv == nil && (f.Name.Name == "main" || f.Name.Name == "init") {
			refuse(f, "nothing runs in a %%kernel cell, so it has no "+f.Name.Name+"; rename this function, or move it to another cell")
		}
	}
	return front.Join(errs)
}

// without blanks some functions in the cell's code, and all that mention them.
func (t *translator) without(code string, kernels []*front.Body) string {
	text, gone := []byte(code), map[types.Object]bool{}
	for _, k := range kernels {
		gone[k.Object] = true
	}
	for before := -1; before < len(gone); {
		before = len(gone)
		for _, decl := range t.cell.Declarations {
			if f, ok := decl.(*ast.FuncDecl); ok && t.mentions(f, gone) {
				gone[t.cell.Info.Defs[f.Name]] = true
				for i, end := t.cell.Extent(f); i < min(end, len(text)); i++ {
					if text[i] != '\n' {
						text[i] = ' '
					}
				}
			}
		}
	}
	return string(text)
}

func (t *translator) mentions(n ast.Node, functions map[types.Object]bool) bool {
	for _, obj := range t.cell.Names(n) {
		if f, ok := obj.(*types.Func); ok && functions[f.Origin()] {
			return true
		}
	}
	return false
}

func (t *translator) uses() []string {
	names, translated := map[string]bool{}, map[ast.Decl]bool{}
	for b := range t.used {
		if translated[b.Decl] = true; b.Object.Pkg() != t.cell.Package {
			names[b.Name] = true
		}
	}
	for _, decl := range t.cell.Declarations {
		if _, isFunc := decl.(*ast.FuncDecl); isFunc && !translated[decl] {
			continue
		}
		for id, obj := range t.cell.Names(decl) {
			if front.LocalPackage(obj) != nil && (obj.Pkg() == t.cell.Package || front.DotImported(obj)) {
				names[id.Name] = true
			}
			switch obj.(type) {
			case *types.Const, *types.TypeName:
				if front.FromCell(obj) && obj.Pkg() != t.cell.Package && !t.cell.Unchanged[obj.Name()] {
					names[obj.Name()] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// sources returns the functions that were translated, cell by cell, with the kernels' cell first.
func (t *translator) sources() (list []host.GoSource) {
	lines := map[int][]string{}
	for _, b := range slices.SortedFunc(maps.Keys(t.used), func(a, b *front.Body) int { return int(a.Decl.Pos() - b.Decl.Pos()) }) {
		at := b.Line(b.Decl.Pos()) - 1
		for i, line := range strings.Split(strings.ReplaceAll(b.Text, "\r", ""), "\n") {
			for len(lines[b.Cell]) <= at+i {
				lines[b.Cell] = append(lines[b.Cell], "")
			}
			if lines[b.Cell][at+i] != "" {
				line = "; " + line
			}
			lines[b.Cell][at+i] += line
		}
	}
	for _, cell := range slices.Backward(slices.Sorted(maps.Keys(lines))) {
		list = append(list, host.GoSource{Name: cellName(cell), Line: 1, Text: strings.Join(lines[cell], "\n"), Go: true})
	}
	return list
}
