package plot_test

import (
	"fmt"
	"math"
	"time"

	"github.com/gpunb/gpunb/gpu/plot"
)

func ExampleLine() {
	chunks := []int{1, 2, 4}
	times := []time.Duration{12 * time.Millisecond, 8 * time.Millisecond, 6 * time.Millisecond}
	chart := plot.Line("pipeline", chunks, times).XLabel("chunks").LogX().Title("Overlap").Simulated(true)
	fmt.Println(chart) // a notebook shows the picture
	// Output:
	// Overlap (simulated)
	//   pipeline: 3 points, from 6 ms to 12 ms
}

func ExampleBar() {
	fmt.Println(plot.Bar("buffer", []string{"input", "output"}, []int{16 << 20, 4096}).YUnit(plot.Bytes).Simulated(false))
	// Output:
	// Chart
	//   buffer: input 16 MiB, output 4 KiB
}

func ExampleField() {
	u := []float32{0, 1, 2, 3, 4, float32(math.NaN())} // as a buffer's Download gives it
	fmt.Println(plot.Field("temperature", u, 3))
	// Output:
	// Chart
	//   temperature: 3 by 2 cells, from 0 to 4, 1 NaN or Inf
}

func ExampleRow() {
	chunks := []int{1, 2, 4}
	times := plot.Line("time", chunks, []time.Duration{12e6, 8e6, 6e6}).YRange(0, 15*time.Millisecond).Title("Overlap")
	sizes := plot.Bar("chunk", chunks, []int{4096, 2048, 1024}).YUnit(plot.Bytes).Title("Sizes")
	figure := plot.Row(times.Simulated(true), sizes.Simulated(false)).Size(480, 180).FontSize(9)
	fmt.Println(figure) // figure.Save("overlap.pdf") writes it
	// Output:
	// Figure of 2
	// Overlap (simulated)
	//   time: 3 points, from 6 ms to 12 ms
	// Sizes
	//   chunk: 1 4 KiB, 2 2 KiB, 4 1 KiB
}
