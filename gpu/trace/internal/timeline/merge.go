package timeline

import (
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
)

// A group is a span, or several short ones of one class that lie close in a row.
type group struct {
	first      int
	count      int
	start, end time.Duration
	busy       time.Duration // the sum of its spans' lengths
	critical   bool
	mixed      bool // its spans' names differ
}

type grouped struct {
	groups []group
	of     []int // each span's group; record.None if it is untimed
}

// merge groups each panel's spans with the finest grain that leaves at most limit groups in all.
func (v View) merge(limit int) (panels []grouped, merged bool) {
	for grain := time.Duration(0); ; grain = max(2*grain, v.end/time.Duration(limit), 1) {
		panels = panels[:0]
		total := 0
		for _, p := range v.panels {
			g := p.group(grain)
			panels, total = append(panels, g), total+len(g.groups)
		}
		if total <= limit || grain > v.end/2 {
			return panels, grain > 0
		}
	}
}

// group merges the spans that are shorter than grain and start in the same multiple of it.
func (p *panel) group(grain time.Duration) grouped {
	g := grouped{of: slices.Repeat([]int{record.None}, len(p.spans))}
	type key struct {
		class     class
		engineRow int
	}
	open := map[key]int{} // the last group of short spans
	for _, row := range p.rows[ByStream] {
		clear(open)
		for _, i := range row {
			s := &p.spans[i]
			if s.end-s.start < grain {
				k := key{s.class, s.row[ByEngine]}
				if at, ok := open[k]; ok && g.groups[at].start/grain == s.start/grain {
					m := &g.groups[at]
					m.count, m.end, m.critical = m.count+1, max(m.end, s.end), m.critical || s.critical
					m.busy += s.end - s.start
					m.mixed, g.of[i] = m.mixed || s.name != p.spans[m.first].name, at
					continue
				}
				open[k] = len(g.groups)
			}
			g.of[i] = len(g.groups)
			g.groups = append(g.groups, group{first: i, count: 1, start: s.start, end: s.end, busy: s.end - s.start, critical: s.critical})
		}
	}
	return g
}
