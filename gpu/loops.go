package gpu

import (
	"math"
	"reflect"
	"unsafe"
)

// A part is a slice of numbers without its type.
type part struct {
	first unsafe.Pointer
	n     int
}

func partOf[T any](xs []T) part { return part{unsafe.Pointer(unsafe.SliceData(xs)), len(xs)} }

func elements[T any](p part) []T { return unsafe.Slice((*T)(p.first), p.n) }

// loops are the functions on host data for one kind of number. They are chosen at run
// time, since no one generic body can do arithmetic on both Go's numbers and a Half.
type loops interface {
	count(p part, from int)
	random(p part, state uint64)
	maxDiff(a, b part) float64
	// load and store convert. store returns the index of the first value that doesn't fit, or -1.
	load(to []float64, from part)
	store(to part, from []float64) int
}

var basicLoops = map[reflect.Kind]loops{
	reflect.Int: basic[int]{}, reflect.Int8: basic[int8]{}, reflect.Int16: basic[int16]{}, reflect.Int32: basic[int32]{}, reflect.Int64: basic[int64]{},
	reflect.Uint: basic[uint]{}, reflect.Uint8: basic[uint8]{}, reflect.Uint16: basic[uint16]{}, reflect.Uint32: basic[uint32]{}, reflect.Uint64: basic[uint64]{},
	reflect.Float32: basic[float32]{}, reflect.Float64: basic[float64]{},
}

func loopsFor(t reflect.Type) loops {
	switch t {
	case halfType:
		return shorts{t, 11}
	case bfloatType:
		return shorts{t, 8}
	}
	return basicLoops[t.Kind()]
}

// gamma is the step of SplitMix64's state.
const gamma = 0x9e3779b97f4a7c15

// mix is SplitMix64's output function. Each value depends only on the seed and its
// index, so the number of goroutines doesn't matter.
func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// widest returns the greater of worst and the difference between two floats.
func widest(worst, x, y float64) float64 {
	if math.IsNaN(x) != math.IsNaN(y) {
		return math.Inf(1)
	}
	if diff := math.Abs(x - y); diff > worst {
		return diff
	}
	return worst
}

func overflows(f, held float64) bool { return math.IsInf(held, 0) && !math.IsInf(f, 0) }

// basic has the loops for one of Go's own numbers.
type basic[T Number] struct{}

func (basic[T]) count(p part, from int) {
	xs := elements[T](p)
	for i := range xs {
		xs[i] = T(from + i)
	}
}

func (basic[T]) random(p part, state uint64) {
	xs, kind := elements[T](p), reflect.TypeFor[T]().Kind()
	for i := range xs {
		switch bits := mix(state + uint64(i)*gamma); kind {
		case reflect.Float32:
			xs[i] = T(float32(int32(bits>>40)) / (1 << 24))
		case reflect.Float64:
			xs[i] = T(float64(int64(bits>>11)) / (1 << 53))
		default:
			xs[i] = T(bits)
		}
	}
}

func (basic[T]) maxDiff(a, b part) (worst float64) {
	ys, isFloat := elements[T](b), T(1)/2 != 0
	for i, x := range elements[T](a) {
		switch y := ys[i]; {
		case x == y:
		case isFloat:
			worst = widest(worst, float64(x), float64(y))
		default:
			worst = max(worst, float64(uint64(max(x, y))-uint64(min(x, y))))
		}
	}
	return worst
}

func (basic[T]) load(to []float64, from part) {
	for i, x := range elements[T](from) {
		to[i] = float64(x)
	}
}

func (basic[T]) store(to part, from []float64) int {
	xs, isFloat := elements[T](to), T(1)/2 != 0
	end := math.Ldexp(1, 8*int(unsafe.Sizeof(T(0)))) // the greatest integer plus 1, which it may round to
	if T(0)-1 < 0 {
		end /= 2
	}
	for i, f := range from {
		if xs[i] = T(f); float64(xs[i]) != f && (!isFloat || overflows(f, float64(xs[i]))) || !isFloat && f >= end {
			return i
		}
	}
	return -1
}

// shorts has the loops for a 16-bit float.
type shorts struct {
	t         reflect.Type
	precision int // in bits
}

func (s shorts) count(p part, from int) {
	xs := elements[uint16](p)
	for i := range xs {
		xs[i] = shortBits(s.t, float64(from+i))
	}
}

func (s shorts) random(p part, state uint64) {
	xs, steps := elements[uint16](p), math.Ldexp(1, s.precision)
	for i := range xs {
		xs[i] = shortBits(s.t, float64(mix(state+uint64(i)*gamma)>>(64-s.precision))/steps)
	}
}

func (s shorts) maxDiff(a, b part) (worst float64) {
	ys := elements[uint16](b)
	for i, x := range elements[uint16](a) {
		if x != ys[i] {
			worst = widest(worst, shortValue(s.t, x), shortValue(s.t, ys[i]))
		}
	}
	return worst
}

func (s shorts) load(to []float64, from part) {
	for i, x := range elements[uint16](from) {
		to[i] = shortValue(s.t, x)
	}
}

func (s shorts) store(to part, from []float64) int {
	xs := elements[uint16](to)
	for i, f := range from {
		if xs[i] = shortBits(s.t, f); math.Abs(f) > 65504 && overflows(f, shortValue(s.t, xs[i])) {
			return i
		}
	}
	return -1
}
