package rule

import (
	"fmt"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/text/units"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

// A graph is worth capturing for so many launches in a row, and so many in all.
const (
	leastInGraph  = 4
	leastLaunches = 16
)

// launchBound blames kernels so short that launching them took about as long as running them.
func launchBound(r *replay.Run) []proposal {
	var launches tally
	var running, issuing time.Duration
	for _, stretch := range shortLaunchRuns(r, r.Steps) {
		for _, i := range stretch {
			if s := &r.Steps[i]; s.Kind == model.Launch {
				launches.add(r.Log.Site(s.Op), s.Op, s.Cost)
				running, issuing = running+s.Duration, issuing+s.Cost+min(s.Gap, replay.Pause)
			}
		}
	}
	if len(launches.lines) == 0 {
		return nil
	}
	all := launches.all()
	n := len(all.members)
	if n < leastLaunches {
		return nil
	}
	return []proposal{{
		Finding: Finding{
			Site: all.site, Ops: all.members, Count: n,
			Cause: fmt.Sprintf("%s%s ran for %s each and took %s each to launch, so launching set the pace.",
				count(n, "kernel", "kernels"), launches.elsewhere(all),
				units.Duration(running/time.Duration(n)), units.Duration(issuing/time.Duration(n))),
			Fix: "Capture the launches once with g := s.Capture(func() { … }) and run them with s.Replay(g), or fuse the kernels into one.",
		},
		apply: func(p *replay.Program) bool {
			runs := shortLaunchRuns(r, p.Steps)
			for _, stretch := range runs {
				p.Capture(stretch)
			}
			return len(runs) > 0
		},
	}}
}

// shortLaunchRuns returns the stretches of calls that a graph could hold, and in which
// short kernels are a good part of the work.
func shortLaunchRuns(r *replay.Run, steps []replay.Step) [][]int {
	capturable := func(s *replay.Step) bool {
		return s.Queues() && s.Kind != model.Replay && s.Kind != model.Callback && !s.Pageable && !s.Blocking
	}
	var runs [][]int
	for _, stretch := range replay.Stretches(steps, r.Hiccup, capturable) {
		ops, short := 0, 0
		for n, i := range stretch {
			s := &steps[i]
			if s.Op != record.None {
				ops++
			}
			issue := max(s.Cost, r.Card.Calls.Launch)
			if n > 0 {
				issue += s.Gap
			}
			if s.Kind == model.Launch && s.Duration < 2*issue {
				short++
			}
		}
		if short >= leastInGraph && 3*short >= ops {
			runs = append(runs, stretch)
		}
	}
	return runs
}
