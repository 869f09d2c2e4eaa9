package main

import (
	"fmt"
	"testing"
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
		var us []float64
		burst := func() {
			for i := range launches {
				s.Launch(touch, gpu.Grid(1, 32), a, b, float32(i), i)
			}
		}
		for range 22 {
			gpu.Sync()
			start := time.Now()
			burst()
			us = append(us, float64(time.Since(start))/1e3/launches)
		}
		fmt.Println("launch_us", median(us[1:]))
		fmt.Println("allocations", testing.AllocsPerRun(5, burst)/launches)
	})
}
