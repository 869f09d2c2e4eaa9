package front

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// An Importer returns the package with a path.
type Importer func(path string) (*types.Package, error)

// Import implements [types.Importer].
func (f Importer) Import(path string) (*types.Package, error) { return f(path) }

// resolveImports finds what the cell's import declarations declare.
func (c *Cell) resolveImports(importer Importer) {
	for _, spec := range c.importSpecs {
		path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		pkg, err := importer(path)
		if err != nil {
			e := c.importError(spec, path, err)
			e.Value, c.errors = err, append(c.errors, e)
			continue
		}
		name := pkg.Name()
		if spec.Name != nil {
			name = spec.Name.Name
		}
		imported := types.NewPkgName(token.NoPos, c.scope.detached, name, pkg)
		c.Imports = append(c.Imports, imported)
		switch name {
		case "_":
		case ".":
			for _, name := range pkg.Scope().Names() {
				if obj := pkg.Scope().Lookup(name); obj.Exported() {
					c.imported[name] = &Declaration{Object: obj}
				}
			}
		default:
			c.imported[name] = &Declaration{Object: imported}
			if old, ok := c.scope.Lookup(name).(*types.PkgName); ok && old.Imported() == pkg {
				c.imported[name] = c.scope.names[name]
			}
		}
	}
}

func (c *Cell) importError(spec *ast.ImportSpec, path string, err error) *Error {
	if own, ok := errors.AsType[*Error](err); c.compiled || ok && own.Name == CompileError { // as a local package's is
		return c.Errorf(spec.Pos(), CompileError, "cannot import %s: %v", path, err)
	}
	if path == "C" {
		return c.Errorf(spec.Pos(), Unsupported, `a cell cannot import "C": device code goes in a %%%%cuda cell`)
	}
	for _, linked := range c.scope.linked {
		if levenshtein.ComputeDistance(path, linked) <= 1 || strings.HasSuffix(linked, "/"+path) {
			return c.Errorf(spec.Pos(), CompileError, "there is no package %q: did you mean %q?", path, linked)
		}
	}
	return c.Errorf(spec.Pos(), Unsupported, "cannot import %q: %v", path, err)
}

// rebindsImport reports whether the cell gives a name to another package than it had.
func (c *Cell) rebindsImport() bool {
	for name, d := range c.imported {
		if c.scope.names[name] != d {
			return true
		}
	}
	return false
}
