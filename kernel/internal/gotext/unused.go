package gotext

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
)

// IsUnused reports whether an error is about an unused variable or import, which cells
// allow and the compiler does not.
func IsUnused(err types.Error) bool {
	isImport := strings.Contains(err.Msg, " imported ") && strings.HasSuffix(err.Msg, "not used")
	return err.Soft && (isImport || strings.Contains(err.Msg, "declared and not used"))
}

// ExcuseUnused makes the compiler accept the unused variable or import at a position of
// file. Offset places the file's positions in the patch's text. No line is added.
func ExcuseUnused(p *Patch, file *ast.File, at token.Pos, offset func(token.Pos) int) {
	path, _ := astutil.PathEnclosingInterval(file, at, at+1)
	use := "_ = " + types.ExprString(expression(path[0]))
	for i, node := range path[1:] {
		switch node := node.(type) {
		case *ast.ImportSpec:
			p.Replace(offset(node.Pos()), offset(node.Path.Pos()), "_ ")
		case *ast.BlockStmt, *ast.CaseClause:
			p.Insert(offset(path[i].End()), "; "+use)
		case *ast.CommClause:
			p.Insert(offset(max(path[i].End(), node.Colon+1)), "; "+use+";")
		case *ast.IfStmt:
			p.Insert(offset(node.Body.Lbrace+1), use+";")
		case *ast.ForStmt:
			p.Insert(offset(node.Body.Lbrace+1), use+";")
		case *ast.RangeStmt:
			p.Insert(offset(node.Body.Lbrace+1), use+";")
		case *ast.SwitchStmt:
			inFirstClause(p, node.Body, use, offset)
		case *ast.TypeSwitchStmt:
			inFirstClause(p, node.Body, use, offset)
		default:
			continue
		}
		return
	}
}

func expression(n ast.Node) ast.Expr {
	if e, ok := n.(ast.Expr); ok {
		return e
	}
	return ast.NewIdent("_")
}

func inFirstClause(p *Patch, body *ast.BlockStmt, statement string, offset func(token.Pos) int) {
	if len(body.List) > 0 {
		p.Insert(offset(body.List[0].(*ast.CaseClause).Colon+1), statement+";")
		return
	}
	at := offset(body.Lbrace + 1)
	if !slices.ContainsFunc(p.edits, func(e edit) bool { return e.start == at }) {
		p.Insert(at, "default: ")
	}
	p.Insert(at, statement+";")
}
