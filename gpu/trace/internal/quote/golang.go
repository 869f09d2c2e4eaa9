package quote

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/streams"
)

// goCall is a call in a line of Go.
type goCall struct {
	Call
	function string   // for a helper of package kernels, whose first argument is the stream
	method   string   // else the stream's method that does the same without blocking
	args     []string // but the stream
}

func ofGo(l *record.Log, c *record.Call, kind record.OpKind) Call {
	q := goCall{Call: Call{Stream: "s"}, method: c.Name, args: []string{"…"}}
	switch c.Name {
	case "Copy", "Upload", "Download":
		q.method = "CopyAsync"
	case "Copy2D":
		q.method = "Copy2DAsync"
	case "Record":
		q.args = nil
	}
	// A line may open or close a block. The parser still gives the calls that it met.
	text := source("package p; func _() {" + strings.TrimLeft(l.Text(c.Site), "})") + "\n}")
	if found := text.find(c.Name); found != nil {
		q.read(text, found, kind)
	}
	if c.Stream == streams.Default {
		q.Stream = "gpu.DefaultStream()"
	}
	q.spell = q.on
	return q.Call
}

// source is a file that holds one line of the user's.
type source string

// of returns an expression as it was written.
func (s source) of(e ast.Expr) string {
	if !e.Pos().IsValid() { // a name of ours
		return types.ExprString(e)
	}
	return string(s[e.Pos()-1 : e.End()-1])
}

// find returns the line's only call with that name, if it ends on the line; or else nil.
func (s source) find(name string) *ast.CallExpr {
	file, _ := parser.ParseFile(token.NewFileSet(), "", string(s), parser.SkipObjectResolution)
	var found []*ast.CallExpr
	for node := range ast.Preorder(file) {
		if call, ok := node.(*ast.CallExpr); ok {
			if f, ok := call.Fun.(*ast.SelectorExpr); ok && (strings.TrimSuffix(f.Sel.Name, "To") == name || name == "Launch" && isHelper(f, call)) {
				found = append(found, call)
			}
		}
	}
	if len(found) != 1 || int(found[0].Rparen) > len(s)-2 || s[found[0].Rparen-1] != ')' {
		return nil
	}
	return found[0]
}

func isHelper(f *ast.SelectorExpr, call *ast.CallExpr) bool {
	return types.ExprString(f.X) == "kernels" && f.Sel.Name != "Kernel" && len(call.Args) > 0
}

func (q *goCall) read(text source, call *ast.CallExpr, kind record.OpKind) {
	f, args := call.Fun.(*ast.SelectorExpr), call.Args
	onBuffer := types.ExprString(f.X) != "gpu" && len(args) == 1
	switch name := f.Sel.Name; {
	case isHelper(f, call):
		q.function, q.Stream, args = types.ExprString(f), text.of(args[0]), args[1:]
	case name == "Upload" && onBuffer:
		args = []ast.Expr{f.X, args[0]}
	case name == "DownloadTo" && onBuffer:
		args = []ast.Expr{args[0], f.X}
	case name == "Upload" && len(args) == 1: // which makes its own buffer
		q.Makes, args = "dev", []ast.Expr{ast.NewIdent("dev"), args[0]}
	case name == "Download": // which makes its own slice
		q.Makes, args = "host", []ast.Expr{ast.NewIdent("host"), f.X}
	default:
		q.Stream = text.of(f.X)
	}
	q.args = nil
	for _, arg := range args {
		q.args = append(q.args, text.of(arg))
	}
	if second := min(len(args)/2, 2); strings.HasPrefix(q.method, "Copy") && second > 0 { // a 2-D copy's source is the third
		to, from := variable(args[0]), variable(args[second])
		if q.Host, q.Device, q.Whole = from, to, q.args[0]; kind == record.Download {
			q.Host, q.Device, q.Whole = to, from, q.args[second]
		}
	}
}

// variable returns what an expression is a part of, or "" if it is the result of some other call.
func variable(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.SliceExpr:
		return variable(e.X)
	case *ast.IndexExpr:
		return variable(e.X)
	case *ast.CallExpr:
		if f, ok := e.Fun.(*ast.SelectorExpr); ok && f.Sel.Name == "Slice" {
			return variable(f.X)
		}
		return ""
	}
	return types.ExprString(e)
}

func (q *goCall) on(stream string) string {
	function, args := stream+"."+q.method, q.args
	if q.function != "" {
		function, args = q.function, append([]string{stream}, args...)
	}
	if len(strings.Join(args, ", ")) > longest {
		args = []string{args[0], "…"}
	}
	return function + "(" + strings.Join(args, ", ") + ")"
}
