package cudac

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/front"
)

// maxLocal is the most memory that a card gives a thread.
const maxLocal = 512 << 10

// A function is a body with its type arguments, on its way into a unit.
type function struct {
	*unit
	*front.Body
	arguments []types.Type
	ownTypes  map[*types.Named]*types.Named // this instance's version of each type that the body declares
	name      string
	caller    *function // the first
	depth     int

	done       bool
	effects    bool // its calls must keep their order, among themselves and with others
	cooperates bool // it may wait for other threads
	uses

	// The state of writing it.
	out       *strings.Builder
	pos       token.Pos // of the statement
	context   *context
	storage   *[]string // the declarations to put at the top of the innermost loop or function
	shared    []string
	variables map[*types.Var]value
	labels    map[types.Object]string
	scopes    []string
	visible   map[string]bool
	unrolled  int64 // how many copies of the statement unrolling makes
	ordering
	hoisting
}

// A context is a function in C: a declared one, a literal, or the body of a range over a function.
type context struct {
	node    ast.Node
	targets []*target

	signature *types.Signature // as it was declared
	storage   *[]string

	// Of a range's body:
	outer *context
	state string   // a variable that is not 0 once the loop has been left
	exits []func() // what to do then, for the states from 2
}

func contains(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }

// refuse blames the present statement, and the calls that led to it.
func (f *function) refuse(format string, args ...any) {
	e := &front.Error{Name: front.Unsupported, Message: fmt.Sprintf(format, args...), Cell: f.Cell, Line: f.Line(f.pos)}
	for ; f != nil; f = f.caller {
		e.Stack = append(e.Stack, front.Frame{Function: f.Name, Cell: f.Cell, Line: f.Line(f.pos)})
	}
	panic(e)
}

func (f *function) emitAt(pos token.Pos, text string) { f.out.WriteString(f.mark(pos) + text) }

func (f *function) emit(format string, args ...any) { f.emitAt(f.pos, fmt.Sprintf(format, args...)) }

// capture returns what write emits.
func (f *function) capture(write func()) string {
	outer := f.out
	f.out = new(strings.Builder)
	write()
	text := f.out.String()
	f.out = outer
	return text
}

// withStorage emits what write does, after the storage that it asks for.
func (f *function) withStorage(pos token.Pos, write func()) {
	outer := f.storage
	f.storage = new([]string)
	text := f.capture(func() { f.scope(write) })
	for _, declared := range *f.storage {
		f.emitAt(pos, declared)
	}
	f.out.WriteString(text)
	f.storage = outer
}

// fits refuses a value that is too large for a thread.
func (f *function) fits(t types.Type) {
	if size := sizes.Sizeof(t); size > maxLocal || size < 0 {
		f.refuse("a %s is more than the %d KiB that a thread can have; pass a buffer, and take a pointer or a slice of it", goName(t), maxLocal>>10)
	}
}

// function returns the translation of a body, which it makes on first need.
func (u *unit) function(b *front.Body, arguments []types.Type, caller *function) *function {
	for _, f := range u.functions {
		if f.Body == b && slices.EqualFunc(f.arguments, arguments, types.Identical) {
			if !f.done {
				caller.refuseRecursion(b.Name)
			}
			return f
		}
	}
	f := &function{Body: b, arguments: arguments, caller: caller}
	if caller != nil {
		if f.depth = caller.depth + 1; f.depth > maxDepth {
			caller.refuse("calls are nested more than %d deep", maxDepth)
		}
	}
	f.name = u.unique(cmp.Or(identifier(b.Name+" "+strings.Join(each(arguments, goName), " ")), b.Name))
	u.functions, u.used[b] = append(u.functions, f), true
	return u.write(f)
}

