package simt

import (
	"fmt"
	"math"
	"sync"
	"testing"
)

// These are among the known answers that Philox's authors publish with Random123.
func TestRandIsPhilox(t *testing.T) {
	for _, c := range []struct {
		r    Rand
		want uint64
	}{
		{Rand{}, 0xe169c58d6627e8d5},
		{Rand{math.MaxUint64, math.MaxUint64, math.MaxUint64}, 0x41c83b0e408f276d},
	} {
		if got := c.r.Uint64(); got != c.want {
			t.Errorf("got %#x, want %#x", got, c.want)
		}
	}
}

func TestNormalVariatesHaveUnitDeviation(t *testing.T) {
	const n = 20000
	var sum, squares float64
	for stream := range n {
		r := NewRand(1, stream)
		x := float64(r.NormFloat32())
		sum, squares = sum+x, squares+x*x
	}
	if math.Abs(sum/n) > 0.03 || math.Abs(squares/n-1) > 0.04 {
		t.Errorf("mean %g, variance %g", sum/n, squares/n)
	}
}

func ExampleAtomicAdd() {
	var total int32
	var all sync.WaitGroup
	for range 100 {
		all.Go(func() { AtomicAdd(&total, 2) })
	}
	all.Wait()
	fmt.Println(AtomicCAS(&total, 200, 0), total)
	// Output: 200 0
}
