package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"
)

// preferred wins among the packages of one name, after gpunb's own.
var preferred = []string{"math/rand/v2", "math/rand", "text/template", "text/scanner"}

// packagesByName lists the paths of each name, the likeliest first.
func packagesByName(paths []string) map[string][]string {
	rank := func(p string) int {
		if strings.Contains(p, ".") { // not the standard library's
			return -1
		}
		if i := slices.Index(preferred, p); i >= 0 {
			return i
		}
		return len(preferred)
	}
	byName := map[string][]string{}
	for _, p := range slices.SortedStableFunc(slices.Values(paths), func(a, b string) int { return rank(a) - rank(b) }) {
		name := path.Base(strings.TrimSuffix(p, "/v2"))
		byName[name] = append(byName[name], p)
	}
	return byName
}

// importAutomatically lets the cell see the packages that it may mean by names that
// nothing declares. A declaration of the cell's own hides the package, as in any inner scope.
func (c *Cell) importAutomatically() {
	members := map[string][]string{}
	for _, file := range c.Files {
		for n := range ast.Preorder(file) {
			if selector, ok := n.(*ast.SelectorExpr); ok {
				if name, ok := selector.X.(*ast.Ident); ok && c.lookup(name.Name) == nil {
					members[name.Name] = append(members[name.Name], selector.Sel.Name)
				}
			}
		}
	}
	for name, selected := range members {
		if path, ok := c.scope.AutoImport(name, selected...); ok {
			if pkg, err := c.scope.importer(path); err == nil {
				c.enclosing.Insert(types.NewPkgName(token.NoPos, c.Package, name, pkg))
			}
		}
	}
}

// AutoImport returns the package that name stands for in a cell that has not
// imported it. Members are the names that the cell selects from it: among packages
// of one name, the likeliest that has the most of them is chosen. So rand.IntN
// means math/rand/v2, rand.Intn math/rand, and rand.Reader crypto/rand.
func (s *Scope) AutoImport(name string, members ...string) (path string, ok bool) {
	candidates := s.byName[name]
	if len(candidates) == 1 {
		return candidates[0], true
	}
	// math/rand has a Read too, but deprecates it in favour of this one.
	if name == "rand" && len(members) > 0 && !slices.ContainsFunc(members, func(m string) bool { return m != "Read" }) {
		return "crypto/rand", true
	}
	most := -1
	for _, candidate := range candidates {
		pkg, err := s.importer(candidate)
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
func (s *Scope) AutoImports(name string) []string { return slices.Clone(s.byName[name]) }

// AutoNames lists the names that AutoImport knows, in order.
func (s *Scope) AutoNames() []string { return slices.Sorted(maps.Keys(s.byName)) }
