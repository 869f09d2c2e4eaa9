package machine

import (
	"reflect"
	"slices"
	"testing"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
)

// Launches would fall back to package reflect, unseen, if Shape changed.
func TestShapeMatchesTheGPUPackage(t *testing.T) {
	sameType := func(a, b reflect.StructField) bool { return a.Type == b.Type }
	if !slices.EqualFunc(slices.Collect(reflect.TypeFor[shape]().Fields()), slices.Collect(reflect.TypeFor[gpu.Shape]().Fields()), sameType) {
		t.Error("the layouts differ")
	}
}

func TestDirectCallsPassEachArgumentAndResult(t *testing.T) {
	sample := func(t reflect.Type, n int) reflect.Value {
		for _, v := range []any{new(byte(n)), []byte{byte(n)}, shape{F2: n}, true, string(rune('a' + n))} {
			if reflect.TypeOf(v) == t {
				return reflect.ValueOf(v)
			}
		}
		return reflect.ValueOf(n).Convert(t)
	}
	for signature, call := range directCalls {
		f := &Frame{}
		register := func(v reflect.Value) Reg {
			p := reflect.New(v.Type())
			p.Elem().Set(v)
			f.reg = append(f.reg, p.UnsafePointer())
			return Reg(len(f.reg) - 1)
		}
		var args, results []Reg
		var out []reflect.Value
		for i := range signature.NumIn() {
			args = append(args, register(sample(signature.In(i), i+1)))
		}
		for result := range signature.Outs() {
			results, out = append(results, register(reflect.Zero(result))), append(out, sample(result, 9))
		}
		called := false
		call(f, rtype.FuncValue(reflect.MakeFunc(signature, func(in []reflect.Value) []reflect.Value {
			called = true
			for i, v := range in {
				if !reflect.DeepEqual(v.Interface(), sample(v.Type(), i+1).Interface()) {
					t.Errorf("%v: argument %d is %v", signature, i, v)
				}
			}
			return out
		})), args, results)
		if !called || len(out) > 0 && !reflect.DeepEqual(reflect.NewAt(out[0].Type(), f.reg[results[0]]).Elem().Interface(), out[0].Interface()) {
			t.Errorf("%v: not called, or its result was lost", signature)
		}
	}
}
