package profile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"github.com/gpunb/gpunb/gpu/text/units"
	"golang.org/x/text/encoding/charmap"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Version is the version of the file format.
const Version = 1

// MaxSize is the largest file that is read. A profile takes about 4 KiB.
const MaxSize = 1 << 20

const versionKey = "gpunb_profile"

type line struct {
	number     int
	key, value string
}

// Parse reads a profile's file. A file that names a built-in profile as its base
// needs only the numbers that differ.
func Parse(data []byte) (*Profile, error) {
	lines, err := split(data)
	if err != nil {
		return nil, err
	}
	p := &Profile{Sources: map[string]Source{}}
	if i := slices.IndexFunc(lines, func(l line) bool { return l.key == "base" }); i >= 0 {
		base, ok := Builtin(uncomment(lines[i].value))
		if !ok {
			return nil, fmt.Errorf("line %d: base must be one of %s", lines[i].number, strings.Join(Names(), ", "))
		}
		p = base
		p.Name, p.Note = "", "Based on "+base.Name+"."
	}
	keys := p.keys()
	seen := map[string]int{}
	for _, l := range lines {
		if first, ok := seen[l.key]; ok {
			return nil, fmt.Errorf("line %d: %s was already given on line %d", l.number, l.key, first)
		}
		seen[l.key] = l.number
		if err := p.assign(keys, l); err != nil {
			return nil, fmt.Errorf("line %d: %w", l.number, err)
		}
	}
	for _, k := range keys {
		if p.Sources[k.name] == "" {
			return nil, fmt.Errorf("%s is missing; add it, or add a line such as \"base = h100\" to take missing numbers from a built-in profile", k.name)
		}
	}
	if p.Card == "" {
		return nil, errors.New("card is missing; add a line such as \"card = Tesla T4\"")
	}
	if err := p.Validate(); err != nil {
		return nil, err
	}
	return p, nil
}

var trailingSource = regexp.MustCompile(`^(.*?)\s*\(([^()]*)\)$`)

func (p *Profile) assign(keys []key, l line) error {
	if l.key == versionKey || l.key == "base" {
		return nil
	} else if text := map[string]*string{"name": &p.Name, "card": &p.Card, "note": &p.Note}[l.key]; text != nil {
		*text = l.value
		return nil
	}
	i := slices.IndexFunc(keys, func(k key) bool { return k.name == l.key })
	if i < 0 {
		name := l.key[:min(len(l.key), 80)]
		nearest := slices.MinFunc(keys, func(a, b key) int {
			return levenshtein.ComputeDistance(a.name, name) - levenshtein.ComputeDistance(b.name, name)
		})
		return fmt.Errorf("unknown key %q; the nearest is %s", name, nearest.name)
	}
	text, source := uncomment(l.value), Estimated
	if m := trailingSource.FindStringSubmatch(text); m != nil {
		text, source = m[1], Source(strings.ToLower(strings.Join(strings.Fields(m[2]), "")))
		if source != Measured && source != DataSheet && source != Estimated {
			return fmt.Errorf("%s: the source must be (measured), (datasheet) or (estimated), not %q", l.key, m[2])
		}
	}
	v, err := keys[i].parse(text)
	if err != nil {
		return err
	}
	keys[i].set(v)
	p.Sources[l.key] = source
	return nil
}

func uncomment(value string) string {
	value, _, _ = strings.Cut(value, "#")
	return strings.TrimSpace(value)
}

// split returns the file's "key = value" lines, the first of which gives a version that we read.
func split(data []byte) ([]line, error) {
	if len(data) > MaxSize {
		return nil, fmt.Errorf("larger than %s, so not a profile", units.Bytes(MaxSize))
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(decode(data))
	notProfile := fmt.Errorf("not a profile: it must start with \"%s = %d\"; %%calibrate writes one", versionKey, Version)
	var lines []line
	number := 0
	for raw := range strings.Lines(text) {
		number++
		if raw = oneLine(raw); raw == "" || raw[0] == '#' {
			continue
		}
		name, value, ok := strings.Cut(raw, "=")
		l := line{number, strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value)}
		switch {
		case len(lines) == 0 && l.key != versionKey:
			return nil, notProfile
		case !ok:
			return nil, fmt.Errorf("line %d: expected \"key = value\", found %.60q", number, raw)
		case len(lines) == 0:
			if v, err := strconv.Atoi(uncomment(l.value)); err != nil || v < 1 {
				return nil, notProfile
			} else if v > Version {
				return nil, fmt.Errorf("the profile has version %d and this gpunb reads up to %d; update gpunb", v, Version)
			}
		}
		lines = append(lines, l)
	}
	if len(lines) == 0 {
		return nil, notProfile
	}
	return lines, nil
}

// oneLine turns each run of spaces and control characters into one space, and drops invisible marks.
func oneLine(s string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Cf, r):
			return -1
		case unicode.IsControl(r):
			return ' '
		}
		return r
	}, s)), " ")
}

// decode reads UTF-8, UTF-16 with a byte-order mark, or else Latin-1: what editors save.
func decode(data []byte) string {
	unmarked := charmap.ISO8859_1.NewDecoder()
	if utf8.Valid(data) {
		unmarked = utf.UTF8.NewDecoder()
	}
	text, _, _ := transform.Bytes(utf.BOMOverride(unmarked), data) // decoders replace what they cannot read
	return string(text)
}

// UnmarshalText reads a profile's file.
func (p *Profile) UnmarshalText(data []byte) error {
	q, err := Parse(data)
	if err != nil {
		return fmt.Errorf("profile: %w", err)
	}
	*p = *q
	return nil
}
