package machine

import (
	"reflect"
	"unsafe"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
)

// Indexes, lengths and capacities are int registers.

var sink struct{}

func checkIndex(i, length int) {
	if uint(i) >= uint(length) {
		sink = make([]struct{}, length)[i]
	}
}

// SliceElement is dst = &x[i], for a slice x.
func SliceElement(dst, x, index Reg, size uintptr) Step {
	return func(f *Frame) {
		s, i := at[sliceHeader](f, x), *at[int](f, index)
		checkIndex(i, s.len)
		*at[unsafe.Pointer](f, dst) = unsafe.Add(s.data, uintptr(i)*size)
	}
}

// ArrayElement is dst = &x[i], for a pointer x to an array.
func ArrayElement(dst, x, index Reg, length int, size uintptr) Step {
	return func(f *Frame) {
		p, i := *at[unsafe.Pointer](f, x), *at[int](f, index)
		checkNil(p)
		checkIndex(i, length)
		*at[unsafe.Pointer](f, dst) = unsafe.Add(p, uintptr(i)*size)
	}
}

// ArrayIndex is dst = x[i], for an array x.
func ArrayIndex(dst, x, index Reg, length int, elem *Layout) Step {
	return func(f *Frame) {
		i := *at[int](f, index)
		checkIndex(i, length)
		elem.Copy(f.reg[dst], unsafe.Add(f.reg[x], uintptr(i)*elem.Size))
	}
}

// Bounds is the operands of x[Low:High:Max], any of which may be None.
type Bounds struct{ Low, High, Max Reg }

func (f *Frame) intOr(r Reg, otherwise int) int {
	if r == None {
		return otherwise
	}
	return *at[int](f, r)
}

func (b Bounds) cut(f *Frame, s sliceHeader, size uintptr) sliceHeader {
	low, high := f.intOr(b.Low, 0), f.intOr(b.High, s.len)
	shape := unsafe.Slice(&sink, s.cap)
	if b.Max == None {
		shape = shape[low:high]
	} else {
		shape = shape[low:high:*at[int](f, b.Max)]
	}
	if cap(shape) > 0 { // or else the pointer would be to the next object
		s.data = unsafe.Add(s.data, uintptr(low)*size)
	}
	return sliceHeader{s.data, len(shape), cap(shape)}
}

// Reslice is dst = x[bounds], for a slice x.
func Reslice(dst, x Reg, b Bounds, size uintptr) Step {
	return func(f *Frame) { *at[sliceHeader](f, dst) = b.cut(f, *at[sliceHeader](f, x), size) }
}

// SliceArray is dst = x[bounds], for a pointer x to an array.
func SliceArray(dst, x Reg, b Bounds, length int, size uintptr) Step {
	return func(f *Frame) {
		p := *at[unsafe.Pointer](f, x)
		checkNil(p)
		// The runtime words these for an array's length, and not for a capacity.
		if limit := f.intOr(b.Max, 0); limit > length {
			panic(runtimeErrorf("slice bounds out of range [::%d] with length %d", limit, length))
		} else if high := f.intOr(b.High, 0); b.Max == None && high > length {
			panic(runtimeErrorf("slice bounds out of range [:%d] with length %d", high, length))
		}
		*at[sliceHeader](f, dst) = b.cut(f, sliceHeader{p, length, length}, size)
	}
}

// Pack is dst = []T{elements...}. Its array is the register room, or a new one if that is None.
func Pack(dst, room Reg, elements []Reg, array, elem *Layout) Step {
	return func(f *Frame) {
		var p unsafe.Pointer
		if room == None {
			p = array.New()
		} else {
			p = f.reg[room]
		}
		for i, r := range elements {
			elem.Copy(unsafe.Add(p, uintptr(i)*elem.Size), f.reg[r])
		}
		*at[sliceHeader](f, dst) = sliceHeader{p, len(elements), len(elements)}
	}
}

// SliceToArray converts a slice to a pointer to an array.
func SliceToArray(dst, x Reg, length int) Step {
	return func(f *Frame) {
		s := at[sliceHeader](f, x)
		if s.len < length {
			panic(runtimeErrorf("cannot convert slice with length %d to array or pointer to array with length %d", s.len, length))
		}
		*at[unsafe.Pointer](f, dst) = s.data
	}
}

// maxAllocation is the most bytes that the Go runtime hands out at once.
const maxAllocation = 1 << 48

