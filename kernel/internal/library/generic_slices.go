package library

import (
	"iter"
	"reflect"
	"slices"
)

// The bodies of package slices that neither order nor iterate. They leave lengths,
// capacities, aliasing and cleared tails as the compiled functions do.
func init() {
	define("slices", map[string]body{
		"Index":        func(c call) []reflect.Value { return results(find(c.in[0], equalTo(c.in[1]))) },
		"IndexFunc":    func(c call) []reflect.Value { return results(find(c.in[0], predicate(c.in[1]))) },
		"Contains":     func(c call) []reflect.Value { return results(find(c.in[0], equalTo(c.in[1])) >= 0) },
		"ContainsFunc": func(c call) []reflect.Value { return results(find(c.in[0], predicate(c.in[1])) >= 0) },
		"Equal": func(c call) []reflect.Value {
			if ops, ok := orders[c.in[0].Type().Elem().Kind()]; ok {
				return results(ops.equal(c.in[0], c.in[1]))
			}
			return results(slices.EqualFunc(elements(c.in[0]), elements(c.in[1]), equal))
		},
		"EqualFunc": func(c call) []reflect.Value {
			return results(slices.EqualFunc(elements(c.in[0]), elements(c.in[1]), relation(c.in[2])))
		},
		"Insert": func(c call) []reflect.Value {
			i := int(c.in[1].Int())
			_ = slices.Insert(shape(c.in[0]), i)
			return results(splice(c.in[0], i, i, c.in[2]))
		},
		"Delete": func(c call) []reflect.Value {
			i, j := int(c.in[1].Int()), int(c.in[2].Int())
			_ = slices.Delete(shape(c.in[0]), i, j)
			return results(splice(c.in[0], i, j, reflect.Zero(c.in[0].Type())))
		},
		"Replace": func(c call) []reflect.Value {
			i, j := int(c.in[1].Int()), int(c.in[2].Int())
			_ = slices.Replace(shape(c.in[0]), i, j)
			return results(splice(c.in[0], i, j, c.in[3]))
		},
		"DeleteFunc": func(c call) []reflect.Value {
			drop := predicate(c.in[1])
			return results(filter(c.in[0], func(i int) bool { return drop(c.in[0].Index(i)) }))
		},
		"Compact":     func(c call) []reflect.Value { return results(compact(c.in[0], equal)) },
		"CompactFunc": func(c call) []reflect.Value { return results(compact(c.in[0], relation(c.in[1]))) },
		"Clone": func(c call) []reflect.Value {
			if c.in[0].IsNil() {
				return results(nil)
			}
			return results(reflect.AppendSlice(reflect.MakeSlice(c.in[0].Type(), 0, 0), c.in[0]))
		},
		"Clip": func(c call) []reflect.Value { return results(c.in[0].Slice3(0, c.in[0].Len(), c.in[0].Len())) },
		"Grow": func(c call) []reflect.Value {
			_ = slices.Grow(shape(c.in[0]), int(c.in[1].Int()))
			s := variable(c.in[0])
			s.Grow(int(c.in[1].Int()))
			return results(s)
		},
		"Reverse": func(c call) []reflect.Value {
			swap := reflect.Swapper(c.in[0].Interface())
			for i, j := 0, c.in[0].Len()-1; i < j; i, j = i+1, j-1 {
				swap(i, j)
			}
			return nil
		},
		"Concat": func(c call) []reflect.Value {
			total := 0
			for _, part := range elements(c.in[0]) {
				total += part.Len()
			}
			s := reflect.New(c.sig.Out(0)).Elem()
			s.Grow(total)
			for _, part := range elements(c.in[0]) {
				s = reflect.AppendSlice(s, part)
			}
			return results(s)
		},
		"Repeat": func(c call) []reflect.Value {
			n := len(slices.Repeat(shape(c.in[0]), int(c.in[1].Int())))
			s := reflect.MakeSlice(c.in[0].Type(), n, n)
			repeat(s, reflect.Copy(s, c.in[0]))
			return results(s)
		},
	})
}

// shape returns a slice of nothing with the length and capacity of s. The compiled
// function, run on it, panics at bad arguments exactly as it would on s.
func shape(s reflect.Value) []struct{} { return make([]struct{}, s.Len(), s.Cap()) }

// elements returns the elements of a slice, in place.
func elements(s reflect.Value) []reflect.Value {
	return slices.AppendSeq(make([]reflect.Value, 0, s.Len()), each(s))
}

func each(s reflect.Value) iter.Seq[reflect.Value] {
	return func(yield func(reflect.Value) bool) {
		for i := 0; i < s.Len() && yield(s.Index(i)); i++ { //nolint:revive // the condition does the work
		}
	}
}

func predicate(f reflect.Value) func(reflect.Value) bool {
	return func(v reflect.Value) bool { return invoke(f, v).Bool() }
}

func relation(f reflect.Value) func(a, b reflect.Value) bool {
	return func(a, b reflect.Value) bool { return invoke(f, a, b).Bool() }
}

func equalTo(v reflect.Value) func(reflect.Value) bool {
	if _, ok := orders[v.Kind()]; ok {
		return v.Equal // the same, and allocates nothing
	}
	return func(e reflect.Value) bool { return equal(v, e) }
}

func find(s reflect.Value, match func(reflect.Value) bool) int {
	for i := range s.Len() {
		if match(s.Index(i)) {
			return i
		}
	}
	return -1
}

// repeat fills s with copies of its first elements, which are done.
func repeat(s reflect.Value, done int) {
	for done < s.Len() {
		done += reflect.Copy(s.Slice(done, s.Len()), s.Slice(0, done))
	}
}

// splice replaces s[i:j] by v, in place if the result fits.
func splice(s reflect.Value, i, j int, v reflect.Value) reflect.Value {
	n := s.Len()
	total := n - (j - i) + v.Len()
	v = reflect.AppendSlice(reflect.Zero(v.Type()), v) // v may be part of s
	out := variable(s)
	out.Grow(max(total-n, 0))
	out.SetLen(total)
	reflect.Copy(out.Slice(i+v.Len(), total), s.Slice(j, n))
	reflect.Copy(out.Slice(i, total), v)
	if total < n {
		s.Slice(total, n).Clear()
	}
	return out
}

// filter moves the elements that are not dropped to the front of s.
func filter(s reflect.Value, drop func(i int) bool) reflect.Value {
	kept := 0
	for i := range s.Len() {
		if !drop(i) {
			s.Index(kept).Set(s.Index(i))
			kept++
		}
	}
	s.Slice(kept, s.Len()).Clear()
	return s.Slice(0, kept)
}

func compact(s reflect.Value, same func(a, b reflect.Value) bool) reflect.Value {
	return filter(s, func(i int) bool { return i > 0 && same(s.Index(i), s.Index(i-1)) })
}
