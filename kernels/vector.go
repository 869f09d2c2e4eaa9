package kernels

import "github.com/gpunb/gpunb/gpu"

// Scale multiplies each element of x by a factor.
func Scale(s *gpu.Stream, x *gpu.Buffer[float32], by float32) {
	s.Launch(Kernel("scale"), cover(x.Len()), x, x.Len(), by)
}

// Saxpy sets each y[i] to a*x[i] + y[i].
func Saxpy(s *gpu.Stream, y, x *gpu.Buffer[float32], a float32) {
	require(x.Len() == y.Len(), "Saxpy", "y has %d elements and x has %d; they must be equal", y.Len(), x.Len())
	s.Launch(Kernel("saxpy"), cover(x.Len()), y, x, x.Len(), a)
}

// Add sets each sum[i] to a[i] + b[i]. The sum may be a or b.
func Add(s *gpu.Stream, sum, a, b *gpu.Buffer[float32]) {
	n := sum.Len()
	require(a.Len() == n && b.Len() == n, "Add", "sum, a and b have %d, %d and %d elements; they must be equal", n, a.Len(), b.Len())
	s.Launch(Kernel("add"), cover(n), sum, a, b, n)
}

// Increment adds 1 to each element of x so many times, by one multiply-add each
// time. Its arithmetic grows with times while its memory traffic doesn't. The
// simulator really does that arithmetic: for a long kernel, BusyScale is quicker there.
func Increment(s *gpu.Stream, x *gpu.Buffer[float32], times int) {
	require(times >= 0, "Increment", "times is %d; it must not be negative", times)
	s.Launch(Kernel("iterate"), cover(x.Len()), x, x.Len(), 1, 1, times)
}
