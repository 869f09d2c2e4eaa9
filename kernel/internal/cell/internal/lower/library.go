package lower

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/hot"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/library"
)

// Compiled code leaves a library's calls to the interpreter, which marks their lines for the
// GPU and looks after waits. These packages, and those below them, need neither.
var plainPackages = []string{"bytes", "cmp", "encoding/binary", "hash", "image", "math", "slices", "sort", "strconv", "strings", "sync/atomic", "unicode"}

var namedPackages = []hot.Package{"math", "math/bits", "math/cmplx", "math/rand", "math/rand/v2"}

// onNumbers reports whether a function takes and gives only values of predeclared types.
func onNumbers(sig *types.Signature) bool {
	return !slices.ContainsFunc(slices.Concat(front.Values(sig.Params()), front.Values(sig.Results())), func(t types.Type) bool {
		_, basic := t.(*types.Basic)
		return !basic
	})
}

func isBelow(path, parent string) bool { return path == parent || strings.HasPrefix(path, parent+"/") }

func drivesGPU(path string) bool { return isBelow(path, library.Module+"/gpu") }

// packageOf returns the library package of the function that a call names, or nil.
func packageOf(call *ssa.CallCommon) *types.Package {
	if fn, ok := call.Value.(*ssa.Function); ok && fn.Object() != nil && !isWrapper(fn) && !front.FromCell(fn.Object()) {
		return fn.Object().Pkg()
	}
	return nil
}

// listCall says what the last step, a call, is in Go.
func (f *function) listCall(call *ssa.CallCommon, fn machine.Reg, args, results []machine.Reg) {
	op, pkg := f.lastOp(), packageOf(call)
	step := hot.Step{Op: op.What.(hot.Step).Op, In: append([]machine.Reg{fn}, args...), Out: results}
	op.What = step
	// A wrapper has no line of its own, so a GPU call in it needs the interpreter's frames to find one.
	if _, named := call.Value.(*ssa.Function); f.code.Wrapper && (pkg != nil || !named) {
		f.listing.NeedsFrame = true
	}
	switch {
	case call.IsInvoke():
		op.What = hot.Call{Fn: fn, Method: methodIndex(call), Args: args, Step: step}
	case pkg == nil:
		op.What = hot.Call{Fn: fn, Method: -1, Args: args, Step: step}
	case isPlain(pkg, call.Signature()):
		f.listPlainCall(call.Value.(*ssa.Function).Object().(*types.Func), fn, args, results)
	}
}

// isPlain reports whether a function only computes, and is given nothing to call back.
func isPlain(pkg *types.Package, sig *types.Signature) bool {
	return slices.ContainsFunc(plainPackages, func(parent string) bool { return isBelow(pkg.Path(), parent) }) &&
		!slices.ContainsFunc(parameters(sig), func(t types.Type) bool {
			_, isFunc := t.Underlying().(*types.Signature)
			return isFunc || types.IsInterface(t)
		})
}

func (f *function) listPlainCall(obj *types.Func, fn machine.Reg, args, results []machine.Reg) {
	layout := func(r machine.Reg) *machine.Layout { return f.code.Registers[r].Layout }
	as, call := f.asLengthy, hot.Go("(*(*func(%v) (%v))(P(&%v)))(%v)", each(args, layout), each(results, layout), fn, args)
	// By name, Go's compiler writes these in place, and many as single instructions.
	switch pkg, sig := hot.Package(obj.Pkg().Path()), obj.Signature(); {
	case pkg == "cmp" && obj.Name() != "Or", sig.Recv() == nil && slices.Contains(namedPackages, pkg) && onNumbers(sig):
		as, call = f.as, hot.Go("%v.%v(%v)", pkg, obj.Name(), args)
	case slices.Contains(namedPackages, pkg) && onNumbers(sig) && front.ReceiverOf(obj).Obj().Name() == "Rand":
		call = hot.Go("(*%v.Rand)(%v).%v(%v)", pkg, args[0], obj.Name(), args[1:])
	}
	switch len(results) {
	case 0:
		as("%v", call)
	case 1:
		as("%v = %v(%v)", results, layout(results[0]), call)
	default:
		as("%v = %v", results, call)
	}
}
