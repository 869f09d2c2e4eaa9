package view

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/gpu/counters/internal/code"
	"github.com/gpunb/gpunb/gpu/counters/internal/rule"
	"github.com/gpunb/gpunb/gpu/internal/counts"
)

const (
	mostLines   = 60  // of a listing; a longer one keeps the busiest
	longestLine = 160 // in characters
)

type listed struct {
	counts.Tally
	code  *code.File
	rules []string
}

// listing returns the functions that ran, with each line's counts beside it.
func listing(g *rule.Group) []any {
	lines := map[rule.Place]*listed{}
	for _, c := range append([]rule.Line{g.Head}, g.Source...) {
		if c.Code == nil {
			continue
		}
		for n := cmp.Or(c.Function.From, c.Line); n <= max(c.Function.To, c.Line); n++ {
			if at := (rule.Place{File: c.File, Line: n}); lines[at] == nil && (n == c.Line || strings.TrimSpace(c.Code.Text(n)) != "") {
				lines[at] = &listed{code: c.Code}
			}
		}
		lines[c.Place].Add(c.Tally)
	}
	if len(g.Lines) == 0 || len(lines) == 0 {
		whole := grid{columns: []column{{title: sectorsTitle}, {title: wavefrontsTitle}, {title: activeTitle}}, rows: [][]cell{measures(g.Tally, nil)}}
		return []any{whole.withoutEmptyColumns(), note("The counts could not be traced to lines, so these are the whole kernel's.")}
	}
	var everywhere []string
	for _, f := range g.Findings {
		if line := lines[f.Place]; line != nil {
			line.rules = append(line.rules, f.Rule)
		}
		if f.Rule == "divergence" { // which blames a branch for its other lines
			everywhere = []string{f.Rule}
		}
	}
	other := func(at rule.Place) string { return strings.TrimPrefix(at.File, g.Head.File) } // the kernel's own file comes first
	inOrder := func(a, b rule.Place) int { return cmp.Or(cmp.Compare(other(a), other(b)), a.Line-b.Line) }
	places := slices.SortedFunc(maps.Keys(lines), func(a, b rule.Place) int {
		return cmp.Or(len(lines[b].rules)-len(lines[a].rules), cmp.Compare(lines[b].Instructions, lines[a].Instructions), inOrder(a, b))
	})
	places = places[:min(len(places), mostLines)]
	slices.SortFunc(places, inOrder)

	t := grid{columns: []column{
		{title: filepath.Base(places[0].File)}, {left: true, code: true}, {title: "instructions"}, {title: sectorsTitle}, {title: wavefrontsTitle}, {title: activeTitle},
	}}
	for _, at := range places {
		line, number := lines[at], strconv.Itoa(at.Line)
		if at.File != places[0].File {
			number = at.String()
		}
		text := []rune(strings.ReplaceAll(strings.TrimRight(line.code.Text(at.Line), " \t"), "\t", "  "))
		if len(text) > longestLine {
			text = append(text[:longestLine], '…')
		}
		share := cell{bar: rule.Per(line.Instructions, g.Instructions)}
		if line.Instructions > 0 {
			share.text = rule.Percent(share.bar)
		}
		t.rows = append(t.rows, append([]cell{{text: number, alarm: len(line.rules) > 0}, {text: string(text)}, share}, measures(line.Tally, slices.Concat(line.rules, everywhere))...))
	}
	parts := []any{t.withoutEmptyColumns()}
	if len(places) < len(lines) {
		parts = append(parts, note("These are the "+strconv.Itoa(mostLines)+" busiest of "+rule.Count(len(lines), "line")+"; the report's Kernels have them all."))
	}
	return parts
}