// MakeSlice is the built-in make of a slice.
func MakeSlice(dst, length, capacity Reg, elem *Layout) Step {
	makeSlice := sliceMaker(elem)
	return func(f *Frame) { *at[sliceHeader](f, dst) = makeSlice(*at[int](f, length), *at[int](f, capacity)) }
}

// SliceMaker returns make as a function value for generated code.
func SliceMaker(elem *Layout) unsafe.Pointer {
	return rtype.FuncValue(reflect.ValueOf(sliceMaker(elem)))
}

func sliceMaker(elem *Layout) func(length, capacity int) sliceHeader {
	limit := maxAllocation / max(elem.Size, 1)
	if elem.Size == 0 {
		limit = 1<<63 - 1
	}
	return func(n, c int) sliceHeader {
		if uintptr(n) > limit {
			panic(runtimeErrorf("makeslice: len out of range"))
		}
		if c < n || uintptr(c) > limit {
			panic(runtimeErrorf("makeslice: cap out of range"))
		}
		return sliceHeader{rtype.NewArray(elem.word, c), n, c}
	}
}

// Len is the built-in len of a slice or a string.
func Len(dst, x Reg) Step {
	return func(f *Frame) { *at[int](f, dst) = len(*at[string](f, x)) }
}

// Cap is the built-in cap of a slice.
func Cap(dst, x Reg) Step {
	return func(f *Frame) { *at[int](f, dst) = at[sliceHeader](f, x).cap }
}

// elementsOf reads a slice, or a string as a slice of bytes.
func elementsOf(f *Frame, r Reg) sliceHeader {
	s := *at[string](f, r)
	return sliceHeader{unsafe.Pointer(unsafe.StringData(s)), len(s), len(s)}
}

// copier returns the built-in copy for slices of elem.
func copier(elem *Layout) func(dst, src sliceHeader) int {
	if !elem.pointers {
		return func(dst, src sliceHeader) int {
			n := min(dst.len, src.len)
			size := uintptr(n) * elem.Size
			copy(unsafe.Slice((*byte)(dst.data), size), unsafe.Slice((*byte)(src.data), size))
			return n
		}
	}
	typ := rtype.Word(reflect.SliceOf(elem.Type))
	return func(dst, src sliceHeader) int {
		return reflect.Copy(rtype.At(typ, unsafe.Pointer(&dst)), rtype.At(typ, unsafe.Pointer(&src)))
	}
}

// Copy is the built-in copy, from a slice or a string.
func Copy(count, dst, src Reg, elem *Layout) Step {
	copyAll := copier(elem)
	return func(f *Frame) { *at[int](f, count) = copyAll(*at[sliceHeader](f, dst), elementsOf(f, src)) }
}

// extend sets dst to the slice x with n more elements, and returns those.
func extend(f *Frame, dst, x Reg, n int, typ unsafe.Pointer, size uintptr) sliceHeader {
	s := at[sliceHeader](f, dst)
	*s = *at[sliceHeader](f, x)
	if n > s.cap-s.len {
		rtype.At(typ, unsafe.Pointer(s)).Grow(n)
	}
	s.len += n
	return sliceHeader{unsafe.Add(s.data, uintptr(s.len-n)*size), n, n}
}

// Grower returns a function value with which generated code makes room for n more elements, as Append does.
func Grower(elem *Layout) unsafe.Pointer {
	typ := rtype.Word(reflect.SliceOf(elem.Type))
	return rtype.FuncValue(reflect.ValueOf(func(s sliceHeader, n int) sliceHeader {
		rtype.At(typ, unsafe.Pointer(&s)).Grow(n)
		return s
	}))
}

// Append is dst = append(x, more...), where more is a slice or a string.
func Append(dst, x, more Reg, elem *Layout) Step {
	typ, copyAll := rtype.Word(reflect.SliceOf(elem.Type)), copier(elem)
	return func(f *Frame) {
		switch src := elementsOf(f, more); src.len {
		case 0:
			*at[sliceHeader](f, dst) = *at[sliceHeader](f, x)
		case 1:
			elem.Copy(extend(f, dst, x, 1, typ, elem.Size).data, src.data)
		default:
			copyAll(extend(f, dst, x, src.len, typ, elem.Size), src)
		}
	}
}

// ClearSlice is the built-in clear of a slice.
func ClearSlice(x Reg, elem *Layout) Step {
	return func(f *Frame) {
		if s := at[sliceHeader](f, x); s.len > 0 {
			rtype.Clear(elem.word, s.data, s.len)
		}
	}
}
