package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/front"
)

// declare lowers a cell's functions and methods, and puts them in their slots.
func (b *build) declare(u *Unit) {
	for _, file := range u.Files {
		for _, decl := range file.Decls {
			decl, ok := decl.(*ast.FuncDecl)
			if !ok || decl.Name.Name == "_" {
				continue
			}
			b.pos = decl.Pos()
			obj := u.Info.Defs[decl.Name].(*types.Func)
			if decl.Recv != nil {
				b.declareMethod(obj)
			} else if function, ok := u.Bindings[obj].(*Function); ok {
				b.declareFunction(obj, function)
			}
		}
	}
}

func (b *build) declareFunction(obj *types.Func, function *Function) {
	if obj.Signature().TypeParams().Len() == 0 {
		b.fill(&function.slot, b.program.FuncValue(obj))
		return
	}
	before := function.Generic
	function.Generic = obj
	b.undo = append(b.undo, func() { function.Generic = before })
	for _, in := range function.instances {
		if fn := b.instantiate(obj, in.arguments); fn != nil && types.Identical(fn.Signature, in.signature) {
			b.fill(&in.slot, fn)
		}
	}
}

// maxArgumentText is the length at which a type argument is taken to be growing for ever.
const maxArgumentText = 2000

func (b *build) fill(slot *machine.Slot, fn *ssa.Function) {
	for _, argument := range fn.TypeArgs() {
		if len(argument.String()) > maxArgumentText {
			b.refuse("%s instantiates itself without end, by way of an earlier cell's generic code", fn.Origin().Name())
		}
	}
	value := b.funcValue(fn)
	b.commit = append(b.commit, func() { slot.Set(value) })
}

func isWrapper(fn *ssa.Function) bool {
	kind, _, _ := strings.Cut(fn.Synthetic, " ")
	return kind == "wrapper" || kind == "bound" || kind == "thunk"
}

// link returns the address at which running code finds a function's value.
func (b *build) link(fn *ssa.Function) unsafe.Pointer {
	obj, _ := fn.Object().(*types.Func)
	switch {
	case fn.Parent() != nil || isWrapper(fn) || obj.Name() == "init" && fn.Signature.Recv() == nil:
		return addressOf(b.funcValue(fn))
	case fn.Signature.Recv() != nil:
		return b.linkMethod(obj)
	}
	function, ok := b.bindings[obj].(*Function)
	switch {
	case !ok:
		return b.compiledFunction(obj, fn)
	case len(fn.TypeArgs()) > 0:
		return b.linkInstance(function, fn)
	}
	return function.slot.Address()
}

func addressOf(value unsafe.Pointer) unsafe.Pointer { return unsafe.Pointer(&value) }

func (b *build) linkInstance(function *Function, fn *ssa.Function) unsafe.Pointer {
	for _, in := range function.instances {
		if slices.EqualFunc(in.arguments, fn.TypeArgs(), types.Identical) && types.Identical(in.signature, fn.Signature) {
			return in.slot.Address()
		}
	}
	in := &instance{arguments: fn.TypeArgs(), signature: fn.Signature}
	before := function.instances
	function.instances = append(slices.Clip(before), in)
	b.undo = append(b.undo, func() { function.instances = before })
	if fn.Object() != function.Generic { // an earlier generic function calls a redefined one
		if latest := b.instantiate(function.Generic, in.arguments); latest != nil && types.Identical(latest.Signature, in.signature) {
			fn = latest
		}
	}
	b.fill(&in.slot, fn)
	return in.slot.Address()
}

// instantiate returns an instance of a generic function, or nil if the arguments
// do not satisfy it. go/ssa makes only those that source asks for, so it is given
// the source "var _ = f[T0, T1]".
func (b *build) instantiate(generic *types.Func, arguments []types.Type) *ssa.Function {
	pkg := types.NewPackage(front.PackagePath, front.PackagePath)
	pkg.Scope().Insert(generic)
	expr := &ast.IndexListExpr{X: ast.NewIdent(generic.Name())}
	for i, t := range arguments {
		name := "·" + strconv.Itoa(i)
		pkg.Scope().Insert(types.NewTypeName(token.NoPos, nil, name, t))
		expr.Indices = append(expr.Indices, ast.NewIdent(name))
	}
	spec := &ast.ValueSpec{Names: []*ast.Ident{ast.NewIdent("·f")}, Values: []ast.Expr{expr}}
	files := []*ast.File{{Name: ast.NewIdent(front.PackagePath), Decls: []ast.Decl{&ast.GenDecl{Tok: token.VAR, Specs: []ast.Spec{spec}}}}}
	info := front.NewInfo()
	if types.NewChecker(&types.Config{}, b.scope.Fset, pkg, info).Files(files) != nil {
		return nil
	}
	built := b.include(&Unit{Package: pkg, Files: files, Info: info})
	built.Build()
	return built.Func("init").Blocks[0].Instrs[0].(*ssa.Store).Val.(*ssa.Function)
}
