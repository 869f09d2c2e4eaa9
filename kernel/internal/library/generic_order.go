package library

import (
	"cmp"
	"reflect"
	"slices"
	"sort"
	"unsafe"
)

// order is the compiled code for one ordered kind. It serves every type of that kind.
type order interface {
	compare(a, b reflect.Value) int
	equal(s, t reflect.Value) bool
	compareSlices(s, t reflect.Value) int
	sort(s reflect.Value)
	sorted(s reflect.Value) bool
	least(s reflect.Value) any
	greatest(s reflect.Value) any
	search(s, target reflect.Value) (int, bool)
}

var orders = map[reflect.Kind]order{
	reflect.Int: orderOf[int]{}, reflect.Int8: orderOf[int8]{}, reflect.Int16: orderOf[int16]{},
	reflect.Int32: orderOf[int32]{}, reflect.Int64: orderOf[int64]{},
	reflect.Uint: orderOf[uint]{}, reflect.Uint8: orderOf[uint8]{}, reflect.Uint16: orderOf[uint16]{},
	reflect.Uint32: orderOf[uint32]{}, reflect.Uint64: orderOf[uint64]{}, reflect.Uintptr: orderOf[uintptr]{},
	reflect.Float32: orderOf[float32]{}, reflect.Float64: orderOf[float64]{}, reflect.String: orderOf[string]{},
}

type orderOf[E cmp.Ordered] struct{}

func (orderOf[E]) one(v reflect.Value) E { return *(*E)(variable(v).Addr().UnsafePointer()) }
func (orderOf[E]) all(s reflect.Value) []E {
	return unsafe.Slice((*E)(s.UnsafePointer()), s.Len())
}

func (o orderOf[E]) compare(a, b reflect.Value) int       { return cmp.Compare(o.one(a), o.one(b)) }
func (o orderOf[E]) equal(s, t reflect.Value) bool        { return slices.Equal(o.all(s), o.all(t)) }
func (o orderOf[E]) compareSlices(s, t reflect.Value) int { return slices.Compare(o.all(s), o.all(t)) }
func (o orderOf[E]) sort(s reflect.Value)                 { slices.Sort(o.all(s)) }
func (o orderOf[E]) sorted(s reflect.Value) bool          { return slices.IsSorted(o.all(s)) }
func (o orderOf[E]) least(s reflect.Value) any            { return slices.Min(o.all(s)) }
func (o orderOf[E]) greatest(s reflect.Value) any         { return slices.Max(o.all(s)) }
func (o orderOf[E]) search(s, target reflect.Value) (int, bool) {
	return slices.BinarySearch(o.all(s), o.one(target))
}

// order returns the order of the call's last type parameter, which is the element's.
func (c call) order() order { return orders[c.targs[len(c.targs)-1].Kind()] }

func init() {
	define("cmp", map[string]body{
		"Compare": func(c call) []reflect.Value { return results(c.order().compare(c.in[0], c.in[1])) },
		"Less":    func(c call) []reflect.Value { return results(c.order().compare(c.in[0], c.in[1]) < 0) },
		"Or": func(c call) []reflect.Value {
			for v := range each(c.in[0]) {
				if !equal(v, reflect.Zero(v.Type())) {
					return results(v)
				}
			}
			return results(nil)
		},
	})
	define("slices", map[string]body{
		"Sort":         func(c call) []reflect.Value { c.order().sort(c.in[0]); return nil },
		"IsSorted":     func(c call) []reflect.Value { return results(c.order().sorted(c.in[0])) },
		"Min":          func(c call) []reflect.Value { return results(c.order().least(c.in[0])) },
		"Max":          func(c call) []reflect.Value { return results(c.order().greatest(c.in[0])) },
		"Compare":      func(c call) []reflect.Value { return results(c.order().compareSlices(c.in[0], c.in[1])) },
		"BinarySearch": func(c call) []reflect.Value { return results(c.order().search(c.in[0], c.in[1])) },
		"SortFunc":     func(c call) []reflect.Value { c.sortBy(sort.Slice, c.in[0]); return nil },
		"SortStableFunc": func(c call) []reflect.Value {
			c.sortBy(sort.SliceStable, c.in[0])
			return nil
		},
		"IsSortedFunc": func(c call) []reflect.Value {
			return results(slices.IsSortedFunc(elements(c.in[0]), comparison(c.in[1])))
		},
		"MinFunc": func(c call) []reflect.Value { return results(slices.MinFunc(elements(c.in[0]), comparison(c.in[1]))) },
		"MaxFunc": func(c call) []reflect.Value { return results(slices.MaxFunc(elements(c.in[0]), comparison(c.in[1]))) },
		"CompareFunc": func(c call) []reflect.Value {
			return results(slices.CompareFunc(elements(c.in[0]), elements(c.in[1]), comparison(c.in[2])))
		},
		"BinarySearchFunc": func(c call) []reflect.Value {
			s, compare := c.in[0], comparison(c.in[2])
			i := sort.Search(s.Len(), func(i int) bool { return compare(s.Index(i), c.in[1]) >= 0 })
			return results(i, i < s.Len() && compare(s.Index(i), c.in[1]) == 0)
		},
		"Sorted": func(c call) []reflect.Value {
			s := appendSeq(reflect.Zero(c.sig.Out(0)), c.in[0])
			c.order().sort(s)
			return results(s)
		},
		"SortedFunc": func(c call) []reflect.Value {
			return results(c.sortBy(sort.Slice, appendSeq(reflect.Zero(c.sig.Out(0)), c.in[0])))
		},
		"SortedStableFunc": func(c call) []reflect.Value {
			return results(c.sortBy(sort.SliceStable, appendSeq(reflect.Zero(c.sig.Out(0)), c.in[0])))
		},
	})
}

func comparison(f reflect.Value) func(a, b reflect.Value) int {
	return func(a, b reflect.Value) int { return int(invoke(f, a, b).Int()) }
}

// sortBy runs package sort's form of the algorithm, which makes the same comparisons
// and swaps as that of package slices. So equal elements end in the same order.
func (c call) sortBy(algorithm func(any, func(i, j int) bool), s reflect.Value) reflect.Value {
	compare := comparison(c.in[1])
	less := func(i, j int) bool { return compare(s.Index(i), s.Index(j)) < 0 }
	if c.loader.Less != nil {
		less = c.loader.Less(c.in[1], s.UnsafePointer(), less)
	}
	algorithm(s.Interface(), less)
	return s
}
