package cudac

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/front"
)

// The functions of package math are C's, under their own name in lower case or another, or else in gpunb/go/math.h.
var (
	mathInC = strings.Fields(`Acos Acosh Asin Asinh Atan Atan2 Atanh Cbrt Ceil Copysign Cos Cosh Erf Erfc Erfinv Exp Exp2 Expm1 FMA Floor
		Hypot J0 Log Log10 Log1p Log2 Logb Pow Remainder Round Sin Sinh Sqrt Tan Tanh Trunc Y0 Y1`)
	mathRenamed = map[string]string{"Abs": "fabs", "Gamma": "tgamma", "Mod": "fmod", "RoundToEven": "rint"}
	mathOwn     = strings.Fields(`Dim Erfcinv Float32bits Float32frombits Float64bits Float64frombits Frexp Ilogb Inf IsInf IsNaN J1 Jn Ldexp
		Lgamma Max Min Modf NaN Nextafter Nextafter32 Pow10 Signbit Sincos Yn`)
)

// nameInC returns C's name for a function of package math, or "".
func nameInC(f *types.Func) string {
	if f.Pkg().Path() != "math" {
		return ""
	} else if slices.Contains(mathInC, f.Name()) {
		return strings.ToLower(f.Name())
	}
	return mathRenamed[f.Name()]
}

// waysRound says what to use in the place of some packages.
var waysRound = map[string]string{
	"fmt":    "print with println",
	"log":    "print with println",
	"rand":   "use r := simt.NewRand(seed, t.Global.X), and then r.Float32() and its kin",
	"atomic": "use simt.AtomicAdd and its kin",
	"sync":   "use t.Sync() and the atomics of package simt",
	"gpu":    "call it from the cell that launches the kernel",
	"errors": "return a bool",
}

func (f *function) checkLibrary(obj *types.Func) {
	if obj.Pkg() == nil { // error's method
		f.spell(obj.Signature().Recv().Type())
	}
	switch path := obj.Pkg().Path(); {
	case path == simtPath, path == "math/bits", nameInC(obj) != "", path == "math" && slices.Contains(mathOwn, obj.Name()):
	default:
		f.refuse("a kernel cannot call %s.%s, since a device has only the packages math, math/bits and simt; %s",
			obj.Pkg().Name(), obj.Name(), cmp.Or(waysRound[obj.Pkg().Name()], "write the function in a cell"))
	}
}

func isAtomic(f *types.Func) bool {
	return f.Pkg().Path() == simtPath && strings.HasPrefix(f.Name(), "Atomic")
}

// libraryNature is nature for a library's function. Shared counts as cooperating, since it too must not be copied.
func libraryNature(f *types.Func) (effects, cooperates bool) {
	if f.Pkg().Path() != simtPath || slices.Contains([]string{"Lane", "Warp", "NewRand", "Rsqrt"}, f.Name()) {
		return false, false
	}
	alone := isAtomic(f) || f.Name() == "Fence" || f.Signature().Recv() != nil && byPointer(f)
	return !strings.HasSuffix(f.Name(), "Shared"), !alone
}

func (f *function) library(c *callee, arguments []value, sig *types.Signature) value {
	for i, t := range front.Values(sig.Params()) {
		at := len(arguments) - sig.Params().Len() + i
		if arguments[at] = f.exact(arguments[at], t); has[*types.Pointer](t) {
			arguments[at] = address(dereference(arguments[at]))
		}
	}
	name, pkg := c.object.Name(), c.object.Pkg().Name()
	switch {
	case nameInC(c.object) != "":
		return primary("::%s(%s)", nameInC(c.object), list(arguments))
	case pkg == "bits":
		name = strings.TrimRight(name, "123468")
	case pkg == "math":
	case name == "Sync":
		return primary("__syncthreads()")
	case name == "SyncWarp":
		return primary("__syncwarp()")
	case name == "Shared":
		return f.sharedVariable("shared", c.arguments[0])
	case name == "DynamicShared":
		if sizes.Sizeof(c.arguments[0]) == 0 {
			f.refuse("a %s has no size; use a type that has", goName(c.arguments[0]))
		}
		name += "<" + f.spell(c.arguments[0]) + ">"
	case c.holder != nil && byPointer(c.object):
		arguments[0] = address(dereference(arguments[0]))
	}
	f.headers[pkg] = true
	return primary("go::%s::%s(%s)", pkg, name, list(arguments))
}

func (f *function) sharedVariable(inGo string, t types.Type) value {
	name := f.unique(inGo)
	f.shared = append(f.shared, " alignas(16) __shared__ "+declaration(f.spell(t), noted(name, inGo))+";")
	return address(primary("%s", name))
}

// libraryCall returns e if it calls a function of a library.
func (f *function) libraryCall(e ast.Expr) (*ast.CallExpr, *callee) {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && f.Info.Types[call.Fun].IsValue() && !f.Info.Types[call.Fun].IsBuiltin() {
		if c := f.callee(call.Fun); c != nil && c.function == nil {
			return call, c
		}
	}
	return nil, nil
}

// inSinglePrecision translates float32(math.F(float64(x))), which is how Go spells a function of a float32.
func (f *function) inSinglePrecision(to types.Type, e ast.Expr) (value, bool) {
	isSingle := func(t types.Type) bool { return is(t, types.IsFloat) && sizes.Sizeof(t) == 4 }
	call, c := f.libraryCall(e)
	if call == nil || !isSingle(to) {
		return value{}, false
	}
	name := "::" + nameInC(c.object) + "f"
	if c.object.Pkg().Path() == "math" && slices.Contains([]string{"Dim", "Max", "Min"}, c.object.Name()) {
		name, f.headers["math"] = "go::math::"+c.object.Name(), true
	} else if nameInC(c.object) == "" {
		return value{}, false
	}
	var arguments []func() value
	for _, argument := range call.Args {
		widening, _ := ast.Unparen(argument).(*ast.CallExpr)
		if known := f.Info.Types[argument].Value; known != nil {
			if _, exact := constant.Float32Val(constant.ToFloat(known)); exact {
				arguments = append(arguments, func() value { return f.constant(known, to) })
			}
		} else if widening != nil && f.Info.Types[widening.Fun].IsType() && isSingle(f.typeOf(widening.Args[0])) {
			arguments = append(arguments, func() value { return f.expression(widening.Args[0]) })
		}
	}
	if len(arguments) < len(call.Args) {
		return value{}, false
	}
	v := primary("%s(%s)", name, list(each(arguments, func(v func() value) value { return v() })))
	if f.ordered {
		v = f.temporary("value", "float32", v)
	}
	return v, true
}
