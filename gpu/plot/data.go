package plot

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/text/plain"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// A column is a copy of the user's numbers.
type column struct {
	values []float64
	timed  bool // they were durations, and are now seconds
}

// largest keeps the arithmetic on an axis's range finite.
const largest = 1e150

func list(op, name string, data any) reflect.Value {
	v := reflect.ValueOf(data)
	if k := v.Kind(); k != reflect.Slice && k != reflect.Array {
		fail(op, "%s is %T, not a slice; pass one such as []int, []float64 or []time.Duration", name, data)
	}
	if v.Len() == 0 {
		fail(op, "%s is empty; there is nothing to draw", name)
	}
	return v
}

func numbers(op, name string, data any) column {
	v := list(op, name, data)
	c := column{values: make([]float64, v.Len())}
	for i := range c.values {
		e := v.Index(i)
		if e.Kind() == reflect.Interface {
			e = e.Elem()
		}
		timed := e.IsValid() && e.Type() == reflect.TypeFor[time.Duration]()
		if i > 0 && timed != c.timed {
			fail(op, "%s mixes durations and plain numbers; convert one kind to the other", name)
		}
		c.timed = timed
		var f float64
		switch {
		case timed:
			f = time.Duration(e.Int()).Seconds()
		case e.CanInt():
			f = float64(e.Int())
		case e.CanUint():
			f = float64(e.Uint())
		case e.CanFloat():
			f = e.Float()
		default:
			fail(op, "%s[%d] is %T, not a number or a time.Duration", name, i, v.Index(i).Interface())
		}
		if !(math.Abs(f) <= largest) {
			fail(op, "%s[%d] is %v, which has no place on an axis; mend it or leave that point out", name, i, f)
		}
		c.values[i] = f
	}
	return c
}

// texts spells each element of a slice.
func texts(op, name string, data any) []string {
	v := list(op, name, data)
	out := make([]string, v.Len())
	for i := range out {
		switch e := v.Index(i).Interface().(type) {
		case time.Duration:
			out[i] = units.Duration(e)
		default:
			out[i] = plain.Line(fmt.Sprint(e))
		}
	}
	return out
}

func indexes(n int) []float64 {
	out := make([]float64, n)
	for i := range out {
		out[i] = float64(i)
	}
	return out
}

func monotonic(values []float64) bool {
	return slices.IsSorted(values) || slices.IsSortedFunc(values, func(a, b float64) int { return cmp.Compare(b, a) })
}

func sameLength(op, a string, na int, b string, nb int) {
	if na != nb {
		fail(op, "%s has %d values but %s has %d; they must be equally long", a, na, b, nb)
	}
}
