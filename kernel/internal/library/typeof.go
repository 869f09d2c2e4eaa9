package library

import (
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"strings"
	"unsafe"
)

var predeclared = func() map[string]reflect.Type {
	m := map[string]reflect.Type{
		"any": reflect.TypeFor[any](), "error": reflect.TypeFor[error](),
		"byte": reflect.TypeFor[byte](), "rune": reflect.TypeFor[rune](),
	}
	for _, v := range []any{
		false, "", 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0),
		uintptr(0), float32(0), 0.0, complex64(0), 0i, unsafe.Pointer(nil),
	} {
		m[reflect.TypeOf(v).String()] = reflect.TypeOf(v)
	}
	return m
}()

// TypeOf returns the static type of a run-time type that is built of predeclared
// and linked types.
func TypeOf(t reflect.Type) (types.Type, error) { return TypeIn(t, Declared) }

// TypeIn is TypeOf for the packages that find gives.
func TypeIn(t reflect.Type, find func(path string) (*types.Package, error)) (result types.Type, err error) {
	of := func(t reflect.Type) types.Type {
		part, partErr := TypeIn(t, find)
		if partErr != nil {
			err = partErr
			return types.Typ[types.Invalid]
		}
		return part
	}
	if t.Name() != "" {
		return namedType(t.PkgPath(), t.Name(), find)
	}
	switch t.Kind() {
	case reflect.Pointer:
		result = types.NewPointer(of(t.Elem()))
	case reflect.Slice:
		result = types.NewSlice(of(t.Elem()))
	case reflect.Array:
		result = types.NewArray(of(t.Elem()), int64(t.Len()))
	case reflect.Map:
		result = types.NewMap(of(t.Key()), of(t.Elem()))
	case reflect.Chan:
		dirs := map[reflect.ChanDir]types.ChanDir{reflect.SendDir: types.SendOnly, reflect.RecvDir: types.RecvOnly}
		result = types.NewChan(dirs[t.ChanDir()], of(t.Elem()))
	case reflect.Func:
		var in, out []*types.Var
		for p := range t.Ins() {
			in = append(in, types.NewParam(token.NoPos, nil, "", of(p)))
		}
		for p := range t.Outs() {
			out = append(out, types.NewParam(token.NoPos, nil, "", of(p)))
		}
		result = types.NewSignatureType(nil, nil, nil, types.NewTuple(in...), types.NewTuple(out...), t.IsVariadic())
	case reflect.Struct:
		var fields []*types.Var
		var tags []string
		for f := range t.Fields() {
			if !f.IsExported() {
				return nil, fmt.Errorf("cells cannot name the type %s: its field %s is not exported", t, f.Name)
			}
			fields = append(fields, types.NewField(token.NoPos, nil, f.Name, of(f.Type), f.Anonymous))
			tags = append(tags, string(f.Tag))
		}
		result = types.NewStruct(fields, tags)
	default:
		var methods []*types.Func
		for m := range t.Methods() {
			if sig, ok := of(m.Type).(*types.Signature); ok {
				methods = append(methods, types.NewFunc(token.NoPos, nil, m.Name, sig))
			}
		}
		result = types.NewInterfaceType(methods, nil).Complete()
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

func namedType(path, name string, find func(string) (*types.Package, error)) (types.Type, error) {
	unknown := fmt.Errorf("cells cannot name the type %s.%s", path, name)
	scope := types.Universe
	if path != "" {
		pkg, err := find(path)
		if err != nil {
			return nil, unknown
		}
		scope = pkg.Scope()
	}
	base, list, generic := strings.Cut(name, "[")
	obj, ok := scope.Lookup(base).(*types.TypeName)
	if !ok {
		return nil, unknown
	}
	if !generic {
		return obj.Type(), nil
	}
	// Package reflect gives type arguments only as text.
	var args []types.Type
	for arg := range strings.SplitSeq(strings.TrimSuffix(list, "]"), ",") {
		tv, err := types.Eval(token.NewFileSet(), nil, token.NoPos, arg)
		if dot := strings.LastIndexByte(arg, '.'); dot >= 0 {
			tv.Type, err = namedType(arg[:dot], arg[dot+1:], find)
		}
		if err != nil {
			return nil, unknown
		}
		args = append(args, tv.Type)
	}
	return types.Instantiate(nil, obj.Type(), args, true)
}
