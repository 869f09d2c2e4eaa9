// Package cudac translates the kernels of a Go cell to CUDA C, with all that they call.
//
// It works from the typed syntax tree, so the C has Go's shape and, by #line, Go's lines. This
//
//	func row(t simt.Thread, sums, a []int32, n int) {
//		for k := range n {
//			sums[t.Global.X] += a[t.Global.X*n+k]
//		}
//	}
//
// becomes, in outline,
//
//	GO_FUNC void row(Thread t, Slice<int32> sums, Slice<int32> a, int64 n) {
//	  for (int64 k = 0; k < n; k++) {
//	    { auto &place = sums[t.Global.X]; place = int32(wrap(place) + a[int64(wrap(t.Global.X) * n + k)]); }
//	  }
//	}
//	__global__ void row(int32 *sums, const int32 *a, int64 n, int64 sums_len, int64 a_len) { … }
//
// The header gpunb/go.h supplies Slice, wrap and the like. A generic function is written once for
// each list of type arguments, and a function literal is a lambda.
//
// What C++ would do otherwise than Go is dealt with where it arises: names in names.go, overflow in
// operator.go, the order of calls in call.go. Go also keeps a variable alive for as long as
// something points to it, and a device has no heap. So flow.go follows each kernel's pointers,
// and refuses one that outlives its variable. It also learns which buffers are only read.
//
// Whatever cannot be translated is refused, by a panic that [Translate] turns into an error.
package cudac
