package export

import (
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/goversion"
	"github.com/gpunb/gpunb/kernel/internal/library"
	"github.com/gpunb/gpunb/kernel/internal/native"
)

// libraryFolder holds the module's own copy of the gpunb packages that it needs. So it
// builds whether or not this version is published, and keeps giving the same results.
const libraryFolder = "third_party/gpunb"

// addModuleFiles adds go.mod and all that goes with it, for a program with these imports.
func (p *program) addModuleFiles(name string, imports []string) (err error) {
	mod := &modfile.File{}
	language := strings.TrimPrefix(goversion.Language(), "go")
	err = errors.Join(mod.AddModuleStmt(modulePath(name)), mod.AddGoStmt(language+".0"))

	locals := native.Locals(imports)
	further, localErr := p.copyLocals(mod, locals)
	if localErr != nil {
		return localErr
	}
	imports = append(imports, further...)
	copied := func(path string) bool {
		return path == library.Module || strings.HasPrefix(path, front.LocalRoot) || slices.ContainsFunc(locals, func(l *native.Local) bool { return l.Module == path })
	}
	known, sum := native.Module()
	own := slices.DeleteFunc(slices.Clone(imports), func(path string) bool { return !strings.HasPrefix(path, library.Module+"/") })
	if len(own) > 0 {
		root, sourceErr := native.Source()
		if sourceErr != nil {
			return fmt.Errorf("the program needs a copy of gpunb's packages, but %w", sourceErr)
		}
		source := os.DirFS(root)
		if err := p.copyLibrary(source, own); err != nil {
			return fmt.Errorf("copying gpunb's packages from %s: %w", root, err)
		}
		if known == nil {
			known = p.files[libraryFolder+"/go.mod"]
			if sum, err = fs.ReadFile(source, "go.sum"); err != nil {
				return err
			}
		}
		err = errors.Join(err, mod.AddRequire(library.Module, "v0.0.0"), mod.AddReplace(library.Module, "", "./"+libraryFolder, ""))
	}
	if slices.ContainsFunc(imports, func(path string) bool { return strings.Contains(path, ".") }) {
		versions, parseErr := modfile.Parse("go.mod", known, nil)
		if parseErr != nil {
			return parseErr
		}
		for _, r := range versions.Require {
			if !copied(r.Mod.Path) {
				mod.AddNewRequire(r.Mod.Path, r.Mod.Version, !slices.ContainsFunc(imports, func(path string) bool {
					return strings.HasPrefix(path+"/", r.Mod.Path+"/")
				}))
			}
		}
		for _, r := range versions.Replace { // only those that change something
			if !copied(r.Old.Path) && slices.ContainsFunc(versions.Require, func(q *modfile.Require) bool { return q.Mod.Path == r.Old.Path && q.Mod != r.New }) {
				err = errors.Join(err, mod.AddReplace(r.Old.Path, r.Old.Version, r.New.Path, r.New.Version))
			}
		}
		p.files["go.sum"] = sum
	}
	mod.SortBlocks()
	p.files["go.mod"] = modfile.Format(mod.Syntax)
	return err
}

// modulePath makes a valid module path of a notebook's file name.
func modulePath(name string) string {
	stem := strings.ToLower(strings.TrimSuffix(name, path.Ext(name)))
	stem = strings.Trim(regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(stem, "-"), "-")
	if stem == "" || module.CheckImportPath(stem) != nil {
		stem = "experiment"
	}
	return "notebook/" + stem
}

// copyLibrary copies packages of gpunb and those that they import, without their tests.
func (p *program) copyLibrary(source fs.FS, queue []string) error {
	copyFile := func(name string) (data []byte, err error) {
		data, err = fs.ReadFile(source, name)
		p.files[libraryFolder+"/"+name] = data
		return data, err
	}
	licences, _ := fs.Glob(source, "LICEN[CS]E*")
	for _, name := range append(licences, "go.mod") {
		if _, err := copyFile(name); err != nil {
			return err
		}
	}
	for seen := map[string]bool{}; len(queue) > 0; queue = queue[1:] {
		dir, own := strings.CutPrefix(queue[0], library.Module+"/")
		if !own || seen[dir] {
			continue
		}
		seen[dir] = true
		err := fs.WalkDir(source, dir, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || name == dir:
				return err
			case entry.IsDir(): // a folder with no Go holds embedded files
				if code, _ := fs.Glob(source, name+"/*.go"); len(code) > 0 || entry.Name() == "testdata" || entry.Name() == "internal" {
					return fs.SkipDir
				}
				return nil
			case strings.HasSuffix(name, "_test.go") || strings.HasSuffix(name, ".test") || strings.HasPrefix(entry.Name(), "."):
				return nil
			}
			data, err := copyFile(name)
			if err != nil || path.Ext(name) != ".go" {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), name, data, parser.ImportsOnly)
			if err != nil {
				return err
			}
			for _, spec := range file.Imports {
				imported, _ := strconv.Unquote(spec.Path.Value)
				queue = append(queue, imported)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
