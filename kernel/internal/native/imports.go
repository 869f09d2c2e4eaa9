package native

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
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

// Types returns an importer for the cells of a notebook that is in a folder. It runs none of a
// package's code, and only one that is not linked needs the toolchain.
func Types(dir string) front.Importer {
	return func(path string) (*types.Package, error) {
		if library.Linked(path) {
			return library.Declared(path)
		}
		p, err := findProject(dir)
		if err != nil {
			return nil, &front.Error{Name: front.CompileError, Message: err.Error()}
		}
		if _, m := p.owner(path); m == nil {
			if err := library.CheckPath(path); err != nil && path != "C" {
				return nil, err
			}
		}
		return withWorkspace(func(w *workspace) (*types.Package, error) { return w.importFrom(p, path) })
	}
}

// importFrom is importTypes for a path as a cell writes it.
func (w *workspace) importFrom(p *project, path string) (*types.Package, error) {
	owner, m := p.owner(path)
	if err := module.CheckImportPath(path); owner == "" || err != nil || m == nil && !mayImport("", path) {
		return w.importTypes(path)
	} else if m == nil {
		if err := w.listIn(p, path, nil); err != nil {
			return nil, err
		}
		return w.declare(path)
	}
	l, err := p.local(path)
	if !mayImport(p.here, path) {
		err = errors.New("it is internal, and the working directory is not below its parent")
	} else if err == nil && w.packages[l.Copy] == nil {
		err = w.listIn(p, l.Copy, withDeps(l))
	}
	if errors.Is(err, interrupt.Err) {
		return nil, err
	} else if err != nil {
		return nil, &front.Error{Name: front.CompileError, Message: strings.ReplaceAll(front.Spelt(err.Error()), p.dir+"/", "")}
	}
	return w.declare(l.Copy)
}

// importTypes returns a package for a cell's import, and loads nothing.
func (w *workspace) importTypes(path string) (*types.Package, error) {
	if own := holds(library.Module, path); own && w.noSource != nil {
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
	if !mayImport("", path) {
		return nil, errors.New("it is internal to its module")
	}
	if w.packages[path] == nil {
		if err := w.listIn(&project{}, path, nil); err != nil {
			return nil, err
		}
	}
	return w.declare(path)
}

// listIn finds the module of a package, and compiles the package and those it needs, among which may be
// copies of local ones. A project's versions apply if they bear on any. A failure changes nothing.
func (w *workspace) listIn(p *project, path string, locals []*Local) (err error) {
	mod, sum := w.mod, w.sum
	defer func() {
		if err != nil {
			w.mod, w.sum = mod, sum
		}
	}()
	f, err := modfile.Parse("go.mod", w.mod, nil)
	if err != nil {
		return err
	}
	imports := []string{path}
	for _, l := range locals {
		dir, unpackErr := l.unpack()
		imports, err = append(imports, l.Imports...), errors.Join(err, unpackErr, f.AddRequire(l.root, "v0.0.0"), f.AddReplace(l.root, "", dir, ""))
	}
	if slices.ContainsFunc(imports, func(path string) bool { return holds(library.Module, path) }) {
		err = errors.Join(err, w.noSource)
	}
	adopts := slices.ContainsFunc(imports, func(path string) bool { owner, _ := p.owner(path); return owner != "" })
	if adopts {
		err = errors.Join(err, w.adopt(p, f))
	}
	if f.Cleanup(); err != nil {
		return err
	}
	if w.mod = modfile.Format(f.Syntax); w.packages[path] != nil && bytes.Equal(w.mod, mod) {
		w.sum = sum
		return nil
	}
	probe := files{"import.go": fmt.Sprintf("package main\nimport _ %q\n", path)}
	out, err := w.inModule(probe, "list", "-deps", "-export", "-f", "{{.ImportPath}}\t{{.Export}}\t{{.Dir}}")
	if err != nil {
		return fmt.Errorf("go cannot build it: %w", err)
	} else if moved := w.movedModule(mod); adopts && moved != "" {
		return fmt.Errorf("go.mod asks for another version of %s than the one in use; restart the kernel", moved)
	}
	for _, l := range locals {
		w.locals[l.Copy] = cmp.Or(w.locals[l.Copy], l)
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if dep := fields[0]; len(fields) == 3 && w.packages[dep] == nil {
			if w.packages[dep] = (&foreign{exportFile: fields[1]}); !library.Linked(dep) {
				library.Document(dep, fields[2])
			}
			if _, m := p.owner(dep); m != nil && holds(m.dir, fields[2]) {
				if l, err := p.local(dep); err == nil {
					w.uncopied = append(w.uncopied, l)
				}
			}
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
		if moved := w.movedModule(before); moved != "" {
			w.mod = before
			return fmt.Errorf("%s would change the version of %s, which is in use; restart the kernel", m, moved)
		}
	}
	return nil
}

// movedModule returns the module of an imported package if that has another version now
// than in an earlier go.mod, or "".
func (w *workspace) movedModule(before []byte) string {
	replacement := func(mod []byte, path string) string {
		return regexp.MustCompile(`(?m)\s` + regexp.QuoteMeta(path) + `( \S+)? => .*`).FindString(string(mod))
	}
	old, now := requirements(before), requirements(w.mod)
	for modulePath, version := range old {
		if now[modulePath] == version && strings.TrimSpace(replacement(before, modulePath)) == strings.TrimSpace(replacement(w.mod, modulePath)) {
			continue
		}
		for path := range w.packages {
			if holds(modulePath, path) {
				return modulePath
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
