package picture

import "math"

// Step returns the smallest step of 1, 2 or 5 times a power of ten that covers
// length in at most n steps.
func Step(length float64, n int) float64 {
	least := length / float64(n)
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, m := range []float64{1, 2, 5} {
		if m*power >= least*(1-1e-9) {
			return m * power
		}
	}
	return 10 * power
}
