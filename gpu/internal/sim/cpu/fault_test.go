package cpu

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

var expectation = regexp.MustCompile(`^(?:KERNEL\((\w+)\))?.*?(?://! (?:([a-z]\w*) )?(\d+) (\d+) (.*))?\n$`)

func TestFaults(t *testing.T) {
	text := readSource(t, "faults.cu")
	spelled := regexp.MustCompile(`(?m)^KERNEL\((\w+)\)`).ReplaceAllString(text, "__global__ void $1(int *x, int *y, int *freed)")
	for _, workers := range []int{1, 2} {
		r, kernel, line, tried := newRig(t, spelled, workers), "", 0, 0
		for text := range strings.Lines(text) {
			line++
			m := expectation.FindStringSubmatch(text)
			if kernel = cmp.Or(m[1], m[2], kernel); m[3] == "" {
				continue
			}
			if tried++; kernel == "byZero" && runtime.GOARCH == "arm64" || kernel == "waitsForLaterBlock" && workers > 1 {
				continue // arm64 divides by zero as a card does; the long wait is tried once
			}
			x, _ := r.ints(100)
			y, _ := r.ints(100)
			freed, _ := r.Alloc(400, "old")
			if err := r.Free(freed); err != nil {
				t.Fatal(err)
			}
			l := r.launch(kernel, 2, 64, x, y, freed)
			l.Shared = 256
			var f *Fault
			if _, err := r.Run(l, nil); !errors.As(err, &f) {
				t.Errorf("%s: got %v, want a fault", kernel, err)
				continue
			}
			start := fmt.Sprintf("kernel %s at In[3]:%d, block (%s,0,0), thread (%s,0,0): ", kernel, line, m[3], m[4])
			for _, part := range append(strings.Split(m[5], " | "), start) {
				if !strings.Contains(f.Message, part) {
					t.Errorf("got  %s\nwant %s", f.Message, part)
				}
			}
		}
		if tried != len(r.module.Kernels) {
			t.Errorf("tried %d of %d kernels", tried, len(r.module.Kernels))
		}
	}
}

func TestFaultHasCoordinatesAndBuffer(t *testing.T) {
	r := newRig(t, "\n__global__ void k(int *out) {\n  out[blockIdx.z * blockIdx.y * threadIdx.y * threadIdx.z] = 1;\n}", 1)
	addr, _ := r.Alloc(4*12, "the buffer from In[2]:1")
	l := r.launch("k", 1, 1, addr)
	l.Grid, l.Block = [3]int{2, 2, 3}, [3]int{5, 4, 3}
	_, err := r.Run(l, nil)
	want := Fault{Kind: IllegalAddress, Kernel: "k", File: "In[3]", Line: 3, Block: [3]int{0, 1, 2}, Thread: [3]int{0, 3, 2}, Buffer: "out (the buffer from In[2]:1)", OnCard: true}
	var f *Fault
	if errors.As(err, &f) {
		want.Message, want.Source = f.Message, "out[blockIdx.z * blockIdx.y * threadIdx.y * threadIdx.z] = 1;"
	}
	if f == nil || *f != want {
		t.Errorf("got %#v", err)
	}
}
