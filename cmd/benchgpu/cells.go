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

//go:embed products.txt
var productSource string

func execute(s *kernel.Supervisor, code string) (string, error) {
	var out strings.Builder
	reply := s.Execute(kernel.Request{Code: code, Output: func(o kernel.Output) { out.WriteString(o.Text) }})
	if reply.Error != nil {
		return "", fmt.Errorf("%w\nin the cell:\n%s", reply.Error, code)
	}
	return out.String(), nil
}

// An edit is a kernel's cell, and the arguments of a launch that stores its VALUE in x[0].
type edit struct{ figure, cell, launch string }

var cudaEdit = edit{"edit_ms", "%%cuda\n__global__ void edited(float *x) { x[threadIdx.x] = VALUE; }", "edited, gpu.Grid(1, 32), x"}

func cudaCells(source string) []string {
	return strings.Split("%%cuda\n"+kernelSource+"----\n"+source, "----\n")
}

// runCells runs cells in a real kernel, and then times each edit so many times.
func runCells(device string, cells []string, times int, edits ...edit) (string, error) {
	s, err := kernel.Start(kernel.Options{Device: device})
	if err != nil {
		return "", err
	}
	defer func() { _ = s.Close() }()
	var all strings.Builder
	for _, code := range cells {
		out, err := execute(s, code)
		if err != nil {
			return "", err
		}
		all.WriteString(out)
	}
	for _, e := range edits {
		var ms []float64
		for range times {
			// The value is new each time, so that no cache can have the kernel.
			value, start := fmt.Sprint(time.Now().UnixMicro()%1e7), time.Now()
			if _, err := execute(s, strings.Replace(e.cell, "VALUE", value, 1)); err != nil {
				return "", err
			}
			out, err := execute(s, "x := gpu.Alloc[float32](256)\ns.Launch("+e.launch+")\nfmt.Print(int(x.Download()[0]))")
			if err != nil || out != value {
				return "", fmt.Errorf("the edited kernel gave %q, not %s: %w", out, value, err)
			}
			ms = append(ms, time.Since(start).Seconds()*1e3)
		}
		fmt.Fprintln(&all, e.figure, median(ms))
	}
	return all.String(), nil
}
