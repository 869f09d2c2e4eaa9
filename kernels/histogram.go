package kernels

import "github.com/gpunb/gpunb/gpu"

// Histogram sets each of 256 bins to how often its index occurs in data. It queues a memset before its launch.
func Histogram(s *gpu.Stream, bins *gpu.Buffer[uint32], data *gpu.Buffer[byte]) {
	require(bins.Len() == 256, "Histogram", "bins has %d elements; it must have 256", bins.Len())
	shape, each := split(data.Len(), fullDevice(), 16)
	k := Kernel("histogram")
	s.Memset(bins, 0)
	s.Launch(k, shape, bins, data, data.Len(), each)
}
