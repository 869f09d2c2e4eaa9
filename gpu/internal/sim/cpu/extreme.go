package cpu

import (
	"regexp"
	"slices"
	"strings"
)

// assigned matches an assignment of C or of Go, in code without spaces.
var assigned = regexp.MustCompile(`(\*?\w+(?:\[[^;={]*?\])*)=([^=;][^;}]*?)(?:[;}]|//|$)`)

// extremeIn returns "Max" or "Min" if a line keeps such a value in memory, perhaps under an if on the
// line before. The words of place name that memory.
func extremeIn(before, line, place string) string {
	line = strings.Join(strings.Fields(line), "")
	both := strings.Join(strings.Fields(before), "") + line
	for _, m := range assigned.FindAllStringSubmatch(line, -1) {
		if !strings.ContainsAny(m[1], "*[") && !slices.Contains(identifier.FindAllString(place, -1), m[1]) {
			continue
		}
		kept, value := regexp.QuoteMeta(strings.ToValidUTF8(m[1], "")), regexp.QuoteMeta(strings.ToValidUTF8(m[2], ""))
		for _, e := range [][3]string{{"Max", ">", "<"}, {"Min", "<", ">"}} {
			compared := regexp.MustCompile(`(?:[(&;]|if)(` + value + e[1] + `=?` + kept + `|` + kept + e[2] + `=?` + value + `)[)&{]`)
			called := regexp.MustCompile(`^f?` + strings.ToLower(e[0]) + `f?\((` + kept + `,.*|.*,` + kept + `)\)$`)
			if compared.MatchString(both) || called.MatchString(m[2]) {
				return e[0]
			}
		}
	}
	return ""
}

// extremeCure returns the cure for a race to keep a maximum or a minimum, or "" for another race.
func (e *explainer) extremeCure(n *note) string {
	m := e.launch.Module
	for _, p := range []party{n.By, n.Other} {
		if p.Block == unknownBlock || p.Mark == added || p.Mark == claimed {
			continue
		}
		file, line := m.locate(p.PC)
		for _, at := range []int{line, line + 1} { // the load may be in a condition above the store
			if at > line && !strings.HasPrefix(m.quote(file, line), "if") {
				break
			}
			if kind := extremeIn(m.quote(file, at-1), m.quote(file, at), e.offset()); kind != "" {
				return "On a card another thread may store between the comparison and the store; use atomic" + kind + " in place of both" + e.words.Either(". It takes integers: "+
					"for floats that are never negative, write atomic"+kind+"((int *)address, __float_as_int(value)), and for others a loop round atomicCAS", "")
			}
		}
	}
	return ""
}
