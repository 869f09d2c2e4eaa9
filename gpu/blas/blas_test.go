package blas_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/bench"
	"github.com/gpunb/gpunb/gpu/blas"
)

func ExampleMatMul() {
	a := gpu.Upload([]float32{1, 2, 3, 4, 5, 6})    // 2 by 3
	b := gpu.Upload([]float32{1, 0, 0, 1, 10, 100}) // 3 by 2
	c := gpu.Alloc[float32](2 * 2)
	blas.MatMul(gpu.DefaultStream(), c, a, b, 2, 3, 2)
	fmt.Println(c.Download())
	// Output: [31 302 64 605]
}

var seed = flag.Uint64("seed", 1, "draws the shapes of BenchmarkRoofline")

func timeOf[T blas.Float](m, k, n int) time.Duration {
	s, a, b, c := gpu.DefaultStream(), gpu.Alloc[T](m*k), gpu.Alloc[T](k*n), gpu.Alloc[T](m*n)
	for _, x := range []*gpu.Buffer[T]{a, b} {
		defer x.Free()
		x.Upload(make([]T, x.Len()))
	}
	defer c.Free()
	return bench.Run("", func() { blas.MatMul(s, c, a, b, m, k, n) }, bench.Samples(7)).Median()
}

// BenchmarkRoofline holds the simulated H100's times against a card's, for sides of 64 to 8,192 in steps of 64.
func BenchmarkRoofline(b *testing.B) {
	random := rand.New(rand.NewPCG(*seed, 0))
	side := func() int { return 64 * int(math.Round(math.Pow(128, random.Float64()))) }
	var errors []float64
	for range 20 {
		for i, time := range []func(m, k, n int) time.Duration{timeOf[float32], timeOf[float64], timeOf[gpu.Half]} {
			m, k, n := side(), side(), side()
			var took [2]float64
			for j, name := range []string{"cuda", "sim:h100"} {
				if _, err := gpu.Open(name); err != nil {
					b.Skip(err)
				}
				took[j] = time(m, k, n).Seconds() * 1e6
			}
			fmt.Printf("%s %d×%d×%d: %.1f µs on the card, %.1f simulated\n", []string{"float32", "float64", "half"}[i], m, k, n, took[0], took[1])
			errors = append(errors, max(took[0]/took[1], took[1]/took[0]))
		}
	}
	slices.Sort(errors)
	b.ReportMetric(errors[len(errors)/2], "median×")
	b.ReportMetric(errors[len(errors)-1], "worst×")
}
