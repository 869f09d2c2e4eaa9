// Package rule says what limits a launch and what to change, with a file for each rule.
//
// A rule looks for its pattern in the tallies, and then works out what each unit of the
// card would have left to do without it (gain.go). Only a change that relieves the busiest
// units is reported. That test compares work with work, so a fault shows at a size that
// the simulator runs in a second just as it does at full size.
package rule

import (
	"cmp"
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/counts"
)

// Finding is one thing worth changing in a launch.
type Finding struct {
	Rule string
	Place
	Cause, Fix string // code stands between backquotes
	// Predicted is the time after all of the rule's changes, and Gain is this one's part.
	Gain, Predicted time.Duration
	Access          *counts.Access // to draw; may be nil
}

var rules = []struct {
	name string
	find func(*Launch) []Finding
}{
	{"uncoalesced", uncoalesced},
	{"bank-conflict", bankConflict},
	{"divergence", divergence},
	{"atomic-contention", atomicContention},
	{"small-grid", smallGrid},
	{"low-occupancy", lowOccupancy},
	{"double-precision", doublePrecision},
	{"register-spill", registerSpill},
}

// Names returns the rules' names.
func Names() (names []string) {
	for _, r := range rules {
		names = append(names, r.name)
	}
	return names
}

// Find returns a launch's findings, the largest gain first.
func Find(l *Launch) (all []Finding) {
	if l.tiny() {
		return nil
	}
	for _, r := range rules {
		for _, f := range r.find(l) {
			d := l.Head.Function.Dialect
			if i := slices.IndexFunc(l.Source, func(c Line) bool { return c.Place == f.Place }); i >= 0 {
				d = cmp.Or(l.Source[i].Function.Dialect, d)
			}
			f.Rule, f.Cause, f.Fix = r.name, d.Say(f.Cause), d.Say(f.Fix)
			all = append(all, f)
		}
	}
	slices.SortStableFunc(all, func(a, b Finding) int { return cmp.Compare(b.Gain, a.Gain) })
	return all
}

// A culprit is a line, and how much of some waste is its own.
type culprit struct {
	*Line
	waste float64
}

// culprits returns the lines that waste anything, the worst first, and the sum.
func (l *Launch) culprits(waste func(*Line) float64) (all []culprit, sum float64) {
	for i := range l.Source {
		if w := waste(&l.Source[i]); w > 0 {
			all, sum = append(all, culprit{&l.Source[i], w}), sum+w
		}
	}
	slices.SortStableFunc(all, func(a, b culprit) int { return cmp.Compare(b.waste, a.waste) })
	return all, sum
}

// blame makes a finding for each of the few worst lines, and shares the gain out among them.
func (l *Launch) blame(all []culprit, predicted time.Duration, explain func(*Line) Finding) (found []Finding) {
	const most, minor = 3, 0.2
	all = slices.DeleteFunc(slices.Clone(all[:min(len(all), most)]), func(c culprit) bool { return c.waste < minor*all[0].waste })
	var sum float64
	for _, c := range all {
		sum += c.waste
	}
	for _, c := range all {
		f := explain(c.Line)
		f.Place, f.Predicted, f.Gain = c.Place, predicted, time.Duration(float64(l.Time-predicted)*c.waste/sum)
		found = append(found, f)
	}
	return found
}

// finding is for a rule that has one change to make.
func (l *Launch) finding(at Place, predicted time.Duration, cause, fix string) []Finding {
	return []Finding{{Place: at, Cause: cause, Fix: fix, Predicted: predicted, Gain: l.Time - predicted}}
}
