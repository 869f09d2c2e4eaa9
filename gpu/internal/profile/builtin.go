package profile

import (
	"cmp"
	"embed"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
)

// Default names the profile that is used when none is chosen.
const Default = "h100"

//go:embed cards/*.profile
var cards embed.FS

// Names lists the built-in profiles: cards of today's data centres, GeForce cards, and old ones.
func Names() []string {
	return []string{"h100", "a100", "h200", "l4", "t4", "rtx4090", "rtx3060laptop", "gtx750ti", "k20c", "c2050", "c1060"}
}

// Builtin returns a fresh copy of a built-in profile. Letter case, spaces and
// hyphens in the name don't matter.
func Builtin(name string) (*Profile, bool) {
	data, err := cards.ReadFile("cards/" + squeeze(name) + ".profile")
	if err != nil {
		return nil, false
	}
	p, err := Parse(data)
	if err != nil {
		panic(fmt.Sprintf("built-in profile %s: %v", name, err))
	}
	return p, true
}

// Nearest returns a fresh copy of the built-in profile of the card with that name, or else
// of the most alike: one of the same compute capability, or else the closest of its family.
func Nearest(card string, major, minor int) *Profile {
	distance := func(p *Profile) int {
		d := (p.Major-major)*10 + p.Minor - minor
		if isGeForce(p.Card) == isGeForce(card) {
			return 2 * max(d, -d)
		} else if d == 0 {
			return 1
		}
		return math.MaxInt
	}
	var others []*Profile
	for _, name := range Names() {
		p, _ := Builtin(name)
		if squeeze(p.Card) == squeeze(card) {
			return p
		}
		others = append(others, p)
	}
	return slices.MinFunc(others, func(a, b *Profile) int { return cmp.Compare(distance(a), distance(b)) })
}

func isGeForce(card string) bool {
	return strings.Contains(card, "GeForce") || strings.Contains(card, "GTX")
}

func squeeze(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '-' || r == '_' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
