package gpu

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"pgregory.net/rapid"
)

func anyType(t *rapid.T, depth int) reflect.Type {
	switch rapid.IntRange(0, min(depth, 1)*2).Draw(t, "kind") {
	case 1:
		return reflect.ArrayOf(rapid.IntRange(1, 3).Draw(t, "length"), anyType(t, depth-1))
	case 2:
		fields := make([]reflect.StructField, rapid.IntRange(1, 3).Draw(t, "fields"))
		for i := range fields {
			fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: anyType(t, depth-1)}
		}
		return reflect.StructOf(fields)
	}
	return reflect.TypeOf(rapid.SampledFrom([]any{int8(0), int32(0), float32(0)}).Draw(t, "scalar"))
}

// scalars lists a type's numbers the slow way.
func scalars(t reflect.Type, at uintptr) (all []string) {
	switch t.Kind() {
	case reflect.Array:
		for i := range uintptr(t.Len()) {
			all = append(all, scalars(t.Elem(), at+i*t.Elem().Size())...)
		}
	case reflect.Struct:
		for f := range t.Fields() {
			all = append(all, scalars(f.Type, at+f.Offset)...)
		}
	default:
		all = []string{fmt.Sprint(t, "@", at)}
	}
	return all
}

func TestLayoutsMatchExactlyWhenTheirScalarsDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			a, b := anyType(t, 2), anyType(t, 2)
			want := a.Size() == b.Size() && slices.Equal(scalars(a, 0), scalars(b, 0))
			if why := mismatch(elementOf(a), elementOf(b)); (why == "") != want {
				t.Fatalf("%v against %v: %q", a, b, why)
			}
		}
	})
}

func TestOverlapIsExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		small := rapid.Int64Range(0, 6)
		cp := driver.Copy{Dst: driver.Ptr(small.Draw(t, "dst")), Src: driver.Ptr(small.Draw(t, "src")), Width: small.Draw(t, "width"), Rows: small.Draw(t, "rows")}
		cp.DstPitch, cp.SrcPitch = cp.Width+small.Draw(t, "dst gap"), cp.Width+small.Draw(t, "src gap")
		written, want := map[int64]bool{}, false
		for i := range cp.Bytes() {
			written[int64(cp.Dst)+i/cp.Width*cp.DstPitch+i%cp.Width] = true
		}
		for i := range cp.Bytes() {
			want = want || written[int64(cp.Src)+i/cp.Width*cp.SrcPitch+i%cp.Width]
		}
		if overlaps(&cp) != want {
			t.Fatalf("%+v: want %v", cp, want)
		}
	})
}
