package kernels_test

import (
	"fmt"
	"time"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/kernels"
)

func Example() {
	s := gpu.NewStream()
	x, total := gpu.Upload([]float32{1, 2, 3}), gpu.Alloc[float32](1)
	kernels.BusyScale(s, x, 10, 2*time.Millisecond)
	kernels.Sum(s, total, x)
	fmt.Println(x.Download(), total.Download())
	// Output: [10 20 30] [60]
}

func ExampleKernel() {
	x := gpu.Mapped[float32](3)
	gpu.Iota(x)
	gpu.Launch(kernels.Kernel("scale"), gpu.Grid(1, 32), x, len(x), 2)
	gpu.Sync()
	fmt.Println(x)
	// Output: [0 2 4]
}
