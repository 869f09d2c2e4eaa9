package library

import "reflect"

func init() {
	entries := func(pick func(k, v reflect.Value) []reflect.Value) body {
		return func(c call) []reflect.Value {
			return c.sequence(func(yield yielder) {
				for k, v := range c.in[0].Seq2() {
					if !yield(pick(k, v)...) {
						return
					}
				}
			})
		}
	}
	define("maps", map[string]body{
		"All":     entries(func(k, v reflect.Value) []reflect.Value { return results(k, v) }),
		"Keys":    entries(func(k, _ reflect.Value) []reflect.Value { return results(k) }),
		"Values":  entries(func(_, v reflect.Value) []reflect.Value { return results(v) }),
		"Insert":  func(c call) []reflect.Value { insertSeq(c.in[0], c.in[1]); return nil },
		"Collect": func(c call) []reflect.Value { return results(insertSeq(reflect.MakeMap(c.sig.Out(0)), c.in[0])) },
		"Copy":    func(c call) []reflect.Value { copyMap(c.in[0], c.in[1]); return nil },
		"Clone": func(c call) []reflect.Value {
			if c.in[0].IsNil() {
				return results(nil)
			}
			return results(copyMap(reflect.MakeMapWithSize(c.in[0].Type(), c.in[0].Len()), c.in[0]))
		},
		"Equal":     func(c call) []reflect.Value { return results(equalMaps(c.in[0], c.in[1], equal)) },
		"EqualFunc": func(c call) []reflect.Value { return results(equalMaps(c.in[0], c.in[1], relation(c.in[2]))) },
		"DeleteFunc": func(c call) []reflect.Value {
			for k, v := range c.in[0].Seq2() {
				if invoke(c.in[1], k, v).Bool() {
					c.in[0].SetMapIndex(k, reflect.Value{})
				}
			}
			return nil
		},
	})
}

func insertSeq(m, seq reflect.Value) reflect.Value {
	for pair := range tuples(seq) {
		m.SetMapIndex(pair[0], pair[1])
	}
	return m
}

func copyMap(dst, src reflect.Value) reflect.Value {
	for k, v := range src.Seq2() {
		dst.SetMapIndex(k, v)
	}
	return dst
}

func equalMaps(a, b reflect.Value, same func(a, b reflect.Value) bool) bool {
	if a.Len() != b.Len() {
		return false
	}
	for k, v := range a.Seq2() {
		if other := b.MapIndex(k); !other.IsValid() || !same(v, other) {
			return false
		}
	}
	return true
}
