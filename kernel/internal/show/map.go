package show

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
)

// mapping writes a map in the order of its keys; a long one, only its least keys.
func (p *printer) mapping(m reflect.Value, depth int) {
	keep, closing := m.Len(), "]"
	if keep > maxElements {
		keep, closing = headElements, " …] (len "+strconv.Itoa(m.Len())+")"
	}
	type entry struct{ key, value reflect.Value }
	var least []entry
	for it := m.MapRange(); it.Next(); {
		key := it.Key()
		i, _ := slices.BinarySearchFunc(least, key, func(e entry, key reflect.Value) int { return compare(e.key, key) })
		if i < keep {
			least = slices.Insert(least, i, entry{key, it.Value()})
			least = least[:min(len(least), keep)]
		}
	}
	p.list("map[", len(least), closing, func(i int) {
		p.value(least[i].key, depth)
		p.WriteByte(':')
		p.value(least[i].value, depth)
	})
}

// compare orders two keys of one map.
func compare(a, b reflect.Value) int {
	switch {
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	case a.CanComplex():
		return cmp.Or(cmp.Compare(real(a.Complex()), real(b.Complex())), cmp.Compare(imag(a.Complex()), imag(b.Complex())))
	}
	switch a.Kind() {
	case reflect.String:
		return cmp.Compare(a.String(), b.String())
	case reflect.Bool:
		return cmp.Compare(strconv.FormatBool(a.Bool()), strconv.FormatBool(b.Bool()))
	case reflect.Struct:
		return compareParts(a, b, a.NumField(), reflect.Value.Field)
	case reflect.Array:
		return compareParts(a, b, a.Len(), reflect.Value.Index)
	case reflect.Interface:
		if a.IsNil() || b.IsNil() {
			return compare(reflect.ValueOf(b.IsNil()), reflect.ValueOf(a.IsNil()))
		}
		if a, b = a.Elem(), b.Elem(); a.Type() != b.Type() {
			return cmp.Compare(a.Type().String(), b.Type().String())
		}
		return compare(a, b)
	}
	return cmp.Compare(a.Pointer(), b.Pointer())
}

func compareParts(a, b reflect.Value, n int, part func(reflect.Value, int) reflect.Value) int {
	for i := range n {
		if c := compare(part(a, i), part(b, i)); c != 0 {
			return c
		}
	}
	return 0
}
