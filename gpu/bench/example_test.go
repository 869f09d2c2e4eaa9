package bench_test

import (
	"fmt"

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
