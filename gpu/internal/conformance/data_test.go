package conformance

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/bench"
	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/kernels"
)

const dataKernels = `#include <cuda_fp16.h>
#include <cuda_bf16.h>
struct weight { __half h; __nv_bfloat16 b; float f; };
__device__ __half table[2];
__global__ void scaleHalf(__half *x, __half by) { x[threadIdx.x] = __hmul(x[threadIdx.x], by); }
__global__ void scaleBrain(__nv_bfloat16 *x, __nv_bfloat16 by) { x[threadIdx.x] = __hmul(x[threadIdx.x], by); }
__global__ void addPair(half2 *x, half2 y) { *x = __hadd2(*x, y); }
__global__ void total(weight *w, weight more, float f) {
  w->f = __half2float(w->h) + __bfloat162float(w->b) + __half2float(more.h) + f + __half2float(table[1]);
}
__global__ void churn(float *x, int rounds) {
  int i = blockIdx.x*blockDim.x+threadIdx.x;
  for (int r = 0; r < rounds; r++) x[i] = x[i] * 0.5f + 1;
}
__global__ void bits(unsigned short *x) {}
__global__ void redOnly(uchar4 *p, int n) { int i = blockIdx.x*blockDim.x+threadIdx.x; if (i < n) p[i].x = 255; }
__global__ void mean(unsigned char *out, const uchar4 *in, int n) {
  int i = blockIdx.x*blockDim.x+threadIdx.x;
  if (i < n) out[i] = (in[i].x + in[i].y + in[i].z) / 3;
}`

var dataModule = sync.OnceValue(func() *gpu.Module { return gpu.Compile(dataKernels) })

func noticed(f func()) (notices []string) {
	defer notice.Route(func(text string) { notices = append(notices, text) })()
	f()
	return notices
}

func TestShortFloatsInKernels(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		launch := func(name string, threads int, args ...any) {
			gpu.Launch(dataModule().Kernel(name), gpu.Grid(1, threads), args...)
		}
		values := []float32{1, -2.5}
		halves, brains := gpu.Upload(gpu.Convert[gpu.Half](values)), gpu.Upload(gpu.Convert[gpu.BFloat16](values))
		for _, two := range []any{2, 2.0, float32(2), uint8(2), gpu.NewHalf(2), gpu.NewBFloat16(2), uint16(0x4000)} {
			launch("scaleHalf", 2, halves, two)
			launch("scaleBrain", 2, brains, two)
		}
		launch("addPair", 1, halves, [2]gpu.Half{gpu.NewHalf(0.5), gpu.NewHalf(20)})
		equal(t, gpu.Convert[float32](halves.Download()), 128.5, -300)
		equal(t, gpu.Convert[float32](brains.Download()), 128, -320)

		type weight struct {
			h gpu.Half
			b gpu.BFloat16
			f float32
		}
		w := weight{gpu.NewHalf(1), gpu.NewBFloat16(20), 0}
		weights := gpu.Upload([]weight{w})
		gpu.Copy(dataModule().Symbol("table"), halves)
		launch("total", 1, weights, w, gpu.NewHalf(0.25))
		gpu.Sync()
		if got := weights.String(); !strings.HasSuffix(got, ": [{h:1 b:20 f:-277.75}]") {
			t.Error(got)
		}

		type swapped struct {
			B gpu.BFloat16
			H gpu.Half
			F float32
		}
		refused(t, func() { launch("total", 1, weights, swapped{}, 0) }, "gpu.BFloat16 at byte 0", "gpu.Half at byte 0")
		refused(t, func() { launch("scaleHalf", 1, brains, 1) }, "holds gpu.BFloat16", "make it hold gpu.Half")
		refused(t, func() { launch("scaleBrain", 1, halves, 1) }, "holds gpu.Half", "make it hold gpu.BFloat16")
		refused(t, func() { launch("addPair", 1, brains, uint32(0)) }, "make it hold gpu.Half")
		refused(t, func() { launch("scaleHalf", 1, gpu.Upload(values), 1) }, "gpu.Convert[gpu.Half]")
		launch("addPair", 1, gpu.Upload([]float32{0}), uint32(0)) // any four bytes can hold a pair
		refused(t, func() { launch("bits", 1, halves) }, "make it hold uint16")
		refused(t, func() { launch("scaleHalf", 1, halves, 65520.0) }, "outside the range of a __half")
		refused(t, func() { launch("scaleHalf", 1, halves, 1e-9) }, "outside the range of a __half")
		refused(t, func() { launch("scaleBrain", 1, brains, 257) }, "cannot hold exactly")
		refused(t, func() { launch("scaleHalf", 1, halves, nil) }, "pass a number")
		refused(t, func() { gpu.Copy(halves, brains) }, "doesn't convert")
		refused(t, func() { gpu.Copy(dataModule().Symbol("table"), brains) }, "gpu.BFloat16")
		launch("scaleHalf", 1, halves, math.Inf(1))
	})
}

