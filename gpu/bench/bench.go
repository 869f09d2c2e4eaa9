// Package bench times GPU work so that the figure can be trusted.
//
//	r := bench.Run("scale", func() { s.Launch(scale, cfg, x, n, 2.0) })
//
// It follows NVBench. After a warm-up, each sample starts with a flushed L2 cache.
// A gate holds the work's streams while the work and the events round it are queued,
// so the host's time stays out of the device's. Throttled samples are dropped, and
// sampling ends when the median has settled.
//
// Work that waits for the device cannot be gated, and is timed by the host's clock
// until the device is idle. Code that gives the device no work is timed as plain Go.
// Each Result says which of these it was.
//
// On the simulator a large launch is timed from a sample of its blocks, and runs in full
// only if its output is read.
//
// The function is called many times, so it must be safe to repeat. No other goroutine
// should use the device meanwhile. Wrong arguments make a call panic with an error.
package bench

import (
	"cmp"
	"fmt"
	"time"

	"github.com/gpunb/gpunb/gpu/hook"
	"github.com/gpunb/gpunb/gpu/hook/background"
)

// Option changes how work is measured.
type Option func(*config)

type config struct {
	samples  int // 0 to sample until the median settles
	budget   time.Duration
	warm     bool
	endToEnd bool
	sweeping bool
	bytes    func(x, y int) int
	flops    func(x, y int) int
	setup    func(x, y int)
	baseline *Result
	expected []expectation
}

const (
	runBudget   = time.Second
	sweepBudget = 250 * time.Millisecond
	maxSamples  = 1_000_000
)

// Samples takes exactly n samples, from 1 to 1,000,000.
func Samples(n int) Option {
	if n < 1 || n > maxSamples {
		fail("Samples", "%d is out of range; ask for 1 to %d samples", n, maxSamples)
	}
	return func(c *config) { c.samples = n }
}

// Budget stops the sampling of each result after about d, settled or not. The
// default is 1 s, or 250 ms for each point of a sweep. For Tune it is the time of the
// whole search, compiling included, and the default is 30 s.
func Budget(d time.Duration) Option {
	if d < time.Millisecond {
		fail("Budget", "%v is too short; pass a duration such as 2*time.Second", d)
	}
	return func(c *config) { c.budget = d }
}

// Bytes says how many bytes the work moves, for GB/s. Without it, the bytes that
// the work copies are counted.
func Bytes(n int) Option {
	if n < 0 {
		fail("Bytes", "%d is negative", n)
	}
	return BytesAt(func(_, _ int) int { return n })
}

// BytesAt is Bytes for a sweep: f gets each point's parameters, and y is 0 if there is one.
func BytesAt(f func(x, y int) int) Option { return func(c *config) { c.bytes = f } }

// FLOPs says how many floating-point operations the work does, for FLOP/s: 2·m·k·n for a
// matrix product. Without it, those of blas.MatMul are counted, or else the Baseline's are taken.
func FLOPs(n int) Option {
	if n < 0 {
		fail("FLOPs", "%d is negative", n)
	}
	return FLOPsAt(func(_, _ int) int { return n })
}

// FLOPsAt is FLOPs for a sweep, as BytesAt is.
func FLOPsAt(f func(x, y int) int) Option { return func(c *config) { c.flops = f } }

// Baseline has each result show its share of the speed of r, which did the same work.
func Baseline(r *Result) Option {
	if r == nil || len(r.samples) == 0 {
		fail("Baseline", "the result is nil or empty; pass one of bench.Run")
	}
	return func(c *config) { c.baseline = r }
}

// Setup calls f before each point of a sweep, outside the timing. It gets the
// point's parameters, and y is 0 if there is one.
func Setup(f func(x, y int)) Option { return func(c *config) { c.setup = f } }

// WarmCache leaves the L2 cache as the last sample left it.
func WarmCache() Option { return func(c *config) { c.warm = true } }

// EndToEnd times by the host's clock, from the first call until the device is idle,
// with no gate. Use it when the cost of issuing the work is part of the question.
func EndToEnd() Option { return func(c *config) { c.endToEnd = true } }

func configure(budget time.Duration, options []Option) config {
	c := config{budget: budget}
	for _, o := range options {
		if o != nil {
			o(&c)
		}
	}
	return c
}

// Run measures f on the current device. The name identifies the result in files and
// when notebooks are compared.
func Run(name string, f func(), options ...Option) *Result {
	if f == nil {
		fail("Run", "the function is nil")
	}
	r := configure(runBudget, options).unchecked("Run").run(cmp.Or(name, "work"), nil, func([]int) { f() })
	r.announce()
	return r
}

func (r *Result) announce() { hook.Notify().Measured(r.Name, "s", r.Seconds()) }

// unchecked refuses an Expect, which would otherwise seem to have passed.
func (c config) unchecked(op string) config {
	if len(c.expected) > 0 {
		fail(op, "only Tune takes Expect; call check.Close on the output instead")
	}
	return c
}

// pair returns a point's first two parameters, with 0 for any that it lacks.
func pair(at []int) (x, y int) {
	var xy [2]int
	copy(xy[:], at)
	return xy[0], xy[1]
}

func (c config) prepare(at []int) {
	if c.setup != nil {
		c.setup(pair(at))
	}
}

func (c config) run(name string, at []int, f func(at []int)) *Result {
	defer background.Hold()()
	c.prepare(at)
	r := measure(func() { f(at) }, c)
	r.Name, r.At, r.baseline = name, at, c.baseline
	if c.bytes != nil {
		r.bytes = int64(max(c.bytes(pair(at)), 0))
	}
	if c.flops != nil {
		r.flops = float64(max(c.flops(pair(at)), 0))
	} else if r.flops == 0 && c.baseline != nil {
		r.flops = c.baseline.flops
	}
	return r
}

func fail(op, format string, args ...any) {
	panic(fmt.Errorf("bench.%s: %s", op, fmt.Sprintf(format, args...)))
}
