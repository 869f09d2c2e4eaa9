// Package snapshot moves plain values from a worker that is about to end to the one
// that replaces it: booleans, numbers and strings, and slices, maps and cells' own
// structs of them.
//
// Slices that shared memory share it again, as do copies of one map, and pinned
// memory is pinned again. What can't be rebuilt exactly is left behind: pointers,
// functions, channels, interfaces, compiled packages' structs, and arrays outside
// a slice's elements, since other slices could point into them.
//
// The reader is the executable that wrote the stream, moments later, so the
// format has no version and uses the machine's own layout.
package snapshot

import (
	"fmt"
	"reflect"
	"strings"
	"unsafe"

	"github.com/gpunb/gpunb/gpu"
)

// Limit is the most bytes that are kept in all. Small values go first.
const Limit = 4 << 30

// Memory is the kind of memory that a slice is in.
type Memory byte

// The kinds of memory.
const (
	Pageable Memory = iota
	Pinned
	Mapped
)

// Variable is a name and its value, which has the variable's declared type.
type Variable struct {
	Name  string
	Value reflect.Value
}

// flat reports whether a value of type t is just its bytes.
func flat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Uintptr:
		return false // an address in the old process, as likely as not
	case reflect.Array:
		return flat(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if !flat(t.Field(i).Type) {
				return false
			}
		}
		return ownStruct(t)
	}
	return t.Kind() <= reflect.Complex128
}

// ownStruct excludes structs such as sync.Mutex, whose fields mean more than their bytes.
func ownStruct(t reflect.Type) bool {
	return t.PkgPath() == "" || t.PkgPath() == "main" || t == reflect.TypeFor[gpu.Half]() || t == reflect.TypeFor[gpu.BFloat16]()
}

// shape describes the layout of a type that can be kept, and is "" for any other.
func shape(t reflect.Type) string { return describe(t, false, 0) }

func describe(t reflect.Type, arrays bool, depth int) string {
	const deepest = 16 // a recursive type ends here, so no value has a cycle
	if depth > deepest {
		return ""
	}
	var parts []string
	add := func(t reflect.Type, arrays bool) bool {
		parts = append(parts, describe(t, arrays, depth+1))
		return parts[len(parts)-1] != ""
	}
	ok := false
	switch t.Kind() {
	case reflect.String:
		ok = true
	case reflect.Slice:
		ok = add(t.Elem(), flat(t.Elem()))
	case reflect.Map:
		ok = add(t.Key(), flat(t.Key())) && add(t.Elem(), flat(t.Elem()))
	case reflect.Array:
		ok = arrays && add(t.Elem(), true)
	case reflect.Struct:
		ok = ownStruct(t)
		for i := 0; ok && i < t.NumField(); i++ {
			ok = add(t.Field(i).Type, arrays)
		}
	default:
		ok = flat(t)
	}
	if !ok {
		return ""
	}
	return fmt.Sprintf("%v/%d(%s)", t.Kind(), t.Size(), strings.Join(parts, ","))
}

// at returns the value of type t at p, free of the limits on unexported fields.
func at(t reflect.Type, p unsafe.Pointer) reflect.Value { return reflect.NewAt(t, p).Elem() }

func field(v reflect.Value, i int) reflect.Value {
	return at(v.Type().Field(i).Type, v.Field(i).Addr().UnsafePointer())
}

func bytesOf(v reflect.Value) []byte {
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size())
}

func addressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}
