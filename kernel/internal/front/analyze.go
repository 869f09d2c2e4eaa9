package front

import (
	"go/token"
	"go/types"
)

// Analyze type-checks as much as it can of a cell that may be unfinished, and changes
// nothing. The cell's import declarations go through importer. Of the result, only the
// Go package is filled in, and it is neither committed nor abandoned.
func (s *Scope) Analyze(code string, importer Importer) (c *Cell) {
	if len(code) > MaxSize {
		code = ""
	}
	c = &Cell{scope: s, code: code + "\n" + split(code, false).unclosed, line: 1}
	c.open(token.NewFileSet())
	c.resolveImports(importer)
	for _, names := range []map[string]*Declaration{c.imported, s.names} {
		for name := range names {
			c.expose(name)
		}
	}
	defer c.restoreTypes()
	defer func() { _ = recover() }() // what was checked until then is still of use
	if c.findLateMethods(); len(c.lateMethods) == 0 && c.readsAsFile() {
		c.moveVariablesToFile()
	}
	c.check()
	return c
}

// ScopeAt returns the innermost scope at a byte offset. Its parents hold the
// cell's declarations, then its imports and the earlier cells' names. Names that
// start with a middle dot are not the user's.
func (c *Cell) ScopeAt(offset int) *types.Scope {
	pos := c.Pos(offset)
	for _, file := range c.Files {
		if outer := c.Info.Scopes[file]; outer != nil {
			for child := range outer.Children() {
				if inner := child.Innermost(pos); inner != nil {
					return inner
				}
			}
		}
	}
	return c.Package.Scope()
}
