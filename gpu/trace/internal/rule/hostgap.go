package rule

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/text/units"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

const (
	// leastIdle is the share of some host work during which the device must have been
	// idle. Below it the work is already hidden, apart from filling the pipeline.
	leastIdle = 0.4
	// leastGap is the least gain that the host's own jitter doesn't explain.
	leastGap = 200 * time.Microsecond
	// leastLonePause is the same for unnamed time that doesn't pass at most turns of a
	// loop, which may be the collector, a page fault or the start of a thread.
	leastLonePause = replay.LongestHiccup
)

// hostWork is a stretch of a goroutine's time: a call, or the pause before one.
type hostWork struct {
	record.Interval
	call         int
	pause, setUp bool
	site         record.Place
	name, within string // the call and the quoted range that the host was in; either may be empty
}

// hostGap blames work of the host's own that kept the device waiting for its next operation.
func hostGap(r *replay.Run) []proposal {
	works, _ := hostWorks(r)
	var exposed tally
	made := setUp(r)
	if len(made.lines) > 0 { // what belongs together leaves the run together
		all, name := made.all(), cmp.Or(r.Log.Calls[made.main().members[0]].Name, "this call")
		if len(made.lines) > 1 {
			name += " and other set-up"
		}
		for _, call := range all.members {
			c := &r.Log.Calls[call]
			works = append(works, hostWork{Interval: record.Interval{Start: c.Start, End: c.End}, call: call, setUp: true, site: all.site, name: name})
		}
	}
	for n, w := range works {
		exposed.add(w.site, n, r.Idle(w.Start, w.End))
	}
	exposed.lines = slices.DeleteFunc(exposed.worst(), func(at *blamedLine) bool {
		var spent time.Duration
		for _, n := range at.members {
			spent += works[n].End - works[n].Start
		}
		return at.blame <= 0 || float64(at.blame) < leastIdle*float64(spent)
	})

	var proposals []proposal
	for _, chosen := range exposed.choices() {
		longest := works[slices.MaxFunc(exposed.index[chosen.site].members, func(a, b int) int {
			return cmp.Compare(works[a].End-works[a].Start, works[b].End-works[b].Start)
		})]
		proposals = append(proposals, proposal{
			Finding: Finding{
				Site: chosen.site, Count: len(chosen.members), Fix: hostGapFix(r.Log, works, chosen, made.lines),
				Cause: fmt.Sprintf("The device had nothing to do for %s while the host was in %s%s.",
					units.Duration(idleDuring(r, works, chosen)), cmp.Or(longest.within, longest.name, hostCode.in(r.Log)+" before this call"), exposed.elsewhere(chosen)),
			},
			least: leastGap,
			apply: func(p *replay.Program) bool { return removeWork(p, works, chosen) },
		})
	}
	return proposals
}

func hostGapFix(l *record.Log, works []hostWork, chosen *blamedLine, made []*blamedLine) string {
	var fix, loader string
	var own, checks []string
	seen := map[record.Place]bool{}
	for _, n := range chosen.members {
		switch w := works[n]; {
		case w.setUp && fix == "":
			fix = setUpFix(l, made)
		case w.setUp || seen[w.site]:
		case !w.pause && len(l.Calls[w.call].Memory) > 0 && !l.Calls[w.call].Memory[0].Write: // it reads results
			seen[w.site], checks = true, append(checks, theCall(l, &l.Calls[w.call]))
		case l.Language == record.PyTorch && strings.Contains(w.within, "DataLoader"):
			seen[w.site], loader = true, "Load batches ahead, in other processes: give the `DataLoader` more `num_workers`, and `persistent_workers=True`. The gain is for workers that keep up."
		case w.within != "":
			seen[w.site], own = true, append(own, w.within+at(w.site))
		case !w.pause:
			seen[w.site], own = true, append(own, theCall(l, &l.Calls[w.call]))
		case w.name != "":
			seen[w.site], own = true, append(own, "the host's part of "+theCall(l, &l.Calls[w.call]))
		default:
			seen[w.site], own = true, append(own, "the "+hostCode.in(l)+" just before "+theCall(l, &l.Calls[w.call]))
		}
	}
	if len(checks) > 0 {
		fix = sentences(fix, "Move "+list(checks)+" "+afterwards.in(l)+".")
	}
	if fix = sentences(loader, fix); len(own) == 0 {
		return fix
	}
	return sentences(fix, fmt.Sprintf("Take %s out of %s: the gain is for that. Where such work must stay, issue the next GPU work before it, or %s.",
		list(own), timedWork.in(l), shareHostWork.in(l)))
}

