package progen

import (
	_ "embed"
	"regexp"
	"strconv"
	"strings"
)

//go:embed idioms.txt
var idiomsText string

// idioms holds each section of idioms.txt, which explains their holes.
var idioms = func() map[string][]string {
	all, section := map[string][]string{}, ""
	for line := range strings.SplitSeq(idiomsText, "\n") {
		switch {
		case line == "" || strings.HasPrefix(line, "//"):
		case line[0] == '#':
			section = line[2:]
		case line[0] == '\t':
			all[section][len(all[section])-1] += "\n" + line[1:]
		default:
			all[section] = append(all[section], line)
		}
	}
	return all
}()

// sections names the idioms that are expressions of each kind.
var sections = map[kind]string{signed: "integer", unsigned: "integer", float: "float", complexNumber: "complex", boolean: "bool", slice: "slice"}

var (
	alternatives = regexp.MustCompile(`«[^«»]*»`)
	hole         = regexp.MustCompile(`\$(<\w+>|!\w+|\w)`)
)

// idiom returns one of a section's idioms, with its holes filled. For an expression, t is its type.
func (g *generator) idiom(section string, t *typ, depth int) string {
	types := map[string]*typ{
		"X": t, "N": intType, "B": boolType, "D": floatType,
		"I": g.typeWhere((*typ).isInteger), "J": g.typeWhere((*typ).isInteger), "R": g.typeWhere((*typ).isReal),
		"F": g.typeWhere(func(t *typ) bool { return t.kind == float }), "V": g.typeWhere((*typ).isValue),
	}
	operands := depth
	if t == nil {
		operands = g.IntN(2)
	}
	chosen := map[string]string{}
	var expand func(section string) string
	expand = func(section string) string {
		text := one(g, idioms[section])
		for alternatives.MatchString(text) {
			text = alternatives.ReplaceAllStringFunc(text, func(s string) string {
				return one(g, strings.Split(strings.Trim(s, "«»"), "·"))
			})
		}
		return hole.ReplaceAllStringFunc(text, func(s string) string {
			switch s = s[1:]; {
			case s[0] == '<':
				if chosen[s] == "" {
					chosen[s] = expand(strings.Trim(s, "<>"))
				}
				return chosen[s]
			case s[0] == '!':
				return g.keep(s[1:], types["V"])
			case s == "L":
				if chosen[s] == "" {
					chosen[s] = g.name("G")
				}
				return chosen[s]
			case s == "S":
				return g.block(depth)
			case s == "k":
				return strconv.Itoa(g.IntN(100))
			case types[s] != nil:
				return types[s].name
			}
			return g.expression(types[strings.ToUpper(s)], operands)
		})
	}
	return expand(section)
}
