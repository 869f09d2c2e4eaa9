package cell

import (
	"errors"
	"go/ast"
	"go/types"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/kernel/internal/hostlib"
)

// resolveImports finds what the cell's import declarations declare.
func (c *compilation) resolveImports() {
	for _, spec := range c.imports {
		path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		pkg, err := c.session.importer.Import(path)
		if err != nil {
			c.errors = append(c.errors, c.importError(spec, path, err))
			continue
		}
		switch {
		case spec.Name == nil:
			c.declareImport(pkg.Name(), pkg)
		case spec.Name.Name == ".":
			for _, name := range pkg.Scope().Names() {
				if obj := pkg.Scope().Lookup(name); obj.Exported() {
					c.imported[name] = &declaration{object: obj}
				}
			}
		case spec.Name.Name != "_":
			c.declareImport(spec.Name.Name, pkg)
		}
	}
}

func (c *compilation) declareImport(name string, pkg *types.Package) {
	if old := c.session.names[name]; old != nil && old.imported == pkg {
		c.imported[name] = old
	} else {
		c.imported[name] = &declaration{imported: pkg}
	}
}

func (c *compilation) importError(spec *ast.ImportSpec, path string, err error) *Error {
	if errors.Is(err, interrupt.Err) {
		return c.interrupted(spec.Pos())
	}
	if path == "C" {
		return c.errorf(spec.Pos(), Unsupported, `a cell cannot import "C": device code goes in a %%%%cuda cell`)
	}
	for _, linked := range hostlib.Paths() {
		if levenshtein.ComputeDistance(path, linked) <= 1 || strings.HasSuffix(linked, "/"+path) {
			return c.errorf(spec.Pos(), CompileError, "there is no package %q: did you mean %q?", path, linked)
		}
	}
	return c.errorf(spec.Pos(), Unsupported, "cannot import %q: %v", path, err)
}

// autoImports returns the packages that the cell may mean by names that nothing
// declares. A declaration of the cell's own hides the package, as in any inner scope.
func (c *compilation) autoImports() map[string]*types.Package {
	members := map[string][]string{}
	for _, file := range c.files() {
		for n := range ast.Preorder(file) {
			if selector, ok := n.(*ast.SelectorExpr); ok {
				if name, ok := selector.X.(*ast.Ident); ok && c.lookup(name.Name) == nil {
					members[name.Name] = append(members[name.Name], selector.Sel.Name)
				}
			}
		}
	}
	packages := map[string]*types.Package{}
	for name, selected := range members {
		if path, ok := hostlib.AutoImport(name, selected...); ok {
			if pkg, err := c.session.importer.Import(path); err == nil {
				packages[name] = pkg
			}
		}
	}
	return packages
}
