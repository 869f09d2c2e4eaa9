// Package rule finds what is worth changing in a run. Each rule, in a file of its
// own, recognises a mechanism and proposes changes to the recorded program. The
// changed program is checked for races, and mended; the proposal becomes a finding only
// if that succeeds, and re-scheduling shows that it still pays.
//
// A change is exactly what its Fix says, and the Fix also tells each mend.
package rule

import (
	"cmp"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

// Finding is one thing worth changing.
type Finding struct {
	Rule        string
	Site, Other record.Place // the line to change, and the second line of a race
	Cause, Fix  string
	Ops         []int // the operations concerned
	Count       int

	Gain, Predicted time.Duration
	With            []string // the rules whose changes this one needs before it pays
}

// Where names the finding's line, or a race's two. It is "" if none is known.
func (f Finding) Where() string {
	here, other := f.Site.String(), f.Other.String()
	if here == "" || other == "" || here == other {
		return cmp.Or(here, other)
	}
	return here + " and " + other
}

// proposal is a change, and the finding that it would be.
type proposal struct {
	Finding
	// apply makes the change, and reports whether there was anything to change. It
	// may be given a program that the rules before its own have already changed.
	apply func(*replay.Program) bool
	// mends holds what else must change for the run to keep its results.
	mends []replay.Mend
	// inPipeline is the whole Fix if the calls are gpu.Pipeline's. Without one, such calls cannot be changed.
	inPipeline string
	// note says what the prediction assumes.
	note string
	// least is the smallest gain worth reporting, where that is more than usual.
	least time.Duration
	// lastResort marks a change that is worth making only if it still pays after all others.
	lastResort bool
}

// rules lists the rules in the order in which their changes are combined. Each
// returns alternatives, the simplest first, for a run with at least one operation.
var rules = []struct {
	name    string
	propose func(*replay.Run) []proposal
}{
	{"pageable-copy", pageableCopy},
	{"implicit-sync", implicitSync},
	{"sync-in-loop", syncInLoop},
	{"default-stream", defaultStream},
	{"host-gap", hostGap},
	{"low-occupancy", lowOccupancy},
	{"small-copies", smallCopies},
	{"single-stream", singleStream},
	{"issue-order", issueOrder},
	{"copy-engine", copyEngine},
	{"launch-bound", launchBound},
}

// Names returns the name of every rule.
func Names() []string {
	var names []string
	for _, r := range rules {
		names = append(names, r.name)
	}
	return append(names, raceRule)
}

// Find returns the races in a run, and then the changes that pay, by gain.
func Find(r *replay.Run) []Finding {
	found := make(chan []Finding, 1)
	go func() { found <- races(r.Graph) }()
	var changes []Finding
	if len(r.Log.Ops) > 0 && !tooMuchLost(r.Log) {
		changes = weigh(r)
	}
	return append(<-found, changes...)
}

// tooMuchLost reports whether so much was lost that idle time in the trace may not have been idle.
func tooMuchLost(l *record.Log) bool {
	return max(len(l.Ops)-len(l.Timed()), l.Dropped)*100 > len(l.Ops)
}