// write translates a function that has its body, its type arguments and its name.
func (u *unit) write(f *function) *function {
	b := f.Body
	f.unit, f.pos, f.ownTypes = u, b.Decl.Pos(), map[*types.Named]*types.Named{}
	f.variables, f.labels, f.visible = map[*types.Var]value{}, map[types.Object]string{}, map[string]bool{}
	u.asWritten(b)
	f.findUses()
	var templates []string
	params, result, body := f.body(b.Decl, b.Object.Signature(), b.Decl.Body, func() string {
		templates = append(templates, u.unique("Func"))
		return templates[len(templates)-1]
	})
	head := "GO_FUNC " + declaration(result, f.name)
	if len(templates) > 0 {
		head = "template <class " + strings.Join(templates, ", class ") + "> " + head
	}
	fmt.Fprintf(&u.text, "%s%s%s(%s) {%s%s", newLine, f.mark(b.Decl.Pos()), head, params, strings.Join(f.shared, ""), body)
	f.done = true
	return f
}

func (f *function) refuseRecursion(name string) {
	f.refuse("%s calls itself, which could overrun a thread's small stack; use a loop, with an array as the stack if it needs one", name)
}

// body translates a function, up to its closing brace. FuncType gives the type of each parameter that takes a function.
func (f *function) body(node ast.Node, sig *types.Signature, block *ast.BlockStmt, funcType func() string) (params, result, text string) {
	outer, pos, order := f.context, f.pos, f.ordering
	f.context, f.pos = &context{node: node, signature: sig}, node.Pos()
	result = f.results(sig.Results())
	if result == "auto" && returnedLiteral(block) == nil {
		f.refuse("a device has no heap for a function to outlive the call that made it; let the whole body be `return func…`, or take the function as a parameter")
	}
	var declared []string
	text = f.capture(func() {
		f.withStorage(block.Lbrace, func() {
			f.context.storage = f.storage
			for _, v := range parameters(sig) {
				typ := f.spellOrAuto(v.Type())
				if typ == "auto" {
					typ = funcType()
				}
				declared = append(declared, strings.TrimSpace(declaration(typ, f.declare(v))))
			}
			for v := range sig.Results().Variables() {
				if v.Name() != "" && result != "auto" {
					f.define(v, "{}")
				}
			}
			f.statements(block.List)
		})
		f.emitAt(block.Rbrace, "}")
	})
	f.context, f.pos, f.ordering = outer, pos, order
	return strings.Join(declared, ", "), result, text
}

// parameters returns a function's, after its receiver.
func parameters(sig *types.Signature) (list []*types.Var) {
	if sig.Recv() != nil {
		list = append(list, sig.Recv())
	}
	return slices.AppendSeq(list, sig.Params().Variables())
}

// returnedLiteral returns the function literal that a body does nothing but return, or nil.
func returnedLiteral(body *ast.BlockStmt) *ast.FuncLit {
	if len(body.List) == 1 {
		if r, ok := body.List[0].(*ast.ReturnStmt); ok && len(r.Results) == 1 {
			lit, _ := ast.Unparen(r.Results[0]).(*ast.FuncLit)
			return lit
		}
	}
	return nil
}

// literal translates a function literal. One that is returned takes copies of the variables that it uses.
func (f *function) literal(lit *ast.FuncLit, returned bool) value {
	capture := "&"
	if returned {
		capture = "="
		for n := range ast.Preorder(lit) {
			if v := f.variable(n); v != nil && !contains(lit, v.Pos()) && !f.stable(v, f.Decl) {
				f.refuse("the returned function would keep %s, which changes, and a device has no heap for it; keep that in a struct, and make the function its method", v.Name())
			}
		}
	}
	params, result, text := f.body(lit, f.Info.TypeOf(lit).Underlying().(*types.Signature), lit.Body, func() string { return "auto" })
	return primary("[%s](%s) -> %s {%s", capture, params, result, text)
}

// declare gives a variable its name in C.
func (f *function) declare(v *types.Var) string {
	if v.Name() == "" {
		return ""
	}
	f.fits(f.concrete(v.Type()))
	f.variables[v] = primary("%s", f.local(v.Name()))
	return f.variables[v].text
}

func (f *function) define(v *types.Var, initial string) {
	f.emit("%s = %s;", declaration(f.spellOrAuto(v.Type()), f.declare(v)), initial)
}
