package rule

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/gpunb/gpunb/gpu/hook"
	"github.com/gpunb/gpunb/gpu/internal/picture"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

const (
	// leastIdle is the share of some host work during which the device must have been
	// idle. Below it the work is already hidden, apart from filling the pipeline.
	leastIdle = 0.4
	// leastGap is the least gain that the host's own jitter doesn't explain.
	leastGap = 200 * time.Microsecond
)

// hostGap blames work of the host's own that kept the device waiting for its next operation.
func hostGap(r *replay.Run) []proposal {
	l := r.Log
	if len(l.Ops) == 0 {
		return nil
	}
	// A member is twice a call's index for the pause before the call, plus one for the call itself.
	var work tally
	spent, names := map[hook.Site]time.Duration{}, map[hook.Site]string{}
	note := func(site hook.Site, name string, member int, start, end time.Duration) {
		work.add(site, member, r.Idle(start, end))
		spent[site] += end - start
		if names[site] == "" {
			names[site] = name
		}
	}
	ranges := rangesOf(l)
	firstIssue, lastIssue := l.Ops[0].Call, l.Ops[len(l.Ops)-1].Call
	for i := 0; i <= lastIssue; i++ {
		c := &l.Calls[i]
		if from := r.Host[i].From; c.Start-from >= replay.Pause {
			if named := ranges.around(c.Goroutine, (from+c.Start)/2); named != nil {
				note(named.Site, fmt.Sprintf("in %q", named.Name), 2*i, from, c.Start)
			} else {
				note(c.Site, "in Go code before this call", 2*i, from, c.Start)
			}
		}
		setsUp := c.Kind == record.Other || c.Kind == record.Free && r.Waited(i) == 0
		if c.Kind == record.Work || setsUp && i > firstIssue && c.End-c.Start >= replay.Pause {
			name := "in " + cmp.Or(c.Name, "this call")
			if named := ranges.around(c.Goroutine, (c.Start+c.End)/2); named != nil {
				name += fmt.Sprintf(", within %q", named.Name)
			}
			note(c.Site, name, 2*i+1, c.Start, c.End)
		}
	}
	var exposed tally
	for _, at := range work.worst() {
		if at.blame > 0 && float64(at.blame) >= leastIdle*float64(spent[at.site]) {
			for _, member := range at.members {
				exposed.add(at.site, member, at.blame/time.Duration(len(at.members)))
			}
		}
	}

	var proposals []proposal
	for _, chosen := range exposed.choices() {
		fix := "Take that work out of the run, or issue the next GPU work before it, so that the device is busy meanwhile; goroutines can share it."
		if m := exposed.index[chosen.site].members[0]; m%2 == 1 && l.Calls[m/2].Kind != record.Work {
			fix = "Allocate buffers, pinned slices and streams once, before the work, and use them again."
		}
		proposals = append(proposals, proposal{
			Finding: Finding{
				Site: chosen.site, Count: len(chosen.members), Fix: fix,
				Cause: fmt.Sprintf("The device had nothing to do for %s while the host was %s%s.",
					picture.Duration(idleDuring(r, chosen)), names[chosen.site], exposed.elsewhere(chosen)),
			},
			least: leastGap,
			apply: func(p *replay.Program) bool {
				for i := range p.Steps {
					s := &p.Steps[i]
					if s.Origin != record.None && chosen.has(2*s.Origin) {
						s.Gap = 0
					}
					if s.Origin != record.None && chosen.has(2*s.Origin+1) {
						p.Remove(s)
					}
				}
				return true
			},
		})
	}
	return proposals
}

// idleDuring returns the device's idle time during some host work, which goroutines may have done at once.
func idleDuring(r *replay.Run, work *line) time.Duration {
	var intervals []record.Interval
	for _, member := range work.members {
		if c := &r.Log.Calls[member/2]; member%2 == 1 {
			intervals = append(intervals, record.Interval{Start: c.Start, End: c.End})
		} else {
			intervals = append(intervals, record.Interval{Start: r.Host[member/2].From, End: c.Start})
		}
	}
	var idle time.Duration
	for _, in := range record.Union(intervals).Intervals() {
		idle += r.Idle(in.Start, in.End)
	}
	return idle
}

// hostRanges holds each goroutine's named ranges, by start.
type hostRanges map[int64][]*record.Range

func rangesOf(l *record.Log) hostRanges {
	ranges := hostRanges{}
	for i := range l.Ranges {
		r := &l.Ranges[i]
		ranges[r.Goroutine] = append(ranges[r.Goroutine], r)
	}
	for _, own := range ranges {
		slices.SortStableFunc(own, func(a, b *record.Range) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End)) })
	}
	return ranges
}

// around returns the innermost range that holds a time, among the last few to begin before it.
func (h hostRanges) around(goroutine int64, t time.Duration) *record.Range {
	own := h[goroutine]
	n := sort.Search(len(own), func(i int) bool { return own[i].Start > t })
	for _, r := range slices.Backward(own[max(n-16, 0):n]) {
		if r.End > t {
			return r
		}
	}
	return nil
}
