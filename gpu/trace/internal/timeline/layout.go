package timeline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/streams"
	"github.com/gpunb/gpunb/gpu/text/plain"
)

// Past these, goroutines and streams share a last lane, and spans share a last row.
const (
	maxHostLanes   = 16
	maxStreamLanes = 65
	maxLaneRows    = 8
	maxName        = 200 // characters
)

// A panel is one run, laid out.
type panel struct {
	Run
	spans   []span // the log's operations, then its calls, then its ranges; untimed ones have no row
	lanes   [groupings][]lane
	rows    [groupings][][]int // each row's spans, by start
	overlap float64
	copies  bool
	untimed int
}

// A lane has a row for each level of spans that run at once.
type lane struct {
	label       string
	host        bool
	first, rows int
	busy        time.Duration
}

type span struct {
	start, end time.Duration
	class      class
	name       string
	row        [groupings]int
	critical   bool
}

func layOut(run Run) *panel {
	l := run.Log
	run.Label = shorten(run.Label)
	p := &panel{Run: run, overlap: l.Overlap(), spans: make([]span, 0, len(l.Ops)+len(l.Calls)+len(l.Ranges))}
	add := func(s span) int {
		s.start, s.end = max(s.start, 0), max(s.start, s.end, 0)
		p.spans = append(p.spans, s)
		return len(p.spans) - 1
	}
	streams, engines := map[int][]int{}, map[record.Engine][]int{}
	for i := range l.Ops {
		o := &l.Ops[i]
		if o.Untimed {
			p.untimed++
			add(span{class: opClass(o.Kind), row: [groupings]int{record.None, record.None}})
			continue
		}
		name := o.Label()
		if o.Pageable && !o.Staged {
			name = "pageable " + name
		}
		add(span{start: o.Start, end: o.End, class: opClass(o.Kind), name: name, critical: run.Causes.Critical[i]})
		engine := l.Device.Engine(o.Kind)
		streams[o.Stream], engines[engine] = append(streams[o.Stream], i), append(engines[engine], i)
		p.copies = p.copies || o.Transfer()
	}
	hosts := map[int64][]int{l.Goroutine: nil}
	for i := range l.Calls {
		c := &l.Calls[i]
		// A wait lasts as long as the device work behind it, which bears the mark.
		critical := run.Causes.CriticalCall[i] && callClass(c.Kind) != hostWait
		hosts[c.Goroutine] = append(hosts[c.Goroutine], add(span{start: c.Start, end: c.End, class: callClass(c.Kind), name: c.Name, critical: critical}))
	}
	for _, r := range l.Ranges {
		hosts[r.Goroutine] = append(hosts[r.Goroutine], add(span{start: r.Start, end: r.End, class: hostRange, name: r.Name}))
	}
	if len(hosts) > 1 && len(hosts[l.Goroutine]) == 0 {
		delete(hosts, l.Goroutine)
	}
	p.addHostLanes(hosts)
	p.addStreamLanes(streams)
	for _, e := range []record.Engine{record.Up, record.Copy, record.Compute, record.Down, record.HostThread} {
		if len(engines[e]) > 0 {
			p.addLane(ByEngine, lane{label: e.String()}, engines[e])
		}
	}
	return p
}

