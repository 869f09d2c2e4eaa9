package front

import (
	"crypto/sha256"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// A process can load a package only once. So each version of a package in the notebook's own
// module is compiled under a path of its own, and the ledger treats its import as a constant
// whose value is that version: to import it again after an edit declares its dependents again.

// LocalRoot starts the path of each such version. A hash and the package's own path follow.
const LocalRoot = "notebook.local/"

var copyPath = regexp.MustCompile(regexp.QuoteMeta(LocalRoot) + `\w+/([\w./~-]+)`)

// Spelt returns a text with each version's path as the user writes it.
func Spelt(text string) string {
	return copyPath.ReplaceAllStringFunc(text, func(path string) string {
		return strings.ReplaceAll(copyPath.FindStringSubmatch(path)[1], "/internal_", "/internal")
	})
}

// IsLocal reports whether a package is a version of one in the notebook's module.
func IsLocal(pkg *types.Package) bool {
	return pkg != nil && strings.HasPrefix(pkg.Path(), LocalRoot)
}

// LocalPackage returns the local package that an object names or belongs to, or nil.
func LocalPackage(obj types.Object) *types.Package {
	pkg := obj.Pkg()
	if name, ok := obj.(*types.PkgName); ok {
		pkg = name.Imported()
	}
	if !IsLocal(pkg) {
		return nil
	}
	return pkg
}

// recordImports enters the names that a cell's local imports declare.
func (c *Cell) recordImports(from *source) {
	s := c.scope
	enter := func(name string, pkg *types.Package) {
		// Whichever cell imports a package again, that is an edit of one and the same declaration.
		_, path, _ := strings.Cut(strings.TrimPrefix(pkg.Path(), LocalRoot), "/")
		key := sha256.Sum256([]byte("\x01" + path))
		if s.cells[key] == nil {
			s.cells[key] = &notebookCell{hasID: true}
		}
		s.cells[key].number = c.number
		r := &record{name: name, kind: isConstant, cell: s.cells[key], serial: s.run.serial, version: s.next(), source: from, text: pkg.Path(), importer: s.run.cell}
		if old := s.records[name]; old != nil && old.text == r.text {
			r.version = old.version
		} else if old != nil {
			s.run.changed[name], s.run.Edited = true, s.run.Edited || old.cell == r.cell
		}
		s.run.enter(r)
	}
	for name, d := range c.imported {
		if pkg := LocalPackage(d.Object); pkg != nil {
			enter(name, pkg)
		}
	}
	for _, imported := range c.Imports {
		if pkg := imported.Imported(); imported.Name() == "_" && IsLocal(pkg) {
			enter("_ "+pkg.Name(), pkg)
		}
	}
}

// A LocalImport is a version of a local package that some name stands for.
type LocalImport struct {
	Path, Cell string // Cell imported it last
	Used       bool   // the run's statements may reach it
}

// LocalImports returns those that are in force.
func (r *Run) LocalImports() (list []LocalImport) {
	var reached []*record
	for _, imported := range r.scope.inOrder(func(old *record) bool {
		return old.importer != nil
	}) {
		if reached == nil {
			reached = r.reached()
		}
		used := slices.ContainsFunc(reached, func(used *record) bool {
			return used == imported || used.made != nil && slices.ContainsFunc(used.made.origins, func(o origin) bool { return o.name == imported.name })
		})
		list = append(list, LocalImport{imported.text, imported.importer.String(), used})
	}
	return list
}
