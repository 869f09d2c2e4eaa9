package bench

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/perf/benchmath"

	"github.com/gpunb/gpunb/gpu/plot"
	"github.com/gpunb/gpunb/gpu/text/plain"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// Result is the measurement of one piece of work.
type Result struct {
	Name string
	At   []int // the parameters of a sweep's point

	method     method
	device     string // empty for plain Go
	simulated  bool
	samples    []float64 // seconds, in the order taken
	issue      []float64 // for each sample; nil for plain Go
	backToBack float64   // 0 if not measured
	bytes      int64
	flops      float64
	baseline   *Result
	kernels    map[any]bool // that the work launched
	throttled  int          // samples that were dropped
	blocks     string       // such as "4 of 4,096", if the simulator ran only some of a launch's
	notes      []string
}

// A method says what a sample is the time of.
type method string

const (
	onDevice method = "on the device"
	endToEnd method = "end to end"
	onHost   method = "on the host"
)

const confidence = 0.95

func sample(values []float64) *benchmath.Sample {
	return benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds)
}

// summarise returns the median and its interval. With too few values for an
// interval, it gives their range.
func summarise(values []float64) (median, lo, hi float64) {
	if len(values) == 0 {
		return 0, 0, 0
	}
	s := benchmath.AssumeNothing.Summary(sample(values), confidence)
	return s.Center, max(s.Lo, slices.Min(values)), min(s.Hi, slices.Max(values))
}

func median(values []float64) float64 {
	m, _, _ := summarise(values)
	return m
}

func duration(seconds float64) time.Duration { return time.Duration(math.Round(seconds * 1e9)) }

// Median returns the median time of one run of the work.
func (r *Result) Median() time.Duration { return duration(median(r.samples)) }

// Interval returns the median's 95% confidence interval, or the range of the
// samples if there are fewer than 6.
func (r *Result) Interval() (lo, hi time.Duration) {
	_, l, h := summarise(r.samples)
	return duration(l), duration(h)
}

// Issue returns the median time that the host spent in the function.
func (r *Result) Issue() time.Duration {
	if r.method == onHost {
		return r.Median()
	}
	return duration(median(r.issue))
}

// BackToBack returns the time for each run when many follow one another with no gate
// and no flush. It is 0 in a sweep, and for work that wasn't gated.
func (r *Result) BackToBack() time.Duration { return duration(r.backToBack) }

// GBps returns the bytes moved in the median time, in 10⁹ bytes a second; 0 if there are none.
func (r *Result) GBps() float64 { return rate(float64(r.bytes), median(r.samples)) }

func rate(amount, seconds float64) float64 {
	if seconds <= 0 {
		return 0
	}
	return amount / seconds / 1e9
}

// GFLOPS returns the floating-point operations in the median time, in 10⁹ a second; 0 if none are known.
func (r *Result) GFLOPS() float64 { return rate(r.flops, median(r.samples)) }

// Share returns the result's speed over that of its Baseline, or 0 if it has none. The
// speed is in FLOP/s if both have that, and otherwise follows from the time alone.
func (r *Result) Share() float64 { return r.shareOf(r.baseline) }

func (r *Result) shareOf(b *Result) float64 {
	switch {
	case b == nil || median(r.samples) <= 0:
		return 0
	case r.GFLOPS() > 0 && b.GFLOPS() > 0:
		return r.GFLOPS() / b.GFLOPS()
	default:
		return median(b.samples) / median(r.samples)
	}
}

// flopRate spells GFLOPS with a unit.
func (r *Result) flopRate() string {
	if g := r.GFLOPS(); g < 999.5 {
		return units.Number(g) + " GFLOP/s"
	}
	return units.Number(r.GFLOPS()/1000) + " TFLOP/s"
}

func percent(share float64) string { return units.Number(100*share) + "%" }

// rates lists what is known of the result's speed.
func (r *Result) rates() (all []string) {
	if r.bytes > 0 {
		all = append(all, units.Rate(r.GBps()*1e9))
	}
	if r.flops > 0 {
		all = append(all, r.flopRate())
	}
	if r.baseline != nil {
		all = append(all, percent(r.Share())+" of "+plain.Line(r.baseline.Name))
	}
	return all
}

// Seconds returns the raw samples, in the order taken.
func (r *Result) Seconds() []float64 { return slices.Clone(r.samples) }

// Simulated reports whether the times are modelled rather than measured.
func (r *Result) Simulated() bool { return r.simulated }

// Plot returns a histogram of the samples.
func (r *Result) Plot() *plot.Chart {
	return plot.Hist("time "+string(r.method), r.samples).XUnit(plot.Seconds).Title(r.Name).Simulated(r.simulated)
}

// Save writes the raw samples to a file, as Table.Save does.
func (r *Result) Save(path string) error { return Collect(r).Save(path) }

// spread spells the interval as a share of the median, such as "±0.3%".
func (r *Result) spread() string {
	m, lo, hi := summarise(r.samples)
	if m <= 0 {
		return "±0%"
	}
	return "±" + units.Digits(math.Ceil(1000*max(m-lo, hi-m)/m-1e-6)/10, 2) + "%"
}

// String gives the median on one line, and how it was taken on the next.
func (r *Result) String() string {
	m, lo, hi := summarise(r.samples)
	head := []string{units.Seconds(m) + " " + r.spread() + " " + string(r.method)}
	if r.simulated {
		head[0] = units.Seconds(m) + " " + string(r.method) + " (simulated)"
	}
	head = append(head, r.rates()...)
	if r.method != onHost {
		head = append(head, units.Seconds(median(r.issue))+" to issue")
	}
	if r.backToBack > 0 {
		head = append(head, units.Seconds(r.backToBack)+" back to back")
	}

	how := fmt.Sprintf("median of %s samples", units.Count(len(r.samples)))
	unit, length := units.TimeUnit(m)
	between := units.Digits(lo/length, 4) + " to " + units.Digits(hi/length, 4) + " " + unit
	switch {
	case len(r.samples) == 1:
		how = "1 sample"
	case r.simulated && lo == hi:
		how = fmt.Sprintf("%d equal samples", len(r.samples))
	case len(r.samples) < minSamples:
		how += ", from " + between
	default:
		how += ", 95% interval " + between
	}
	if r.throttled > 0 {
		how += fmt.Sprintf("; %d more dropped as throttled", r.throttled)
	}
	if r.device != "" {
		how += "; " + r.device
	}
	return strings.Join(append([]string{plain.Line(r.Name) + ": " + strings.Join(head, " · "), how}, r.notes...), "\n  ") + r.unlike(r.baseline, "It", "its baseline")
}
