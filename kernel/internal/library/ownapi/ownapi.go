// Package ownapi holds the generated description of gpunb's own packages: for each
// a text file of declarations with their doc comments, and a Go file of symbols.
package ownapi

import (
	"embed"
	"io/fs"
)

// Symbol is a function, the address of a variable, or a nil pointer to a type.
// Instances of generic API are named with their arguments, as in "Alloc[float32]".
type Symbol struct {
	Name  string
	Value any
}

//go:embed *.txt
var files embed.FS

var tables = map[string][]Symbol{}

// Archives returns the packages' declarations, as txtar archives.
func Archives() (archives []string) {
	names, _ := fs.Glob(files, "*.txt") // embedded files cannot fail to be read
	for _, name := range names {
		text, _ := files.ReadFile(name)
		archives = append(archives, string(text))
	}
	return archives
}

// Tables returns the symbols of each package that cells can import, by path.
func Tables() map[string][]Symbol { return tables }
