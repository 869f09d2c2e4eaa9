package stats

import "testing"

func TestMedian(t *testing.T) {
	for want, values := range map[int][]int{-1: nil, 7: {7}, 2: {9, 1, 2}, 3: {4, 1, 3, 2}} {
		if got := Median(values, -1); got != want {
			t.Errorf("of %v: got %d, want %d", values, got, want)
		}
	}
}
