package kernels

import (
	"time"

	"github.com/gpunb/gpunb/gpu"
)

// Empty launches one thread that does nothing: the cost of a launch alone.
func Empty(s *gpu.Stream) { s.Launch(Kernel("empty"), gpu.Grid(1, 1)) }

// Busy launches one thread that ends after d. It leaves the rest of the device
// free, so those in different streams run side by side. On the simulator it takes
// almost no real time, however long d is.
func Busy(s *gpu.Stream, d time.Duration) {
	require(d >= 0, "Busy", "the duration %v is negative", d)
	s.Launch(Kernel("busy"), gpu.Grid(1, 1), d.Nanoseconds())
}

// BusyScale multiplies x by a factor, and takes d or as long as that needs. It
// stands for a pipeline's stage of a chosen length, with a result to check. It
// fills the device as a large kernel does, so those in different streams take turns.
func BusyScale(s *gpu.Stream, x *gpu.Buffer[float32], by float32, d time.Duration) {
	require(d >= 0, "BusyScale", "the duration %v is negative", d)
	blocks := fullDevice()
	_, each := split(x.Len(), blocks, 1)
	s.Launch(Kernel("busy_scale"), gpu.Grid(blocks, threads), x, x.Len(), each, by, d.Nanoseconds())
}
