package trace

import (
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/text/units"
	"github.com/gpunb/gpunb/gpu/trace/internal/rule"
)

// Finding is one thing worth changing.
type Finding struct {
	Rule string // such as "pageable-copy" or "race"

	Cell int    // execution count of the cell to change; 0 in compiled Go
	File string // the file to change; empty in a cell
	Line int    // the line to change, counted from 1; 0 if unknown

	Operator string // the PyTorch operator to change, such as "aten::copy_"; else empty

	Cause string // what happened, in one sentence
	Fix   string // the change to make
	Count int    // how many calls or operations it stands for

	Gain      time.Duration // the time that the change would save; 0 for a race
	Predicted time.Duration // the elapsed time after the change; 0 for a race

	// With names the rules whose changes must be made too before this one pays.
	// Predicted is then the time after all of them, and Gain this one's part.
	With []string

	// OtherCell, OtherFile and OtherLine give the second place in a race.
	OtherCell int
	OtherFile string
	OtherLine int
}

// Rules returns every name that a Finding's Rule can have.
func Rules() []string { return rule.Names() }

// Findings returns what is worth changing: races first, then by gain. A run with
// nothing to gain has none, and Verdict says what limits it.
func (t *Trace) Findings() []Finding {
	var findings []Finding
	for _, f := range t.found() {
		findings = append(findings, Finding{
			Rule: f.Rule, Cell: f.Site.Cell, File: f.Site.File, Line: f.Site.Line, Operator: f.Site.Operator,
			Cause: f.Cause, Fix: f.Fix, Count: f.Count, Gain: f.Gain, Predicted: f.Predicted, With: slices.Clone(f.With),
			OtherCell: f.Other.Cell, OtherFile: f.Other.File, OtherLine: f.Other.Line,
		})
	}
	return findings
}

// String returns the finding as one paragraph.
func (f Finding) String() string {
	text := f.Rule
	if where := (record.Place{Site: callsite.Site{Cell: f.Cell, File: f.File, Line: f.Line}, Operator: f.Operator}).String(); where != "" {
		text += " at " + where
	}
	text += ": " + f.Cause + " " + f.Fix
	if f.Gain > 0 {
		text += " Predicted: " + units.Duration(f.Predicted) + ", which saves " + units.Duration(f.Gain) + "."
	}
	return text
}
