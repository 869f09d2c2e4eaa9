package gpu_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gpunb/gpunb/gpu"
)

func ExampleConvert() {
	halves := gpu.Convert[gpu.Half]([]float32{1.5, 0.1, 2049})
	fmt.Println(halves, halves[0].Float32()*2)
	// Output: [1.5 0.099975586 2048] 3
}

func ExampleLoadNPY() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir) //nolint:errcheck // only tidying up
	path := filepath.Join(dir, "a.npy")

	gpu.SaveNPY(path, []float32{1, 2, 3, 4, 5, 6}, 2, 3)
	fmt.Println(gpu.NPYShape(path), gpu.LoadNPY[float32](path, -1, 3), gpu.LoadNPY[[3]float32](path))
	// Output: [2 3] [1 2 3 4 5 6] [[1 2 3] [4 5 6]]
}

func ExamplePipelineInto() {
	red := gpu.Compile(`__global__ void red(unsigned char *out, const uchar4 *in, int n) {
		int i = blockIdx.x * blockDim.x + threadIdx.x;
		if (i < n) out[i] = in[i].x;
	}`).Kernel("red")
	photo := gpu.Image([][3]uint8{{10, 0, 0}, {20, 0, 0}, {30, 0, 0}, {40, 0, 0}}, 2, 2)

	pixels, w, h := gpu.Pixels[[4]uint8](photo)
	rgba, grey := gpu.PinnedCopy(pixels), gpu.Pinned[uint8](w*h)
	gpu.PipelineInto(grey, rgba, 3, gpu.NewStreams(2), func(s *gpu.Stream, out *gpu.Buffer[uint8], in *gpu.Buffer[[4]uint8], _ int) {
		s.Launch(red, gpu.Cover(in.Len(), 256), out, in, in.Len())
	})
	fmt.Printf("%d %v\n", grey, gpu.Image(grey, w, h).Bounds())
	// Output: [10 20 30 40] (0,0)-(2,2)
}
