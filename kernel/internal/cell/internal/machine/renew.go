package machine

import (
	"reflect"
	"unsafe"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
)

// Renew gives the interface values that can be reached from some variables the
// latest descriptors of their types, so that compiled code finds their new
// methods. It looks into the unnamed types and those of the package at path.
func Renew(variables []reflect.Value, path string) {
	r := renewal{path: path, seen: map[extent]bool{}, holds: map[reflect.Type]bool{}, waiting: variables}
	for len(r.waiting) > 0 {
		v := r.waiting[len(r.waiting)-1]
		r.waiting = r.waiting[:len(r.waiting)-1]
		r.visit(v)
	}
}

type renewal struct {
	path    string
	seen    map[extent]bool
	holds   map[reflect.Type]bool
	waiting []reflect.Value // lists can be longer than the stack is deep
}

type extent struct {
	start  unsafe.Pointer
	typ    reflect.Type
	length int
}

// mayHold reports whether an interface value can be reached from a value of a type.
func (r *renewal) mayHold(t reflect.Type) bool {
	if holds, ok := r.holds[t]; ok {
		return holds
	}
	r.holds[t] = true // assumed for a type that refers to itself
	holds := t.Kind() == reflect.Interface
	if t.PkgPath() == "" || t.PkgPath() == r.path {
		switch t.Kind() {
		case reflect.Array, reflect.Pointer, reflect.Slice:
			holds = r.mayHold(t.Elem())
		case reflect.Map:
			holds = r.mayHold(t.Key()) || r.mayHold(t.Elem())
		case reflect.Struct:
			for field := range t.Fields() {
				holds = holds || r.mayHold(field.Type)
			}
		}
	}
	r.holds[t] = holds
	return holds
}

// follow visits later what a reference refers to, unless it has been seen.
func (r *renewal) follow(t reflect.Type, p unsafe.Pointer, length int) {
	if key := (extent{p, t, length}); p != nil && !r.seen[key] && r.mayHold(t) {
		r.seen[key] = true
		for i := range length {
			r.waiting = append(r.waiting, rtype.At(rtype.Word(t), unsafe.Add(p, uintptr(i)*t.Size())))
		}
	}
}

// visit renews an addressable value, and reports whether it has itself changed.
func (r *renewal) visit(v reflect.Value) (changed bool) {
	t, p := v.Type(), unsafe.Pointer(v.UnsafeAddr())
	if !r.mayHold(t) {
		return false
	}
	switch t.Kind() {
	case reflect.Interface:
		return r.visitInterface(t, (*rtype.Interface)(p))
	case reflect.Pointer:
		r.follow(t.Elem(), v.UnsafePointer(), 1)
	case reflect.Slice:
		r.follow(t.Elem(), v.UnsafePointer(), v.Len())
	case reflect.Array:
		for i := range v.Len() {
			changed = r.visit(v.Index(i)) || changed
		}
	case reflect.Struct:
		for field := range t.Fields() {
			changed = r.visit(rtype.At(rtype.Word(field.Type), unsafe.Add(p, field.Offset))) || changed
		}
	case reflect.Map:
		r.visitMap(v)
	}
	return changed
}

func (r *renewal) visitInterface(t reflect.Type, v *rtype.Interface) bool {
	if v.Type == nil {
		return false
	}
	old := v.Type
	if t.NumMethod() > 0 {
		old = (*rtype.Table)(v.Type).Type
	}
	word := latest(old)
	if dynamic := rtype.FromWord(word); rtype.IsDirect(dynamic) {
		r.follow(dynamic, unsafe.Pointer(&v.Data), 1)
	} else {
		r.follow(dynamic, v.Data, 1)
	}
	if word != old && t.NumMethod() > 0 {
		word = unsafe.Pointer(rtype.TableOf(latest(rtype.Word(t)), word, false))
		if word == nil { // it no longer implements the interface
			return false
		}
	} else if word == old {
		return false
	}
	v.Type = word
	return true
}

func (r *renewal) visitMap(m reflect.Value) {
	t := m.Type()
	key := extent{m.UnsafePointer(), t, -1}
	if r.seen[key] {
		return
	}
	r.seen[key] = true
	for _, old := range m.MapKeys() {
		found := m.MapIndex(old)
		if !found.IsValid() { // a NaN
			continue
		}
		k, v := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
		k.Set(old)
		v.Set(found)
		if keyChanged := r.visit(k); r.visit(v) || keyChanged {
			m.SetMapIndex(old, reflect.Value{})
			m.SetMapIndex(k, v)
		}
	}
}
