package gpu

import (
	"reflect"
	"slices"
	"sync"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/suspect"
)

// Convert returns the values of xs as another type of number, as in Convert[Half](floats).
// A float is rounded to the nearest. It is an error if a value is too large for To, or
// if To is an integer and the value is not whole.
func Convert[To, From Number | Half | BFloat16](xs []From) []To {
	return internals{}.Convert(reflect.TypeFor[To](), xs).([]To)
}

func (internals) Convert(to reflect.Type, xs any) any {
	const op = "Convert"
	src := reflect.ValueOf(xs)
	dst := newSlice(op, to, src.Len())
	defer hostWork(op, access(bytesOf(dst), true), access(bytesOf(src), false))()
	var mu sync.Mutex
	first := src.Len()
	inParallel(src.Len(), func(lo, hi int) {
		if i := convertPart(dst.Slice(lo, hi), src.Slice(lo, hi)); i >= 0 {
			mu.Lock()
			defer mu.Unlock()
			first = min(first, lo+i)
		}
	})
	if first < src.Len() {
		panic(invalid(op, "element %d is %v, which %s cannot hold; choose a wider type, or scale or round the values first", first, src.Index(first), withArticle(to.String())))
	}
	if flaws := suspect.Of(bytesOf(src)); len(flaws) > 0 {
		suspect.Arrived(suspect.Arrival{Data: bytesOf(dst), Flaws: flaws, Site: callsite.Here()})
	}
	return dst.Interface()
}

// convertPart returns the index of the first value that doesn't fit, or -1.
func convertPart(dst, src reflect.Value) int {
	isInteger := func(v reflect.Value) bool { return v.CanInt() || v.CanUint() }
	to, from := dst.Type().Elem(), src.Type().Elem()
	if isInteger(dst.Index(0)) && isInteger(src.Index(0)) && to.Size() == 8 && from.Size() == 8 {
		// These would lose digits in a float64. They keep their bits, unless the sign changes its meaning.
		copy(bytesOf(dst), bytesOf(src))
		if dst.Index(0).CanInt() == src.Index(0).CanInt() {
			return -1
		}
		return slices.IndexFunc(elements[int64](part{src.UnsafePointer(), src.Len()}), func(x int64) bool { return x < 0 })
	}
	reader, writer, block := loopsFor(from), loopsFor(to), make([]float64, 1024)
	for lo := 0; lo < src.Len(); lo += len(block) {
		n := min(len(block), src.Len()-lo)
		reader.load(block, part{src.Index(lo).Addr().UnsafePointer(), n})
		if i := writer.store(part{dst.Index(lo).Addr().UnsafePointer(), n}, block[:n]); i >= 0 {
			return lo + i
		}
	}
	return -1
}

// newSlice returns n elements without pointers, for a caller that will overwrite them all.
func newSlice(op string, t reflect.Type, n int) reflect.Value {
	bytes := sizeOf(op, storable(op, t), n)
	if bytes == 0 {
		return reflect.MakeSlice(reflect.SliceOf(t), 0, 0)
	}
	return reflect.SliceAt(t, uncleared(op, bytes), n)
}
