package cudac

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/kernel/internal/front"
)

// maxInstances bounds those of one generic kernel, which are all translated at once.
const maxInstances = 512

// kernels returns the cell's functions that have a kernel's form. One that no launch
// could call is left out if the cell calls it, and is refused later otherwise.
func (t *translator) kernels() (list []*front.Body) {
	for _, decl := range t.cell.Declarations {
		f, ok := decl.(*ast.FuncDecl)
		if !ok || f.Recv != nil || f.Name.Name == "_" {
			continue
		}
		b := t.bodies[f.Name.Name]
		params := slices.Collect(b.Object.Signature().Params().Variables())
		if f.Type.Results.NumFields() > 0 || len(params) == 0 || !isSimt(params[0].Type(), "Thread") {
			continue
		}
		if !slices.ContainsFunc(params, func(p *types.Var) bool { return !launchable(p.Type()) }) ||
			!slices.ContainsFunc(t.cell.Declarations, func(d ast.Decl) bool { return d != decl && t.mentions(d, map[types.Object]bool{b.Object: true}) }) {
			list = append(list, b)
		}
	}
	return list
}

// element returns what a slice or a pointer refers to, or else t.
func element(t types.Type) types.Type {
	switch t := t.Underlying().(type) {
	case *types.Slice:
		return t.Elem()
	case *types.Pointer:
		return t.Elem()
	}
	return t
}

func launchable(t types.Type) bool { return isPlain(element(t)) }

// kernel translates a kernel, and adds the __global__ function that calls it.
func (u *unit) kernel(b *front.Body, arguments []types.Type) host.GoKernel {
	f := u.function(b, arguments, nil)
	params := slices.Collect(b.Object.Signature().Params().Variables())
	for _, p := range params {
		if f.pos = p.Pos(); !launchable(f.concrete(p.Type())) {
			f.refuse("a launch cannot pass %s, a %s; a kernel takes numbers, bools, arrays and structs of those, and slices of any of them. "+
				"Declare a buffer of T as []T. Pass each slice by itself, and a table as one slice with its width", cmp.Or(p.Name(), "_"), goName(p.Type()))
		}
	}
	k := describe(b, f.concrete)
	written, dynamic := follow(f)
	k.DynamicShared = dynamic
	k.Symbol = "cell::kernel::" + f.name
	var declared, lengths []string
	passed := []string{"go::thread<" + f.spell(params[0].Type()) + ">()"}
	for i, p := range params[1:] {
		t, name := f.concrete(p.Type()), f.local(cmp.Or(p.Name(), "_"))
		spelt, argument := f.spell(t), name
		if element(t) != t {
			if spelt = f.spell(types.NewPointer(element(t))); !written[i+1] {
				spelt, argument = "const "+spelt, "("+spelt+")"+name
			}
		}
		if k.Params[i].Slice {
			length := f.local(name + "_len")
			lengths, argument = append(lengths, "int64 "+length), fmt.Sprintf("{%s, %s, %[2]s}", argument, length)
		}
		declared, passed = append(declared, declaration(spelt, noted(name, cmp.Or(p.Name(), name)))), append(passed, argument)
	}
	fmt.Fprintf(&u.text, "%s%snamespace kernel { __global__ void %s(%s) { cell::%[3]s(%[5]s); } }",
		newLine, f.mark(b.Decl.Pos()), f.name, strings.Join(append(declared, lengths...), ", "), strings.Join(passed, ", "))
	if len(arguments) > 0 {
		k.Name += "[" + strings.Join(each(arguments, goName), ", ") + "]"
	}
	return k
}

func describe(b *front.Body, concrete func(types.Type) types.Type) host.GoKernel {
	k := host.GoKernel{Name: b.Name}
	for _, p := range slices.Collect(b.Object.Signature().Params().Variables())[1:] {
		t := concrete(p.Type())
		_, isSlice := t.Underlying().(*types.Slice)
		like := types.Unalias(element(t))
		if basic, ok := like.(*types.Basic); ok { // byte is uint8
			like = types.Typ[basic.Kind()]
		}
		k.Params = append(k.Params, host.GoParam{Text: strings.TrimSpace(p.Name() + " " + goName(t)), Slice: isSlice, Like: types.TypeString(like, (*types.Package).Name)})
	}
	return k
}

// generic translates each instance of a kernel that the types at hand allow, as a unit of its own.
func (t *translator) generic(p *host.GoProgram, b *front.Body, scope *front.Scope) host.GoKernel {
	k := describe(b, types.Unalias)
	refusal := t.cell.Errorf(b.Decl.Pos(), front.Unsupported, "no type that a device can hold suits the constraints of %s; declare one before this cell runs", b.Name)
	for i, arguments := range t.instances(b, scope) {
		if err := attempt(func() {
			u := t.newUnit()
			in := u.kernel(b, arguments)
			in.Unit = len(p.Units)
			k.Instances, p.Units = append(k.Instances, in), append(p.Units, u.source())
		}); i == 0 {
			refusal = err
		}
	}
	if len(k.Instances) == 0 {
		panic(refusal)
	}
	return k
}

func (t *translator) instances(b *front.Body, scope *front.Scope) [][]types.Type {
	var candidates []types.Type
	for name := range strings.FieldsSeq("float32 float64 int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr complex64 complex128 bool") {
		candidates = append(candidates, types.Universe.Lookup(name).Type())
	}
	own := t.cell.Package.Scope()
	objects := slices.DeleteFunc(slices.Collect(scope.Objects()), func(obj types.Object) bool { return own.Lookup(obj.Name()) != nil })
	for _, obj := range append(objects, each(own.Names(), own.Lookup)...) {
		if name, ok := obj.(*types.TypeName); ok && !name.IsAlias() && !front.IsGeneric(name) && isPlain(name.Type()) {
			candidates = append(candidates, name.Type())
		}
	}
	lists := [][]types.Type{nil}
	tooMany := t.cell.Errorf(b.Decl.Pos(), front.Unsupported, "%s has more than %d instances; narrow its constraints, as in [T float32 | float64]", b.Name, maxInstances)
	for param := range b.Object.Signature().TypeParams().TypeParams() {
		// A constraint that mentions a type parameter can be judged only with all the arguments.
		constraint, choices := param.Constraint().Underlying().(*types.Interface), candidates
		if strings.Contains(constraint.String(), "[]") {
			choices = each(candidates, func(t types.Type) types.Type { return types.NewSlice(t) })
		} else if constraint.NumMethods() == 0 {
			choices = slices.DeleteFunc(slices.Clone(choices), func(t types.Type) bool { return !types.Satisfies(t, constraint) })
		}
		if len(lists)*len(choices) > 64*maxInstances {
			panic(tooMany)
		}
		var longer [][]types.Type
		for _, list := range lists {
			longer = append(longer, each(choices, func(t types.Type) []types.Type { return append(slices.Clip(list), t) })...)
		}
		lists = longer
	}
	lists = slices.DeleteFunc(lists, func(arguments []types.Type) bool {
		_, err := types.Instantiate(nil, b.Object.Type(), arguments, true)
		return err != nil
	})
	if len(lists) > maxInstances {
		panic(tooMany)
	}
	return lists
}

func each[A, B any](list []A, f func(A) B) []B {
	results := make([]B, len(list))
	for i, a := range list {
		results[i] = f(a)
	}
	return results
}
