package hostlib

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
)

// preferred wins among the packages of one name, after gpunb's own.
var preferred = []string{"math/rand/v2", "math/rand", "text/template", "text/scanner"}

// byName lists the linked packages of each name, the likeliest first.
var byName = sync.OnceValue(func() map[string][]string {
	rank := func(p string) int {
		if strings.HasPrefix(p, Module+"/") {
			return -1
		}
		if i := slices.Index(preferred, p); i >= 0 {
			return i
		}
		return len(preferred)
	}
	paths := Paths()
	slices.SortStableFunc(paths, func(a, b string) int { return rank(a) - rank(b) })
	m := map[string][]string{}
	for _, p := range paths {
		name := path.Base(strings.TrimSuffix(p, "/v2"))
		m[name] = append(m[name], p)
	}
	return m
})

// AutoImport returns the package that name stands for in a cell that has not
// imported it. Members are the names that the cell selects from it: among packages
// of one name, the likeliest that has the most of them is chosen. So rand.IntN
// means math/rand/v2, rand.Intn math/rand, and rand.Reader crypto/rand.
func AutoImport(name string, members ...string) (path string, ok bool) {
	candidates := byName()[name]
	if len(candidates) == 1 {
		return candidates[0], true
	}
	// math/rand has a Read too, but deprecates it in favour of this one.
	if name == "rand" && len(members) > 0 && !slices.ContainsFunc(members, func(m string) bool { return m != "Read" }) {
		return "crypto/rand", true
	}
	most := -1
	for _, candidate := range candidates {
		pkg, err := Declared(candidate)
		if err != nil {
			continue
		}
		found := 0
		for _, member := range members {
			if pkg.Scope().Lookup(member) != nil {
				found++
			}
		}
		if found == len(members) {
			return candidate, true
		}
		if found > most {
			path, most = candidate, found
		}
	}
	return path, path != ""
}

// AutoImports returns all the packages that AutoImport chooses among for a name.
func AutoImports(name string) []string { return slices.Clone(byName()[name]) }

// AutoNames lists the names that AutoImport knows, in order.
func AutoNames() []string { return slices.Sorted(maps.Keys(byName())) }
