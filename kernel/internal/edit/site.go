package edit

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/cell"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/library"
)

// site is an identifier of a cell, with what the type checker knows around it.
type site struct {
	*front.Cell
	session *cell.Session
	code    string
	offset  int
	path    []ast.Node // from the identifier outwards; empty if it could not be parsed
}

// locate analyses code with word in the place of code[start:end]. The rest of a
// cell that is being typed is often not Go yet; then it is dropped, and what is open
// is closed.
func locate(s *cell.Session, code string, start, end int, word string) site {
	head := code[:start] + word
	if whole := head + code[end:]; len(code) > end {
		if o := scan(whole); len(o.open) == 1 && !o.broken && !o.inner().header {
			if at := analyze(s, whole, start); at.resolved() {
				return at
			}
		}
	}
	o := scan(head)
	return analyze(s, head+o.ending(), start)
}

func analyze(s *cell.Session, code string, offset int) site {
	at := site{Cell: s.Analyze(code), session: s, code: code, offset: offset}
	pos := at.Pos(offset)
	for _, file := range at.Files {
		ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
			if id, ok := n.(*ast.Ident); ok && id.Pos() == pos && at.path == nil {
				at.path = append(slices.Clone(stack), id)
				slices.Reverse(at.path)
			}
			return at.path == nil
		})
	}
	return at
}

// resolved reports whether the identifier was parsed and, after a dot, whether what
// it selects from is known.
func (at site) resolved() bool {
	if x := at.operand(); x != nil {
		return len(at.packages(x)) > 0 || at.typeOf(x) != nil
	}
	return len(at.path) > 0
}

// operand returns x if the identifier is the y of x.y.
func (at site) operand() ast.Expr {
	if len(at.path) > 1 {
		if sel, ok := at.path[1].(*ast.SelectorExpr); ok && sel.Sel == at.path[0] {
			return sel.X
		}
	}
	return nil
}

// lookup finds a name that is in scope at the identifier.
func (at site) lookup(name string) types.Object {
	for scope := at.ScopeAt(at.offset); scope != nil; scope = scope.Parent() {
		if obj := scope.Lookup(name); obj != nil && at.visible(obj) {
			return obj
		}
	}
	return nil
}

// visible reports whether an object of an enclosing scope is declared by now.
func (at site) visible(obj types.Object) bool {
	v, isVar := obj.(*types.Var)
	pos := at.Pos(at.offset)
	return !isVar || v.Pos() < pos || at.Fset.File(v.Pos()) != at.Fset.File(pos)
}

// packages returns the packages that x may stand for, the likeliest first. There are
// several if the cell leaves the import to gpunb and the name is shared.
func (at site) packages(x ast.Expr) (pkgs []*types.Package) {
	id, ok := x.(*ast.Ident)
	if !ok {
		return nil
	}
	obj := at.Info.Uses[id]
	if obj == nil {
		obj = at.lookup(id.Name)
	}
	name, imported := obj.(*types.PkgName)
	if obj != nil && !imported {
		return nil
	}
	paths := at.session.AutoImports(id.Name)
	if imported && (len(paths) < 2 || at.session.Lookup(id.Name) != nil || strings.Contains(at.code, strconv.Quote(name.Imported().Path()))) {
		return []*types.Package{name.Imported()}
	}
	for _, path := range paths {
		if pkg, err := library.Declared(path); err == nil {
			pkgs = append(pkgs, pkg)
		}
	}
	return pkgs
}

// typeOf returns the type of x, or nil.
func (at site) typeOf(x ast.Expr) types.Type {
	t := at.Info.TypeOf(x)
	if id, ok := x.(*ast.Ident); ok && t == nil {
		if obj := at.lookup(id.Name); obj != nil {
			t = obj.Type()
		}
	}
	if t == types.Typ[types.Invalid] {
		return nil
	}
	return t
}

// literal returns the struct type whose literal could have the identifier as a key.
func (at site) literal() types.Type {
	if len(at.path) < 3 {
		return nil
	}
	parent := at.path[1]
	if pair, ok := parent.(*ast.KeyValueExpr); ok && pair.Key == at.path[0] {
		parent = at.path[2]
	}
	lit, ok := parent.(*ast.CompositeLit)
	if !ok || lit.Type == at.path[0] {
		return nil
	}
	if t := at.typeOf(lit); t != nil {
		if _, ok := pointee(t).Underlying().(*types.Struct); ok {
			return pointee(t)
		}
	}
	return nil
}

func pointee(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}

// accessible reports whether a cell may use a member of a package or of a type.
func accessible(obj types.Object) bool {
	return obj.Exported() || obj.Name() != "_" && front.FromCell(obj)
}

// members lists the fields and methods of t, promoted ones included.
func members(t types.Type) (list []types.Object) {
	seen := map[string]bool{}
	consider := func(candidate types.Object) {
		if !accessible(candidate) || seen[candidate.Name()] {
			return
		}
		seen[candidate.Name()] = true
		// The look-up settles which of several of one name is meant, if any.
		if obj, _, _ := types.LookupFieldOrMethod(t, true, candidate.Pkg(), candidate.Name()); obj != nil {
			list = append(list, obj)
		}
	}
	for _, recv := range []types.Type{t, types.NewPointer(t)} {
		for m := range types.NewMethodSet(recv).Methods() {
			consider(m.Obj())
		}
	}
	visited := map[types.Type]bool{}
	for queue := []types.Type{pointee(t)}; len(queue) > 0; queue = queue[1:] {
		st, ok := queue[0].Underlying().(*types.Struct)
		if !ok || visited[queue[0]] {
			continue
		}
		visited[queue[0]] = true
		for f := range st.Fields() {
			consider(f)
			if f.Embedded() {
				queue = append(queue, pointee(f.Type()))
			}
		}
	}
	return list
}

func isName(word string) bool { return token.IsIdentifier(word) || token.IsKeyword(word) }