func TestPipelinesKeepPixelsWhole(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		const n = 1000
		streams, red, mean := gpu.NewStreams(2), dataModule().Kernel("redOnly"), dataModule().Kernel("mean")
		source, want := make([][4]uint8, n), make([]uint8, n)
		for i := range source {
			source[i] = [4]uint8{0, uint8(i), 7, 9}
			want[i] = uint8((255 + i%256 + 7) / 3)
		}
		for _, chunks := range []int{1, 3, 32, 2 * n} {
			pixels, grey := gpu.PinnedCopy(source), gpu.Pinned[uint8](n)
			gpu.Pipeline(pixels, pixels, min(chunks, 32), streams, func(s *gpu.Stream, c *gpu.Buffer[[4]uint8], _ int) {
				s.Launch(red, gpu.Cover(c.Len(), 256), c, c.Len())
			})
			gpu.PipelineInto(grey, pixels, chunks, streams, func(s *gpu.Stream, out *gpu.Buffer[uint8], in *gpu.Buffer[[4]uint8], _ int) {
				s.Launch(mean, gpu.Cover(in.Len(), 32), out, in, in.Len())
			})
			equal(t, grey, want...)
		}

		asBytes := func(chunks int) (bytes []uint8, notices []string) {
			bytes = gpu.Pinned[uint8](4 * n)
			return bytes, noticed(func() {
				gpu.Pipeline(bytes, bytes, chunks, streams, func(s *gpu.Stream, c *gpu.Buffer[uint8], _ int) {
					s.Launch(red, gpu.Cover(c.Len()/4, 256), c, c.Len()/4)
				})
			})
		}
		for _, chunks := range []int{3, 7, 64} {
			bytes, notices := asBytes(chunks)
			equal(t, bytes, slices.Repeat([]uint8{255, 0, 0, 0}, n)...)
			equal(t, notices)
		}
		if _, notices := asBytes(32); len(notices) != 1 || !strings.Contains(notices[0], "element 125, in the middle of a uchar4") {
			t.Errorf("equal chunks that split pixels gave %q", notices)
		}
		refused(t, func() { gpu.PipelineInto(want, make([]uint8, 4*n), 2, streams, nil) }, "same length", "[4]uint8")
		refused(t, func() { gpu.Pipeline([]string{}, nil, 2, streams, nil) }, "cannot hold a string")
	})
}

func TestBuffersShowTheirValuesWithoutWaiting(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		shows := func(b fmt.Stringer, want string) {
			t.Helper()
			if got := b.String(); !strings.Contains(got, want) {
				t.Errorf("got %q, want %q in it", got, want)
			}
		}
		xs := make([]float32, 100)
		gpu.Iota(xs)
		b, s := gpu.Upload(xs), gpu.NewStream()
		shows(b, "buffer of 100 float32 (400 B) on "+gpu.Current().Name()+": [0 1 2 3 4 5 … 96 97 98 99]")
		shows(b.Slice(3, 13), ": [3 4 5 6 7 8 9 10 11 12]")
		shows(gpu.Upload([][2]gpu.Half{{gpu.NewHalf(0.5)}}), ": [[0.5 0]]")
		gpu.Copy2D(b, 2, []float32{-1, -2}, 1, 1, 2)
		shows(b.Slice(1, 4), ": [1 -2 3]")
		shows(gpu.Upload(slices.Repeat([]int8{7}, 9<<20)), "7 … 7")
		shows(gpu.Alloc[[1000]int](1), "the elements are large")

		release := block(s)
		shows(b, "the device is busy")
		release()
		s.Sync()
		gpu.Time(func() { shows(b, "being timed") })
		if spans := gpu.Trace(func() { shows(b, "or traced") }).Spans(); len(spans) > 0 {
			t.Errorf("the trace has %v", spans)
		}
		s.Capture(func() { kernels.Scale(s, b, 2); shows(b, "being captured") })
		s.Callback(func() { shows(b, "busy") })
		s.Sync()

		if gpu.Current().Simulated() {
			fresh := gpu.Alloc[float32](4)
			fresh.Slice(1, 2).Upload([]float32{5})
			before := gpu.Now()
			equal(t, noticed(func() { shows(fresh, ": [? 5 ? ?] (? was never written)") }))
			if after := gpu.Now(); after != before {
				t.Errorf("showing took %v", after-before)
			}
			large := gpu.Upload(make([]float32, 1<<15))
			bench.Run("churn", func() { s.Launch(dataModule().Kernel("churn"), gpu.Cover(large.Len(), 32), large, 20_000) }, bench.Samples(1))
			gpu.Sync()
			shows(large, "only sampled")
		}
	})
}
