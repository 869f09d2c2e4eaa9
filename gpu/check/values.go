package check

import (
	"fmt"
	"math"
	"math/big"
	"reflect"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/internal/suspect"
)

// Equal checks that got equals want. Numbers compare by value, whatever their
// types, with want rounded to a float32, Half or BFloat16 if got is one. If got is a slice or an
// array, want is another of the same length, or one value for every element.
// Anything else compares as in [reflect.DeepEqual]. NaN equals nothing.
//
// On the simulator it also fails, whatever the values, if they came from a launch
// that had a race on global memory or read memory that was never written.
func Equal(got, want any, hint ...string) {
	compare(got, want, hint, "", equal)
}

// Close is like [Equal] for numbers that may differ by rounding. It allows a
// difference of tolerance, or of tolerance×|want| where |want| is above 1.
func Close(got, want any, tolerance float64, hint ...string) {
	if !(tolerance >= 0) {
		fail(nil, "", "check.Close needs a tolerance of 0 or more, not %v", tolerance)
	}
	compare(got, want, hint, fmt.Sprintf(" within %g", tolerance), func(g, w reflect.Value) bool {
		if !isNumber(g) || !isNumber(w) {
			fail(nil, "Use check.Equal, or Download a buffer first.", "check.Close compares numbers and slices of numbers, not %T with %T", got, want)
		}
		a, b := float(g), float(w)
		return a == b || !math.IsInf(b, 0) && math.Abs(a-b) <= tolerance*max(1, math.Abs(b))
	})
}

func refuseSuspect(values ...reflect.Value) {
	if flaws := suspect.OfValues(values...); len(flaws) > 0 {
		fail(nil, "", "these values came from a launch whose results a card would not repeat: %s", flaws[0])
	}
}

func compare(got, want any, hint []string, margin string, same func(got, want reflect.Value) bool) {
	g, w := reflect.ValueOf(got), reflect.ValueOf(want)
	refuseSuspect(g, w)
	if !isList(g) {
		if !same(g, w) {
			fail(hint, "", "got %s, want %s%s", brief(g), brief(w), margin)
		}
		return
	}
	wantAt := func(int) reflect.Value { return w }
	switch {
	case isList(w) && w.Len() != g.Len():
		fail(hint, "", "got %d elements, want %d", g.Len(), w.Len())
	case isList(w):
		wantAt = w.Index
	case g.Len() == 0 && w.IsValid():
		fail(hint, "", "got no elements, want each to be %s", brief(w))
	}
	first, wrong := 0, 0
	for i := range g.Len() {
		if !same(g.Index(i), wantAt(i)) {
			if wrong++; wrong == 1 {
				first = i
			}
		}
	}
	if wrong > 0 {
		fail(hint, "", "%d of %d elements differ; the first is [%d]: got %s, want %s%s",
			wrong, g.Len(), first, brief(g.Index(first)), brief(wantAt(first)), margin)
	}
}

func equal(g, w reflect.Value) bool {
	if g.Kind() == reflect.Interface {
		g = g.Elem()
	}
	if w.Kind() == reflect.Interface {
		w = w.Elem()
	}
	switch {
	case !g.IsValid() || !w.IsValid():
		return isNil(g) && isNil(w)
	case !isNumber(g) || !isNumber(w):
		return reflect.DeepEqual(g.Interface(), w.Interface())
	case g.Kind() == reflect.Float32 && w.CanFloat():
		return float32(g.Float()) == float32(w.Float())
	case g.Type() == halfType && w.CanFloat():
		return float(g) == float64(gpu.NewHalf(float32(w.Float())).Float32())
	case g.Type() == bfloatType && w.CanFloat():
		return float(g) == float64(gpu.NewBFloat16(float32(w.Float())).Float32())
	case float(g) != float(w):
		return false
	case math.Abs(float(g)) < 1<<53:
		return true
	}
	return exact(g).Cmp(exact(w)) == 0 // beyond 2^53, a float64 holds several integers
}

var halfType, bfloatType = reflect.TypeFor[gpu.Half](), reflect.TypeFor[gpu.BFloat16]()

func isList(v reflect.Value) bool { return v.Kind() == reflect.Slice || v.Kind() == reflect.Array }

func isNumber(v reflect.Value) bool {
	return v.CanFloat() || v.CanInt() || v.CanUint() || v.IsValid() && (v.Type() == halfType || v.Type() == bfloatType)
}

func isNil(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Map, reflect.Slice, reflect.Func, reflect.Chan:
		return v.IsNil()
	}
	return !v.IsValid()
}

func float(v reflect.Value) float64 {
	switch {
	case v.CanInt():
		return float64(v.Int())
	case v.CanUint():
		return float64(v.Uint())
	case v.CanFloat():
		return v.Float()
	}
	return float64(v.Interface().(interface{ Float32() float32 }).Float32())
}

func exact(v reflect.Value) *big.Float {
	switch {
	case v.CanInt():
		return new(big.Float).SetInt64(v.Int())
	case v.CanUint():
		return new(big.Float).SetUint64(v.Uint())
	}
	return big.NewFloat(float(v))
}

func brief(v reflect.Value) string {
	switch {
	case !v.IsValid():
		return "nil"
	case v.Kind() == reflect.String:
		return fmt.Sprintf("%.200q", v.Interface())
	case isList(v) && v.Len() > 20:
		return fmt.Sprintf("%d elements", v.Len())
	}
	return fmt.Sprintf("%.200s", fmt.Sprintf("%+v", v.Interface()))
}
