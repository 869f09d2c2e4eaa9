package library

import (
	"math"
	"reflect"
	"testing"

	"github.com/gpunb/gpunb/gpu"
)

func TestDirectCallsPassEachArgumentAndResult(t *testing.T) {
	sample := func(t reflect.Type, n int) reflect.Value {
		switch t.Kind() {
		case reflect.Pointer:
			return reflect.New(t.Elem())
		case reflect.Slice:
			return reflect.MakeSlice(t, n, n)
		case reflect.Struct:
			return reflect.ValueOf(gpu.Grid3D(n, 2, 3, 4, 5, 6).Shared(n))
		case reflect.Bool:
			return reflect.ValueOf(true)
		}
		return reflect.ValueOf(n).Convert(t)
	}
	type s = *gpu.Stream
	for _, model := range []any{
		s.Launch, s.CopyAsync, s.Memset, s.Wait, s.Replay, s.Sync, s.Record, s.Done, s.ID, gpu.Copy, gpu.Work, gpu.Sync, gpu.Now, gpu.Current,
		(*gpu.Buffer[int]).Slice, gpu.Grid, gpu.Cover, gpu.Shape.Shared, (*gpu.Event).Since, math.Pow, math.Sqrt,
	} {
		signature := reflect.TypeOf(model)
		call := Direct(signature)
		if call == nil {
			t.Errorf("%v would go through package reflect", signature)
			continue
		}
		var in, out []reflect.Value
		var places [4]pointer
		for i := range signature.NumIn() {
			place := reflect.New(signature.In(i))
			place.Elem().Set(sample(signature.In(i), i+1))
			in, places[i] = append(in, place.Elem()), place.UnsafePointer()
		}
		var result pointer
		for r := range signature.Outs() {
			out, result = append(out, sample(r, 9)), reflect.New(r).UnsafePointer()
		}
		same := func(a, b reflect.Value) bool {
			return a.Kind() == reflect.Slice && a.Len() == b.Len() && a.Pointer() == b.Pointer() || a.Comparable() && a.Equal(b)
		}
		calls := 0
		fn := reflect.New(signature)
		fn.Elem().Set(reflect.MakeFunc(signature, func(got []reflect.Value) []reflect.Value {
			calls++
			for i, v := range got {
				if !same(v, in[i]) {
					t.Errorf("%v: argument %d is %v", signature, i, v)
				}
			}
			return out
		}))
		for _, to := range []pointer{nil, result} {
			call(*(*pointer)(fn.UnsafePointer()), to, places[0], places[1], places[2], places[3])
		}
		if calls != 2 || out != nil && !same(reflect.NewAt(out[0].Type(), result).Elem(), out[0]) {
			t.Errorf("%v: not called, or its result was lost", signature)
		}
	}
}

func TestDirectCallsGoByLayout(t *testing.T) {
	type alike struct {
		A, B [3]int
		C    int
	}
	type longer struct {
		A, B [4]int
		C    int
	}
	if Direct(reflect.TypeFor[func(int, int) alike]()) == nil || Direct(reflect.TypeFor[func(int, int) longer]()) != nil {
		t.Error("only the signature that is stored like gpu.Grid's should have a direct call")
	}
}
