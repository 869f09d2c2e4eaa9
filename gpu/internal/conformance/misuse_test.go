package conformance

import (
	"math"
	"testing"

	"github.com/gpunb/gpunb/gpu"
)

func TestMisuseIsRefused(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s, x, ints := gpu.NewStream(), gpu.Upload([]float32{1, 2, 3, 4, 5, 6, 7, 8}), gpu.Alloc[int32](8)
		freed := gpu.Alloc[float32](8)
		part := freed.Slice(2, 4)
		freed.Free()
		one, scale := gpu.Grid(1, 1), kernel("scale")
		launch := func(k *gpu.Kernel, shape gpu.Shape, args ...any) func() {
			return func() { s.Launch(k, shape, args...) }
		}
		// A kernel that has run before takes a shorter path, which must refuse the same.
		s.Launch(scale, one, x, 0, 1.0)
		s.Launch(kernel("swizzle"), one, gpu.Alloc[float32](4))
		type swapped struct {
			X    [3]float32
			Mass float64
			Tag  int8
		}
		type matrix struct {
			rows, cols int32
			data       *gpu.Buffer[int32]
		}
		for _, test := range []struct {
			name, want string
			f          func()
		}{
			{"freed argument", "argument 1 (float* x) has been freed", launch(scale, one, freed, 1, 1.0)},
			{"view of a freed buffer", "has been freed", launch(scale, one, part, 1, 1.0)},
			{"copy to a freed view", "destination has been freed", func() { s.CopyAsync(part, make([]float32, 2)) }},
			{"memset of a freed buffer", "has been freed", func() { s.Memset(freed, 0) }},
			{"nil buffer", "nil buffer", launch(scale, one, (*gpu.Buffer[float32])(nil), 1, 1.0)},
			{"zero buffer", "nil", func() { new(gpu.Buffer[int]).Download() }},
			{"nil kernel", "kernel is nil", launch(nil, one)},
			{"nil stream", "stream is nil", func() { (*gpu.Stream)(nil).Launch(scale, one, x, 1, 1) }},
			{"nil event", "event is nil", func() { s.Wait(nil) }},
			{"too few arguments", "takes 3 arguments, not 2: scale(float* x, int n, float by)", launch(scale, one, x, 1)},
			{"wrong element type", "holds int32; make it hold float32", launch(scale, one, ints, 1, 1.0)},
			{"pageable argument", "pageable []float32", launch(scale, one, make([]float32, 1), 1, 1.0)},
			{"pinned argument", "gpu.Mapped", launch(scale, one, gpu.Pinned[float32](1), 1, 1.0)},
			{"number for a pointer", "is an int; pass a *gpu.Buffer", launch(scale, one, 1, 1, 1.0)},
			{"buffer for a number", "argument 2 (int n) is a buffer", launch(scale, one, x, x, 1.0)},
			{"integer too large", "2147483648, outside", launch(scale, one, x, 1<<31, 1.0)},
			{"fraction for an integer", "2.5, which is not a whole number", launch(scale, one, x, 2.5, 1.0)},
			{"NaN for an integer", "NaN", launch(scale, one, x, math.NaN(), 1.0)},
			{"float too large", "outside the range of a float", launch(scale, one, x, 1, 1e39)},
			{"float too small", "outside the range of a float", launch(scale, one, x, 1, 1e-50)},
			{"inexact integer", "cannot hold exactly", launch(scale, one, x, 1, 1<<24+1)},
			{"negative unsigned", "argument 5 (unsigned int u) is -1", launch(kernel("scalars"), one, nil, true, 0, 0, -1, 0, 0, 0, 0, 0)},
			{"number for a bool", "true or false", launch(kernel("scalars"), one, nil, 1, 0, 0, 0, 0, 0, 0, 0, 0)},
			{"struct layout", "float64 at byte 16, where Particle has uint8 at byte 12", launch(kernel("push"), one, nil, swapped{})},
			{"buffer's struct layout", "layout differs", launch(kernel("push"), one, gpu.Alloc[swapped](1), particle{})},
			{"pointer to a struct", "by value", launch(kernel("push"), one, nil, &particle{})},
			{"element type in a struct", "holds int32", launch(kernel("corner"), one, matrix{1, 1, ints}, nil)},
			{"misaligned vector", "multiple of 16", launch(kernel("swizzle"), one, x.Slice(1, 5))},
			{"oversized block", "limit of 1024", launch(scale, gpu.Grid(1, 2048), x, 1, 1.0)},
			{"oversized 2-D block", "has 4096 threads", launch(scale, gpu.Grid2D(1, 1, 64, 64), x, 1, 1.0)},
			{"launch bounds", "kernel's limit of 64", launch(kernel("narrow"), gpu.Grid(1, 128))},
			{"oversized grid", "limit of 65535 in y", launch(scale, gpu.Grid2D(1, 1<<16, 1, 1), x, 1, 1.0)},
			{"grid that would wrap", "in x", launch(scale, gpu.Grid(1<<32+1, 1), x, 1, 1.0)},
			{"empty grid", "is empty", launch(scale, gpu.Cover(0, 256), x, 1, 1.0)},
			{"empty block", "is empty", launch(scale, gpu.Cover(8, 0), x, 1, 1.0)},
			{"too much shared memory", "shared memory", launch(scale, one.Shared(1<<20), x, 1, 1.0)},
			{"unequal lengths", "7 elements and the destination 8", func() { gpu.Copy(x, make([]float32, 7)) }},
			{"unequal types", "holds float64 and the destination float32", func() { gpu.Copy(x, make([]float64, 8)) }},
			{"two slices", "both sides are slices", func() { gpu.Copy([]int{1}, []int{1}) }},
			{"array", "must be a *gpu.Buffer or a slice", func() { gpu.Copy(x, [8]float32{}) }},
			{"overlapping copy", "overlap", func() { gpu.Copy(x.Slice(0, 4), x.Slice(3, 7)) }},
			{"rectangle too large", "too few for 3 rows", func() { gpu.Copy2D(x, 4, make([]float32, 9), 3, 1, 3) }},
			{"rectangle that would wrap", "too few", func() { gpu.Copy2D(x, 1<<62, x, 1<<62, 1, 5) }},
			{"short stride", "less than the width", func() { gpu.Copy2D(x, 1, make([]float32, 8), 2, 2, 2) }},
			{"slice out of range", "[2:9] is out of range", func() { x.Slice(2, 9) }},
			{"slice past a view", "out of range", func() { x.Slice(0, 2).Slice(0, 3) }},
			{"free of a part", "free the whole buffer", x.Slice(0, 4).Free},
			{"unpinning a part", "whole slice", func() { gpu.FreePinned(gpu.Pinned[int](4)[1:]) }},
			{"negative length", "negative", func() { gpu.Alloc[int](-1) }},
			{"element with a pointer", "cannot hold", func() { gpu.Pinned[struct{ s string }](1) }},
			{"out of device memory", "out of device memory: 4 TiB", func() { gpu.Alloc[float32](1 << 40) }},
			{"out of pooled memory", "out of device memory", func() { gpu.AllocAsync[float32](s, 1<<40) }},
			{"out of host memory", "out of host memory", func() { gpu.Pinned[float32](1 << 44) }},
			{"length that would wrap", "OUT_OF_MEMORY", func() { gpu.Alloc[float64](1<<61 + 1) }},
		} {
			t.Run(test.name, func(t *testing.T) { refused(t, test.f, test.want) })
		}
		equal(t, x.Download(), 1, 2, 3, 4, 5, 6, 7, 8)
	})
}
