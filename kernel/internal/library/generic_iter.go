package library

import (
	"iter"
	"reflect"
	"slices"
)

func init() {
	carriers["iter.Seq"] = func(targs []reflect.Type) reflect.Type { return sequenceType("Seq", targs) }
	carriers["iter.Seq2"] = func(targs []reflect.Type) reflect.Type { return sequenceType("Seq2", targs) }
	define("iter", map[string]body{"Pull": pull, "Pull2": pull})
	define("slices", map[string]body{
		"All":      indexed(slices.All),
		"Backward": indexed(slices.Backward),
		"Values": func(c call) []reflect.Value {
			return c.sequence(func(yield yielder) {
				each(c.in[0])(func(v reflect.Value) bool { return yield(v) })
			})
		},
		"Chunk": func(c call) []reflect.Value {
			chunks := slices.Chunk(shape(c.in[0]), int(c.in[1].Int()))
			return c.sequence(func(yield yielder) {
				end := 0
				chunks(func(chunk []struct{}) bool {
					end += len(chunk)
					return yield(c.in[0].Slice3(end-len(chunk), end, end))
				})
			})
		},
		"AppendSeq": func(c call) []reflect.Value { return results(appendSeq(c.in[0], c.in[1])) },
		"Collect":   func(c call) []reflect.Value { return results(appendSeq(reflect.Zero(c.sig.Out(0)), c.in[0])) },
	})
}

// indexed returns the body that yields a slice's indexes and elements in the order of a compiled function.
func indexed(order func([]struct{}) iter.Seq2[int, struct{}]) body {
	return func(c call) []reflect.Value {
		return c.sequence(func(yield yielder) {
			order(shape(c.in[0]))(func(i int, _ struct{}) bool { return yield(reflect.ValueOf(i), c.in[0].Index(i)) })
		})
	}
}

// linkedSequences are instances that a cell is likely to meet or to print the type of.
var linkedSequences = []reflect.Type{
	reflect.TypeFor[iter.Seq[int]](), reflect.TypeFor[iter.Seq[string]](), reflect.TypeFor[iter.Seq[[]byte]](),
	reflect.TypeFor[iter.Seq[float32]](), reflect.TypeFor[iter.Seq[float64]](),
	reflect.TypeFor[iter.Seq2[int, int]](), reflect.TypeFor[iter.Seq2[int, string]](), reflect.TypeFor[iter.Seq2[string, int]](),
}

// sequenceType returns an instance of iter.Seq or Seq2, or else its underlying
// type, which is assignable to and from it.
func sequenceType(name string, targs []reflect.Type) reflect.Type {
	yield := reflect.FuncOf(targs, []reflect.Type{reflect.TypeFor[bool]()}, false)
	for _, t := range linkedSequences {
		if t.In(0) == yield && t.Name() == name+argumentList(targs) {
			return t
		}
	}
	return reflect.FuncOf([]reflect.Type{yield}, nil, false)
}

type yielder func(values ...reflect.Value) bool

// sequence makes the call's result, a Seq or Seq2, from the loop that feeds it.
func (c call) sequence(loop func(yielder)) []reflect.Value {
	return results(reflect.MakeFunc(c.sig.Out(0), func(in []reflect.Value) []reflect.Value {
		loop(func(values ...reflect.Value) bool { return invoke(in[0], values...).Bool() })
		return nil
	}))
}

// tuples ranges over a Seq or Seq2.
func tuples(seq reflect.Value) iter.Seq[[]reflect.Value] {
	return func(yield func([]reflect.Value) bool) {
		seq.Call(results(makeFunc(seq.Type().In(0), func(in []reflect.Value) []reflect.Value { return results(yield(in)) })))
	}
}

func appendSeq(s, seq reflect.Value) reflect.Value {
	for tuple := range tuples(seq) {
		s = reflect.Append(s, tuple[0])
	}
	return s
}

func pull(c call) []reflect.Value {
	next, stop := iter.Pull(tuples(c.in[0]))
	return results(makeFunc(c.sig.Out(0), func([]reflect.Value) []reflect.Value {
		out := make([]reflect.Value, len(c.targs), len(c.targs)+1)
		tuple, ok := next()
		copy(out, tuple)
		return append(out, reflect.ValueOf(ok))
	}), stop)
}
