package timeline

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/gpunb/gpunb/gpu/text/plain"
	"github.com/gpunb/gpunb/gpu/text/units"
	"github.com/gpunb/gpunb/gpu/trace/internal/rule"
)

const (
	textColumns = 64
	labelWidth  = 14
)

// Text draws the view in characters, with the verdicts and findings.
func (v View) Text() string {
	var lines []string
	add := func(format string, args ...any) {
		lines = append(lines, strings.TrimRight(plain.Line(fmt.Sprintf(format, args...)), " "))
	}
	for _, p := range v.panels {
		add("%s", v.heading(p))
		if p.warning() != "" {
			add("%s", p.warning())
		}
		for _, l := range p.lanes[v.Grouping] {
			label, load := l.label, p.load(l)
			for _, row := range p.rows[v.Grouping][l.first:][:l.rows] {
				add("%*s [%s] %4s", labelWidth, label, v.textRow(p, row), load)
				label, load = "", ""
			}
		}
	}
	from, to := units.Duration(v.From), units.Duration(v.To)
	if v.From == 0 {
		from = "0"
	}
	add("%*s  %s%*s", labelWidth, "", from, textColumns-utf8.RuneCountInString(from), to)
	var keys []string
	for _, c := range v.classes() {
		keys = append(keys, string(looks[c].symbol)+" "+looks[c].name)
	}
	add("%*s  %s", labelWidth, "", strings.Join(keys, "  "))
	for _, p := range v.panels {
		if p.verdict() != "" {
			add("%s", p.verdict())
		}
		for _, f := range p.Findings {
			add("  %s", p.findingHead(f))
			add("    %s", f.Cause)
			add("    %s", f.Fix)
		}
		if p.Note != "" {
			add("%s", p.Note)
		}
	}
	return strings.Join(lines, "\n")
}

func (v View) textRow(p *panel, row []int) []byte {
	line := []byte(strings.Repeat(" ", textColumns))
	for k, column := range v.columns(p, row, textColumns, math.Inf(1)) {
		if c, ok := column.main(); ok {
			line[k] = looks[c].symbol
		}
	}
	return line
}

// verdict returns the verdict, after the label if there is one.
func (p *panel) verdict() string {
	if p.Label == "" || p.Verdict == "" && len(p.Findings) == 0 {
		return p.Verdict
	}
	return p.Label + ": " + p.Verdict
}

// findingHead returns such as "pageable-copy at In[3]:2 (saves about 4 ms: 9 ms → 5 ms)".
func (p *panel) findingHead(f rule.Finding) string {
	s := f.Rule
	if f.Where() != "" {
		s += " at " + f.Where()
	}
	if gain := p.gain(f); gain != "" {
		s += " (" + gain + ")"
	}
	return s
}
