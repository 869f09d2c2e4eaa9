package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu/counters/internal/rule"
	"github.com/gpunb/gpunb/gpu/internal/counted"
	"github.com/gpunb/gpunb/gpu/internal/counts"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// mostShown is how many different launches a page shows.
const mostShown = 8

// Compose lays out a run whose launches fold into these groups.
func Compose(run *counted.Run, groups []*rule.Group) Page {
	shown := longest(groups)
	var p Page
	switch len(shown) {
	case 0:
		p = Page{heading{text: "No kernel was counted."}, note("Launch one in the cell or program below %%counters, or inside the function that gpu.Counters is given.")}
	case 1:
		g := shown[0]
		p = append(Page{verdict(run, g, 0), shape(g), overview(run, shown)}, details(g)...)
	default:
		p = Page{heading{text: fmt.Sprintf("%d launches on %s", len(run.Launches), run.Card.Card), marks: marks(run, shown...)}, comparison(shown), overview(run, shown)}
		for i, g := range shown {
			p = append(append(p, verdict(run, g, i+1), shape(g)), details(g)...)
		}
	}
	if n := len(groups) - len(shown); n > 0 {
		p = append(p, note(fmt.Sprintf("%d more that differ are not shown; the report's Kernels and Findings cover them all.", n)))
	}
	if run.Beyond > 0 {
		p = append(p, note(fmt.Sprintf("Only the first %d launches are counted, and %s more ran. Count a shorter run.", counted.MaxLaunches, units.Count(run.Beyond))))
	}
	if run.Replays > 0 {
		p = append(p, note(fmt.Sprintf("Left out: %s of a graph. To count its kernels, launch them without the graph.", rule.Count(run.Replays, "replay"))))
	}
	if run.Products > 0 {
		p = append(p, note(fmt.Sprintf("Left out: %s of blas.MatMul, whose kernels are NVIDIA's. %%timeit gives its time and FLOP/s.", rule.Count(run.Products, "call"))))
	}
	if len(shown) > 0 {
		origin := "Measured on " + run.Card.Card + ", one kernel at a time."
		if run.Simulated {
			origin = "Simulated " + run.Card.Card + ": accesses are counted as the code runs; instructions, caches and times are modelled. " +
				"Times are with a warm L2 cache; the bytes of device memory are those that an empty one would need."
		}
		p = append(p, note(origin+" A request is one warp's load or store: 32 floats in a row take 4 sectors of global memory, or 1 wavefront of shared memory."))
	}
	return p
}

// longest returns the groups that are shown, in their order: those with findings first, and then by time.
func longest(groups []*rule.Group) []*rule.Group {
	ranked := slices.Clone(groups)
	slices.SortStableFunc(ranked, func(a, b *rule.Group) int {
		return cmp.Or(min(len(b.Findings), 1)-min(len(a.Findings), 1), cmp.Compare(b.Time*time.Duration(b.Count), a.Time*time.Duration(a.Count)))
	})
	return slices.DeleteFunc(slices.Clone(groups), func(g *rule.Group) bool { return slices.Index(ranked, g) >= mostShown })
}

func marks(run *counted.Run, groups ...*rule.Group) (words []string) {
	if run.Simulated {
		words = append(words, "simulated")
	}
	if slices.ContainsFunc(groups, func(g *rule.Group) bool { return g.Sampled > 0 }) {
		words = append(words, "sampled")
	}
	return words
}

func verdict(run *counted.Run, g *rule.Group, number int) heading {
	_, sentence := rule.Limit(g.Launch)
	return heading{number, sentence, marks(run, g)}
}

func shape(g *rule.Group) note {
	size := func(d [3]int) string {
		text := fmt.Sprintf("%d×%d×%d", d[0], d[1], d[2])
		return strings.TrimSuffix(strings.TrimSuffix(text, "×1"), "×1")
	}
	parts := []string{"grid " + size(g.Grid) + ", block " + size(g.Block), rule.Count(g.Registers, "register")}
	if g.Shared > 0 {
		parts = append(parts, units.Bytes(g.Shared)+" shared")
	}
	parts = append(parts, "occupancy "+rule.Percent(g.Occupancy), units.Bytes(g.DRAMBytes)+" to and from device memory")
	if g.FLOPs > 0 {
		parts = append(parts, perSecond(rule.Per(float64(g.FLOPs), g.Time.Seconds()))+"FLOP/s")
	}
	if g.Count > 1 {
		parts = append(parts, fmt.Sprintf("the median of %d such launches", g.Count))
	}
	if g.Sampled > 0 {
		parts = append(parts, fmt.Sprintf("scaled up from %s of its %s", units.Count(int(g.Sampled)), rule.Count(g.Blocks(), "block")))
	}
	return note(strings.Join(parts, " · "))
}

