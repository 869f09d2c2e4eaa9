package library

import (
	"reflect"
	"strings"
	"sync"
)

// hidden holds the named types that have been found by walking the linked API.
var hidden = struct {
	sync.Mutex
	types  map[[2]string]reflect.Type // by package path and name
	seen   map[reflect.Type]bool
	walked map[string]bool
}{types: map[[2]string]reflect.Type{}, seen: map[reflect.Type]bool{}, walked: map[string]bool{}}

// hiddenType finds a type that no table can name: an unexported one, one of an
// internal or third-party package, or an instance such as "Seq[string]".
func hiddenType(path, name string) (reflect.Type, bool) {
	hidden.Lock()
	defer hidden.Unlock()
	key := [2]string{path, name}
	if t, ok := hidden.types[key]; ok {
		return t, true
	}
	// Only a package that imports path can mention its types.
	for _, user := range append([]string{path}, Paths()...) {
		if hidden.walked[user] || !Linked(user) || user != path && !strings.Contains(declarations()[user], ` "`+path+`"`) {
			continue
		}
		hidden.walked[user] = true
		for _, v := range index(user) {
			walk(reflect.TypeOf(v))
		}
		if t, ok := hidden.types[key]; ok {
			return t, true
		}
	}
	return nil, false
}

// Reveal lets [Loader.Type] find the named types that t mentions. It is for the types of
// compiled code that has been loaded since start-up.
func Reveal(t reflect.Type) {
	hidden.Lock()
	defer hidden.Unlock()
	walk(t)
}

func walk(t reflect.Type) {
	if hidden.seen[t] {
		return
	}
	hidden.seen[t] = true
	if t.PkgPath() != "" {
		hidden.types[[2]string{t.PkgPath(), t.Name()}] = t
		walk(reflect.PointerTo(t))
	}
	for m := range t.Methods() {
		walk(m.Type)
	}
	switch t.Kind() {
	case reflect.Map:
		walk(t.Key())
		walk(t.Elem())
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Chan:
		walk(t.Elem())
	case reflect.Func:
		for in := range t.Ins() {
			walk(in)
		}
		for out := range t.Outs() {
			walk(out)
		}
	case reflect.Struct:
		for f := range t.Fields() {
			if f.IsExported() || f.Anonymous {
				walk(f.Type)
			}
		}
	}
}
