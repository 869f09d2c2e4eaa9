package code

import (
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/cxx"
)

// Spread is how a value varies among the threads of a warp.
type Spread int

// The spreads, each less orderly than the one before.
const (
	Uniform   Spread = iota // the same in all
	InOrder                 // it rises or falls with the thread's index
	Scattered               // it comes from a remainder, a mask or a function of that index
	FromData                // it was read from memory, at a place that varies
)

func (fn *Function) readValues() {
	fn.values = map[string][]Expr{}
	e := fn.Body
	for i := range e.len() {
		if e.isName(i) && e.at(i-1) != "." && assigns(e.at(i+1)) {
			fn.values[e.at(i)] = append(fn.values[e.at(i)], e.slice(i+2, e.until(i+2, ";", ",")))
		}
	}
}

// Sources returns e, and every value that the function gives to the names in it, however indirectly.
func (fn *Function) Sources(e Expr) []Expr {
	sources, seen := []Expr{e}, map[string]bool{}
	for n := 0; n < len(sources); n++ {
		for i, t := range sources[n].Tokens {
			if !seen[t.Text] && sources[n].at(i-1) != "." {
				seen[t.Text], sources = true, append(sources, fn.values[t.Text]...)
			}
		}
	}
	return sources
}

// Uses reports whether e is worked out from one of the words.
func (fn *Function) Uses(e Expr, words ...string) bool {
	return slices.ContainsFunc(fn.Sources(e), func(s Expr) bool { return s.Has(words...) })
}

// UsesAxis reports whether e is worked out from threadIdx.x, for the axis "x".
func (fn *Function) UsesAxis(e Expr, axis string) bool {
	return slices.ContainsFunc(fn.Sources(e), func(s Expr) bool {
		for i := range s.len() {
			if s.at(i) == "threadIdx" && s.at(i+2) == axis {
				return true
			}
		}
		return false
	})
}

// AlongAxis returns the first variable in e that follows that axis of threadIdx and not the other, as it is written, or "".
func (fn *Function) AlongAxis(e Expr, axis, other string) string {
	for i := range e.len() {
		one := e.slice(i, i+1)
		if e.at(i) == "threadIdx" {
			one = e.slice(i, i+3)
		}
		if e.at(i-1) != "." && fn.UsesAxis(one, axis) && !fn.UsesAxis(one, other) {
			return one.String()
		}
	}
	return ""
}

// SpreadOf says how e varies. A lane's number, such as t % 32, is in order.
func (fn *Function) SpreadOf(e Expr) Spread {
	if !fn.Uses(e, "threadIdx") {
		return Uniform
	}
	spread := InOrder
	for _, s := range fn.Sources(e) {
		for i := range s.len() {
			switch op, next := s.at(i), s.at(i+1); {
			case op == "[" && fn.Uses(s.inside(i), "threadIdx"):
				return FromData
			case (op == "%" || op == "&" || op == "^") && !s.isLaneMask(i+1),
				s.isName(i) && next == "(" && !slices.Contains([]string{"min", "max", "int", "unsigned", "sizeof"}, op):
				spread = Scattered
			}
		}
	}
	return spread
}

func (e Expr) isLaneMask(i int) bool {
	if e.at(i) == "(" {
		i++
	}
	word := strings.TrimSuffix(strings.ToLower(e.at(i)), "u")
	return word == "32" || word == "31" || word == "0x1f" || strings.Contains(word, "warp")
}

// IsLeader reports whether a branch picks one thread of a block or a warp, as in if (t == 0).
func (fn *Function) IsLeader(b Branch) bool {
	c := b.Condition
	for from := 0; from < c.len() && b.Keyword == "if"; {
		part := c.slice(from, c.until(from, "&&"))
		if (part.Has("==") || part.at(0) == "!") && fn.SpreadOf(part) == InOrder {
			return true
		}
		from += part.len() + 1
	}
	return false
}

// Interleaves returns the operator, % or &, by which a branch in a loop picks every so many
// threads, where that number changes: the mark of a reduction with interleaved addresses.
func (fn *Function) Interleaves(b Branch) (operator string) {
	c := b.Condition
	i := slices.IndexFunc(c.Tokens, func(t cxx.Token) bool { return t.Text == "%" || t.Text == "&" })
	if b.Keyword != "if" || i < 0 || !c.Has("==", "!") || fn.SpreadOf(c.slice(0, i)) != InOrder {
		return ""
	}
	period := c.slice(i+1, c.until(i+1, "==", "&&"))
	for _, loop := range fn.Around(b.Line) {
		for k := range loop.Condition.len() {
			if name := loop.Condition.at(k); loop.IsLoop() && len(fn.values[name]) > 1 && fn.Uses(period, name) {
				return c.at(i)
			}
		}
	}
	return ""
}

// Stretched reports whether e multiplies something that follows threadIdx.x, so that neighbours lie apart.
func (fn *Function) Stretched(e Expr) bool {
	for _, s := range fn.Sources(e) {
		for from := 0; from < s.len(); {
			term := s.slice(from, s.until(from, "+", "-"))
			if (term.until(0, "*", "<<") < term.len()) && fn.UsesAxis(term, "x") {
				return true
			}
			from += term.len() + 1
		}
	}
	return false
}

// SpreadOfPlace is SpreadOf for where an element lies, such as bins[i] or bins + i, and not for its value.
func (fn *Function) SpreadOfPlace(e Expr) Spread {
	if e.at(1) == "[" {
		e = e.slice(2, e.len())
	}
	return fn.SpreadOf(e)
}

// ParameterNames returns the names of the function's parameters.
func (fn *Function) ParameterNames() (names []string) {
	for p, i := fn.Parameters, 0; i < p.len(); i++ {
		i = p.until(i, ",")
		names = append(names, p.at(i-1))
	}
	return names
}