func overview(run *counted.Run, shown []*rule.Group) figures {
	all := figures{busyBars(shown)}
	if f, ok := roofline(run.Card, shown); ok {
		all = append(all, f)
	}
	if words := marks(run, shown...); len(words) > 0 {
		for _, f := range all {
			stamp(f.Picture, strings.Join(words, ", "))
		}
	}
	return all
}

func comparison(shown []*rule.Group) grid {
	t := grid{columns: []column{
		{title: "launch", left: true}, {title: "time"}, {title: "speed-up"}, {title: "limit", left: true},
		{title: sectorsTitle}, {title: wavefrontsTitle}, {title: activeTitle}, {title: "findings", left: true},
	}}
	slowest := slices.MaxFunc(shown, func(a, b *rule.Group) int { return cmp.Compare(a.Time, b.Time) }).Time
	for i, g := range shown {
		name := fmt.Sprintf("(%d) %s", i+1, g.Name)
		if g.Count > 1 {
			name += fmt.Sprintf(" ×%d", g.Count)
		}
		var rules []string
		for _, f := range g.Findings {
			if !slices.Contains(rules, f.Rule) {
				rules = append(rules, f.Rule)
			}
		}
		limit, _ := rule.Limit(g.Launch)
		t.rows = append(t.rows, slices.Concat(
			[]cell{
				{text: name, tint: i + 1}, {text: units.Duration(g.Time), bar: rule.Per(int64(g.Time), int64(slowest))},
				{text: units.Digits(rule.Per(int64(shown[0].Time), int64(g.Time)), 2) + "×"}, {text: limit},
			},
			measures(g.Tally, rules), []cell{{text: cmp.Or(strings.Join(rules, ", "), "none")}}))
	}
	return t.withoutEmptyColumns()
}

const sectorsTitle, wavefrontsTitle, activeTitle = "sectors a request", "wavefronts a request", "active threads"

// measures returns the cells under those three titles. The rules are those that blame this work.
func measures(t counts.Tally, rules []string) []cell {
	traffic := func(load, store counts.Traffic, shared bool) string {
		var parts []string
		for i, t := range []counts.Traffic{load, store} {
			if t.Requests == 0 {
				continue
			}
			cost, ideal := rule.Mean(rule.Per(t.Cost, t.Requests)), rule.Mean(rule.Per(t.Ideal, t.Requests))
			if shared && t.Ideal > t.Requests && ideal != "1" { // wide accesses, which are no conflict
				cost += "\u00a0(ideal\u00a0" + ideal + ")"
			}
			parts = append(parts, []string{"load", "store"}[i]+"\u00a0"+cost)
		}
		return strings.Join(parts, ", ")
	}
	active := cell{}
	if t.Instructions > 0 {
		active = cell{text: rule.Mean(rule.Active(t)), alarm: slices.Contains(rules, "divergence") && rule.Active(t) < 24}
	}
	return []cell{
		{text: traffic(t.Load, t.Store, false), alarm: slices.Contains(rules, "uncoalesced")},
		{text: traffic(t.SharedLoad, t.SharedStore, true), alarm: slices.Contains(rules, "bank-conflict")},
		active,
	}
}

func (t grid) withoutEmptyColumns() grid {
	for i := len(t.columns) - 1; i >= 0; i-- {
		if !slices.ContainsFunc(t.rows, func(row []cell) bool { return row[i].text != "" }) {
			t.columns = slices.Delete(t.columns, i, i+1)
			for k := range t.rows {
				t.rows[k] = slices.Delete(t.rows[k], i, i+1)
			}
		}
	}
	return t
}

func details(g *rule.Group) []any {
	parts := listing(g)
	for _, f := range g.Findings {
		c := card{rule: f.Rule, where: f.String(), cause: f.Cause, fix: f.Fix,
			gain: fmt.Sprintf("estimated gain %s, to about %s", units.Duration(f.Gain), units.Duration(f.Predicted))}
		if slices.ContainsFunc(g.Findings, func(o rule.Finding) bool { return o.Rule == f.Rule && o.Place != f.Place }) {
			c.gain = fmt.Sprintf("estimated gain %s; about %s with every such line changed", units.Duration(f.Gain), units.Duration(f.Predicted))
		}
		if f.Access != nil && f.Access.Lanes != 0 && f.Access.Size > 0 {
			c.figures = figures{warp(f.Access)}
		}
		parts = append(parts, c)
	}
	if len(g.Findings) == 0 {
		parts = append(parts, note("No findings."))
	}
	return parts
}