// hostWorks returns what the host did of its own before its last issue, but for setting
// up. Work that looks like chance, or like a whole program's one-off, is excused.
func hostWorks(r *replay.Run) (works, excused []hostWork) {
	l := r.Log
	ranges := rangesOf(l)
	type habit struct {
		calls, pauses int // apart from a goroutine's first call
		issued        int // operations before the latest pause
		idle          time.Duration
	}
	habits, started, launched := map[record.Place]habit{}, map[int64]bool{}, map[string]bool{}
	var all []hostWork
	add := func(w hostWork, c *record.Call) {
		// Other programs name whole phases too, GPU work and all.
		if named := ranges.around(c.Goroutine, (w.Start+w.End)/2); named != nil && (l.Language == record.Go || named.End-named.Start < 2*(w.End-w.Start)) {
			if w.within = strconv.Quote(named.Name); w.pause {
				w.site = named.Place()
			}
		}
		if w.within == "" && c.Inside {
			w.name = c.Operator
		}
		if h := habits[w.site]; w.name+w.within == "" || l.Language != record.Go {
			issued, _ := r.Ops(w.call)
			if h.idle += r.Idle(w.Start, w.End); started[c.Goroutine] && (l.Language == record.Go || issued != h.issued) {
				h.pauses, h.issued = h.pauses+1, issued
			}
			habits[w.site] = h
		}
		all = append(all, w)
	}
	for i := 0; i <= l.Ops[len(l.Ops)-1].Call; i++ {
		c, from := &l.Calls[i], r.Host[i].From
		if h := habits[c.Place()]; started[c.Goroutine] {
			h.calls++
			habits[c.Place()] = h
		}
		if w := (hostWork{Interval: record.Interval{Start: from, End: c.Start}, call: i, pause: true, site: c.Place()}); c.Start-from >= r.Pause {
			// An operator loads its library, and chooses a kernel, before that kernel's first launch.
			if next, _ := r.Ops(i); c.Inside && !l.Ops[next].Transfer() && !launched[l.Ops[next].Name] {
				excused = append(excused, w)
			} else {
				add(w, c)
			}
		}
		for op, end := r.Ops(i); op < end; op++ {
			launched[l.Ops[op].Name] = launched[l.Ops[op].Name] || l.Ops[op].Kind == record.Kernel
		}
		if started[c.Goroutine] = true; c.Kind == record.Work {
			name := strings.Replace(cmp.Or(c.Name, "Work"), "Work", "its own work", 1)
			add(hostWork{Interval: record.Interval{Start: c.Start, End: c.End}, call: i, site: c.Place(), name: name}, c)
		}
	}
	for _, w := range all {
		h := habits[w.site]
		long, usual := h.idle >= leastLonePause, h.pauses >= leastTurns && 2*h.pauses >= h.calls
		blamed := w.name+w.within != "" || long
		if l.Language != record.Go {
			blamed = long && (h.pauses >= leastTurns || w.within != "" || l.Language == record.PyTorch || betweenKernels(r, w.call))
		}
		if blamed || usual {
			works = append(works, w)
		} else {
			excused = append(excused, w)
		}
	}
	return works, excused
}

// betweenKernels reports whether the work just before a call, and the next from there on, are kernels.
// Host work next to a copy prepares its input, or checks its result.
func betweenKernels(r *replay.Run, call int) bool {
	next, _ := r.Ops(call)
	return next > 0 && r.Log.Ops[next-1].Kind == record.Kernel && r.Log.Ops[next].Kind == record.Kernel
}

func removeWork(p *replay.Program, works []hostWork, chosen *blamedLine) bool {
	pauses, calls := map[int]time.Duration{}, map[int]bool{}
	for _, n := range chosen.members {
		w := works[n]
		if w.pause {
			pauses[w.call] = w.End - w.Start
		} else {
			calls[w.call] = true
		}
		if w.pause || !w.setUp && len(p.Run.Log.Calls[w.call].Memory) == 0 {
			p.Hoist(w.call)
		}
	}
	for i := range p.Steps {
		s := &p.Steps[i]
		if s.Gap = max(s.Gap-pauses[s.Origin], 0); calls[s.Origin] {
			p.Remove(s)
		}
	}
	return true
}

// idleDuring returns the device's idle time during some host work, which goroutines may have done at once.
func idleDuring(r *replay.Run, works []hostWork, chosen *blamedLine) time.Duration {
	var intervals []record.Interval
	for _, n := range chosen.members {
		intervals = append(intervals, works[n].Interval)
	}
	return idleWithin(r, intervals)
}

func idleWithin(r *replay.Run, intervals []record.Interval) (idle time.Duration) {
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
		if r := &l.Ranges[i]; !strings.HasPrefix(r.Name, "ProfilerStep#") { // which names no work
			ranges[r.Goroutine] = append(ranges[r.Goroutine], r)
		}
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
