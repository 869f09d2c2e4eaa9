package rule

import (
	"fmt"
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/streams"
	"github.com/gpunb/gpunb/gpu/text/units"
	"github.com/gpunb/gpunb/gpu/trace/internal/memory"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

// A graph is worth capturing for so many launches in a row, and so many in all.
const (
	leastInGraph  = 4
	leastLaunches = 16
)

// launchBound blames kernels so short that launching them took about as long as running them.
func launchBound(r *replay.Run) []proposal {
	l := r.Log
	var launches, near tally // near has all the operations of the runs
	var running, issuing time.Duration
	stretches := shortLaunchRuns(r)
	for _, i := range slices.Concat(stretches...) {
		s := &r.Steps[i]
		if s.Op != record.None {
			near.add(l.Place(s.Op), s.Op, 0)
		}
		if s.Kind == model.Launch {
			launches.add(l.Place(s.Op), s.Op, s.Cost)
			running, issuing = running+s.Duration, issuing+s.Cost+min(s.Gap, r.Pause)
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
	found := Finding{
		Site: all.site, Ops: all.members, Count: n,
		Cause: fmt.Sprintf("%s%s ran for %s each and took %s each to launch, so launching set the pace.",
			count(n, "kernel", "kernels"), launches.elsewhere(all),
			units.Duration(running/time.Duration(n)), units.Duration(issuing/time.Duration(n))),
	}
	proposals := capturing(r, found, &near, len(stretches) > 1)
	// Once other changes have taken the waits out of the loop, a graph can hold all of it.
	var loop tally
	for op := all.members[0]; op <= all.members[n-1]; op++ {
		loop.add(l.Place(op), op, 0)
	}
	if slices.ContainsFunc(loop.lines, func(line *blamedLine) bool { return near.index[line.site] == nil }) {
		proposals = append(proposals, capturing(r, found, &loop, true)...)
	}
	return proposals
}

// capturing proposes the ways to put some lines' operations in graphs.
func capturing(r *replay.Run, found Finding, lines *tally, parted bool) []proposal {
	l, ops := r.Log, lines.all().members
	used := map[int]bool{}
	for _, op := range ops {
		used[l.Ops[op].Stream] = true
	}
	events := slices.ContainsFunc(l.Calls[l.Ops[ops[0]].Call:l.Ops[ops[len(ops)-1]].Call], func(c record.Call) bool {
		return dropsEvents(l) && (c.Kind == record.RecordEvent || c.Kind == record.WaitEvent)
	})
	if slices.ContainsFunc(pipelines(l), func(site record.Place) bool { return lines.index[site] != nil }) {
		return nil
	}
	// The host may compute an argument from what it has fetched meanwhile.
	fetched := slices.IndexFunc(r.Flow().Needs, func(n memory.Need) bool {
		return n.Why == memory.Reading && l.Ops[ops[0]].Call < n.Call && n.Call < l.Ops[ops[len(ops)-1]].Call
	})
	propose := func(lead, stream string, together bool) proposal {
		found.Fix = sentences(lead, captureGraph.in(l, theOps(l, ops), beforehand.in(l), stream))
		if parted {
			found.Fix += " Where other calls remain between them, each unbroken run needs a graph; runs with the same arguments can share one."
		}
		if slices.ContainsFunc(l.Calls[:l.Ops[ops[0]].Call], func(c record.Call) bool { return givesMemory(&c) }) {
			found.Fix += " Their buffers must be made before the capture."
		}
		if fetched >= 0 {
			found.Fix += " A graph keeps the values of its arguments, so this holds only if none is computed from " + theSlice(l, r.Flow().Needs[fetched].Op) + "."
		}
		if events {
			found.Fix += " Leave out the events within a graph."
		}
		return proposal{Finding: found, apply: func(p *replay.Program) bool { return capture(p, lines, together) }}
	}
	q := quoted(l, found.Ops[0])
	moved := propose(fmt.Sprintf("Issue the work that follows on %s, as in %s.", newStream.in(l, "one"), rewritten(q, "one")), "one", true)
	switch {
	case l.Language == record.PyTorch: // which captures on a stream of its own, and replays on the current one
		return []proposal{propose("", "", false)}
	case used[streams.Default] || len(used) > 1 && events:
		return []proposal{moved}
	case len(used) == 1:
		return []proposal{propose("", q.Stream, false)}
	}
	return []proposal{moved, propose("Do what follows for each stream s, with only that stream's calls.", "s", false)}
}

// capture replaces each run of some lines' operations by one graph on a new stream,
// or by a graph for each of its streams. It changes nothing unless graphs can hold them all.
func capture(p *replay.Program, lines *tally, together bool) bool {
	listed := func(s *replay.Step) bool { return s.Op != record.None && lines.index[p.Run.Log.Place(s.Op)] != nil }
	begun := false
	for i := range p.Steps {
		s := &p.Steps[i]
		// A graph keeps its arguments, so it cannot use memory that the loop makes as it goes.
		makes := !s.Erased && s.Origin != record.None && givesMemory(&p.Run.Log.Calls[s.Origin])
		if begun = begun || listed(s); listed(s) && !capturable(s) || begun && makes {
			return false
		}
	}
	one := p.NewStream()
	for _, stretch := range replay.Stretches(p.Steps, p.Run.Hiccup, func(s *replay.Step) bool {
		return listed(s) || dropsEvents(p.Run.Log) && (s.Kind == model.Record || s.Kind == model.Wait)
	}) {
		first := slices.IndexFunc(stretch, func(i int) bool { return listed(&p.Steps[i]) })
		if first < 0 {
			continue
		}
		for !listed(&p.Steps[stretch[len(stretch)-1]]) {
			stretch = stretch[:len(stretch)-1]
		}
		graphs := map[model.Stream][]int{}
		for _, i := range stretch[first:] {
			on := p.Steps[i].Stream
			if together {
				on = one
			}
			graphs[on] = append(graphs[on], i)
		}
		for on, steps := range graphs {
			p.Capture(steps, on)
		}
	}
	return true
}

// dropsEvents reports whether a graph takes the place of the events among its calls. PyTorch's belong to its libraries, and stay.
func dropsEvents(l *record.Log) bool { return l.Language != record.PyTorch }

// givesMemory reports whether a call made memory. What PyTorch's operators make in a graph belongs to the graph.
func givesMemory(c *record.Call) bool {
	return c.Kind == record.Other && c.Operator == "" && (allocating.MatchString(c.Name) || c.Name == "AllocAsync")
}

func capturable(s *replay.Step) bool {
	return s.Queues() && s.Kind != model.Replay && s.Kind != model.Callback && !s.Pageable && !s.Blocking
}

// shortLaunchRuns returns the stretches of calls that a graph could hold, and in which
// short kernels are a good part of the work.
func shortLaunchRuns(r *replay.Run) [][]int {
	steps := r.Steps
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
			runs = append(runs, loopIn(r, stretch))
		}
	}
	return runs
}

// loopIn trims a stretch of the lines at its ends that ran only once, and so stand outside its loop.
func loopIn(r *replay.Run, stretch []int) []int {
	var lines tally
	for n, i := range stretch {
		lines.add(r.Log.Calls[r.Steps[i].Origin].Place(), n, 0)
	}
	first, last := len(stretch), 0
	for _, line := range lines.lines {
		if len(line.members) > 1 {
			first, last = min(first, line.members[0]), max(last, line.members[len(line.members)-1])
		}
	}
	if last+1-first < len(stretch)/2 {
		return stretch
	}
	return stretch[first : last+1]
}
