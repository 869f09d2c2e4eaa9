package kernels_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/kernels"
)

// These tests run on the device that GPUNB_DEVICE names. Their data are small whole
// numbers, so that floating-point results are exact in any order.

func numbers(n int, seed uint64) []float32 {
	raw, xs := make([]uint8, n), make([]float32, n)
	gpu.Random(raw, seed)
	for i, r := range raw {
		xs[i] = float32(r%16) - 7
	}
	return xs
}

func table[T any](n int, f func(i int) T) []T {
	xs := make([]T, n)
	for i := range xs {
		xs[i] = f(i)
	}
	return xs
}

func same[T comparable](t *testing.T, what string, got *gpu.Buffer[T], want []T) {
	t.Helper()
	for i, v := range got.Download() {
		if v != want[i] {
			t.Errorf("%s of %d: element %d is %v, want %v", what, len(want), i, v, want[i])
			return
		}
	}
}

func total(xs []float32) (sum float32) {
	for _, x := range xs {
		sum += x
	}
	return sum
}

func TestVectors(t *testing.T) {
	s := gpu.NewStream()
	for _, n := range []int{0, 1, 255, 257, 300_001} {
		a, b := numbers(n, 1), numbers(n, 2)
		for name, c := range map[string]struct {
			launch func(x, y *gpu.Buffer[float32])
			want   func(i int) float32
		}{
			"Scale":     {func(x, _ *gpu.Buffer[float32]) { kernels.Scale(s, x, 3) }, func(i int) float32 { return 3 * a[i] }},
			"BusyScale": {func(x, _ *gpu.Buffer[float32]) { kernels.BusyScale(s, x, 3, time.Microsecond) }, func(i int) float32 { return 3 * a[i] }},
			"Saxpy":     {func(x, y *gpu.Buffer[float32]) { kernels.Saxpy(s, x, y, 2) }, func(i int) float32 { return 2*b[i] + a[i] }},
			"Add":       {func(x, y *gpu.Buffer[float32]) { kernels.Add(s, x, x, y) }, func(i int) float32 { return a[i] + b[i] }},
			"Increment": {func(x, _ *gpu.Buffer[float32]) { kernels.Increment(s, x, 9) }, func(i int) float32 { return a[i] + 9 }},
		} {
			x := gpu.Upload(a)
			c.launch(x, gpu.Upload(b))
			same(t, name, x, table(n, c.want))
		}

		sum := gpu.Upload([]float32{99})
		kernels.Sum(s, sum, gpu.Upload(a))
		same(t, "Sum", sum, []float32{total(a)})

		data, want := make([]byte, n), make([]uint32, 256)
		gpu.Random(data, 3)
		for _, v := range data {
			want[v]++
		}
		bins := gpu.Upload(slices.Repeat([]uint32{99}, 256))
		kernels.Histogram(s, bins, gpu.Upload(data))
		same(t, "Histogram", bins, want)
	}
}

func TestMatrices(t *testing.T) {
	s := gpu.NewStream()
	for _, size := range [][3]int{{1, 1, 1}, {32, 16, 64}, {33, 70, 17}, {3, 1000, 2}} {
		m, k, n := size[0], size[1], size[2]
		a, b := numbers(m*k, 1), numbers(k*n, 2)

		turned := gpu.Alloc[float32](m * k)
		kernels.Transpose(s, turned, gpu.Upload(a), m, k)
		same(t, "Transpose", turned, table(m*k, func(i int) float32 { return a[i%m*k+i/m] }))

		c := gpu.Alloc[float32](m * n)
		kernels.MatMul(s, c, gpu.Upload(a), gpu.Upload(b), m, k, n)
		same(t, "MatMul", c, table(m*n, func(i int) float32 {
			return total(table(k, func(j int) float32 { return a[i/n*k+j] * b[j*n+i%n] }))
		}))

		sums := gpu.Alloc[float32](m)
		kernels.SegmentedSum(s, sums, gpu.Upload(a))
		same(t, "SegmentedSum", sums, table(m, func(i int) float32 { return total(a[i*k:][:k]) }))
	}
}

