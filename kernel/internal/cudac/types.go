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
	"github.com/gpunb/gpunb/kernel/internal/library"
)

const simtPath = library.Module + "/gpu/simt"

// maxDepth bounds the nesting of types and of calls, either of which Go lets be endless.
const maxDepth = 100

var sizes = types.SizesFor("gc", "amd64")

func goName(t types.Type) string { return types.TypeString(t, front.Qualifier) }

func isSimt(t types.Type, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == simtPath && named.Obj().Name() == name
}

// is reports whether t is a basic type of one of some kinds.
func is(t types.Type, kinds types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&kinds != 0
}

func has[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

// isPlain reports whether a type holds only numbers and bools, or may once it is instantiated.
func isPlain(t types.Type) bool {
	if _, open := types.Unalias(t).(*types.TypeParam); open || is(t, types.IsNumeric|types.IsBoolean) {
		return true
	}
	return (has[*types.Array](t) || has[*types.Struct](t)) && !slices.ContainsFunc(front.Within(t.Underlying()), func(t types.Type) bool { return !isPlain(t) })
}

func (f *function) typeOf(e ast.Expr) types.Type { return f.concrete(f.Info.TypeOf(e)) }

// concrete returns a type with the function's type arguments in the place of their parameters.
func (f *function) concrete(t types.Type) types.Type {
	if t = types.Default(types.Unalias(t)); len(f.arguments) == 0 {
		return t
	}
	within := f.concrete
	variable := func(v *types.Var) *types.Var {
		return types.NewField(v.Pos(), v.Pkg(), v.Name(), within(v.Type()), v.Embedded())
	}
	switch t := t.(type) {
	case *types.TypeParam:
		if i := slices.Index(typeParameters(f.Object), t); i >= 0 {
			return f.arguments[i]
		}
	case *types.Pointer:
		return types.NewPointer(within(t.Elem()))
	case *types.Slice:
		return types.NewSlice(within(t.Elem()))
	case *types.Array:
		return types.NewArray(within(t.Elem()), t.Len())
	case *types.Struct:
		return types.NewStruct(each(slices.Collect(t.Fields()), variable), nil)
	case *types.Tuple:
		return types.NewTuple(each(slices.Collect(t.Variables()), variable)...)
	case *types.Signature:
		return types.NewSignatureType(nil, nil, nil, within(t.Params()).(*types.Tuple), within(t.Results()).(*types.Tuple), t.Variadic())
	case *types.Named:
		if t.TypeArgs().Len() > 0 {
			t, _ := types.Instantiate(nil, t.Origin(), each(slices.Collect(t.TypeArgs().Types()), within), false) // which fails only if it validates
			return t
		} else if contains(f.Decl, t.Obj().Pos()) {
			if f.ownTypes[t] == nil { // which may refer to itself
				f.ownTypes[t] = types.NewNamed(types.NewTypeName(token.NoPos, t.Obj().Pkg(), t.Obj().Name(), nil), nil, nil)
				f.ownTypes[t].SetUnderlying(within(t.Underlying()))
			}
			return f.ownTypes[t]
		}
	}
	return t
}

func typeParameters(f *types.Func) []*types.TypeParam {
	return slices.Concat(slices.Collect(f.Signature().RecvTypeParams().TypeParams()), slices.Collect(f.Signature().TypeParams().TypeParams()))
}

// spell returns a type in C. Go's names for types matter only to choose methods, so types with one underlying type are one.
func (f *function) spell(t types.Type) string { return f.spellWithin(f.concrete(t), "", 0) }

func (f *function) spellWithin(t types.Type, namespace string, depth int) string {
	if depth > maxDepth {
		f.refuse("a device cannot hold the type %s, which is made of itself; use a struct", goName(t))
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if is(u, types.IsString) {
			f.refuse("a kernel has no strings, but for constants given to print, println and panic; use a []byte, or a number for each case")
		} else if is(u, types.IsComplex) {
			f.headers["complex"] = true
		}
		if u.Kind() != types.UnsafePointer {
			return cmp.Or(map[types.BasicKind]string{types.Int: "int64", types.Uint: "uint64", types.Uintptr: "uint64"}[u.Kind()], types.Typ[u.Kind()].Name())
		}
	case *types.Pointer:
		return declaration(f.spellWithin(u.Elem(), namespace, depth+1), "*")
	case *types.Slice:
		return "Slice<" + f.spellWithin(u.Elem(), namespace, depth+1) + ">"
	case *types.Array:
		return fmt.Sprintf("Array<%s, %d>", f.spellWithin(u.Elem(), namespace, depth+1), u.Len())
	case *types.Struct:
		if isRand(u) {
			f.headers["simt"] = true
			return "go::simt::Rand"
		}
		return namespace + f.structure(t).name
	case *types.Map:
		f.refuse("a kernel has no maps; use an array or a slice, with small integers as keys")
	case *types.Chan:
		f.refuse("a kernel has no channels; threads pass values through shared memory and t.Sync(), or with simt.Shuffle")
	case *types.Interface:
		f.refuse("a kernel has no interfaces, and %s is one; use a concrete type, or a type parameter with that constraint. In place of an error, return a bool", goName(t))
	case *types.Signature:
		f.refuse("on a device a function can only be called, passed on, or given a name where it is written; to choose among several, use a switch on a number")
	}
	f.refuse("a kernel cannot use the type %s; use numbers, and arrays, structs and slices of them", goName(t))
	return ""
}

// isRand knows simt.Rand by the field that stands for its hidden ones.
func isRand(s *types.Struct) bool {
	return s.NumFields() > 0 && s.Field(0).Name() == "_Rand" && s.Field(0).Pkg().Path() == simtPath
}

// A structure is a struct of the unit's.
type structure struct {
	*types.Struct
	name, members     string
	compared, defined bool
}

func (f *function) structure(t types.Type) *structure {
	for _, s := range f.structs {
		if types.IdenticalIgnoreTags(s.Struct, t.Underlying()) {
			return s
		}
	}
	s := &structure{Struct: t.Underlying().(*types.Struct), name: "Struct"}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		s.name = identifier(types.TypeString(named, func(*types.Package) string { return "" }))
		if pkg := named.Obj().Pkg(); !front.FromCell(named.Obj()) && pkg.Path() != simtPath && slices.ContainsFunc(slices.Collect(s.Fields()), func(v *types.Var) bool { return !v.Exported() }) {
			f.refuse("a kernel cannot use the type %s; use numbers, and arrays, structs and slices of them", goName(t))
		}
	}
	s.name = f.unique(s.name)
	f.structs = append(f.structs, s)
	for field := range s.Fields() {
		// A field may have a type's name. A blank one is padding, as it is to a buffer.
		typ := f.spellWithin(field.Type(), "cell::", 0)
		if align := sizes.Alignof(field.Type()); field.Name() == "_" {
			s.members += strings.Repeat(fmt.Sprintf(" uint%d : %[1]d;", 8*align), int(sizes.Sizeof(field.Type())/align))
		} else {
			s.members += " " + declaration(typ, safe(field.Name())) + ";"
		}
	}
	return s
}

