package gpu

import (
	"math"
	"runtime"
	"slices"
	"testing"
)

func TestFillAndIotaReachEveryElement(t *testing.T) {
	for _, n := range []int{0, 1, 2049, 1<<17 + 3} {
		xs := make([]int32, n+1)
		Iota(xs[:n])
		for i, x := range xs[:n] {
			if int(x) != i {
				t.Fatalf("Iota of %d: element %d is %d", n, i, x)
			}
		}
		if Fill(xs[:n], -7); !slices.Equal(xs, append(slices.Repeat([]int32{-7}, n), 0)) {
			t.Errorf("Fill of %d missed an element, or wrote past the end", n)
		}
	}
}

func TestRandomDependsOnlyOnTheSeed(t *testing.T) {
	const n = 1 << 18
	a, b := make([]float32, n), make([]float32, n)
	Random(a, 5)
	before := runtime.GOMAXPROCS(3)
	Random(b, 5)
	runtime.GOMAXPROCS(before)
	sum := 0.0
	for _, x := range a {
		sum += float64(x)
	}
	if !slices.Equal(a, b) || slices.Min(a) < 0 || slices.Max(a) >= 1 || math.Abs(sum/n-0.5) > 0.01 {
		t.Errorf("equal: %v, range %v to %v, mean %v", slices.Equal(a, b), slices.Min(a), slices.Max(a), sum/n)
	}
	Random(a)
	if Random(b); slices.Equal(a, b) {
		t.Error("two calls without a seed gave the same values")
	}
	// Seed 0 starts SplitMix64 from 0, whose first outputs are well known.
	words := make([]uint64, 3)
	if Random(words, 0); words[1] != 0xe220a8397b1dcdaf || words[2] != 0x6e789e6aa1b965f4 {
		t.Errorf("got %#x", words)
	}
}

func TestMaxDiff(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for i, test := range []struct{ got, want float64 }{
		{MaxDiff([]float64{}, nil), 0},
		{MaxDiff([]float64{1, -2}, []float64{1.5, 1}), 3},
		{MaxDiff([]float64{nan, inf}, []float64{nan, inf}), 0},
		{MaxDiff([]float64{nan, 1}, []float64{0, 9}), inf},
		{MaxDiff([]uint8{0}, []uint8{255}), 255},
		{MaxDiff([]int8{-128}, []int8{127}), 255},
		{MaxDiff([]int64{1 << 62}, []int64{1<<62 + 1}), 1},
		{MaxDiff(make([]int, 1<<18), append(make([]int, 1<<18-1), 4)), 4},
	} {
		if test.got != test.want {
			t.Errorf("case %d: got %v, want %v", i, test.got, test.want)
		}
	}
	if Try(func() { MaxDiff([]int{1}, nil) }) == nil {
		t.Error("unequal lengths were accepted")
	}
}
