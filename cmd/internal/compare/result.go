package compare

import (
	"fmt"
	"math"
	"slices"

	"golang.org/x/perf/benchmath"

	"github.com/gpunb/gpunb/gpu/text/units"
	"github.com/gpunb/gpunb/kernel/provenance"
)

// alpha is the chance of calling noise a difference. A notebook has dozens of
// results, so the usual 5% would flag a few in every comparison.
const alpha = 0.01

type result struct {
	provenance.Result
	sample  *benchmath.Sample
	summary benchmath.Summary
}

func newResult(r provenance.Result) *result {
	sample := benchmath.NewSample(slices.Clone(r.Samples), &benchmath.Thresholds{CompareAlpha: alpha})
	return &result{r, sample, benchmath.AssumeNothing.Summary(sample, 0.95)}
}

func (r *result) String() string {
	if r == nil {
		return "-"
	}
	text := quantity(r.summary.Center, r.Unit)
	switch {
	case r.Simulated:
		return text + " simulated"
	case math.IsInf(r.summary.Hi, 0):
		return fmt.Sprintf("%s (n=%d)", text, len(r.Samples))
	}
	return text + " ±" + r.summary.PctRangeString()
}

// quantity has a digit more than usual, since the differences between runs are small.
func quantity(v float64, unit string) string {
	length := 1.0
	if unit == "s" {
		unit, length = units.TimeUnit(v)
	}
	return units.Digits(v/length, 4) + " " + unit
}

// verdict says how b stands to a, and whether that is a difference beyond noise.
// Samples within one run understate how runs vary, so a measured change must also
// reach threshold. Two simulated results have no noise, and any change counts.
func verdict(a, b *result, threshold float64) (text string, differs bool) {
	switch {
	case a == nil || b == nil:
		return "in one run only", false
	case a.Unit != b.Unit:
		return "different units", false
	}
	change := (b.summary.Center - a.summary.Center) / math.Abs(a.summary.Center)
	switch test := benchmath.AssumeNothing.Compare(a.sample, b.sample); {
	case a.summary.Center == b.summary.Center:
		return "same", false
	case a.Simulated && b.Simulated:
	case math.Abs(change) < threshold:
		return "within noise", false
	case a.Simulated || b.Simulated:
		// A model's figure is exact, so ask only if the measurement's interval holds it.
		exact, measured := a.summary, b.summary
		if b.Simulated {
			exact, measured = measured, exact
		}
		if measured.Lo <= exact.Center && exact.Center <= measured.Hi {
			return "within noise", false
		}
	case len(test.Warnings) > 0:
		return fmt.Sprintf("unclear: %+.1f%% on too few samples", 100*change), false
	case test.P > alpha:
		return "within noise", false
	}
	words := [2]string{"lower", "higher"}
	if a.Unit == "s" {
		words = [2]string{"faster", "slower"}
	}
	word := words[0]
	if change > 0 {
		word = words[1]
	}
	return fmt.Sprintf("%+.1f%% %s", 100*change, word), true
}
