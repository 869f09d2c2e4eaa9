// Package stdapi holds the generated description of the standard library. It is
// apart from ownapi so that a change to gpunb does not recompile its tables.
package stdapi

import (
	"maps"
	"slices"
)

// Symbol is a function, the address of a variable, or a nil pointer to a type.
type Symbol struct {
	Name  string
	Value any
}

// The generated files fill these in. Those of a later Go release add to the oldest's.
var (
	archives = map[string]string{} // by file name, which sorts a later release's after the oldest's
	tables   = map[string][]Symbol{}
)

func link(path string, symbols []Symbol) {
	tables[path] = append(slices.Clip(symbols), tables[path]...)
}

// Archives returns the packages' declarations, as txtar archives. Where two declare a package, the later holds.
func Archives() (list []string) {
	for _, name := range slices.Sorted(maps.Keys(archives)) {
		list = append(list, archives[name])
	}
	return list
}

// Tables returns the symbols of each package that cells can import, by path.
func Tables() map[string][]Symbol { return tables }