func TestCircuitOnCPUIsAHalfAdder(t *testing.T) {
	got := kernels.CircuitOnCPU([]uint32{0b1100, 0b1010}, []kernels.Gate{{A: 0, B: 1, Table: 0b0110}, {A: 2, B: 1, Table: 0b1000}}, 2)
	if want := []uint32{0b0110, 0b1000}; !slices.Equal(got, want) {
		t.Errorf("got %04b, want %04b", got, want)
	}
}

func TestCircuitFormsAgree(t *testing.T) {
	s := gpu.NewStream()
	for _, size := range [][3]int{{2, 1, 1}, {100, 200, 3}, {1500, 7, 2}} {
		width, layers, rows := size[0], size[1], size[2]
		circuit, in := kernels.RandomCircuit(width, layers, 1), make([]uint32, width*rows)
		circuit[0].B += uint32(width)
		gpu.Random(in, 2)
		want := kernels.CircuitOnCPU(in, circuit, width)
		if distinct := len(slices.Compact(slices.Sorted(slices.Values(want)))); distinct < len(want)/2 {
			t.Errorf("%v: only %d different outputs, which would hide mistakes", size, distinct)
		}

		gates, a, b := gpu.Upload(circuit), gpu.Upload(in), gpu.Alloc[uint32](len(in))
		kernels.Circuit(s, b, a, gates, width)
		same(t, "Circuit", b, want)
		for l := range layers {
			kernels.CircuitLayer(s, b, a, gates.Slice(l*width, (l+1)*width))
			a, b = b, a
		}
		same(t, "CircuitLayer", a, want)
	}
}

// Events give the device's own time, which is modelled on the simulator.
func TestBusyKernelsTakeTheirTime(t *testing.T) {
	const d = 20 * time.Millisecond
	kernels.Load()
	streams, x := gpu.NewStreams(2), gpu.Alloc[float32](1<<20)
	for name, c := range map[string]struct {
		launch func(s *gpu.Stream, i int)
		want   time.Duration
	}{
		"Busy runs side by side": {func(s *gpu.Stream, _ int) { kernels.Busy(s, d) }, d},
		"BusyScale takes turns":  {func(s *gpu.Stream, i int) { kernels.BusyScale(s, x.Slice(i<<19, (i+1)<<19), 1, d) }, 2 * d},
		"Empty":                  {func(s *gpu.Stream, _ int) { kernels.Empty(s) }, 0},
	} {
		start := gpu.DefaultStream().Record()
		for i, s := range streams {
			c.launch(s, i)
		}
		end := gpu.DefaultStream().Record()
		end.Sync()
		if got := end.Since(start); (got - c.want).Abs() > d/20 {
			t.Errorf("%s: two launches took %v, want %v", name, got, c.want)
		}
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	s, x, y := gpu.NewStream(), gpu.Alloc[float32](6), gpu.Alloc[float32](4)
	words := gpu.Alloc[uint32](6)
	for want, f := range map[string]func(){
		"is negative":                func() { kernels.Busy(s, -1) },
		"y has 4 elements":           func() { kernels.Saxpy(s, y, x, 1) },
		"6, 6 and 4":                 func() { kernels.Add(s, x, x, y) },
		"it must have one":           func() { kernels.Sum(s, y, x) },
		"don't make 4 equal":         func() { kernels.SegmentedSum(s, y, x) },
		"dst has 4 elements":         func() { kernels.Transpose(s, y, x, 2, 3) },
		"cannot work in place":       func() { kernels.MatMul(s, y, y, y, 2, 2, 2) },
		"it must have 256":           func() { kernels.Histogram(s, words, gpu.Alloc[byte](1)) },
		"don't make rows of width 4": func() { kernels.Circuit(s, words, words, gpu.Alloc[kernels.Gate](4), 4) },
	} {
		if err := gpu.Try(f); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestNVRTCCompilesThem(t *testing.T) {
	var ptx string
	if err := gpu.Try(func() { ptx = kernels.Kernel("busy").PTX() }); err != nil {
		if os.Getenv("CI") == "true" || os.Getenv("CUDA_HOME") != "" || !gpu.Current().Simulated() {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	if got, want := strings.Count(ptx, ".entry _Z")-strings.Count(ptx, ".entry _Z13__gpunb"), strings.Count(kernels.Source(), "__global__"); got != want {
		t.Errorf("%d kernels in the PTX, want %d", got, want)
	}
}
