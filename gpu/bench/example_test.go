package bench_test

import (
	"fmt"
	"slices"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/bench"
)

func ExampleCompare() {
	const n = 8 << 20
	dev, pinned, pageable := gpu.Alloc[byte](n), gpu.Pinned[byte](n), make([]byte, n)
	a := bench.Run("pinned", func() { gpu.Copy(dev, pinned) })
	b := bench.Run("pageable", func() { gpu.Copy(dev, pageable) })
	fmt.Println(bench.Compare(a, b).Verdict)
	// Output: faster
}

func ExampleSweep() {
	const n = 1 << 20
	s, dev, host := gpu.NewStream(), gpu.Alloc[byte](n), gpu.Pinned[byte](n)
	table := bench.Sweep("upload", bench.Over("pieces", 1, 16, 64), func(pieces int) {
		for lo, size := 0, n/pieces; lo < n; lo += size {
			s.CopyAsync(dev.Slice(lo, lo+size), host[lo:lo+size])
		}
	})
	fmt.Println(table.Best().Name) // a notebook shows the table as a chart
	// Output: upload/pieces=1
}

func ExampleTune() {
	const n = 1000
	fill := gpu.Compile(`
		#define EACH 1
		__global__ void fill(int *x) { for (int j = 0; j < EACH; j++) x[(blockIdx.x * blockDim.x + threadIdx.x) * EACH + j] = 7; }`).Kernel("fill")
	x := gpu.Alloc[int32](n)
	axes := []bench.Axis{bench.Over("block", 100, 250), bench.Over("EACH", 1, 4).AsDefine()}
	tuned := bench.Tune(fill, axes, func(c bench.Candidate) {
		block := c.Get("block")
		gpu.Launch(c.Kernel, gpu.Grid(n/block/c.Get("EACH"), block), x)
	}, bench.Expect(x, slices.Repeat([]int32{7}, n), 0))
	fmt.Println(len(tuned.Table.Results), "work;", tuned.Table.Failures[0].At, "leaves some out")
	// Output: 3 work; [100 4] leaves some out
}
