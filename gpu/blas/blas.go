// Package blas multiplies matrices with cuBLAS, as a baseline for kernels of your own.
//
// The library is loaded on first use, so building needs nothing from NVIDIA. On the
// simulator the host computes the product, and a roofline gives its time.
package blas

import (
	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/internal/bridge"
	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// Float is the types that matrices can hold.
type Float interface {
	float32 | float64 | gpu.Half | gpu.BFloat16
}

// MatMul sets c (m by n) to the product of a (m by k) and b (k by n). All are in
// row-major order, and c must not overlap the others. Like a launch, it queues the
// work and returns at once, and it can be traced and captured. The first call loads
// cuBLAS, and the first with each type and size may wait for the device.
//
// Products of 16-bit floats are added up as float32. Those of float32 keep all their
// bits: TF32 is not used. Wrong arguments make it panic with a [*gpu.Error].
func MatMul[T Float](s *gpu.Stream, c, a, b *gpu.Buffer[T], m, k, n int) {
	of := driver.Float32
	switch any(*new(T)).(type) {
	case float64:
		of = driver.Float64
	case gpu.Half:
		of = driver.Half
	case gpu.BFloat16:
		of = driver.BFloat16
	}
	gpu.Internals(bridge.Key{}).MatMul(s, of, c, a, b, m, k, n)
}
