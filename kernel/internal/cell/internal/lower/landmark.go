package lower

import (
	"go/ast"
	"go/token"
)

// landmark is a fact about the source that go/ssa drops. An instruction finds it
// by its position.
type landmark uint8

const (
	declaredName landmark = 1 << iota
	switchCase            // an expression that a switch's tag is compared with
	lengthOnly            // the *p of "range *p", which is not evaluated if only its length is used
)

func (b *build) survey(u *Unit) {
	mark := func(pos token.Pos, what landmark) {
		if pos.IsValid() {
			b.landmarks[pos] |= what
		}
	}
	for name := range u.Info.Defs {
		mark(name.Pos(), declaredName)
	}
	for _, file := range u.Files {
		for n := range ast.Preorder(file) {
			switch n := n.(type) {
			case *ast.CaseClause:
				for _, e := range n.List {
					mark(e.Pos(), switchCase)
				}
			case *ast.RangeStmt:
				if star, ok := ast.Unparen(n.X).(*ast.StarExpr); ok && !hasCall(star) {
					mark(star.Star, lengthOnly)
				}
			}
		}
	}
}

// hasCall reports whether e has a call or a receive, whose order Go fixes.
func hasCall(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		switch n := n.(type) {
		case *ast.CallExpr:
			return true
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				return true
			}
		}
	}
	return false
}

func (b *build) isAt(pos token.Pos, what landmark) bool { return b.landmarks[pos]&what != 0 }
