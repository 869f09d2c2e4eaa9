package record

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu/text/units"
)

const (
	// margin is about what a call takes to start the device, or to learn that it has ended.
	margin = 20 * time.Microsecond
	// worthNoting is the least time whose absence a reader is told of.
	worthNoting = time.Millisecond
)

// asks matches the calls that only ask the driver something, or set a flag.
var asks = regexp.MustCompile(`Get|Peek|IsCapturing|Occupancy|SetDevice|SetCurrent|P(ush|op)C|Attribute|Profiler`)

// Trim narrows the normalized log of a whole program to its GPU work, from the first to the last, and notes
// what is gone. Before that the program only sets up, and the call that starts it may create the context or
// wake the profiler. Brief questions to the driver go too. Doing it twice changes nothing more.
func (l *Log) Trim() {
	if l.Language == Go || len(l.Timed()) == 0 {
		return
	}
	from, to := l.working()
	idle := map[string]bool{}
	l.DeleteCalls(func(c *Call) bool {
		if c.Kind != Other && c.Kind != Work && c.Kind != Free {
			return false
		}
		if _, known := idle[c.Name]; !known {
			idle[c.Name] = asks.MatchString(c.Name)
		}
		return c.End < from || c.Start > to || c.Kind == Other && idle[c.Name] && c.End-c.Start < 2*margin
	})
	l.Ranges = slices.DeleteFunc(l.Ranges, func(r Range) bool { return r.End < from || r.Start > to })
	if after := l.Elapsed - to; from+after >= worthNoting {
		l.AddNote(fmt.Sprintf("Left out: %s before the first GPU work, and %s after the last.", units.Duration(from), units.Duration(after)))
	}
	l.Cut(Union([]Interval{{0, from}, {to, l.Elapsed}}))
}

// working returns the time from just before the first operation until just after the last.
func (l *Log) working() (from, to time.Duration) {
	from = l.Elapsed
	for op := range l.Ops {
		o := &l.Ops[op]
		begun, ended := o.Start, max(o.End, o.Changed)
		if o.Call != None {
			c := &l.Calls[o.Call]
			begun, ended = min(begun, c.End), max(ended, c.End)
		}
		from, to = min(from, max(begun-margin, l.Issued(op))), max(to, ended)
	}
	for i := range l.Calls {
		if c := &l.Calls[i]; len(c.Memory) > 0 { // it may race
			to = max(to, c.Start)
		}
	}
	return from, min(to+margin, l.Elapsed)
}

// DeleteCalls takes out calls that issued nothing. The operations must be in the order of their calls.
func (l *Log) DeleteCalls(gone func(*Call) bool) {
	op, kept := 0, 0
	for i := range l.Calls {
		issued := false
		for ; op < len(l.Ops) && l.Ops[op].Call <= i; op++ {
			if l.Ops[op].Call == i {
				l.Ops[op].Call, issued = kept, true
			}
		}
		if issued || !gone(&l.Calls[i]) {
			l.Calls[kept] = l.Calls[i]
			kept++
		}
	}
	l.Calls = l.Calls[:kept]
}

// Cut takes some times out of a log, and moves what follows them up.
func (l *Log) Cut(times Busy) {
	move := func(all ...*time.Duration) {
		for _, t := range all {
			*t -= times.until(*t)
		}
	}
	move(&l.Elapsed, &l.Returned)
	for i := range l.Calls {
		move(&l.Calls[i].Start, &l.Calls[i].End)
	}
	for i := range l.Ops {
		move(&l.Ops[i].Start, &l.Ops[i].End, &l.Ops[i].Changed)
	}
	for i := range l.Ranges {
		move(&l.Ranges[i].Start, &l.Ranges[i].End)
	}
}

// AddNote adds a sentence to the log's Note.
func (l *Log) AddNote(sentence string) { l.Note = strings.TrimSpace(l.Note + " " + sentence) }
