package library

import (
	"go/types"
	"reflect"
	"sync"

	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/library/ownapi"
	"github.com/gpunb/gpunb/kernel/internal/library/stdapi"
)

var indexes sync.Map // path → map[string]any

// index returns the generated symbols of a package by name.
func index(path string) map[string]any {
	if m, ok := indexes.Load(path); ok {
		return m.(map[string]any)
	}
	m := map[string]any{}
	for _, s := range stdapi.Tables()[path] {
		m[s.Name] = s.Value
	}
	for _, s := range ownapi.Tables()[path] {
		m[s.Name] = s.Value
	}
	indexes.Store(path, m)
	return m
}

// symbols is index for any package, linked or compiled.
func (l *Loader) symbols(path string) map[string]any {
	if _, declared := declarations()[path]; declared || l.Compiler == nil || path == front.PackagePath {
		return index(path)
	}
	if m, ok := l.compiled.Load(path); ok {
		return m.(map[string]any)
	}
	symbols, err := l.Compiler.Symbols(path)
	if err != nil {
		return nil // and the next call tries again
	}
	m := map[string]any{}
	for _, s := range symbols {
		m[s.Name] = s.Value
		Reveal(reflect.TypeOf(s.Value))
	}
	l.compiled.Store(path, m)
	return m
}

func (l *Loader) symbol(obj types.Object) (any, bool) {
	if obj.Pkg() == nil || obj.Pkg().Scope().Lookup(obj.Name()) != obj {
		return nil, false
	}
	v, ok := l.symbols(obj.Pkg().Path())[obj.Name()]
	return v, ok
}

// Value returns a package-level function that is not generic, or an addressable
// variable. Constants have no run-time side: their objects hold their values.
func (l *Loader) Value(obj types.Object) (reflect.Value, bool) {
	v, ok := l.symbol(obj)
	if ok {
		switch obj.(type) {
		case *types.Func:
			return reflect.ValueOf(v), true
		case *types.Var:
			return reflect.ValueOf(v).Elem(), true
		}
	}
	return reflect.Value{}, false
}

// Type returns the run-time type of a named type that is not generic. It also
// finds those that cannot be named outside their package but show through its API,
// such as the type of binary.LittleEndian.
func (l *Loader) Type(name *types.TypeName) (reflect.Type, bool) {
	if name.Pkg() != nil && !Linked(name.Pkg().Path()) {
		if t, ok := hiddenType(name.Pkg().Path(), name.Name()); ok {
			return t, true // which spares building the whole of its package
		}
	}
	if v, ok := l.symbol(name); ok {
		return reflect.TypeOf(v).Elem(), true
	}
	if name.Pkg() == nil {
		t, ok := predeclared[name.Name()]
		return t, ok
	}
	if name.Pkg() == types.Unsafe {
		return predeclared["unsafe.Pointer"], true
	}
	return hiddenType(name.Pkg().Path(), name.Name())
}
