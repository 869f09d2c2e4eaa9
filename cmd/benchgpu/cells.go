package main

import (
	_ "embed"
	"fmt"
	"strings"
	"time"

	"github.com/gpunb/gpunb/kernel"
)

//go:embed peers/kernels.cu
var kernelSource string

//go:embed cells.txt
var cellSource string

func execute(s *kernel.Supervisor, code string) (string, error) {
	var out strings.Builder
	reply := s.Execute(kernel.Request{Code: code, Output: func(o kernel.Output) { out.WriteString(o.Text) }})
	if reply.Error != nil {
		return "", fmt.Errorf("%w\nin the cell:\n%s", reply.Error, code)
	}
	return out.String(), nil
}

// runCells runs cells.txt in a real kernel, and then times edits of a kernel.
func runCells() (string, error) {
	s, err := kernel.Start(kernel.Options{Device: "cuda"})
	if err != nil {
		return "", err
	}
	defer func() { _ = s.Close() }()
	var all strings.Builder
	for _, code := range append([]string{"%%cuda\n" + kernelSource}, strings.Split(cellSource, "----\n")...) {
		out, err := execute(s, code)
		if err != nil {
			return "", err
		}
		all.WriteString(out)
	}
	var ms []float64
	for range 7 {
		// The value is new each time, so that no cache can have the kernel.
		value, start := time.Now().UnixMicro()%1e6, time.Now()
		if _, err := execute(s, fmt.Sprintf("%%%%cuda\n__global__ void edited(float *x) { x[threadIdx.x] = %d; }", value)); err != nil {
			return "", err
		}
		out, err := execute(s, "x := gpu.Alloc[float32](32)\ns.Launch(edited, gpu.Grid(1, 32), x)\nfmt.Print(int(x.Download()[0]))")
		if err != nil || out != fmt.Sprint(value) {
			return "", fmt.Errorf("the edited kernel gave %q, not %d: %w", out, value, err)
		}
		ms = append(ms, time.Since(start).Seconds()*1e3)
	}
	return all.String() + fmt.Sprintln("edit_ms", median(ms)), nil
}
