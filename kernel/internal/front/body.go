package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"strings"
)

// Body is a function or a method as it was checked, for a back end that needs the code of all
// that a cell calls. It keeps nothing else of its cell alive.
type Body struct {
	Name   string // "T.m" for a method
	Decl   *ast.FuncDecl
	Object *types.Func
	Info   *types.Info // its Types, Instances, Defs, Uses and Selections
	Cell   int
	Text   string // of Decl

	file     *token.File
	line     int // the cell's first
	compiled bool
}

// Line returns the line of a position in the body's cell.
func (b *Body) Line(pos token.Pos) int { return b.line + b.file.PositionFor(pos, false).Line - 2 }

// Bodies has the latest body of each name.
type Bodies map[string]*Body

// Bodies returns those of the cell and of the cells before it.
func (c *Cell) Bodies() Bodies {
	all := maps.Clone(c.scope.bodies)
	c.addBodies(all)
	return all
}

func (c *Cell) addBodies(to Bodies) {
	for _, decl := range c.declarationFile.Decls {
		f, ok := decl.(*ast.FuncDecl)
		if !ok || f.Body == nil || c.derived {
			continue
		}
		obj, name := c.Info.Defs[f.Name].(*types.Func), f.Name.Name
		if f.Recv != nil {
			name = methodName(obj)
		}
		b := &Body{Name: name, Decl: f, Object: obj, Info: NewInfo(), Cell: c.number, file: c.Fset.File(f.Pos()), line: c.line, compiled: c.compiled}
		b.Text, to[name] = strings.Clone(c.code[c.Offset(f.Pos()):c.Offset(f.End())]), b
		for n := range ast.Preorder(f) {
			if e, ok := n.(ast.Expr); ok {
				keep(b.Info.Types, c.Info.Types, e)
			}
			switch n := n.(type) {
			case *ast.Ident:
				keep(b.Info.Instances, c.Info.Instances, n)
				keep(b.Info.Defs, c.Info.Defs, n)
				keep(b.Info.Uses, c.Info.Uses, n)
			case *ast.SelectorExpr:
				keep(b.Info.Selections, c.Info.Selections, n)
			}
		}
	}
}

func keep[K comparable, V any](to, from map[K]V, key K) {
	if v, ok := from[key]; ok {
		to[key] = v
	}
}

// Called returns what runs when one body calls a cell's function or method. It is nil if a
// declaration of another kind has taken that name since. A generic function's instance is left to check.
func (all Bodies) Called(from *Body, f *types.Func) *Body {
	f = f.Origin()
	name, isMethod := f.Name(), f.Signature().Recv() != nil
	if isMethod {
		name = methodName(f)
	}
	b := all[name]
	switch {
	case b == nil || b.Object == f:
		return b
	case from.compiled && f.Pkg() == from.Object.Pkg(): // compiled functions call each other directly
	case isMethod:
		if ReceiverOf(b.Object).Origin() == ReceiverOf(f).Origin() && SameMethod(b.Object.Signature(), f.Signature()) {
			return b
		}
	case IsGeneric(f) && IsGeneric(b.Object), types.Identical(f.Type(), b.Object.Type()):
		return b
	}
	return nil
}

// An Edition tells one declaration of a name from another that means something else.
type Edition struct {
	Cell    any // as [Scope.Declarer] gives it
	Meaning any
}

// Edition returns that of a constant, a type, a function, or a method as "T.m".
func (s *Scope) Edition(name string) Edition {
	r := s.records[name]
	if r == nil {
		return Edition{}
	} else if c, ok := s.Lookup(name).(*types.Const); ok {
		return Edition{r.cell, c.Type().String() + c.Val().ExactString()}
	}
	return Edition{r.cell, r.version}
}
