package gotext

import (
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/library/stub"
)

// Namer spells a declared type, with its package if need be. Unlike a
// [types.Qualifier] it can rename, as it must when cells declare one name twice.
type Namer func(*types.TypeName) string

// Type returns Go source for t.
func (name Namer) Type(t types.Type) string {
	switch t := t.(type) {
	case *types.Basic:
		if t.Kind() == types.UnsafePointer {
			return name(types.Unsafe.Scope().Lookup("Pointer").(*types.TypeName))
		}
		return types.Default(t).String()
	case *types.Pointer:
		return "*" + name.Type(t.Elem())
	case *types.Slice:
		return "[]" + name.Type(t.Elem())
	case *types.Array:
		return "[" + strconv.FormatInt(t.Len(), 10) + "]" + name.Type(t.Elem())
	case *types.Map:
		return "map[" + name.Type(t.Key()) + "]" + name.Type(t.Elem())
	case *types.Chan:
		elem := name.Type(t.Elem())
		if strings.HasPrefix(elem, "<-") {
			elem = "(" + elem + ")"
		}
		return map[types.ChanDir]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()] + elem
	case *types.Signature:
		return "func" + name.Signature(t, "")
	case *types.Struct:
		return name.structure(t)
	case *types.Interface:
		var parts []string
		for e := range t.EmbeddedTypes() {
			parts = append(parts, name.Type(e))
		}
		for m := range t.ExplicitMethods() {
			parts = append(parts, m.Name()+name.Signature(m.Signature(), ""))
		}
		return "interface{" + strings.Join(parts, "; ") + "}"
	case *types.Union:
		var terms []string
		for term := range t.Terms() {
			terms = append(terms, map[bool]string{true: "~"}[term.Tilde()]+name.Type(term.Type()))
		}
		return strings.Join(terms, " | ")
	case *types.Named:
		return name.instance(t.Origin().Obj(), t.TypeArgs())
	case *types.TypeParam:
		return name(t.Obj())
	case *types.Alias:
		return name.instance(t.Origin().Obj(), t.TypeArgs())
	}
	return t.String()
}

func (name Namer) instance(obj *types.TypeName, args *types.TypeList) string {
	if obj.Pkg() == nil {
		return obj.Name()
	}
	if args.Len() == 0 {
		return name(obj)
	}
	var list []string
	for arg := range args.Types() {
		list = append(list, name.Type(arg))
	}
	return name(obj) + "[" + strings.Join(list, ", ") + "]"
}

func (name Namer) structure(t *types.Struct) string {
	var fields []string
	for i := range t.NumFields() {
		field := name.Type(t.Field(i).Type())
		if !t.Field(i).Embedded() {
			field = t.Field(i).Name() + " " + field
		}
		if tag := t.Tag(i); tag != "" {
			field += " " + strconv.Quote(tag)
		}
		fields = append(fields, field)
	}
	return "struct{" + strings.Join(fields, "; ") + "}"
}

// Signature returns the parameters and results of sig. With a prefix, the parameters
// are named by it and their number.
func (name Namer) Signature(sig *types.Signature, prefix string) string {
	var params, results []string
	for i := range sig.Params().Len() {
		param := name.Type(sig.Params().At(i).Type())
		if sig.Variadic() && i == sig.Params().Len()-1 {
			param = "..." + strings.TrimPrefix(param, "[]")
		}
		if prefix != "" {
			param = prefix + strconv.Itoa(i) + " " + param
		}
		params = append(params, param)
	}
	for v := range sig.Results().Variables() {
		results = append(results, name.Type(v.Type()))
	}
	text := "(" + strings.Join(params, ", ") + ")"
	if len(results) == 1 {
		return text + " " + results[0]
	}
	if len(results) > 1 {
		text += " (" + strings.Join(results, ", ") + ")"
	}
	return text
}

// Forward returns the declaration of a method of recv that does nothing but call the
// function target with its receiver and arguments.
func (name Namer) Forward(recv, method string, sig *types.Signature, target string) string {
	args := []string{"recv"}
	for i := range sig.Params().Len() {
		args = append(args, "arg"+strconv.Itoa(i))
	}
	return "func (recv " + recv + ") " + method + name.Signature(sig, "arg") + " { " + PassOn(sig, target, args) + " }"
}

// PassOn returns the statement with which a function of the given signature hands its
// arguments to target, and returns the results if there are any.
func PassOn(sig *types.Signature, target string, args []string) string {
	call := target + "(" + strings.Join(args, ", ")
	if sig.Variadic() {
		call += "..."
	}
	if sig.Results().Len() > 0 {
		call = "return " + call
	}
	return call + ")"
}

// Const returns the declaration of c, with its exact value.
func (name Namer) Const(c *types.Const) string {
	typ := ""
	if b, ok := c.Type().(*types.Basic); !ok || b.Info()&types.IsUntyped == 0 {
		typ = " " + name.Type(c.Type())
	}
	return "const " + c.Name() + typ + " = " + stub.Literal(c.Val(), c.Type())
}

// MethodExpression returns the type of a method as a function, the receiver first.
func MethodExpression(m *types.Func) *types.Signature {
	sig := m.Signature()
	params := slices.AppendSeq([]*types.Var{sig.Recv()}, sig.Params().Variables())
	return types.NewSignatureType(nil, nil, nil, types.NewTuple(params...), sig.Results(), sig.Variadic())
}

// Mentions reports whether the spelling of t has a declared type that matches.
func Mentions(t types.Type, match func(*types.TypeName) bool) (found bool) {
	Namer(func(obj *types.TypeName) string {
		found = found || match(obj)
		return ""
	}).Type(t)
	return found
}
