package rule

import (
	"fmt"
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/text/units"
	"github.com/gpunb/gpunb/gpu/trace/internal/memory"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

// leastTurns is how often a whole program must do something for that to be a habit, and not a part of its set-up.
const leastTurns = 3

// habits returns a test of whether a program comes back to a call's place, with GPU work in between.
// All that a Go program traces is meant to be timed, so there once is enough.
func habits(r *replay.Run) func(*record.Call) bool {
	l := r.Log
	if l.Language == record.Go {
		return func(*record.Call) bool { return true }
	}
	type visits struct{ turns, issued int }
	places, frees := map[record.Place]visits{}, false
	for i := range l.Calls {
		c := &l.Calls[i]
		if issued, _ := r.Ops(i); (c.Kind == record.Other || c.Kind == record.Free) && issued != places[c.Place()].issued {
			places[c.Place()] = visits{places[c.Place()].turns + 1, issued}
			frees = frees || c.Kind == record.Free && places[c.Place()].turns >= leastTurns
		}
	}
	// PyTorch keeps what it has allocated, so it is only warming up unless it also frees.
	return func(c *record.Call) bool {
		return places[c.Place()].turns >= leastTurns && (frees || l.Language != record.PyTorch)
	}
}

// oneOff returns how long the device stood idle while a whole program set something up: in calls that are
// no habit, in the first launch of each kernel, and in long pauses that host-gap excuses.
func oneOff(r *replay.Run) (idle time.Duration) {
	l := r.Log
	if l.Language == record.Go || len(l.Ops) == 0 {
		return 0
	}
	var times []record.Interval
	habitual, launched := habits(r), map[string]bool{}
	for i := range l.Calls {
		c := &l.Calls[i]
		once := (c.Kind == record.Other || c.Kind == record.Free && r.Waited(i) == 0) && !habitual(c)
		if op, end := r.Ops(i); op < end && l.Ops[op].Kind == record.Kernel {
			once, launched[l.Ops[op].Name] = !launched[l.Ops[op].Name] && c.End-c.Start > leastGap, true
		}
		if once {
			times = append(times, record.Interval{Start: c.Start, End: c.End})
		}
	}
	_, excused := hostWorks(r)
	for _, w := range excused {
		if w.End-w.Start >= leastLonePause {
			times = append(times, w.Interval)
		}
	}
	return idleWithin(r, times)
}

// Unsure returns the number of operations whose races cannot be judged.
func Unsure(l *record.Log) (n int) {
	for op := range l.Ops {
		if memory.Unsure(l, op) {
			n++
		}
	}
	return n
}

// Note says what a reader should know of a run, beside its verdict and findings.
func Note(r *replay.Run) string {
	var races, setUp string
	if n := Unsure(r.Log); n > 0 && r.Log.Language == record.PyTorch && n == len(r.Log.Ops) {
		races = "The trace has no addresses, so races cannot be judged."
	} else if n > 0 {
		races = fmt.Sprintf("The trace doesn't show just what memory %s used, so not all races can be judged.", count(n, "operation", "operations"))
	}
	if idle := oneOff(r); float64(idle) > leastShare*float64(r.Log.Elapsed) {
		setUp = fmt.Sprintf("For %s the device waited for one-off set-up, which earns no finding.", units.Duration(idle))
	}
	if guessedEvents(r.Log) {
		races = sentences(races, "It doesn't say which streams all its events join, so some links are inferred from the times.")
	}
	return sentences(races, r.Log.Note, setUp)
}

func guessedEvents(l *record.Log) bool {
	return slices.ContainsFunc(l.Calls, func(c record.Call) bool { return c.Guessed })
}
