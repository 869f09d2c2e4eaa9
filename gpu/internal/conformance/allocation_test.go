//go:build !race

package conformance

import (
	"testing"

	"github.com/gpunb/gpunb/gpu"
)

func TestLaunchDoesNotAllocate(t *testing.T) {
	use(t, "cuda")
	s, k, x, n := gpu.NewStream(), kernel("scale"), gpu.Alloc[float32](4096), 1000
	if allocations := testing.AllocsPerRun(100, func() {
		n++
		s.Launch(k, gpu.Cover(n, 256), x.Slice(0, n), n, float32(n))
		s.Launch(k, gpu.Cover(n, 256), x.Slice(0, n), int64(n), n) // these take the full path
	}); allocations != 0 {
		t.Errorf("%v allocations a launch", allocations)
	}
	s.Sync()
}
