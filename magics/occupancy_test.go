package magics

import (
	"slices"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu"
)

func TestGoExpressions(t *testing.T) {
	for line, want := range map[string][]string{
		"":                            nil,
		"scale":                       {"scale"},
		"scale\t128   4096":           {"scale", "128", "4096"},
		"scale,128 , 48 << 10,":       {"scale", "128", "48 << 10"},
		`sum.Of("a b", 2) n * 2 // x`: {`sum.Of("a b", 2)`, "n * 2"},
		"ks[0] gpu.Cover(n, 96)":      {"ks[0]", "gpu.Cover(n, 96)"},
	} {
		if got := goExpressions(line); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func FuzzGoExpressions(f *testing.F) {
	f.Add(`sum.Of("float") 128, 1<<10 // x`)
	f.Add("\ufeffa b) `")
	f.Fuzz(func(t *testing.T, line string) {
		for _, word := range goExpressions(line) {
			_, rest, found := strings.Cut(line, word)
			if line = rest; !found || word == "" {
				t.Fatalf("%q is not next in the line", word)
			}
		}
	})
}

// valuesHost evaluates any code to the given values.
type valuesHost struct {
	Host
	values []any
}

func (h valuesHost) Prepare(string, int) (func() ([]any, error), error) {
	return func() ([]any, error) { return []any{h.values}, nil }, nil
}

func TestOccupancyReport(t *testing.T) {
	d, err := gpu.Open("sim:a100")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.Close() })
	m := gpu.Compile(`
__global__ void plain(float *x) { x[0] = 1; }
__global__ void __launch_bounds__(128) bounded(float *x) { x[0] = 1; }`)
	plain, bounded := m.Kernel("plain"), m.Kernel("bounded")
	for _, c := range []struct {
		kernel          *gpu.Kernel
		threads, shared int
		want            []string
	}{
		{plain, 256, 0, []string{"simulated", "100% (64 of 64 warps), limited by threads", "(estimated)", "No block size does better", "864 blocks fill"}},
		{plain, 20, 0, []string{"50% (32 of 64 warps), limited by block slots", "12 idle threads", "Blocks of 64 threads reach the most, 100%"}},
		{plain, 256, 60 << 10, []string{"25% (16 of 64 warps), limited by shared memory", "Blocks of 1024 threads"}},
		{bounded, 256, 0, []string{"its launch bounds allow blocks of at most 128"}},
	} {
		report, chart := describeOccupancy(c.kernel, c.threads, c.shared)
		for _, want := range c.want {
			if !strings.Contains(report, want) {
				t.Errorf("missing %q in\n%s", want, report)
			}
		}
		if !strings.Contains(chart.SVG(), "simulated") {
			t.Error("the chart doesn't say that it is simulated")
		}
	}

	for _, c := range []struct {
		args   string
		values []any
		want   string
	}{
		{"", nil, "usage"},
		{"n", []any{3}, "n is not a kernel"},
		{"k 1.5", []any{plain, 1.5}, "1.5 is not a whole number"},
		{"k 2048", []any{plain, 2048}, "1 to 1024 threads, not 2048"},
		{"k shape", []any{plain, gpu.Grid(1, 32).Shared(1 << 20)}, "0 to 166912 bytes"},
	} {
		if err := occupancyMagic().Line(valuesHost{values: c.values}, Call{Args: c.args}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.args, err, c.want)
		}
	}
}
