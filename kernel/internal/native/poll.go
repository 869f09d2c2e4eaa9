package native

import "go/ast"

// pollName is the variable through which a native cell asks whether it is interrupted.
const pollName = private + "poll"

// addPolls lets an interrupt stop the loops that may run long: those with a loop inside,
// and those that do not count. An innermost counted loop, where the time goes, is left
// as it is. The others ask once in 32 rounds.
func (u *unit) addPolls(link *linkFile) {
	link.declare("var %s = func() {}", pollName)
	link.export(pollName, "&"+pollName)
	polled, counted := map[*ast.BlockStmt]bool{}, map[*ast.BlockStmt]bool{}
	poll := func(loop, function *ast.BlockStmt) {
		if !counted[function] {
			counted[function] = true
			u.patch.Insert(u.Offset(function.Lbrace)+1, "var "+private+"rounds uint;")
		}
		if !polled[loop] {
			polled[loop] = true
			u.patch.Insert(u.Offset(loop.Lbrace)+1, "if "+private+"rounds++; "+private+"rounds%32 == 0 { "+pollName+"() };")
		}
	}
	ast.PreorderStack(u.file, nil, func(n ast.Node, stack []ast.Node) bool {
		if loopBody(n) == nil {
			return true
		}
		var function, outer *ast.BlockStmt
		for _, enclosing := range stack {
			switch enclosing := enclosing.(type) {
			case *ast.FuncDecl:
				function, outer = enclosing.Body, nil
			case *ast.FuncLit:
				function, outer = enclosing.Body, nil
			case *ast.ForStmt, *ast.RangeStmt:
				outer = loopBody(enclosing)
			}
		}
		if loop, ok := n.(*ast.ForStmt); ok && (loop.Cond == nil || loop.Post == nil) {
			poll(loop.Body, function)
		}
		if outer != nil {
			poll(outer, function)
		}
		return true
	})
}

func loopBody(n ast.Node) *ast.BlockStmt {
	switch n := n.(type) {
	case *ast.ForStmt:
		return n.Body
	case *ast.RangeStmt:
		return n.Body
	}
	return nil
}
