// Package stdapi holds the generated description of the standard library. It is
// apart from ownapi so that a change to gpunb does not recompile its tables.
package stdapi

import _ "embed" // for the declarations

// Symbol is a function, the address of a variable, or a nil pointer to a type.
type Symbol struct {
	Name  string
	Value any
}

//go:embed std.txt
var portable string

// Archives returns the packages' declarations, as txtar archives.
func Archives() []string { return []string{portable, machine} }

// Tables returns the symbols of each package that cells can import, by path.
func Tables() map[string][]Symbol { return tables }
