package sim

import (
	"time"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/profile"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu"
)

// PrepareProducts has nothing to load.
func (d *Device) PrepareProducts(driver.Cancel) error { return nil }

// Multiply queues a product, as a kernel of unknown shape.
func (d *Device) Multiply(s driver.Stream, p driver.Product, tag driver.Tag) (nodes int, err error) {
	return 1, d.launch(s, launching{name: driver.ProductName, launch: cpu.ProductLaunch(p)}, model.Grid{}, tag)
}

// What cuBLAS makes of the roofline, fitted to an H100 and taken to be the same on every card.
var productFit = [...]struct {
	share float64       // of the arithmetic's peak
	start time.Duration // to fill and drain its pipeline
}{driver.Float32: {0.77, 7 * time.Microsecond}, driver.Float64: {0.94, 5 * time.Microsecond}, driver.Half: {0.72, 4 * time.Microsecond}, driver.BFloat16: {0.72, 4 * time.Microsecond}}

// tensorLanes is how many multiply-adds of 16 and of 64 bits the tensor cores of one multiprocessor
// do in a cycle, by compute capability. The figures follow from the data sheets of each one's server cards.
var tensorLanes = []struct{ from, half, double int }{{70, 512, 0}, {80, 1024, 64}, {86, 512, 0}, {90, 2048, 128}, {100, 4096, 0}, {110, 512, 0}}

// productTime is the roofline: a little over the longer of what the arithmetic and the memory need.
func productTime(p *profile.Profile, product *driver.Product, m misses) timing {
	half, double := 0, 0
	for _, t := range tensorLanes {
		if 10*p.Major+p.Minor >= t.from {
			half, double = t.half, t.double
		}
	}
	lanes := max(p.Cores, half)
	switch product.Of {
	case driver.Float32:
		lanes = p.Cores
	case driver.Float64:
		lanes = max(p.DoubleCores, double)
	}
	fit := productFit[product.Of]
	arithmetic := product.FLOPs() / (fit.share * 2 * float64(lanes*p.Multiprocessors) * p.Clock)
	memory := max((m.read+m.written)/p.Memory.Bandwidth, m.bytes/max(p.Memory.L2Bandwidth, p.Memory.Bandwidth))
	return timing{duration: fit.start + model.Nanoseconds(1e9*blend(2, arithmetic, memory)), load: 1}
}
