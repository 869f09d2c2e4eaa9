package host

import (
	"image"
	"reflect"
	"unsafe"

	"github.com/gpunb/gpunb/gpu"
)

// PinnedCopy is gpu.PinnedCopy for any slice.
func PinnedCopy(xs any) any { return internals.PinnedCopy(xs) }

// Convert is gpu.Convert for the given element type.
func Convert(to reflect.Type, xs any) any { return internals.Convert(to, xs) }

// LoadNPY is gpu.LoadNPY for the given element type.
func LoadNPY(elem reflect.Type, path string, shape []int) any {
	return internals.LoadNPY(elem, path, shape)
}

// Pixels is gpu.Pixels for the given type of pixel.
func Pixels(pixel reflect.Type, img image.Image) any { return internals.Pixels(pixel, img) }

// Pipeline is gpu.Pipeline for any slices, or gpu.PipelineInto if work takes two buffers.
func Pipeline(dst, src any, chunks int, streams []*gpu.Stream, work reflect.Value) {
	buffers := work.Type().NumIn() - 2
	internals.Pipeline(dst, src, chunks, streams, buffers == 1, work.IsNil(), func(s *gpu.Stream, out, in unsafe.Pointer, offset int) {
		args := []reflect.Value{reflect.ValueOf(s)}
		for _, b := range []unsafe.Pointer{out, in}[:buffers] {
			args = append(args, reflect.NewAt(work.Type().In(len(args)).Elem(), b))
		}
		work.Call(append(args, reflect.ValueOf(offset)))
	})
}
