package code

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"sort"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/cxx"
)

// ReadGo is Read for Go functions. It gives them the tokens of their like in CUDA C, so that
//
//	for k := range n { x[t.Global.X] += k }
//
// is read as
//
//	for (auto k = 0; k < n; k++) { x[threadIdx.x] += k; }
//
// Every token keeps the place of the Go that it stands for, so an Expr's String is the user's Go.
func ReadGo(name string, first int, text string) *File {
	const clause = "package p;"
	text = clause + text
	r := goReader{positions: token.NewFileSet()}
	for t := range cxx.Tokens(text) { // which are Go's too, within an expression
		r.source = append(r.source, t)
	}
	if file, err := parser.ParseFile(r.positions, "", text, parser.SkipObjectResolution); err == nil {
		for _, d := range file.Decls {
			if fn, ok := d.(*ast.FuncDecl); ok && fn.Body != nil {
				r.function(fn)
			}
		}
	}
	f := &File{Name: name, Go: true, first: first, text: text, lines: strings.Split(text[len(clause):], "\n")}
	f.readFunctions(r.tokens)
	return f
}

// inC has CUDA's words for Go's names, for those of package simt, and for a simt.Thread's.
// No rule asks which block a thread is in, so Global is read as Index.
var inC = map[string]string{
	"float32": "float", "float64": "double", "complex64": "float2", "complex128": "double2", "print": "printf", "println": "printf",
	"int": "long", "uint": "long", "uintptr": "long", "int64": "long", "uint64": "long", "int32": "int", "uint32": "int", "rune": "int",
	"int16": "short", "uint16": "short", "int8": "char", "uint8": "char", "byte": "char",

	"simt.WarpSize": "warpSize", "simt.ShuffleDown": "__shfl_down_sync", "simt.ShuffleXor": "__shfl_xor_sync",

	".Index": "threadIdx", ".Global": "threadIdx", ".Block": "blockIdx", ".BlockDim": "blockDim", ".GridDim": "gridDim",
	".Sync()": "__syncthreads ( )", ".Lane()": "threadIdx . x % 32", ".Warp()": "threadIdx . x / 32",
}

type goReader struct {
	positions      *token.FileSet
	source, tokens []cxx.Token
	thread         string // the name of the function's simt.Thread
}

// A span is a stretch of source that is no node of its own.
type span [2]token.Pos

func (s span) Pos() token.Pos { return s[0] }
func (s span) End() token.Pos { return s[1] }

func (r *goReader) add(t cxx.Token) {
	if n := len(r.tokens); n > 0 { // lines never fall, though parts change places
		t.Line = max(t.Line, r.tokens[n-1].Line)
	}
	r.tokens = append(r.tokens, t)
}

// write adds the words of a form, which stand for the source at, with one of the parts for each $.
func (r *goReader) write(at ast.Node, form string, parts ...ast.Node) {
	for t := range cxx.Tokens(form) {
		if t.Text == "$" {
			r.read(parts[0])
			parts = parts[1:]
			continue
		}
		t.Start, t.End, t.Line = int(at.Pos())-1, int(at.End())-1, r.positions.PositionFor(at.Pos(), false).Line
		r.add(t)
	}
}

// read adds a node's tokens, but for those within it that C spells otherwise.
func (r *goReader) read(root ast.Node) {
	if root == nil {
		return
	}
	from := root.Pos()
	copyUpTo := func(to token.Pos) {
		i := sort.Search(len(r.source), func(i int) bool { return r.source[i].Start >= int(from)-1 })
		for ; i < len(r.source) && r.source[i].End < int(to); i++ {
			r.add(r.source[i])
		}
		from = max(from, to)
	}
	ast.Inspect(root, func(n ast.Node) bool {
		if n == nil {
			return false
		}
		if copyUpTo(n.Pos()); r.expression(n) || r.statement(n) {
			from = n.End()
			return false
		}
		return true
	})
	copyUpTo(root.End())
}

func (r *goReader) function(fn *ast.FuncDecl) {
	r.thread = ""
	for i, p := range fn.Type.Params.List {
		if strings.HasSuffix(types.ExprString(p.Type), ".Thread") {
			if len(p.Names) > 0 {
				r.thread = p.Names[0].Name
			}
			if i == 0 && fn.Recv == nil && fn.Type.Results == nil {
				r.write(fn.Name, "__global__")
			}
		}
	}
	r.write(fn.Name, fn.Name.Name+" (")
	for _, p := range fn.Type.Params.List {
		for _, name := range p.Names {
			r.write(p, "$ "+name.Name+" ,", p.Type)
		}
	}
	r.write(fn.Name, ") $", fn.Body)
}

// expression adds n and reports true, if C has other words for it.
func (r *goReader) expression(n ast.Node) bool {
	form := ""
	switch n := n.(type) {
	case *ast.Ident:
		form = inC[n.Name]
	case *ast.CallExpr:
		if f, ok := n.Fun.(*ast.SelectorExpr); ok {
			form = inC[r.member(f)+"()"]
		} else if f, ok := n.Fun.(*ast.Ident); ok && len(n.Args) == 1 && (f.Name == "len" || inC[f.Name] != "" && inC[f.Name] != "printf") {
			r.write(n, "( $ )", n.Args[0]) // it is no function that scatters
			return true
		}
	case *ast.SelectorExpr:
		name := r.member(n)
		if kind, ok := strings.CutPrefix(name, "simt.Atomic"); ok {
			form = "atomic" + kind
		} else if dim, ok := n.X.(*ast.SelectorExpr); ok && inC[r.member(dim)] != "" {
			form = inC[r.member(dim)] + " . " + strings.ToLower(n.Sel.Name)
		} else {
			form = inC[name]
		}
	}
	r.write(n, form)
	return form != ""
}

