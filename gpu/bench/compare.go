package bench

import (
	"fmt"
	"slices"

	"golang.org/x/perf/benchmath"

	"github.com/gpunb/gpunb/gpu/text/plain"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// Verdict says how A compares with B.
type Verdict string

// The verdicts.
const (
	Faster  Verdict = "faster"
	Slower  Verdict = "slower"
	Unclear Verdict = "unclear"
)

// Comparison is A against B.
type Comparison struct {
	A, B    *Result
	Verdict Verdict
	Speedup float64 // B's median time over A's
	P       float64 // the chance of such a difference between equals; 0 or 1 for exact, simulated times
}

// leastDifference is the drift between two runs of the same work. A test on
// many samples would call less than this significant.
const leastDifference = 0.01

// Compare says whether a is faster than b. It is unclear unless the medians differ
// by 1% and the Mann-Whitney U test gives p below 0.05.
func Compare(a, b *Result) Comparison {
	if a == nil || b == nil || len(a.samples) == 0 || len(b.samples) == 0 {
		fail("Compare", "a result is nil or empty; pass two results of bench.Run")
	}
	ma, mb := median(a.samples), median(b.samples)
	c := Comparison{A: a, B: b, Verdict: Unclear, Speedup: 1, P: 1}
	if ma == mb {
		return c
	}
	c.Speedup, c.P = mb/ma, 0
	if !a.exact() || !b.exact() {
		c.P = benchmath.AssumeNothing.Compare(sample(a.samples), sample(b.samples)).P
	}
	switch {
	case c.P >= benchmath.DefaultThresholds.CompareAlpha:
	case mb > ma*(1+leastDifference):
		c.Verdict = Faster
	case ma > mb*(1+leastDifference):
		c.Verdict = Slower
	}
	return c
}

// exact reports whether the result is a model's, with no noise.
func (r *Result) exact() bool { return r.simulated && slices.Min(r.samples) == slices.Max(r.samples) }

// String gives the verdict in a sentence.
func (c Comparison) String() string {
	if c.A == nil || c.B == nil {
		return "no comparison"
	}
	a, b := plain.Line(c.A.Name), plain.Line(c.B.Name)
	s := fmt.Sprintf("unclear whether %s is faster than %s", a, b)
	if c.Verdict != Unclear {
		s = fmt.Sprintf("%s is %s× %s than %s", a, units.Number(max(c.Speedup, 1/c.Speedup)), c.Verdict, b)
	}
	s += ": " + units.Seconds(median(c.A.samples)) + " against " + units.Seconds(median(c.B.samples))
	switch {
	case c.A.simulated || c.B.simulated:
		s += " (simulated)"
	case c.P < 0.001:
		s += " (p < 0.001)"
	default:
		s += fmt.Sprintf(" (p = %.3f)", c.P)
	}
	return s + c.A.unlike(c.B, "The first", "the second")
}

// unlike gives a line for each way in which two results were not measured alike. The other may be nil.
func (r *Result) unlike(other *Result, this, that string) (s string) {
	if other != nil && r.method != other.method {
		s += fmt.Sprintf("\n  %s was timed %s and %s %s; bench.EndToEnd() times all GPU work alike.", this, r.method, that, other.method)
	}
	if other != nil && r.device != other.device && r.device != "" && other.device != "" {
		s += fmt.Sprintf("\n  %s ran on %s and %s on %s.", this, r.device, that, other.device)
	}
	return s
}
