package native

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// pollName is the variable through which a native cell asks whether it is interrupted.
const pollName = private + "poll"

// addPolls lets an interrupt stop the loops that may run long. Most ask once in 32 rounds.
// That would slow a small counted loop by half, so one that stands alone runs in
// strips and asks between them, and one inside another is left to that.
func (u *unit) addPolls(link *linkFile) {
	link.declare("var %s = func() {}", pollName)
	link.export(pollName, "&"+pollName)
	link.declare("func %sbetween(end int) bool { if end != -1<<63 { %s() }; return true }", private, pollName)
	link.declare("func %sstrip(i, n int) int { if uint(n-i) > %d { return i + %[2]d }; return n }", private, stripLength)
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
	looping := map[types.Object]bool{}
	for _, decl := range u.file.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Body != nil {
			looping[u.Info.Defs[f.Name]] = has(f.Body, func(n ast.Node) bool { return loopBody(n) != nil })
		}
	}
	ast.PreorderStack(u.file, nil, func(n ast.Node, stack []ast.Node) bool {
		body := loopBody(n)
		if body == nil {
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
		loop, _ := n.(*ast.ForStmt)
		holdsLoop := has(body, func(n ast.Node) bool {
			name, _ := n.(*ast.Ident)
			return loopBody(n) != nil || looping[u.Info.Uses[name]]
		})
		switch {
		case holdsLoop, loop != nil && (loop.Cond == nil || loop.Post == nil):
			poll(body, function)
		case outer != nil, u.walksMemory(n):
		case !u.runInStrips(n):
			poll(body, function)
		}
		return true
	})
}

func has(root ast.Node, test func(ast.Node) bool) bool {
	for n := range ast.Preorder(root) {
		if test(n) {
			return true
		}
	}
	return false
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

func (u *unit) object(e ast.Expr) types.Object {
	name, _ := ast.Unparen(e).(*ast.Ident)
	return u.Info.ObjectOf(name)
}

// walksMemory reports whether a loop ranges over a collection, or indexes one with its counter. It then
// ends soon by itself, and even strips would cost it the compiler's proof that the index is in range.
func (u *unit) walksMemory(loop ast.Node) bool {
	var counter ast.Expr
	switch loop := loop.(type) {
	case *ast.RangeStmt:
		switch t := u.Info.TypeOf(loop.X).Underlying().(type) {
		case *types.Signature, *types.Chan:
			return false
		case *types.Basic:
			if counter = loop.Key; t.Info()&types.IsString != 0 {
				return true
			}
		default:
			return true
		}
	case *ast.ForStmt:
		switch post := loop.Post.(type) {
		case *ast.IncDecStmt:
			counter = post.X
		case *ast.AssignStmt:
			counter = post.Lhs[0]
		}
	}
	return u.object(counter) != nil && has(loopBody(loop), func(n ast.Node) bool {
		index, ok := n.(*ast.IndexExpr)
		return ok && u.object(index.Index) == u.object(counter)
	})
}

const stripLength = 4096

// runInStrips rewrites "for i := a; i < n; i++" or "for i := range n", so that the one test of a round also finds
// the end of a strip. It reports false for any other loop, and for one whose counter or bound may change on the way.
func (u *unit) runInStrips(loop ast.Node) bool {
	const end, least = private + "end", "-1<<63"
	test := func(i, n string) string {
		return fmt.Sprintf("%[1]s < %[3]s || %[1]s < %[2]s && %[4]sbetween(%[3]s) && func() bool { %[3]s = %[4]sstrip(%[1]s, %[2]s); return true }()", i, n, end, private)
	}
	isInt := func(e ast.Expr) bool { return types.Identical(types.Default(u.Info.TypeOf(e)), types.Typ[types.Int]) }
	if u.Fset.Position(loop.Pos()).Line != u.Fset.Position(loopBody(loop).Lbrace).Line { // the lines must stay as they are
		return false
	}
	switch loop := loop.(type) {
	case *ast.RangeStmt:
		if !isInt(loop.X) || loop.Tok == token.ASSIGN {
			return false
		}
		const i, n = private + "i", private + "n"
		u.patch.Replace(u.Offset(loop.For), u.Offset(loop.Range)+len("range"), fmt.Sprintf("for %s, %s, %s := 0, %s, ", i, end, n, least))
		head := fmt.Sprintf("; %s; %s++ {", test(i, n), i)
		if key, ok := loop.Key.(*ast.Ident); ok && key.Name != "_" {
			head += fmt.Sprintf("%s := %s; _ = %[1]s;", key.Name, i)
		}
		u.patch.Insert(u.Offset(loop.Body.Lbrace), head)
		u.patch.Replace(u.Offset(loop.Body.Rbrace), u.Offset(loop.Body.Rbrace)+1, "}}")
	case *ast.ForStmt:
		init, _ := loop.Init.(*ast.AssignStmt)
		cond, _ := loop.Cond.(*ast.BinaryExpr)
		post, _ := loop.Post.(*ast.IncDecStmt)
		if init == nil || cond == nil || post == nil || init.Tok != token.DEFINE || len(init.Lhs) != 1 || cond.Op != token.LSS || post.Tok != token.INC {
			return false
		}
		i, n := u.object(init.Lhs[0]), u.object(cond.Y)
		if u.object(cond.X) != i || u.object(post.X) != i || !isInt(cond.X) || u.mayChange(i, loop.Body) {
			return false
		}
		var bound string
		if value := u.Info.Types[cond.Y].Value; value != nil {
			bound = constant.ToInt(value).ExactString()
		} else if n != nil && n != i && n.Parent() != n.Pkg().Scope() && !u.mayChange(n, u.file) {
			bound = n.Name()
		} else {
			return false
		}
		u.patch.Insert(u.Offset(init.TokPos), ", "+end)
		u.patch.Replace(u.Offset(init.End()), u.Offset(cond.End()), ", "+least+"; "+test(i.Name(), bound))
	}
	return true
}

// mayChange reports whether some code assigns to a variable or takes its address.
func (u *unit) mayChange(v types.Object, code ast.Node) bool {
	return has(code, func(n ast.Node) bool {
		var targets []ast.Expr
		switch n := n.(type) {
		case *ast.AssignStmt:
			targets = n.Lhs
		case *ast.IncDecStmt:
			targets = []ast.Expr{n.X}
		case *ast.RangeStmt:
			targets = []ast.Expr{n.Key, n.Value}
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				targets = []ast.Expr{n.X}
			}
		}
		return slices.ContainsFunc(targets, func(e ast.Expr) bool {
			name, _ := ast.Unparen(e).(*ast.Ident)
			return u.Info.Uses[name] == v
		})
	})
}
