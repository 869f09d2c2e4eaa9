package lower

import (
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
	"github.com/gpunb/gpunb/kernel/internal/front"
)

// typeName returns a declared type's name as the compiler spells it for %T.
func (b *build) typeName(t *types.Named) string {
	name := t.Obj().Pkg().Name() + "." + t.Obj().Name()
	var lists []string
	for _, arguments := range [][]types.Type{b.localArguments[t.Obj()], slices.Collect(t.TypeArgs().Types())} {
		if len(arguments) > 0 {
			lists = append(lists, strings.Join(each(arguments, b.argumentText), ","))
		}
	}
	if len(lists) == 0 {
		return name
	}
	return name + "[" + strings.Join(lists, ";") + "]"
}

// noteLocalTypes records the type arguments of an instance for the types that it
// declares, since they are part of their names.
func (b *build) noteLocalTypes(fn *ssa.Function) {
	arguments := fn.TypeArgs()
	if len(arguments) == 0 || fn.Syntax() == nil {
		return
	}
	var used []types.Type
	for _, block := range fn.Blocks {
		for _, instr := range block.Instrs {
			if v, ok := instr.(ssa.Value); ok {
				used = append(used, v.Type())
			}
		}
	}
	front.Walk(used, func(t *types.Named) *types.Named {
		if !b.DeclaredByCell(t) {
			return nil
		}
		if obj := t.Obj(); fn.Syntax().Pos() <= obj.Pos() && obj.Pos() < fn.Syntax().End() && b.localArguments[obj] == nil {
			b.localArguments[obj] = arguments
		}
		return t.Origin()
	})
}

// argumentText spells a type argument, in which packages go by their paths and
// unexported fields have them too.
func (b *build) argumentText(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		if d := b.descriptor(t); d.PkgPath() != "" {
			return d.PkgPath() + "." + d.Name()
		}
	case *types.Pointer:
		return "*" + b.argumentText(t.Elem())
	case *types.Slice:
		return "[]" + b.argumentText(t.Elem())
	case *types.Array:
		return "[" + strconv.FormatInt(t.Len(), 10) + "]" + b.argumentText(t.Elem())
	case *types.Map:
		return "map[" + b.argumentText(t.Key()) + "]" + b.argumentText(t.Elem())
	case *types.Struct:
		return structText(t, b.argumentText, func(f *types.Var) string { return types.Id(f.Pkg(), f.Name()) })
	}
	return b.descriptor(t).String()
}

func (b *build) interfaceText(t *types.Interface) string {
	if slices.Contains(b.naming, t) {
		b.refuse("an unnamed interface type refers to itself: give it a name")
	}
	b.naming = append(b.naming, t)
	defer func() { b.naming = b.naming[:len(b.naming)-1] }()
	methods := each(slices.Collect(t.Methods()), b.methodOutline)
	slices.SortFunc(methods, rtype.CompareMethods)
	return "interface { " + strings.Join(each(methods, func(m rtype.Method) string {
		if m.PkgPath != "" {
			m.Name = m.PkgPath + "." + m.Name
		}
		return m.Name + strings.TrimPrefix(m.Signature.String(), "func")
	}), "; ") + " }"
}

func (b *build) structText(t *types.Struct) string {
	return structText(t, func(t types.Type) string { return b.descriptor(t).String() }, (*types.Var).Name)
}

func structText(t *types.Struct, typeText func(types.Type) string, name func(*types.Var) string) string {
	if t.NumFields() == 0 {
		return reflect.TypeFor[struct{}]().String()
	}
	fields := make([]string, t.NumFields())
	for i := range fields {
		f := t.Field(i)
		if fields[i] = typeText(f.Type()); !f.Embedded() {
			fields[i] = name(f) + " " + fields[i]
		}
		if t.Tag(i) != "" {
			fields[i] += " " + strconv.Quote(t.Tag(i))
		}
	}
	return "struct { " + strings.Join(fields, "; ") + " }"
}