// results returns the type of a function's results, which is a struct if there are several.
func (f *function) results(tuple *types.Tuple) string {
	switch tuple.Len() {
	case 0:
		return "void"
	case 1:
		return f.spellOrAuto(tuple.At(0).Type())
	case 2:
		return "go::Pair<" + f.spell(tuple.At(0).Type()) + ", " + f.spell(tuple.At(1).Type()) + ">"
	}
	var fields []*types.Var
	for v := range tuple.Variables() {
		fields = append(fields, types.NewField(v.Pos(), f.Object.Pkg(), fmt.Sprint("r", len(fields)), v.Type(), false))
	}
	return f.spell(types.NewStruct(fields, nil))
}

// spellOrAuto is for the places that can hold a lambda, each of which has a type of its own.
func (f *function) spellOrAuto(t types.Type) string {
	if has[*types.Signature](f.concrete(t)) {
		return "auto"
	}
	return f.spell(t)
}

// inside calls visit for each struct of the unit's that a value of type t holds directly or in arrays.
func (u *unit) inside(t types.Type, visit func(*structure)) {
	if array, ok := t.Underlying().(*types.Array); ok {
		u.inside(array.Elem(), visit)
	} else if i := slices.IndexFunc(u.structs, func(s *structure) bool { return types.IdenticalIgnoreTags(s.Struct, t.Underlying()) }); i >= 0 {
		visit(u.structs[i])
	}
}

// compares gives a type the operator ==.
func (u *unit) compares(t types.Type) {
	u.inside(t, func(s *structure) {
		if !s.compared {
			s.compared = true
			for field := range s.Fields() {
				u.compares(field.Type())
			}
		}
	})
}

// defineStructs returns their definitions, each after those that it holds.
func (u *unit) defineStructs() string {
	var names, definitions strings.Builder
	var define func(*structure)
	define = func(s *structure) {
		if s.defined {
			return
		}
		s.defined = true
		equal, aligned := []string{"true"}, ""
		for field := range s.Fields() {
			if u.inside(field.Type(), define); field.Name() == "_" {
				aligned = fmt.Sprintf("alignas(%d) ", sizes.Alignof(s.Struct))
			} else {
				equal = append(equal, fmt.Sprintf("a.%s == b.%[1]s", safe(field.Name())))
			}
		}
		fmt.Fprintf(&definitions, "struct %s%s {%s };\n", aligned, s.name, s.members)
		if s.compared {
			fmt.Fprintf(&definitions, "GO_FUNC bool operator==(const cell::%s &a, const cell::%[1]s &b) { return %s; }\n", s.name, strings.Join(equal[min(1, len(equal)-1):], " && "))
		}
	}
	for _, s := range u.structs {
		if define(s); slices.ContainsFunc(u.structs, func(other *structure) bool { return !isPlain(other.Struct) }) {
			names.WriteString("struct " + s.name + ";\n")
		}
	}
	return names.String() + definitions.String()
}
