package native

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/gpunb/gpunb/kernel/internal/library"
)

// A project is the Go module that a notebook lies in. Its files are only ever read.
type project struct {
	dir      string        // that it was looked for from
	here     string        // the import path of dir
	modules  []localModule // itself, those of its go.work, and those that it replaces with folders
	requires map[string]string
	replaces []*modfile.Replace // with absolute folders
	sum      []byte
	files    []string // that say all this
}

// A localModule is one whose source the user can edit.
type localModule struct{ path, dir, language string }

// above returns the file of a name in a folder or the nearest above it, or "". Like go, it passes over the temporary folder's.
func above(dir, name string) string {
	for ; ; dir = filepath.Dir(dir) {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() && dir != filepath.Clean(os.TempDir()) {
			return filepath.Join(dir, name)
		} else if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// findProject returns the project of a folder. Outside any module, and in gpunb's own, it is empty.
func findProject(dir string) (*project, error) {
	p := &project{requires: map[string]string{}}
	p.dir, _ = filepath.Abs(dir) // a folder that is gone lies in no module
	main, work := above(p.dir, "go.mod"), cmp.Or(os.Getenv("GOWORK"), above(p.dir, "go.work"))
	var roots []string
	if work != "" && work != "off" {
		f, err := modfile.ParseWork(work, p.read(work), nil)
		if err != nil {
			return nil, err
		}
		for _, use := range f.Use {
			roots = append(roots, within(filepath.Dir(work), use.Path))
		}
		if main == "" || slices.Contains(roots, filepath.Dir(main)) {
			p.replace(f.Replace, filepath.Dir(work))
		} else {
			roots = nil
		}
	}
	if main != "" && !slices.Contains(roots, filepath.Dir(main)) {
		roots = append(roots, filepath.Dir(main))
	}
	for _, root := range slices.DeleteFunc(roots, isSource) {
		f, err := p.add("", root)
		if err != nil {
			return nil, err
		}
		if p.replace(f.Replace, root); root == filepath.Dir(main) {
			p.here = path.Join(f.Module.Mod.Path, strings.TrimPrefix(p.dir, root))
		}
	}
	for _, r := range p.replaces {
		if r.New.Version == "" && !slices.ContainsFunc(p.modules, func(m localModule) bool { return m.path == r.Old.Path }) {
			if _, err := p.add(r.Old.Path, r.New.Path); errors.Is(err, fs.ErrNotExist) { // which matters only to its importers
				p.modules = append(p.modules, localModule{path: r.Old.Path, dir: r.New.Path})
			} else if err != nil {
				return nil, err
			}
		}
	}
	return p, nil
}

func within(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func (p *project) read(file string) []byte {
	text, _ := os.ReadFile(file) // what is missing says nothing
	p.files = append(p.files, file)
	return bytes.TrimPrefix(text, []byte("\ufeff"))
}

// add takes in the module in a folder, under its own path or the given one.
func (p *project) add(modulePath, dir string) (*modfile.File, error) {
	file := filepath.Join(dir, "go.mod")
	if _, err := os.Stat(file); err != nil {
		return nil, err
	}
	f, err := modfile.Parse(file, p.read(file), nil)
	if err != nil {
		return nil, err
	} else if f.Module == nil {
		return nil, fmt.Errorf("%s has no module line", file)
	}
	m := localModule{path: cmp.Or(modulePath, f.Module.Mod.Path), dir: dir, language: "1.16"} // as go assumes
	if f.Go != nil {
		m.language = strings.TrimPrefix(version.Lang("go"+f.Go.Version), "go")
	}
	for _, r := range f.Require {
		if semver.Compare(r.Mod.Version, p.requires[r.Mod.Path]) > 0 {
			p.requires[r.Mod.Path] = r.Mod.Version
		}
	}
	p.modules, p.sum = append(p.modules, m), slices.Concat(p.sum, p.read(filepath.Join(dir, "go.sum")), []byte("\n"))
	return f, nil
}

// replace takes in a file's replace lines, but for gpunb, which is always the one that is running.
func (p *project) replace(lines []*modfile.Replace, dir string) {
	for _, r := range lines {
		if r.New.Version == "" {
			r.New.Path = within(dir, r.New.Path)
		}
		applies := r.Old.Version == "" || cmp.Or(p.requires[r.Old.Path], r.Old.Version) == r.Old.Version
		if applies && r.Old.Path != library.Module && !slices.ContainsFunc(p.replaces, func(old *modfile.Replace) bool { return old.Old == r.Old }) {
			p.replaces = append(p.replaces, r)
		}
	}
}

func holds(modulePath, path string) bool { return strings.HasPrefix(path+"/", modulePath+"/") }

// owner returns the path of the module that the project says a package comes from, or "". If that is a local one, it returns that too.
func (p *project) owner(path string) (modulePath string, local *localModule) {
	if library.Linked(path) || holds(library.Module, path) {
		return "", nil
	}
	for required := range p.requires {
		if holds(required, path) && len(required) > len(modulePath) {
			modulePath = required
		}
	}
	for i, m := range p.modules {
		if holds(m.path, path) && len(m.path) >= len(modulePath) {
			modulePath, local = m.path, &p.modules[i]
		}
	}
	return modulePath, local
}

// choice spells the version that the project wants of a module.
func (p *project) choice(modulePath string) string {
	if i := slices.IndexFunc(p.replaces, func(r *modfile.Replace) bool { return r.Old.Path == modulePath }); i >= 0 {
		return p.replaces[i].New.String()
	}
	return p.requires[modulePath]
}

// adopt gives the workspace a project's versions of the modules that are not in the binary.
func (w *workspace) adopt(p *project, f *modfile.File) (err error) {
	settled := map[string]bool{library.Module: true}
	for _, dep := range w.deps {
		settled[dep.Path] = true
	}
	for _, r := range p.replaces {
		if !settled[r.Old.Path] {
			err = errors.Join(err, f.AddReplace(r.Old.Path, r.Old.Version, r.New.Path, r.New.Version))
		}
	}
	var wanted []module.Version
	for path, version := range p.requires {
		if _, local := p.owner(path); local == nil && !settled[path] {
			wanted = append(wanted, module.Version{Path: path, Version: version})
		}
	}
	module.Sort(wanted)
	for _, m := range wanted {
		err = errors.Join(err, f.AddRequire(m.Path, m.Version))
	}
	w.sum = slices.Concat(w.sum, p.sum) // go drops the repeats
	return err
}

// LocalPaths returns the project's modules, and the folders in them, whose import paths carry on from a prefix by one element.
func LocalPaths(prefix string) (paths []string) {
	p, err := findProject(".")
	if err != nil {
		return nil
	}
	for _, m := range p.modules {
		rest, inside := strings.CutPrefix(prefix, m.path+"/")
		if strings.HasPrefix(m.path, prefix) {
			paths = append(paths, m.path)
		} else if !inside {
			continue
		}
		if !inside {
			rest = ""
		}
		folder, start := path.Split(rest)
		entries, _ := os.ReadDir(filepath.Join(m.dir, folder)) // what can't be listed has no packages
		for _, e := range entries {
			if e.IsDir() && strings.HasPrefix(e.Name(), start) && e.Name()[0] != '.' && e.Name()[0] != '_' {
				paths = append(paths, m.path+"/"+folder+e.Name())
			}
		}
	}
	return paths
}
