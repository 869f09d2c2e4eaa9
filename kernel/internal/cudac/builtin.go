package cudac

import (
	"go/ast"
	"go/constant"
	"go/types"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/front"
)

const (
	maxPrinted = 32  // the arguments that a card's printf takes
	maxMessage = 500 // the bytes of a panic's message that both back ends have room for
)

func builtinName(e *ast.CallExpr) string { return types.ExprString(ast.Unparen(e.Fun)) }

func (f *function) builtin(e *ast.CallExpr) value {
	name, t := builtinName(e), f.typeOf(e)
	switch name {
	case "append":
		f.refuse("a kernel cannot append, since a device has no heap; fill an array and keep a count, or take places in a buffer with simt.AtomicAdd")
	case "recover":
		f.refuse("a kernel cannot recover from a panic; test for the cause beforehand")
	case "print", "println":
		f.effects = true
		return f.print(e.Args, name == "println")
	case "panic":
		return f.panic(e.Args[0])
	case "new":
		if f.Info.Types[e.Args[0]].IsType() {
			return address(f.stored(primary(zero), element(t)))
		}
		return address(f.stored(f.expression(e.Args[0]), element(t)))
	case "make":
		size := f.Info.Types[e.Args[len(e.Args)-1]].Value
		if size == nil {
			f.refuse("make needs a constant size in a kernel, since a device has no heap; give the most that is needed as a constant capacity, or pass a buffer")
		}
		n, _ := constant.Int64Val(constant.ToInt(size))
		return primary("go::make(%v, %v)", f.stored(primary(zero), types.NewArray(element(t), n)), f.expression(e.Args[1]))
	}
	arguments := f.values(e.Args, nil)
	switch x := arguments[0]; name {
	case "len", "cap":
		if array, ok := arrayOf(f.typeOf(e.Args[0])); ok {
			return primary("((void)%s, int64(%d))", x.within(postfix), array.Len())
		}
		return x.then("." + name)
	case "copy", "clear":
		f.effects = true
		return primary("go::%s(%s)", name, list(arguments))
	case "real", "imag":
		return x.then("." + name[:2])
	case "complex":
		return primary("%s{%s}", f.spell(t), list(arguments))
	case "min", "max":
		if is(t, types.IsFloat) {
			name = "f" + name
		}
		for _, y := range arguments[1:] {
			x = primary("go::%s<%s>(%v, %v)", name, f.spell(t), x, y)
		}
		return x
	}
	f.refuse("a kernel cannot use %s; use slices, and math.Float32bits and its kin", name)
	return value{}
}

// arrayOf returns the array that t is or points to.
func arrayOf(t types.Type) (*types.Array, bool) {
	if has[*types.Pointer](t) {
		t = element(t)
	}
	array, ok := t.Underlying().(*types.Array)
	return array, ok
}

func (f *function) constantString(e ast.Expr) (string, bool) {
	if known := f.Info.Types[e].Value; known != nil && known.Kind() == constant.String {
		return constant.StringVal(known), true
	}
	return "", false
}

// print makes one call of printf, so that threads' lines stay whole.
func (f *function) print(expressions []ast.Expr, line bool) value {
	var formats []string
	var arguments []value
	add := func(format string, values ...value) {
		formats, arguments = append(formats, format), append(arguments, values...)
	}
	for _, e := range expressions {
		if text, ok := f.constantString(e); ok {
			add(strings.NewReplacer("%", "%%", "\x00", "").Replace(text))
			continue
		}
		for i, x := range f.values([]ast.Expr{e}, nil) {
			switch t := front.Values(f.typeOf(e))[i]; {
			case is(t, types.IsBoolean):
				add("%s", primary(`%s ? "true" : "false"`, x.within(prefix)))
			case is(t, types.IsUnsigned):
				add("%llu", primary("uint64(%v)", x))
			case is(t, types.IsInteger):
				add("%lld", primary("int64(%v)", x))
			case is(t, types.IsFloat):
				f.headers["print"] = true
				add("%s", primary("go::text(%v).chars", x))
			case is(t, types.IsComplex):
				f.headers["print"], x = true, f.temporary("value", "auto", x)
				add("(%s%si)", primary("go::text(%v.re).chars", x), primary("go::text(%v.im, true).chars", x))
			default:
				f.refuse("a kernel prints numbers, bools and constant strings, and not a %s; print its elements", goName(t))
			}
		}
	}
	if len(arguments) > maxPrinted {
		f.refuse("a card prints at most %d values at once; use several calls", maxPrinted)
	}
	format := strings.Join(formats, "")
	if line {
		format = strings.Join(formats, " ") + "\n"
	}
	return primary("::printf(%s)", list(append([]value{primary("%s", quote(format))}, arguments...)))
}

// panic passes a message, a value and its kind, as gpunb/go/panic.h describes them.
func (f *function) panic(e ast.Expr) value {
	if text, ok := f.constantString(e); ok {
		if len(text) > maxMessage {
			f.refuse("a kernel's panic can have %d bytes of text; shorten this", maxMessage)
		}
		return primary("go::panic(%s, 0, 0, go::Signed)", quote(text))
	}
	t := f.typeOf(e)
	if _, unnamed := t.(*types.Basic); !unnamed || !is(t, types.IsInteger|types.IsFloat|types.IsBoolean) {
		f.refuse("a kernel panics with a constant string or a plain number; to show values too, call println before")
	}
	x, kind := f.expression(e), "Signed"
	switch {
	case is(t, types.IsFloat):
		kind = "F" + f.spell(t)[1:]
		x = primary("go::bitsAs<uint%d>(%v)", 8*sizes.Sizeof(t), x)
	case is(t, types.IsUnsigned):
		kind = "Unsigned"
	case is(t, types.IsBoolean):
		kind = "Bool"
	}
	return primary(`go::panic("\1", %v, 0, go::%s)`, x, kind)
}
