package native

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"runtime"
	"slices"

	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/gotext"
)

// The runtime unites a plugin's types with those of the binary and of earlier plugins,
// but not with those that package reflect has made for cells. Where a cell has used a
// type such as [][5]int16 first, the plugin's is another, which shows in an interface.

// everyday puts the likely types in the binary, where cells and plugins both find them.
var everyday = [][]any{
	shapes[bool](), shapes[string](), shapes[any](), shapes[float32](), shapes[float64](), shapes[complex64](), shapes[complex128](),
	shapes[int](), shapes[int8](), shapes[int16](), shapes[int32](), shapes[int64](),
	shapes[uint](), shapes[uint8](), shapes[uint16](), shapes[uint32](), shapes[uint64](),
}

func shapes[T any]() []any {
	return []any{
		new([][][]T), new([]*T), new([][2]T), new([][3]T), new([][4]T), new(chan T), new(func(T) T), new(func() T),
		new([]map[string]T), new(map[string][]T), new(map[int]T), new(map[int][]T),
	}
}

func init() { runtime.KeepAlive(everyday) }

// boxedType is an unnamed type that a native cell puts in an interface, or looks for in one.
type boxedType struct {
	typ types.Type
	pos token.Pos
}

func (u *unit) noteBoxed(at ast.Expr, t types.Type) {
	switch t.(type) {
	case *types.Slice, *types.Array, *types.Map, *types.Pointer, *types.Chan, *types.Signature:
		// No cell can have built on the cell's own types yet.
		if !gotext.Mentions(t, func(obj *types.TypeName) bool { return front.FromCell(obj) || !obj.Exported() }) {
			u.boxed = append(u.boxed, boxedType{t, at.Pos()})
		}
	}
}

func (b *borrower) exportBoxed() {
	for i, boxed := range b.boxed {
		b.link.export(fmt.Sprint(private, i), "(*"+b.namer().Type(boxed.typ)+")(nil)")
	}
}

func (u *unit) checkBoxed(symbols map[string]reflect.Value) {
	for i, boxed := range u.boxed {
		if t := symbols[fmt.Sprint(private, i)].Type().Elem(); rebuild(t) != t {
			u.refuse(boxed.pos, "a %%%%native cell cannot keep a %s in an interface once an earlier cell has used that type; "+
				"give the type a name in this cell, or restart and run this cell first", boxed.typ)
		}
	}
}

// rebuild returns the type that cells get for the spelling of t.
func rebuild(t reflect.Type) reflect.Type {
	all := func(list []reflect.Type) []reflect.Type {
		for i := range list {
			list[i] = rebuild(list[i])
		}
		return list
	}
	switch kind := t.Kind(); {
	case t.Name() != "":
	case kind == reflect.Slice:
		return reflect.SliceOf(rebuild(t.Elem()))
	case kind == reflect.Array:
		return reflect.ArrayOf(t.Len(), rebuild(t.Elem()))
	case kind == reflect.Pointer:
		return reflect.PointerTo(rebuild(t.Elem()))
	case kind == reflect.Map:
		return reflect.MapOf(rebuild(t.Key()), rebuild(t.Elem()))
	case kind == reflect.Chan:
		return reflect.ChanOf(t.ChanDir(), rebuild(t.Elem()))
	case kind == reflect.Func:
		return reflect.FuncOf(all(slices.Collect(t.Ins())), all(slices.Collect(t.Outs())), t.IsVariadic())
	}
	return t
}
