package native

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/cell"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/gotext"
	"github.com/gpunb/gpunb/kernel/internal/goversion"
	"github.com/gpunb/gpunb/kernel/internal/nativeframe"
)

// Check checks a native cell that starts on the given line of a cell, and builds nothing
// of it. Dir is the working directory. Modules are those that it requires, as "path@version". An error is a *front.Error.
func Check(s *front.Scope, dir string, modules []string, code string, number, line int) (*front.Cell, error) {
	if modules = append(modules, requiredModules(code)...); len(modules) > 0 {
		if err := require(modules); err != nil {
			return nil, explain(err, number)
		}
	}
	c, err := s.CheckCompiled(code, number, line, Types(dir))
	return c, explain(err, number)
}

// unit is a checked native cell on its way to the compiler.
type unit struct {
	*front.Cell
	session *cell.Session
	file    *ast.File
	patch   *gotext.Patch // of the cell's Text
	faults  []*front.Error

	restoring bool // it may borrow variables that are lost
	readsLost bool // one of those may have gone into the values of its own variables

	generic   string // the declarations that later cells interpret
	boxed     []boxedType
	continued map[types.Object]bool // its variables that the session already has
}

func (u *unit) refuse(pos token.Pos, format string, args ...any) {
	u.faults = append(u.faults, u.Errorf(pos, front.Unsupported, format, args...))
}

// source returns the cell as a Go file, whose code keeps its lines.
func (u *unit) source(w *workspace, line int) (string, error) {
	imports := map[string]bool{}
	use := func(name, path string, at token.Pos) {
		spec := fmt.Sprintf("import %s %q\n", name, path)
		if _, err := w.importTypes(path); err != nil && !imports[spec] { // even gpunb's own packages may lack their source
			u.faults = append(u.faults, u.Errorf(at, front.CompileError, "cannot import %s: %v", path, err))
		}
		imports[spec] = true
	}
	for _, imported := range u.Imports { // for their initialisers
		use("_", imported.Imported().Path(), token.NoPos)
	}
	for id, obj := range u.Names(u.file) {
		if imported, ok := obj.(*types.PkgName); ok {
			use(id.Name, imported.Imported().Path(), id.Pos())
		} else if front.DotImported(obj) {
			name := private + "dot_" + id.Name
			use(name, obj.Pkg().Path(), id.Pos())
			u.patch.Insert(u.Offset(id.Pos()), name+".")
		}
	}
	for _, pos := range u.Unused {
		gotext.ExcuseUnused(u.patch, u.file, pos, u.Offset)
	}
	// Without the constraint the language would be go.mod's, which is the oldest release's.
	return fmt.Sprintf("//go:build %s\n\npackage main\n%s\n//line %s:%d:1\n%s\n", goversion.Language(),
		strings.Join(slices.Sorted(maps.Keys(imports)), ""), nativeframe.File, max(line, 1), u.patch), front.Join(u.faults)
}

// requireDirective starts a comment line that names modules as "path@version".
const requireDirective = "//gpunb:require "

// requiredModules returns the modules that the directives in code name.
func requiredModules(code string) (modules []string) {
	for line := range strings.Lines(code) {
		if list, ok := strings.CutPrefix(line, requireDirective); ok {
			modules = append(modules, strings.Fields(list)...)
		}
	}
	return modules
}