// addHostLanes numbers goroutines in the order of their first spans, since Go's own
// numbers differ from run to run.
func (p *panel) addHostLanes(hosts map[int64][]int) {
	first := map[int64]time.Duration{}
	for g, members := range hosts {
		first[g] = p.Log.Elapsed
		for _, i := range members {
			first[g] = min(first[g], p.spans[i].start)
		}
	}
	first[p.Log.Goroutine] = -1
	order := slices.SortedFunc(maps.Keys(hosts), func(a, b int64) int { return cmp.Or(cmp.Compare(first[a], first[b]), cmp.Compare(a, b)) })
	number := 0
	for i, g := range order {
		label, members := "host", hosts[g]
		if g != p.Log.Goroutine && len(order) > 1 {
			number++
			label = "goroutine " + strconv.Itoa(number)
		}
		shared := i == maxHostLanes-1 && len(order) > maxHostLanes
		if shared {
			label = fmt.Sprintf("%d more", len(order)-i)
			for _, other := range order[i+1:] {
				members = append(members, hosts[other]...)
			}
		}
		// Ranges go above calls; a stable split keeps each part in the log's order.
		ranges := slices.DeleteFunc(slices.Clone(members), func(i int) bool { return p.spans[i].class != hostRange })
		calls := slices.DeleteFunc(members, func(i int) bool { return p.spans[i].class == hostRange })
		for grouping := range groupings {
			p.addLane(grouping, lane{label: label, host: true}, ranges, calls)
		}
		if shared {
			break
		}
	}
}

func (p *panel) addStreamLanes(streams map[int][]int) {
	ids := slices.Sorted(maps.Keys(streams))
	for i, id := range ids {
		if i == maxStreamLanes-1 && len(ids) > maxStreamLanes {
			var members []int
			for _, other := range ids[i:] {
				members = append(members, streams[other]...)
			}
			p.addLane(ByStream, lane{label: fmt.Sprintf("%d more", len(ids)-i)}, members)
			break
		}
		p.addLane(ByStream, lane{label: streamName(id)}, streams[id])
	}
}

func streamName(id int) string {
	if id == streams.Default {
		return "default stream"
	}
	return "stream " + strconv.Itoa(id)
}

// addLane adds a lane in which each tier of spans has rows of its own.
func (p *panel) addLane(g Grouping, l lane, tiers ...[]int) {
	l.first = len(p.rows[g])
	var intervals []record.Interval
	for _, members := range tiers {
		slices.SortStableFunc(members, func(a, b int) int {
			return cmp.Or(cmp.Compare(p.spans[a].start, p.spans[b].start), cmp.Compare(p.spans[b].end, p.spans[a].end))
		})
		base := len(p.rows[g])
		var free []time.Duration // when each row is free again
		for _, i := range members {
			s := &p.spans[i]
			// A real card's records of work in a row overlap by a sliver.
			sliver := min((s.end-s.start)/20, 5*time.Microsecond)
			row := slices.IndexFunc(free, func(t time.Duration) bool { return t <= s.start+sliver })
			if row < 0 && len(free) < maxLaneRows {
				row, free, p.rows[g] = len(free), append(free, 0), append(p.rows[g], nil)
			} else if row < 0 {
				row = maxLaneRows - 1
			}
			free[row], s.row[g] = max(free[row], s.end), base+row
			p.rows[g][base+row] = append(p.rows[g][base+row], i)
			if !l.host {
				intervals = append(intervals, record.Interval{Start: s.start, End: s.end})
			}
		}
	}
	if len(p.rows[g]) == l.first {
		p.rows[g] = append(p.rows[g], nil)
	}
	l.rows, l.busy = len(p.rows[g])-l.first, record.Union(intervals).Total()
	p.lanes[g] = append(p.lanes[g], l)
}

// load spells the share of the run in which a device lane was busy, or "".
func (p *panel) load(l lane) string {
	if l.host || p.Log.Elapsed <= 0 {
		return ""
	}
	return fmt.Sprintf("%.0f%%", 100*min(float64(l.busy)/float64(p.Log.Elapsed), 1))
}

// rowHeight shrinks the rows as there come to be many.
func (v View) rowHeight(g Grouping) float64 {
	rows := 0
	for _, p := range v.panels {
		rows += len(p.rows[g])
	}
	return float64(min(max(480/max(rows, 1), 7), 22))
}

func shorten(name string) string {
	name = plain.Line(name)
	if len(name) > maxName {
		if runes := []rune(name); len(runes) > maxName {
			return string(runes[:maxName-1]) + "…"
		}
	}
	return name
}
