package cudac

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/front"
)

// A callee is a function or a method that an expression names.
type callee struct {
	object    *types.Func
	function  *function    // nil for a library's
	arguments []types.Type // its type arguments

	// Of a method:
	receiver ast.Expr // nil if the first argument is that, as in T.m(x)
	holder   types.Type
	path     []int // from the holder to the embedded field that has the method
}

// callee returns what e names, or nil if it is a variable, a literal or the result of a call.
func (f *function) callee(e ast.Expr) *callee {
	c := new(callee)
	var name *ast.Ident
	switch e := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		return f.callee(e.X)
	case *ast.IndexListExpr:
		return f.callee(e.X)
	case *ast.Ident:
		name = e
	case *ast.SelectorExpr:
		name = e.Sel
		if s := f.Info.Selections[e]; s != nil && s.Kind() != types.FieldVal {
			// The method of a type parameter is known only now.
			c.holder = f.concrete(s.Recv())
			f.spellOrAuto(c.holder)
			obj, path, _ := types.LookupFieldOrMethod(c.holder, true, s.Obj().Pkg(), name.Name)
			if c.object, _ = obj.(*types.Func); c.object == nil {
				f.refuseReplaced(name.Name)
			}
			if c.path = path[:len(path)-1]; s.Kind() == types.MethodVal {
				c.receiver = e.X
			}
			c.arguments = slices.Collect(front.ReceiverOf(c.object).TypeArgs().Types())
		}
	}
	if c.object == nil {
		if c.object, _ = f.Info.Uses[name].(*types.Func); c.object == nil {
			return nil
		}
	}
	instance := f.Info.Instances[name]
	for t := range instance.TypeArgs.Types() {
		c.arguments = append(c.arguments, f.concrete(t))
	}
	if !front.FromCell(c.object) {
		f.checkLibrary(c.object)
		return c
	}
	b := f.bodies.Called(f.Body, c.object)
	if b == nil || len(typeParameters(b.Object)) != len(c.arguments) {
		f.refuseReplaced(name.Name)
	}
	if c.holder == nil && instance.Type != nil { // all generic functions of a name replace each other
		if t, err := types.Instantiate(nil, b.Object.Type(), c.arguments, true); err != nil || !types.Identical(t, f.concrete(instance.Type)) {
			f.refuseReplaced(name.Name)
		}
	}
	c.function = f.function(b, c.arguments, f)
	return c
}

func (f *function) refuseReplaced(name string) {
	f.refuse("%s uses a %s that has been replaced by one of another type; run %s again", f.Name, name, cellName(f.Cell))
}

// receiverFrom returns the argument for a method's receiver, given its holder.
func (f *function) receiverFrom(x value, c *callee) value {
	x, t := f.fields(x, c.holder, c.path)
	if !byPointer(c.object) {
		x, _ = f.through(x, t)
	} else if !has[*types.Pointer](t) {
		x = address(x)
	}
	return x
}

// invoke calls a callee. The arguments of a method start with its receiver.
func (f *function) invoke(c *callee, arguments []value, sig *types.Signature) value {
	if c.function == nil {
		return f.library(c, arguments, sig)
	}
	return primary("%s(%s)", c.function.name, list(arguments))
}

// functionValue makes a lambda of a function that is not called where it is named.
func (f *function) functionValue(c *callee, sig *types.Signature) (v value) {
	var receiver value
	if c.receiver != nil { // whose temporaries belong to the statement
		receiver = f.receiverFrom(f.expression(c.receiver), c)
	}
	f.scope(func() {
		var capture string
		var params []string
		var arguments []value
		if c.receiver != nil {
			arguments = append(arguments, primary("%s", f.local("receiver")))
			capture = fmt.Sprintf("%v = %v", arguments[0], receiver)
		}
		for p := range sig.Params().Variables() {
			name := f.local("x")
			params, arguments = append(params, declaration(f.spellOrAuto(p.Type()), name)), append(arguments, primary("%s", name))
		}
		if c.holder != nil && c.receiver == nil {
			arguments[0] = f.receiverFrom(arguments[0], c)
		}
		v = primary("[%s](%s) { return %v; }", capture, strings.Join(params, ", "), f.invoke(c, arguments, sig))
	})
	return v
}

// call translates a call, a conversion or a built-in, with any number of results.
func (f *function) call(e *ast.CallExpr) value {
	if kind := f.Info.Types[e.Fun]; kind.IsType() {
		return f.conversion(f.typeOf(e), e.Args[0])
	} else if kind.IsBuiltin() {
		return f.inOrder(e, f.builtin(e))
	}
	c, sig := f.callee(e.Fun), f.typeOf(e.Fun).Underlying().(*types.Signature)
	effects, cooperates := f.nature(e)
	f.effects, f.cooperates = f.effects || effects, f.cooperates || cooperates
	if c == nil {
		fun := f.expression(e.Fun)
		return f.inOrder(e, fun.then("("+list(f.argumentsOf(e, sig))+")"))
	}
	c.function = cmp.Or(f.copies[e], c.function)
	var arguments []value
	if c.receiver != nil {
		arguments = append(arguments, f.receiverFrom(f.expression(c.receiver), c))
	}
	if arguments = append(arguments, f.argumentsOf(e, sig)...); c.holder != nil && c.receiver == nil {
		arguments[0] = f.receiverFrom(arguments[0], c)
	}
	return f.inOrder(e, f.invoke(c, arguments, sig))
}

func (f *function) argumentsOf(e *ast.CallExpr, sig *types.Signature) []value {
	wanted, fixed := front.Values(sig.Params()), sig.Params().Len()-1
	if !sig.Variadic() || e.Ellipsis.IsValid() {
		return f.values(e.Args, wanted)
	}
	rest := element(wanted[fixed])
	all := f.values(e.Args, append(wanted[:fixed], slices.Repeat([]types.Type{rest}, len(e.Args))...))
	if len(all) == fixed {
		return append(all, primary("Slice<%s>{}", f.spell(rest)))
	}
	return append(all[:fixed:fixed], f.sliceOf(all[fixed:], rest))
}

// values translates expressions for things of some types, of which any may be nil. A lone call may give them all.
func (f *function) values(expressions []ast.Expr, wanted []types.Type) (values []value) {
	for i, e := range expressions {
		tuple, several := f.Info.TypeOf(e).(*types.Tuple)
		call, isCall := ast.Unparen(e).(*ast.CallExpr)
		switch {
		case several && isCall:
			results := f.temporary("results", "auto", f.call(call))
			for n := range tuple.Len() {
				values = append(values, results.then(fmt.Sprint(".r", n)))
			}
		case several: // with a second result that says whether the first is good
			f.refuse("a kernel has no maps, channels or interfaces; use arrays, shared memory and concrete types")
		case i < len(wanted) && wanted[i] != nil:
			values = append(values, f.as(e, wanted[i]))
		default:
			values = append(values, f.expression(e))
		}
	}
	return values
}
