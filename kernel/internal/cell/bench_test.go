package cell

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/traefik/yaegi/interp"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/hook/interrupt"
)

func timed(run func()) float64 {
	start := time.Now()
	run()
	return float64(time.Since(start))
}

// typical returns the lower quartile, which other work on the machine moves least.
func typical(xs []float64) float64 { return slices.Sorted(slices.Values(xs))[len(xs)/4] }

func prepared(b *testing.B, s *Session, code string) func() {
	p, err := s.Prepare(code, 1, 1)
	if err != nil {
		b.Fatal(err)
	}
	return func() {
		defer interrupt.Begin()()
		if _, err := p.Run(); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkLowering runs each loop as a cell and on bare yaegi, by turns.
func BenchmarkLowering(b *testing.B) {
	const n, declarations = 1000, `
const n = 1000
type point struct{ x, y float64 }
func (p *point) move(by float64) { p.x += by }
func square(x int) int { return x * x }
`
	for _, loop := range []struct{ name, code string }{
		{"fill", "xs := make([]float32, n); for i := range xs { xs[i] = float32(i) * 0.5 }"},
		{"sum", "s := 0; for i := 0; i < n; i++ { s += i * i % 7 }"},
		{"while", "i, s := 0, 0; for i < n { if i&1 == 0 { s += i }; i++ }"},
		{"call", "s := 0; for i := 0; i < n; i++ { s += square(i) }"},
		{"method", "p := &point{}; for i := 0; i < n; i++ { p.move(1.5) }"},
		{"append", "var xs []int; for i := 0; i < n; i++ { xs = append(xs, i) }"},
		{"map", "m := map[int]int{}; for i := 0; i < n; i++ { m[i&255] = m[i&15] + 1 }"},
	} {
		b.Run(loop.name, func(b *testing.B) {
			bare := interp.New(interp.Options{})
			if _, err := bare.Eval(declarations + "func run() { " + loop.code + " }"); err != nil {
				b.Fatal(err)
			}
			run, err := bare.Eval("run")
			if err != nil {
				b.Fatal(err)
			}
			cell := prepared(b, NewSession(nil), declarations+loop.code)
			var ours, theirs []float64
			for b.Loop() {
				ours, theirs = append(ours, timed(cell)), append(theirs, timed(run.Interface().(func())))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(typical(ours)/n, "ns/turn")
			b.ReportMetric(typical(ours)/typical(theirs), "x-bare-yaegi")
		})
	}
}

// BenchmarkLaunch gives the most that a cell adds to a launch, by calling a function
// of Launch's signature that does nothing. Launch itself is spared the list's allocation.
func BenchmarkLaunch(b *testing.B) {
	const n = 1000
	s := NewSession(nil)
	if err := s.Define("launch", func(*gpu.Stream, *gpu.Kernel, gpu.Shape, ...any) {}); err != nil {
		b.Fatal(err)
	}
	prepared(b, s, "var (s *gpu.Stream; k *gpu.Kernel; x, y *gpu.Buffer[float32])")()
	loop := prepared(b, s, fmt.Sprintf("for range %d { launch(s, k, gpu.Grid(1, 32), x, y, 1.0, 1) }", n))
	var times []float64
	for b.Loop() {
		times = append(times, timed(loop))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(typical(times)/n, "ns/launch")
}

// BenchmarkThousandthCell runs the same cells, by turns, after 9 others and after
// 999, each of which declared a new variable, function and type.
func BenchmarkThousandthCell(b *testing.B) {
	aged := func(cells int) *Session {
		s := NewSession(nil)
		for i := range cells {
			prepared(b, s, fmt.Sprintf("type T%d struct{ n int }\nfunc f%[1]d(t T%[1]d) int { return t.n }\nv%[1]d := T%[1]d{n: %[1]d}", i))()
		}
		return s
	}
	young, old := aged(9), aged(999)
	var early, late [5][]float64
	for b.Loop() {
		for i := range early {
			early[i] = append(early[i], timed(func() { prepared(b, young, typicalCell(i))() }))
			late[i] = append(late[i], timed(func() { prepared(b, old, typicalCell(i))() }))
		}
	}
	var tenth, thousandth float64
	for i := range early {
		tenth, thousandth = tenth+typical(early[i]), thousandth+typical(late[i])
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(tenth/5e3, "us/cell")
	b.ReportMetric(thousandth/tenth, "x-tenth-cell")
}
