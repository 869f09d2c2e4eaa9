// Package timeline lays traces out in lanes, and draws them as a picture, as text
// and as an interactive page. All three come from one layout, so they agree.
package timeline

import (
	"fmt"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/text/plain"
	"github.com/gpunb/gpunb/gpu/text/units"
	"github.com/gpunb/gpunb/gpu/trace/internal/cause"
	"github.com/gpunb/gpunb/gpu/trace/internal/rule"
)

// Run is a trace, with what the analysis made of it.
type Run struct {
	Label    string // may be empty
	Log      *record.Log
	Causes   *cause.Analysis
	Verdict  string
	Note     string
	Findings []rule.Finding
	SpeedUp  float64 // over the same calls on one stream
}

// Grouping says what a device lane stands for.
type Grouping int

// The groupings.
const (
	ByStream Grouping = iota
	ByEngine
	groupings
)

// View is one or more runs on one time axis.
type View struct {
	Grouping Grouping
	From, To time.Duration // the part of the axis that is shown at first

	end    time.Duration
	panels []*panel
}

// New lays the runs out. The view may be copied, and the copy's exported fields changed.
func New(runs ...Run) View {
	v := View{end: 1}
	for _, run := range runs {
		p := layOut(run)
		v.panels = append(v.panels, p)
		v.end = max(v.end, run.Log.Elapsed)
		for i := range p.spans {
			v.end = max(v.end, p.spans[i].end)
		}
	}
	v.To = v.end
	return v
}

// leastSpeedUp is the least that rounds to more than 1.
const leastSpeedUp = 1.05

// figures sums up a panel: its time, and what overlap gained or else how it compares with the first.
func (v View) figures(p *panel) string {
	s, first := units.Duration(p.Log.Elapsed)+" elapsed", v.panels[0]
	if p == first || first.Log.Elapsed <= 0 || p.Log.Elapsed <= 0 {
		if p.SpeedUp >= leastSpeedUp {
			s += fmt.Sprintf(" · %.1f× as fast as on one stream", p.SpeedUp)
		} else if len(p.Log.Ops) > 1 {
			s += " · no gain from overlap"
		}
		return s
	}
	switch ratio := float64(first.Log.Elapsed) / float64(p.Log.Elapsed); {
	case ratio >= 1.01:
		s += fmt.Sprintf(" · %.2f× as fast as “%s”", ratio, first.Label)
	case ratio <= 1/1.01:
		s += fmt.Sprintf(" · %.2f× as long as “%s”", 1/ratio, first.Label)
	}
	return s
}

// device names the card, and says so if it is simulated.
func (p *panel) device() string {
	name := plain.Line(p.Log.Device.Name)
	if !p.Log.Device.Simulated || strings.Contains(strings.ToLower(name), "simulated") {
		return name
	}
	return strings.TrimSpace("simulated " + name)
}

// heading says all of the above in one line.
func (v View) heading(p *panel) string {
	s := v.figures(p)
	if p.Label != "" {
		s = p.Label + ": " + s
	}
	if p.device() != "" {
		s += " · " + p.device()
	}
	return s
}

func (v View) title() string {
	headings := make([]string, len(v.panels))
	for i, p := range v.panels {
		headings[i] = v.heading(p)
		if p.warning() != "" {
			headings[i] += " · " + p.warning()
		}
	}
	return "Timeline. " + strings.Join(headings, "; ")
}

// warning says what is missing from the panel, or "".
func (p *panel) warning() string {
	if n := max(p.Log.Dropped, p.untimed); n > 0 {
		return "dropped records: " + units.Count(n) + ", so some work is missing"
	}
	return ""
}

// footnote says where the time went, what the figures count, and what tracing cost.
func (p *panel) footnote() string {
	var shares, parts []string
	for _, s := range p.Causes.Shares {
		if share := float64(s.Time) / float64(p.Log.Elapsed); share >= 0.01 {
			shares = append(shares, fmt.Sprintf("%s %.0f%%", s.Name, 100*share))
		}
	}
	if len(shares) > 0 {
		parts = append(parts, "Critical path: "+strings.Join(shares, ", ")+".")
	}
	if p.SpeedUp >= leastSpeedUp {
		parts = append(parts, "On one stream, the model gives these calls "+units.Duration(time.Duration(p.SpeedUp*float64(p.Log.Elapsed)))+".")
	}
	if p.copies && p.overlap > 0 {
		method := map[record.Language]string{record.Go: ", which is Overlap()"}[p.Log.Language]
		parts = append(parts, fmt.Sprintf("A kernel also ran during %.0f%% of the copies' time%s.", 100*p.overlap, method))
	}
	if p.Log.Cost > 0 && !p.Log.Device.Simulated {
		parts = append(parts, fmt.Sprintf("Tracing with %s cost the host about %s.", plain.Line(p.Log.Method), units.Duration(p.Log.Cost)))
	}
	if p.Note != "" {
		parts = append(parts, plain.Line(p.Note))
	}
	return strings.Join(parts, " ")
}

// gain spells what a finding would save, or "". Where it pays only after other
// changes, it starts from the time after those.
func (p *panel) gain(f rule.Finding) string {
	if f.Gain <= 0 {
		return ""
	}
	s := "saves about " + units.Duration(f.Gain)
	if before, after := units.Duration(f.Predicted+f.Gain), units.Duration(f.Predicted); f.Predicted > 0 && before != after {
		s += ": " + before + " → " + after
	}
	if p.Log.Device.Simulated {
		s += ", simulated"
	}
	return s
}
