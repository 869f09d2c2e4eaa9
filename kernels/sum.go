package kernels

import "github.com/gpunb/gpunb/gpu"

// Sum sets the one element of total to the sum of x. It queues a memset before its
// launch. On a card the blocks add their parts in any order, so the last digits may vary.
func Sum(s *gpu.Stream, total, x *gpu.Buffer[float32]) {
	require(total.Len() == 1, "Sum", "total has %d elements; it must have one, as total.Slice(0, 1) does", total.Len())
	shape, each := split(x.Len(), fullDevice(), 8)
	k := Kernel("sum")
	s.Memset(total, 0)
	s.Launch(k, shape, total, x, x.Len(), each)
}

// SegmentedSum cuts x into as many equal parts as sums has elements, and sets each to its part's sum.
func SegmentedSum(s *gpu.Stream, sums, x *gpu.Buffer[float32]) {
	n := sums.Len()
	require(n > 0 && x.Len()%n == 0, "SegmentedSum", "the %d elements of x don't make %d equal segments", x.Len(), n)
	s.Launch(Kernel("segmented_sum"), gpu.Grid(n, threads), sums, x, x.Len()/n)
}