// member returns such as "simt.Shared", or ".Index" for the thread's, or "".
func (r *goReader) member(e ast.Expr) string {
	if s, ok := e.(*ast.SelectorExpr); ok {
		if x, ok := s.X.(*ast.Ident); ok && x.Name == r.thread {
			return "." + s.Sel.Name
		} else if ok {
			return x.Name + "." + s.Sel.Name
		}
	}
	return ""
}

// statement is expression for a statement. A branch's keyword stands for all of its header.
func (r *goReader) statement(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.BlockStmt:
		r.write(span{n.Lbrace, n.Lbrace + 1}, "{")
		r.statements(n.List)
		r.write(span{n.Rbrace, n.End()}, "}")
	case *ast.IfStmt:
		if r.write(span{n.If, n.Body.Lbrace}, "if ( $ ; $ ) $", n.Init, n.Cond, n.Body); n.Else != nil {
			r.write(n.Else, "else $", n.Else)
		}
	case *ast.ForStmt:
		r.write(span{n.For, n.Body.Lbrace}, "for ( $ ; $ ; $ ) $", n.Init, n.Cond, n.Post, n.Body)
	case *ast.RangeStmt:
		head, key := span{n.For, n.Body.Lbrace}, "__key"
		if name, ok := n.Key.(*ast.Ident); ok && name.Name != "_" {
			key = name.Name
		}
		if r.write(head, "for ( auto "+key+" = 0"); n.Value != nil {
			r.write(n.X, ", $ = $ [ "+key+" ]", n.Value, n.X)
		}
		r.write(head, "; "+key+" < $ ; "+key+" ++ ) $", n.X, n.Body)
	case *ast.SwitchStmt:
		if n.Tag != nil {
			r.write(span{n.Switch, n.Body.Lbrace}, "switch ( $ ; $ ) $", n.Init, n.Tag, n.Body)
			break
		}
		r.write(n, "$ ;", n.Init)
		for i, c := range n.Body.List {
			c := c.(*ast.CaseClause)
			if i > 0 {
				r.write(c, "else")
			}
			if c.List != nil {
				r.write(span{c.Case, c.Colon}, "if ( $ )", c.List[0])
			}
			r.read(&ast.BlockStmt{Lbrace: c.Colon, List: c.Body, Rbrace: c.End() - 1})
		}
	case *ast.CaseClause:
		r.write(n, "case : ;")
		r.statements(n.Body)
	case *ast.AssignStmt:
		for i, left := range n.Lhs {
			if right := n.Rhs[min(i, len(n.Rhs)-1)]; n.Tok == token.DEFINE {
				r.declare(left, nil, right)
			} else {
				r.write(n, "$ "+strings.Replace(n.Tok.String(), "&^", "&", 1)+" $", left, right)
			}
			if i+1 < len(n.Lhs) {
				r.write(n, ",")
			}
		}
	case *ast.GenDecl:
		for _, spec := range n.Specs {
			if v, ok := spec.(*ast.ValueSpec); ok && n.Tok == token.VAR {
				for i, name := range v.Names {
					var value ast.Expr
					if v.Values != nil {
						value = v.Values[min(i, len(v.Values)-1)]
					}
					r.declare(name, v.Type, value)
					r.write(name, ";")
				}
			}
		}
	default:
		return false
	}
	return true
}

func (r *goReader) statements(list []ast.Stmt) {
	for _, s := range list {
		r.write(s, "$ ;", s)
	}
}

// declare adds a variable's declaration. Its type or its value may be nil.
func (r *goReader) declare(name, typ, value ast.Expr) {
	switch v := value.(type) {
	case *ast.CompositeLit:
		typ = v.Type
	case *ast.CallExpr:
		if f, ok := v.Fun.(*ast.IndexExpr); ok && (r.member(f.X) == "simt.Shared" || r.member(f.X) == "simt.DynamicShared") {
			if typ, value = f.Index, nil; r.member(f.X) == "simt.DynamicShared" {
				typ = &ast.ArrayType{Elt: typ}
			}
			r.write(name, "__shared__")
		} else if f, ok := v.Fun.(*ast.Ident); ok && f.Name == "make" && len(v.Args) > 1 {
			if slice, ok := v.Args[0].(*ast.ArrayType); ok {
				typ, value = &ast.ArrayType{Len: v.Args[1], Elt: slice.Elt}, nil
			}
		}
	}
	form, parts := "$", []ast.Node{name}
	for a, ok := typ.(*ast.ArrayType); ok && (a.Len != nil || a.Lbrack == token.NoPos); a, ok = typ.(*ast.ArrayType) {
		form, parts, typ = form+" [ $ ]", append(parts, a.Len), a.Elt
	}
	if value != nil {
		form, parts = form+" = $", append(parts, value)
	}
	if typ == nil {
		r.write(name, "auto")
	} else {
		r.write(typ, cmp.Or(inC[types.ExprString(typ)], "auto"))
	}
	r.write(name, form, parts...)
}
