package lower

import (
	"go/types"
	"reflect"
	"slices"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/library"
)

// runtimeType is a type as reflection and interfaces see it.
type runtimeType struct {
	descriptor reflect.Type // nil while it awaits a new one
	shared     machine.Type // what running code reads
}

func (b *build) runtimeType(t types.Type) *machine.Type {
	t = types.Default(t)
	b.descriptor(t)
	return &b.types.At(t).(*runtimeType).shared
}

// interfaceType returns what steps need to know of an interface type.
func (b *build) interfaceType(t types.Type) machine.Interface {
	if t.Underlying().(*types.Interface).NumMethods() == 0 {
		return nil
	}
	return b.runtimeType(t)
}

func (b *build) known(t types.Type) reflect.Type {
	if entry, ok := b.types.At(t).(*runtimeType); ok {
		return entry.descriptor
	}
	return nil
}

func (b *build) remember(t types.Type, descriptor reflect.Type) {
	entry, ok := b.types.At(t).(*runtimeType)
	if ok {
		b.undo = append(b.undo, func() { entry.descriptor = nil })
	} else {
		entry = &runtimeType{}
		b.types.Set(t, entry)
		b.undo = append(b.undo, func() { b.types.Delete(t) })
	}
	entry.descriptor = descriptor
	b.commit = append(b.commit, func() { entry.shared.Set(descriptor) })
}

// descriptor returns the run-time type of t, which it makes if this binary has none.
func (b *build) descriptor(t types.Type) reflect.Type {
	t = types.Unalias(t)
	if d := b.known(t); d != nil {
		return d
	}
	var d reflect.Type
	switch t := t.(type) {
	case *types.Named:
		if b.DeclaredByCell(t) {
			return b.draft(t, b.typeName(t), front.PackagePath, nil)
		}
		d = b.compiledType(t)
		// A carrier is shared by the instances that this binary lacks, so it cannot tell them apart.
		if pkg := t.Obj().Pkg(); t.TypeArgs().Len() > 0 && library.Linked(pkg.Path()) && d.String() != b.typeName(t) {
			return b.draft(t, b.typeName(t), pkg.Path(), d)
		}
	case *types.Interface:
		if t.NumMethods() > 0 {
			return b.draft(t, b.interfaceText(t), "", nil)
		}
		d = reflect.TypeFor[any]()
	case *types.Struct:
		if slices.ContainsFunc(slices.Collect(t.Fields()), (*types.Var).Embedded) {
			return b.draft(t, b.structText(t), "", nil)
		}
		d = b.composite(t)
	default:
		d = b.composite(t)
	}
	if b.known(t) == nil {
		b.remember(t, d)
	}
	return d
}

// composite returns a type that package reflect can make.
func (b *build) composite(t types.Type) reflect.Type {
	switch t := t.(type) {
	case *types.Basic:
		return basicTypes[t.Kind()]
	case *types.Pointer:
		return reflect.PointerTo(b.descriptor(t.Elem()))
	case *types.Slice:
		return reflect.SliceOf(b.descriptor(t.Elem()))
	case *types.Array:
		return reflect.ArrayOf(int(t.Len()), b.descriptor(t.Elem()))
	case *types.Map:
		return reflect.MapOf(b.descriptor(t.Key()), b.descriptor(t.Elem()))
	case *types.Chan:
		dirs := [...]reflect.ChanDir{types.SendRecv: reflect.BothDir, types.SendOnly: reflect.SendDir, types.RecvOnly: reflect.RecvDir}
		return reflect.ChanOf(dirs[t.Dir()], b.descriptor(t.Elem()))
	case *types.Signature:
		return b.funcType(front.Values(t.Params()), t)
	case *types.Struct:
		fields := make([]reflect.StructField, t.NumFields())
		for i := range fields {
			f := t.Field(i)
			fields[i] = reflect.StructField{Name: f.Name(), PkgPath: privatePath(f), Type: b.descriptor(f.Type()), Tag: reflect.StructTag(t.Tag(i))}
		}
		return reflect.StructOf(fields)
	}
	panic("no run-time type for " + t.String())
}

func (b *build) funcType(in []types.Type, sig *types.Signature) reflect.Type {
	return reflect.FuncOf(each(in, b.descriptor), each(front.Values(sig.Results()), b.descriptor), sig.Variadic())
}

func privatePath(obj types.Object) string {
	if obj.Exported() {
		return ""
	}
	return obj.Pkg().Path()
}

func (b *build) compiledType(t *types.Named) reflect.Type {
	obj := t.Obj()
	switch {
	case obj.Pkg() == nil:
		return reflect.TypeFor[error]()
	case b.native[obj] != nil:
		return b.native[obj]
	case t.TypeArgs().Len() > 0:
		d, err := b.loader.Instance(obj, each(slices.Collect(t.TypeArgs().Types()), b.descriptor))
		if err != nil {
			b.refuseCompiled(t, err)
		}
		return d
	}
	d, ok := b.loader.Type(obj)
	if !ok {
		b.refuseCompiled(t, errNotLinked)
	}
	return d
}

// draft makes a type that package reflect cannot. It takes over the unexported
// methods of a carrier, if it has one.
func (b *build) draft(t types.Type, text, pkgPath string, carrier reflect.Type) reflect.Type {
	layout := b.layout(t).Type
	if d := b.known(t); d != nil { // made for its own text, through a cycle
		return d
	}
	outline := rtype.Outline{Text: text, PkgPath: pkgPath, Layout: layout}
	var private []rtype.Method
	if carrier != nil {
		private = rtype.PrivateMethods(carrier)
	}
	if !types.IsInterface(t) {
		outline.Methods = b.program.MethodSets.MethodSet(t).Len() + len(private)
		outline.PointerMethods = b.program.MethodSets.MethodSet(types.NewPointer(t)).Len() + len(private)
	}
	if sig, ok := t.Underlying().(*types.Signature); ok {
		outline.Parameters = sig.Params().Len() + sig.Results().Len()
	}
	d := rtype.NewDraft(outline)
	b.remember(t, d.Type())

	switch u := t.Underlying().(type) {
	case *types.Interface:
		d.SetInterface(each(slices.Collect(u.Methods()), b.methodOutline))
	case *types.Struct:
		if layout.Name() != "" {
			d.SetFields(layout.PkgPath(), each(slices.Collect(layout.Fields()), func(f reflect.StructField) rtype.Field {
				return rtype.Field{Name: f.Name, Tag: string(f.Tag), Type: f.Type, Embedded: f.Anonymous}
			}))
			break
		}
		fields := make([]rtype.Field, u.NumFields())
		for i := range fields {
			f := u.Field(i)
			fields[i] = rtype.Field{Name: f.Name(), Tag: u.Tag(i), Type: b.descriptor(f.Type()), Embedded: f.Embedded()}
		}
		d.SetFields(front.PackagePath, fields)
	default:
		d.SetUnderlying(b.composite(u))
	}
	if outline.PointerMethods > 0 {
		if err := d.SetMethods(append(private, b.methodTable(t, carrier == nil)...)); err != nil {
			b.refuse("%v", err)
		}
	}
	return d.Type()
}

func (b *build) methodOutline(m *types.Func) rtype.Method {
	return rtype.Method{Name: m.Name(), PkgPath: privatePath(m), Signature: b.composite(m.Signature())}
}
