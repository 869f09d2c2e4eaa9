package native

import (
	"cmp"
	"errors"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/library"
	"github.com/gpunb/gpunb/kernel/internal/library/stub"
)

// foreign is a package that is not in the binary.
type foreign struct {
	exportFile string         // the compiler's description of it
	declared   *types.Package // that description, in terms of the linked packages
	symbols    []library.Symbol
	loaded     bool
}

// ImportTypes returns a package for a native cell's import, and runs none of its code.
// Only a package that is not linked needs the toolchain.
func ImportTypes(path string) (*types.Package, error) {
	if library.Linked(path) {
		return library.Declared(path)
	}
	return withWorkspace(func(w *workspace) (*types.Package, error) { return w.importTypes(path) })
}

// importTypes returns a package for a cell's import, and loads nothing.
func (w *workspace) importTypes(path string) (*types.Package, error) {
	if own := strings.HasPrefix(path+"/", library.Module+"/"); own && w.noSource != nil {
		return nil, w.noSource
	} else if own && !library.Linked(path) {
		return nil, errors.New("cells cannot import it")
	}
	if library.Linked(path) {
		return library.Declared(path)
	}
	if path == "C" {
		return nil, errors.New("cells cannot use cgo; put the C in a Go module, and import that")
	}
	if err := cmp.Or(library.CheckPath(path), module.CheckImportPath(path)); err != nil {
		return nil, err
	}
	if strings.Contains("/"+path+"/", "/internal/") {
		return nil, errors.New("it is internal to its module")
	}
	if w.packages[path] == nil {
		if err := w.list(path); err != nil {
			return nil, err
		}
	}
	return w.declare(path)
}

// list finds the module of a package, and compiles the package and those it needs.
func (w *workspace) list(path string) error {
	probe := files{"import.go": fmt.Sprintf("package main\nimport _ %q\n", path)}
	out, err := w.inModule(probe, "list", "-deps", "-export", "-f", "{{.ImportPath}} {{.Export}}")
	if err != nil {
		return fmt.Errorf("go cannot build it: %w", err)
	}
	for line := range strings.Lines(string(out)) {
		if dep, file, _ := strings.Cut(strings.TrimSpace(line), " "); w.packages[dep] == nil {
			w.packages[dep] = &foreign{exportFile: file}
		}
	}
	return nil
}

// declare restates a compiled package over the linked packages, so that its io.Writer
// is the cells' io.Writer.
func (w *workspace) declare(path string) (*types.Package, error) {
	if pkg, err := library.Declared(path); !errors.Is(err, library.ErrNotLinked) {
		return pkg, err
	}
	f := w.packages[path]
	if f == nil {
		return nil, fmt.Errorf("go did not list the package %s", path)
	}
	if f.declared == nil {
		open := func(string) (io.ReadCloser, error) { return os.Open(f.exportFile) }
		compiled, err := importer.ForCompiler(token.NewFileSet(), "gc", open).Import(path)
		if err != nil {
			return nil, err
		}
		declared, err := library.Check(path, string(stub.Collect(compiled).Source(compiled)), front.Importer(w.declare))
		if err != nil {
			return nil, fmt.Errorf("its API cannot be described to cells: %w", err)
		}
		f.declared = declared
	}
	return f.declared, nil
}

// loadPackage builds and loads a plugin with all the symbols of a declared package.
func (w *workspace) loadPackage(path string) ([]library.Symbol, error) {
	f := w.packages[path]
	if f == nil || f.declared == nil {
		return nil, fmt.Errorf("the package %s has not been imported", path)
	}
	if !f.loaded {
		table := stub.NewTable()
		table.ImportBlank(path)
		table.Printf("type Symbol = %s\n", symbolType)
		table.Symbols(symbolsName, f.declared, f.declared.Scope().Names(), false)
		source, err := table.Source("main")
		if err != nil {
			return nil, err
		}
		if f.symbols, err = w.load(files{"package.go": string(source)}, false); err != nil {
			return nil, err
		}
		f.loaded = true
	}
	return f.symbols, nil
}

// require makes plugins use the modules given as "path@version".
func (w *workspace) require(modules []string) error {
	for _, m := range modules {
		path, version, _ := strings.Cut(m, "@")
		if err := module.CheckPath(path); err != nil || version == "" {
			return fmt.Errorf("%q is not a module and a version, such as gonum.org/v1/gonum@v0.17.0", m)
		}
		for _, dep := range w.deps {
			if dep.Path == path && dep.Version != version {
				return fmt.Errorf("gpunb itself is built with %s@%s, so cells cannot use %s", path, dep.Version, version)
			}
		}
		if requirements(w.mod)[path] == version {
			continue
		}
		before := w.mod
		if _, err := w.inModule(nil, "get", m); err != nil {
			return fmt.Errorf("go cannot get %s: %w", m, err)
		}
		if moved := w.movedPackage(before); moved != "" {
			w.mod = before
			return fmt.Errorf("%s would change the version of %s, which is in use; restart the kernel", m, moved)
		}
	}
	return nil
}

// movedPackage returns an imported package whose module has another version now
// than in an earlier go.mod, or "".
func (w *workspace) movedPackage(before []byte) string {
	old, now := requirements(before), requirements(w.mod)
	for modulePath, version := range old {
		if now[modulePath] == version {
			continue
		}
		for path := range w.packages {
			if strings.HasPrefix(path+"/", modulePath+"/") {
				return path
			}
		}
	}
	return ""
}

func requirements(mod []byte) map[string]string {
	versions := map[string]string{}
	if f, err := modfile.ParseLax("go.mod", mod, nil); err == nil {
		for _, r := range f.Require {
			versions[r.Mod.Path] = r.Mod.Version
		}
	}
	return versions
}
