package trace

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gpunb/gpunb/gpu/text/userfile"
	"github.com/gpunb/gpunb/gpu/trace/internal/rule"
	"github.com/gpunb/gpunb/gpu/trace/internal/timeline"
)

// Timeline is a picture of one or more traces on one time axis: host lanes above
// device lanes, with the verdict and findings below. A notebook shows it with zoom,
// pan and hover. It never changes; ByEngine and Zoom return a new one.
type Timeline struct {
	view timeline.View
	png  func() []byte
}

const (
	maxCompared = 16
	sharp       = 2 // pixels of a PNG to each pixel of the page
)

func newTimeline(v timeline.View) *Timeline {
	return &Timeline{view: v, png: sync.OnceValue(func() []byte { return v.Picture(false).PNG(sharp) })}
}

// Timeline returns the trace's picture. A Trace shows itself that way unasked.
func (t *Trace) Timeline() *Timeline { return newTimeline(timeline.New(t.run(""))) }

// Compare puts up to 16 traces on one axis. A string before a trace is its label:
//
//	trace.Compare("serial", a, "4 streams", b)
//
// Other arguments make it panic with an error.
func Compare(labelsAndTraces ...any) *Timeline {
	fail := func(format string, args ...any) {
		panic(fmt.Errorf(`trace.Compare: %s; call it as Compare("before", a, "after", b)`, fmt.Sprintf(format, args...)))
	}
	var runs []timeline.Run
	label, labelled := "", false
	for i, arg := range labelsAndTraces {
		switch arg := arg.(type) {
		case string:
			if labelled {
				fail("the label %q has no trace", label)
			}
			label, labelled = arg, true
		case *Trace:
			if arg == nil || arg.log == nil {
				fail("argument %d is a nil or empty trace", i+1)
			}
			if len(runs) == maxCompared {
				fail("there are more than %d traces", maxCompared)
			}
			if !labelled {
				label = string(rune('A' + len(runs)))
			}
			runs, labelled = append(runs, arg.run(label)), false
		default:
			fail("argument %d is %T, not a string or a *trace.Trace", i+1, arg)
		}
	}
	if labelled {
		fail("the label %q has no trace", label)
	}
	if len(runs) == 0 {
		fail("there is no trace")
	}
	return newTimeline(timeline.New(runs...))
}

func (t *Trace) run(label string) timeline.Run {
	return timeline.Run{Label: label, Log: t.log, Causes: t.causes(), Verdict: t.Verdict(), Note: rule.Note(t.replayed()), Findings: t.found(), SpeedUp: t.speedUp()}
}

// ByEngine returns the timeline with a lane for each engine, not for each stream.
func (t *Timeline) ByEngine() *Timeline {
	v := t.view
	v.Grouping = timeline.ByEngine
	return newTimeline(v)
}

// Zoom returns the timeline of the time between from and to, which count from the
// start of the trace. It panics with an error unless 0 ≤ from < to.
func (t *Timeline) Zoom(from, to time.Duration) *Timeline {
	if from < 0 || to <= from {
		panic(fmt.Errorf("trace: cannot zoom from %v to %v; start at 0 or later, and end after the start", from, to))
	}
	v := t.view
	v.From, v.To = from, to
	return newTimeline(v)
}

// HTML returns the interactive timeline as a fragment that needs no network. Where
// scripts don't run, it shows as a picture.
func (t *Timeline) HTML() string { return t.view.HTML(t.png()) }

// SVG returns the lanes as a picture.
func (t *Timeline) SVG() string { return t.view.Picture(false).SVG() }

// PNG returns the lanes as a picture.
func (t *Timeline) PNG() []byte { return t.view.Picture(false).PNG(1) }

// String draws the timeline in characters, with the verdict and findings.
func (t *Timeline) String() string { return t.view.Text() }

// Save writes the timeline, with its verdict and findings, to a file whose name ends
// in .html, .pdf, .png, .svg or .txt.
func (t *Timeline) Save(path string) error {
	var data []byte
	switch strings.ToLower(filepath.Ext(path)) {
	case ".html":
		data = []byte(t.view.Page(t.png()))
	case ".pdf":
		data = t.view.Picture(true).PDF()
	case ".png":
		data = t.view.Picture(true).PNG(sharp)
	case ".svg":
		data = []byte(t.view.Picture(true).SVG())
	case ".txt":
		data = []byte(t.String() + "\n")
	default:
		return fmt.Errorf("trace: cannot save the timeline as %q: the name must end in .html, .pdf, .png, .svg or .txt", path)
	}
	if err := userfile.Write(path, data); err != nil {
		return fmt.Errorf("trace: cannot save the timeline as %q: %w", path, err)
	}
	return nil
}

// HTML is the HTML of the trace's Timeline.
func (t *Trace) HTML() string { return t.Timeline().HTML() }

// SVG is the SVG of the trace's Timeline.
func (t *Trace) SVG() string { return t.Timeline().SVG() }

// PNG is the PNG of the trace's Timeline.
func (t *Trace) PNG() []byte { return t.Timeline().PNG() }

// String is the text of the trace's Timeline.
func (t *Trace) String() string { return t.Timeline().String() }
