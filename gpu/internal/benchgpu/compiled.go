package main

import (
	"fmt"
	"runtime"
	"time"

	"github.com/gpunb/gpunb/gpu"
)

// runCompiled launches from compiled Go, as peers/native.cu does from C++.
func runCompiled() error {
	if _, err := gpu.Open("cuda"); err != nil {
		return err
	}
	return gpu.Try(func() {
		const launches = 500
		touch, s := gpu.Compile(kernelSource).Kernel("touch"), gpu.NewStreams(16)[0]
		a, b := gpu.Alloc[float32](1), gpu.Alloc[float32](1)
		var us, allocations []float64
		for range 22 {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			gpu.Sync()
			start := time.Now()
			for i := range launches {
				s.Launch(touch, gpu.Grid(1, 32), a, b, float32(i), i)
			}
			took := time.Since(start)
			runtime.ReadMemStats(&after)
			us, allocations = append(us, float64(took)/1e3/launches), append(allocations, float64(after.Mallocs-before.Mallocs)/launches)
		}
		fmt.Println("launch_us", median(us[1:]))
		fmt.Println("allocations", median(allocations[1:]))
	})
}
