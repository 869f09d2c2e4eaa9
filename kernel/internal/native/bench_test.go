package native

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

const fillSource = "func fill(xs []float32, k float32) { for i := range xs { xs[i] = float32(i) * k } }"

//go:noinline
func fill(xs []float32, k float32) {
	for i := range xs {
		xs[i] = float32(i) * k
	}
}

// compare takes turns with the two, and reports the ratio of their median times.
func compare(b *testing.B, subject, peer func()) {
	var times [2][]time.Duration
	subject()
	peer()
	for b.Loop() {
		for i, f := range []func(){subject, peer} {
			start := time.Now()
			f()
			times[i] = append(times[i], time.Since(start))
		}
	}
	median := func(ds []time.Duration) float64 { return slices.Sorted(slices.Values(ds))[len(ds)/2].Seconds() * 1e3 }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times[0]), "native-ms")
	b.ReportMetric(median(times[1]), "peer-ms")
	b.ReportMetric(median(times[0])/median(times[1]), "ratio")
}

// BenchmarkFill compares a cell's call of a native loop with the loop in this binary.
func BenchmarkFill(b *testing.B) {
	nb := newNotebook(b)
	xs := make([]float32, 1<<22)
	if err := nb.Define("xs", xs); err != nil {
		b.Fatal(err)
	}
	nb.expect(b, "%%native\n"+fillSource, "")
	p, err := nb.Prepare("fill(xs, 2)", 2, 1)
	if err != nil {
		b.Fatal(err)
	}
	compare(b, func() {
		if _, err := p.Run(); err != nil || xs[3] != 6 {
			b.Fatal(err, xs[3])
		}
	}, func() { fill(xs, 3) })
}

const countedSource = `
func plain(n int) (s int) { for i := 0; i < n; i++ { s += i ^ 3 }; return s }
func random(n int) (s int) { for range n { s = s*1664525 + 1013904223 }; return s }`

//go:noinline
func plain(n int) (s int) {
	for i := 0; i < n; i++ {
		s += i ^ 3
	}
	return s
}

//go:noinline
func random(n int) (s int) {
	for range n {
		s = s*1664525 + 1013904223
	}
	return s
}

// BenchmarkCounted gives what it costs a small counted loop that an interrupt can stop it.
func BenchmarkCounted(b *testing.B) {
	nb := newNotebook(b)
	nb.expect(b, "%%native\n"+countedSource, "")
	for name, peer := range map[string]func(int) int{"plain": plain, "random": random} {
		b.Run(name, func(b *testing.B) {
			want := fmt.Sprint(peer(1 << 26))
			compare(b, func() { nb.expect(b, name+"(1 << 26)", want) }, func() { peer(1 << 26) })
		})
	}
}

// BenchmarkWarmCell compares running an edited native cell with a go build of the
// same code as a program. Go's cache has the imports, but never the code itself.
func BenchmarkWarmCell(b *testing.B) {
	for _, c := range [][3]string{
		{"plain", "", ""},
		{"fmt", `import "fmt"`, "fmt.Println(xs)"},
		{"gpu", `import "github.com/gpunb/gpunb/gpu"`, "gpu.Upload(xs)"},
	} {
		b.Run(c[0], func(b *testing.B) {
			nb, dir := newNotebook(b), b.TempDir()
			edited := func() string {
				return fmt.Sprintf("%s\n%s\nfunc use(xs []float32) { fill(xs, %d); %s }\n", c[1], fillSource, time.Now().UnixNano(), c[2])
			}
			compare(b, func() { nb.expect(b, "%%native\n"+edited(), "") }, func() {
				file := filepath.Join(dir, "main.go")
				if err := os.WriteFile(file, []byte("package main\n"+edited()+"func main() { use(nil) }"), 0o600); err != nil {
					b.Fatal(err)
				}
				if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", filepath.Join(dir, "main"), file).CombinedOutput(); err != nil {
					b.Fatalf("%v\n%s", err, out)
				}
			})
		})
	}
}
