package lower

import (
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"unsafe"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/library"
)

var basicTypes = [...]reflect.Type{
	types.Bool: reflect.TypeFor[bool](), types.String: reflect.TypeFor[string](),
	types.Int: reflect.TypeFor[int](), types.Int8: reflect.TypeFor[int8](), types.Int16: reflect.TypeFor[int16](),
	types.Int32: reflect.TypeFor[int32](), types.Int64: reflect.TypeFor[int64](),
	types.Uint: reflect.TypeFor[uint](), types.Uint8: reflect.TypeFor[uint8](), types.Uint16: reflect.TypeFor[uint16](),
	types.Uint32: reflect.TypeFor[uint32](), types.Uint64: reflect.TypeFor[uint64](), types.Uintptr: reflect.TypeFor[uintptr](),
	types.Float32: reflect.TypeFor[float32](), types.Float64: reflect.TypeFor[float64](),
	types.Complex64: reflect.TypeFor[complex64](), types.Complex128: reflect.TypeFor[complex128](),
	types.UnsafePointer: reflect.TypeFor[unsafe.Pointer](), types.UntypedNil: reflect.TypeFor[unsafe.Pointer](),
}

var (
	intType     = types.Typ[types.Int]
	boolType    = types.Typ[types.Bool]
	pointerType = types.Typ[types.UnsafePointer]
)

// layout returns how a type is stored. It keeps the type's kind but forgets what
// a reference refers to, so it is never recursive.
func (b *build) layout(t types.Type) *machine.Layout {
	if l := b.layoutOf[t]; l != nil {
		return l
	}
	shape := b.shape(t)
	if b.layouts[shape] == nil {
		b.layouts[shape] = machine.NewLayout(shape)
	}
	b.layoutOf[t] = b.layouts[shape]
	return b.layouts[shape]
}

// maxValueSize is the most bytes of one variable or value. Storage for those is
// allocated before the cell runs, when running out of memory would end the process.
const maxValueSize = 1 << 30

// storage is layout, for a type of which a value will be allocated.
func (b *build) storage(t types.Type) *machine.Layout {
	l := b.layout(t)
	if l.Size > maxValueSize {
		b.refuse("a value of type %v has %d bytes, and the limit is %d: use a slice", t, l.Size, maxValueSize)
	}
	return l
}

func (b *build) kind(t types.Type) reflect.Kind { return b.layout(t).Type.Kind() }

func (b *build) shape(t types.Type) reflect.Type {
	switch u := types.Default(t).Underlying().(type) {
	case *types.Basic:
		return basicTypes[u.Kind()]
	case *types.Pointer:
		return reflect.TypeFor[*byte]()
	case *types.Slice:
		return reflect.TypeFor[[]byte]()
	case *types.Map:
		return reflect.TypeFor[map[int]int]()
	case *types.Chan:
		return reflect.TypeFor[chan int]()
	case *types.Signature:
		return reflect.TypeFor[func()]()
	case *types.Interface:
		if u.NumMethods() == 0 {
			return reflect.TypeFor[any]()
		}
		return reflect.TypeFor[error]()
	case *types.Array:
		return reflect.ArrayOf(int(u.Len()), b.layout(u.Elem()).Type)
	case *types.Struct:
		if compiled := b.compiledStruct(t, u); compiled != nil {
			return compiled
		}
		fields := make([]reflect.StructField, u.NumFields())
		for i := range fields {
			fields[i] = reflect.StructField{Name: "F" + strconv.Itoa(i), Type: b.layout(u.Field(i).Type()).Type}
			if u.Field(i).Name() == "_" {
				fields[i].Name, fields[i].PkgPath = "_", front.PackagePath
			}
		}
		return reflect.StructOf(fields)
	}
	panic("no layout for " + t.String())
}

// compiledStruct returns the run-time type of a struct that a compiled package
// declares with private fields, or nil. Its static type does not tell those.
func (b *build) compiledStruct(t types.Type, u *types.Struct) reflect.Type {
	fields := slices.Collect(u.Fields())
	private := slices.IndexFunc(fields, func(f *types.Var) bool {
		return !f.Exported() && f.Pkg() != nil && f.Pkg().Path() != front.PackagePath
	})
	if private < 0 {
		return nil
	}
	owner := ownerOf(t, fields[private])
	if owner == nil {
		return nil
	}
	if n := owner.TypeParams().Len(); n > 0 {
		// Every instance has the same layout, so one that cannot be recursive will do.
		compiled, err := b.loader.Instance(owner.Obj(), slices.Repeat([]reflect.Type{reflect.TypeFor[int]()}, n))
		if err != nil {
			b.refuseCompiled(t, err)
		}
		return compiled
	}
	return b.descriptor(owner)
}

// ownerOf returns the type whose declaration has a field. It is t itself unless
// t is declared from it, as in "type Clock time.Time".
func ownerOf(t types.Type, field *types.Var) *types.Named {
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() == field.Pkg() {
		return named.Origin()
	}
	scope := field.Pkg().Scope()
	for _, name := range scope.Names() {
		obj, _ := scope.Lookup(name).(*types.TypeName)
		if obj == nil || obj.IsAlias() {
			continue
		}
		if s, ok := obj.Type().Underlying().(*types.Struct); ok && slices.Contains(slices.Collect(s.Fields()), field.Origin()) {
			return obj.Type().(*types.Named)
		}
	}
	return nil
}

// field returns the ith field of a struct type, as its layout has it.
func (b *build) field(t types.Type, i int) reflect.StructField {
	shape := b.layout(t).Type
	if shape.Name() == "" {
		return shape.Field(i)
	}
	name := t.Underlying().(*types.Struct).Field(i).Name()
	field, ok := shape.FieldByName(name)
	if !ok || len(field.Index) != 1 {
		b.refuse("this build of %v has no field %s", t, name)
	}
	return field
}

// parameters returns the types that a function takes, its receiver first.
func parameters(sig *types.Signature) []types.Type {
	if sig.Recv() != nil {
		return append([]types.Type{sig.Recv().Type()}, front.Values(sig.Params())...)
	}
	return front.Values(sig.Params())
}

func (b *build) signature(sig *types.Signature) *machine.Signature {
	return b.signatureOf(parameters(sig), front.Values(sig.Results()))
}

func (b *build) signatureOf(in, out []types.Type) *machine.Signature {
	if len(in)+len(out) > machine.MaxParameters {
		b.refuse("a function may have at most %d parameters and results: pass a struct", machine.MaxParameters)
	}
	return machine.NewSignature(each(in, b.layout), each(out, b.layout), library.Direct)
}

func each[A, B any](list []A, convert func(A) B) []B {
	out := make([]B, len(list))
	for i, a := range list {
		out[i] = convert(a)
	}
	return out
}

// elementOf returns what a pointer, slice, array or channel type holds.
func elementOf(t types.Type) types.Type {
	return t.Underlying().(interface{ Elem() types.Type }).Elem()
}
