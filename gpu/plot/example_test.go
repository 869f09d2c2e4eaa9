package plot_test

import (
	"fmt"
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
