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
	c.read(op, name, v)
	if i := slices.IndexFunc(c.values, func(f float64) bool { return !drawable(f) }); i >= 0 {
		fail(op, "%s[%d] is %v, which has no place on an axis; mend it or leave that point out", name, i, c.values[i])
	}
	return c
}

func drawable(v float64) bool { return math.Abs(v) <= largest }

// read fills the column from a list of its length.
func (c *column) read(op, name string, v reflect.Value) {
	switch floats := v.Interface().(type) { // a field has millions
	case []float64:
		copy(c.values, floats)
		return
	case []float32:
		for i, f := range floats {
			c.values[i] = float64(f)
		}
		return
	}
	for i := range c.values {
		f, timed, ok := number(v.Index(i))
		if !ok {
			fail(op, "%s[%d] is %T, not a number or a time.Duration", name, i, v.Index(i).Interface())
		}
		if i > 0 && timed != c.timed {
			fail(op, "%s mixes durations and plain numbers; convert one kind to the other", name)
		}
		c.values[i], c.timed = f, timed
	}
}

// number reads any kind of number, 16-bit floats among them, or a duration as seconds.
func number(e reflect.Value) (f float64, timed, ok bool) {
	if e.Kind() == reflect.Interface {
		e = e.Elem()
	}
	switch {
	case e.CanInt() && e.Type() == reflect.TypeFor[time.Duration]():
		return time.Duration(e.Int()).Seconds(), true, true
	case e.CanInt():
		return float64(e.Int()), false, true
	case e.CanUint():
		return float64(e.Uint()), false, true
	case e.CanFloat():
		return e.Float(), false, true
	case e.Kind() == reflect.Struct:
		if e.CanAddr() {
			e = e.Addr() // spares a copy on the heap
		}
		if short, ok := e.Interface().(interface{ Float32() float32 }); ok {
			return float64(short.Float32()), false, true
		}
	}
	return 0, false, false
}

func scalar(op, name string, value any) (f float64, timed bool) {
	f, timed, ok := number(reflect.ValueOf(value))
	if !ok {
		fail(op, "%s is %T, not a number or a time.Duration", name, value)
	}
	if !drawable(f) {
		fail(op, "%s is %v, which has no place on an axis", name, f)
	}
	return f, timed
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
