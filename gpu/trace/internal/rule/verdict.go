package rule

import (
	"fmt"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/text/units"
	"github.com/gpunb/gpunb/gpu/trace/internal/cause"
)

const (
	// An engine is the limit if it was busy for the share saturated of a run, or for
	// pipelineLimit of one whose engines' times add up to overlapping times the device's.
	// From shortPipeline up to that, the run is a pipeline with too few pieces to fill it.
	saturated     = 0.7
	pipelineLimit = 0.6
	shortPipeline = 0.4
	overlapping   = 1.15
	// tie is how close two engines' busy times are when the earlier stage gets the blame.
	tie = 0.93
)

// Verdict says in one sentence what limits a run that has these findings.
func Verdict(l *record.Log, causes *cause.Analysis, found []Finding) string {
	switch {
	case len(l.Ops) > 0 && len(l.Timed()) == 0 && l.Method == "CUPTI":
		return "CUPTI gave no times for the device's work: trace it again, and events will take its place if it stays silent."
	case tooMuchLost(l):
		return "Too many records were lost to say what limits the run: trace a shorter one."
	case len(l.Ops) == 0:
		return "No work ran on the device."
	}
	raced := ""
	for _, f := range found {
		if f.Rule != raceRule {
			return fmt.Sprintf("The run took %s%s, and could take %s: see %s%s.",
				units.Duration(l.Elapsed), raced, units.Duration(f.Predicted), strings.Join(append([]string{f.Rule}, f.With...), " and "), at(f.Site))
		}
		raced = ", has a race"
	}
	if raced != "" {
		raced = " has a race, and"
	}

	engine, busy, all := busiest(l)
	share := float64(busy) / float64(max(l.Elapsed, 1))
	pipelined := float64(all) > overlapping*float64(l.Busy(func(*record.Op) bool { return true }).Total())
	if share < saturated && (!pipelined || share < shortPipeline) && len(causes.Shares) > 1 {
		a, b := causes.Shares[0], causes.Shares[1]
		if a.Name == cause.HostWork || a.Name == cause.Calls || a.Name == cause.Latency {
			return fmt.Sprintf("The run%s spent %s of its time on %s; the device's busiest engine worked for %s.",
				raced, percent(a.Time, l.Elapsed), a.Name, percent(busy, l.Elapsed))
		}
		return fmt.Sprintf("The run%s is a chain of steps that wait for each other: %s take %s of its time, and %s %s.",
			raced, a.Name, percent(a.Time, l.Elapsed), b.Name, percent(b.Time, l.Elapsed))
	}
	if pipelined && share < pipelineLimit {
		return fmt.Sprintf("The run%s overlaps its stages, but the %s engine, its busiest, worked for only %s of the time: more chunks may fill the gaps.",
			raced, engine, percent(busy, l.Elapsed))
	}
	var bytes float64
	for op := range l.Ops {
		if o := &l.Ops[op]; o.Transfer() && !o.Untimed && l.Device.Engine(o.Kind) == engine {
			bytes += float64(o.Bytes)
		}
	}
	rate := ""
	if engine != model.Compute && bytes > 0 {
		rate = " at " + speed(bytes, busy)
	}
	return fmt.Sprintf("The run%s is at the limit of the %s engine, which was busy for %s of the time%s.", raced, engine, percent(busy, l.Elapsed), rate)
}

// busiest returns the engine that worked longest, for how long, and the sum for all engines.
func busiest(l *record.Log) (engine model.Engine, busy, all time.Duration) {
	for _, e := range record.InOrderOfUse {
		t := l.Busy(func(o *record.Op) bool { return l.Device.Engine(o.Kind) == e }).Total()
		if all += t; tie*float64(t) > float64(busy) {
			engine, busy = e, t
		}
	}
	return engine, busy, all
}
