package gpu_test

import (
	"fmt"

	"github.com/gpunb/gpunb/gpu"
)

const scaleSource = `
__global__ void scale(float *x, int n, float by) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= by;
}`

// Each stream uploads, scales and downloads its own chunk, so copies overlap kernels.
func Example() {
	const n, chunks = 1 << 16, 4
	scale := gpu.Compile(scaleSource).Kernel("scale")
	host, dev := gpu.Pinned[float32](n), gpu.Alloc[float32](n)
	gpu.Fill(host, 1)
	streams := gpu.NewStreams(chunks)
	t := gpu.Trace(func() {
		for c, s := range streams {
			lo, hi := c*n/chunks, (c+1)*n/chunks
			s.CopyAsync(dev.Slice(lo, hi), host[lo:hi])
			s.Launch(scale, gpu.Cover(hi-lo, 256), dev.Slice(lo, hi), hi-lo, 2.0)
			s.CopyAsync(host[lo:hi], dev.Slice(lo, hi))
		}
	})
	fmt.Println(host[0], host[n-1], len(t.Spans()))
	// Output: 2 2 12
}

func ExampleTry() {
	fmt.Println(gpu.Try(func() { gpu.Copy(gpu.Alloc[float32](3), []float32{1, 2}) }))
	// Output: gpu: Copy: the source has 2 elements and the destination 3; slice the longer one to the same length (CUDA_ERROR_INVALID_VALUE)
}

func ExampleStream_Capture() {
	scale, s, x := gpu.Compile(scaleSource).Kernel("scale"), gpu.NewStream(), gpu.Upload([]float32{1})
	twice := s.Capture(func() {
		s.Launch(scale, gpu.Grid(1, 1), x, 1, 2)
		s.Launch(scale, gpu.Grid(1, 1), x, 1, 5)
	})
	for range 3 {
		s.Replay(twice)
	}
	fmt.Println(twice, x.Download())
	// Output: graph of 2 nodes [1000]
}

func ExamplePipeline() {
	scale, xs := gpu.Compile(scaleSource).Kernel("scale"), gpu.Pinned[float32](7)
	gpu.Iota(xs)
	gpu.Pipeline(xs, xs, 3, gpu.NewStreams(2), func(s *gpu.Stream, chunk *gpu.Buffer[float32], _ int) {
		s.Launch(scale, gpu.Cover(chunk.Len(), 256), chunk, chunk.Len(), 10)
	})
	fmt.Println(xs)
	// Output: [0 10 20 30 40 50 60]
}

func ExampleCover() {
	fmt.Println(gpu.Cover(1000, 256), gpu.Cover2D(100, 32, 16, 16).Shared(1024))
	// Output: <<<4, 256>>> <<<7×2, 16×16, 1024>>>
}
