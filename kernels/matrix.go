package kernels

import "github.com/gpunb/gpunb/gpu"

func requireMatrix(op, name string, x *gpu.Buffer[float32], rows, columns int) {
	require(rows > 0 && columns > 0 && x.Len()%rows == 0 && x.Len()/rows == columns,
		op, "%s has %d elements, so it is no matrix of %d rows and %d columns", name, x.Len(), rows, columns)
}

// Transpose sets dst to the transpose of src, which has the given rows and columns.
// Both are in row-major order, and must not overlap.
func Transpose(s *gpu.Stream, dst, src *gpu.Buffer[float32], rows, columns int) {
	requireMatrix("Transpose", "src", src, rows, columns)
	requireMatrix("Transpose", "dst", dst, columns, rows)
	require(dst != src, "Transpose", "dst and src are the same buffer; it cannot work in place")
	s.Launch(Kernel("transpose"), gpu.Grid2D(ceil(rows, 32)*ceil(columns, 32), 1, 32, 8), dst, src, rows, columns)
}

// MatMul sets c (m by n) to the product of a (m by k) and b (k by n), in tiles
// that pass through shared memory. All are in row-major order, and c must not overlap the others.
func MatMul(s *gpu.Stream, c, a, b *gpu.Buffer[float32], m, k, n int) {
	requireMatrix("MatMul", "a", a, m, k)
	requireMatrix("MatMul", "b", b, k, n)
	requireMatrix("MatMul", "c", c, m, n)
	require(c != a && c != b, "MatMul", "c is also a factor; it cannot work in place")
	s.Launch(Kernel("matmul"), gpu.Grid2D(ceil(m, 16)*ceil(n, 16), 1, 16, 16), c, a, b, m, k, n)
}
