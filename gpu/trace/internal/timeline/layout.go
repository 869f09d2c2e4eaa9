package timeline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/model"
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
	byStream, engines := map[int][]int{}, map[model.Engine][]int{}
	for i := range l.Ops {
		o := &l.Ops[i]
		if o.Untimed {
			p.untimed++
			add(span{class: opClasses[o.Kind], row: [groupings]int{record.None, record.None}})
			continue
		}
		name := o.Label()
		if o.Pageable && !o.Staged {
			name = "pageable " + name
		}
		add(span{start: o.Start, end: o.End, class: opClasses[o.Kind], name: name, critical: run.Causes.Critical[i]})
		engine := l.Device.Engine(o.Kind)
		byStream[o.Stream], engines[engine] = append(byStream[o.Stream], i), append(engines[engine], i)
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
	eachLane(byStream, slices.Sorted(maps.Keys(byStream)), maxStreamLanes, streams.Name, func(label string, members []int) {
		p.addLane(ByStream, lane{label: label}, members)
	})
	for _, e := range record.InOrderOfUse {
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
	labels, number := map[int64]string{}, 0
	for _, g := range order {
		if labels[g] = "host"; g != p.Log.Goroutine && len(order) > 1 {
			number++
			labels[g] = p.Log.Language.Thread() + " " + strconv.Itoa(number)
		}
	}
	eachLane(hosts, order, maxHostLanes, func(g int64) string { return labels[g] }, func(label string, members []int) {
		// Ranges go above calls; a stable split keeps each part in the log's order.
		ranges := slices.DeleteFunc(slices.Clone(members), func(i int) bool { return p.spans[i].class != hostRange })
		calls := slices.DeleteFunc(members, func(i int) bool { return p.spans[i].class == hostRange })
		for grouping := range groupings {
			p.addLane(grouping, lane{label: label, host: true}, ranges, calls)
		}
	})
}

// eachLane calls add with the spans of each key in turn. Where there are more than limit, the last lane takes all the rest.
func eachLane[K comparable](spans map[K][]int, keys []K, limit int, label func(K) string, add func(label string, members []int)) {
	var rest []int
	for i, key := range keys {
		if i < limit-1 || len(keys) == limit {
			add(label(key), spans[key])
		} else {
			rest = append(rest, spans[key]...)
		}
	}
	if len(keys) > limit {
		add(fmt.Sprintf("%d more", len(keys)-limit+1), rest)
	}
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
			// A real card's records of work in a row overlap by a sliver. Calls from before a whole program's first work take no room.
			sliver := min((s.end-s.start)/20, 5*time.Microsecond)
			row := slices.IndexFunc(free, func(t time.Duration) bool { return t <= s.start+sliver || s.end == 0 })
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

// rowCount returns how many rows all panels have together.
func (v View) rowCount(g Grouping) (n int) {
	for _, p := range v.panels {
		n += len(p.rows[g])
	}
	return n
}

// rowHeight shrinks the rows as there come to be many.
func (v View) rowHeight(g Grouping) float64 {
	return float64(min(max(480/max(v.rowCount(g), 1), 7), 22))
}

func shorten(name string) string {
	name = plain.Line(name)
	if runes := []rune(name); len(runes) > maxName {
		return string(runes[:maxName-1]) + "…"
	}
	return name
}
