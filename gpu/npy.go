package gpu

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/npyfile"
)

// LoadNPY returns the values of a NumPy .npy file, with the last index changing fastest.
// T must be the file's type: a number, a bool or a [Half]. It may also be an array of
// those, such as [3]float32, which stands for the file's last dimensions.
//
// If a shape is given, the file must have it. A dimension of -1 may have any length.
func LoadNPY[T any](path string, shape ...int) []T {
	return internals{}.LoadNPY(reflect.TypeFor[T](), path, shape).([]T)
}

func (internals) LoadNPY(t reflect.Type, path string, shape []int) any {
	const op = "LoadNPY"
	typ, inner := npyType(op, t)
	f, size := openFile(op, path)
	defer f.Close() //nolint:errcheck // it was only read
	h, err := npyfile.ReadHeader(f, size)
	checkFile(op, path, err)
	if h.Type != typ {
		panic(newError(op+" "+path, 0, "it holds %v, not %v; %s", h.Type, typ, loadingAs(h.Type, t)))
	}
	if len(shape) == 0 {
		shape = h.Shape[:max(len(h.Shape)-len(inner), 0)]
	}
	want := slices.Concat(shape, inner)
	if !slices.EqualFunc(h.Shape, want, func(have, want int) bool { return have == want || want == -1 }) {
		panic(newError(op+" "+path, 0, "its shape is %v, not %v; gpu.NPYShape gives a file's shape", h.Shape, want))
	}
	xs := newSlice(op, t, h.Shape.Count()/inner.Count())
	dst := bytesOf(xs)
	defer hostWork(op, access(dst, true))()
	checkFile(op, path, h.Read(f, dst, func() []byte { return newBytes(op, int64(len(dst))) }))
	return xs.Interface()
}

// loadingAs says how to load a file's values, for someone who wanted a t.
func loadingAs(have npyfile.Type, t reflect.Type) string {
	name := have.String()
	if name == "float16" {
		name = halfType.String()
	}
	if loopsFor(t) == nil || have.Kind == 'b' || have.Kind == 'c' {
		return fmt.Sprintf("use gpu.LoadNPY[%s]", name)
	}
	return fmt.Sprintf("use gpu.LoadNPY[%s], or gpu.Convert[%v](gpu.LoadNPY[%[1]s](…))", name, t)
}

// NPYShape returns the dimensions of the array in a .npy file, without reading its values.
func NPYShape(path string) []int {
	const op = "NPYShape"
	f, size := openFile(op, path)
	defer f.Close() //nolint:errcheck // it was only read
	h, err := npyfile.ReadHeader(f, size)
	checkFile(op, path, err)
	return h.Shape
}

// SaveNPY writes a slice or a [*Buffer] as a .npy file. The elements and the shape are as
// for [LoadNPY], but only one dimension may be -1. Without a shape it has one dimension.
func SaveNPY(path string, data any, shape ...int) {
	const op = "SaveNPY"
	src := outgoingOf(op, data)
	typ, inner := npyType(op, src.elem.typ)
	full := npyfile.Shape(slices.Clone(shape))
	if len(full) == 0 {
		full = npyfile.Shape{src.n}
	}
	if i := slices.Index(full, -1); i >= 0 {
		full[i] = 1
		full[i] = src.n / max(full.Count(), 1)
	}
	if full.Count() != src.n {
		panic(newError(op+" "+path, 0, "%d elements don't make the shape %v; its dimensions must multiply to their number", src.n, npyfile.Shape(shape)))
	}
	header, err := npyfile.Encode(typ, append(full, inner...))
	checkFile(op, path, err)
	file := newBytes(op, int64(len(header)+src.n*src.elem.size))
	src.copyTo(op, file[copy(file, header):])
	writeFile(op, path, file)
}

// npyType returns NumPy's form of an element: a type of number, and the dimensions of any arrays of it.
func npyType(op string, element reflect.Type) (typ npyfile.Type, dimensions npyfile.Shape) {
	t := element
	for ; t.Kind() == reflect.Array; t = t.Elem() {
		dimensions = append(dimensions, t.Len())
	}
	switch v := reflect.Zero(t); {
	case element.Size() == 0:
		panic(newError(op, 0, "a %v has no size", element))
	case t == bfloatType:
		panic(newError(op, 0, "NumPy has no bfloat16; keep the file in float32, and use gpu.Convert"))
	case t == halfType || v.CanFloat():
		typ.Kind = 'f'
	case v.CanInt():
		typ.Kind = 'i'
	case v.CanUint():
		typ.Kind = 'u'
	case v.CanComplex():
		typ.Kind = 'c'
	case t.Kind() == reflect.Bool:
		typ.Kind = 'b'
	default:
		panic(newError(op, 0, "a .npy file cannot hold %s; use numbers, bools or arrays of them, such as [3]float32", withArticle(element.String())))
	}
	typ.Size = int(t.Size())
	return typ, dimensions
}
