package native

import (
	"errors"
	"fmt"
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/gpu/text/units"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/gotext"
)

// maxLocalBytes limits a local package, with the files that it embeds.
const maxLocalBytes = 512 << 20

// A Local is a package of the notebook's own module, as it was when it was read. What gets compiled is a
// copy, in a module of its own whose path has a hash of the source. So an edited package is a new
// one, which the process can load beside the old, and one that is unchanged keeps its state and its types.
type Local struct {
	Path             string // as the user writes it
	Copy             string
	Module, Language string
	Files            map[string]string // by their names in its folder
	Imports          []string          // that are not local

	from, dir string            // the folder that its project was found from, and its own
	root      string            // the path of the copy's module
	copied    map[string]string // that module's files
	deps      []*Local
	watched   []string // files and folders
	stamp     string   // of those
	changed   bool     // as of that stamp
}

// spoilt has the roots of the copies whose initialisers have panicked. To load one again would end the process.
var spoilt sync.Map

// A reader reads the local packages of a project, each once.
type reader struct {
	*project
	seen map[string]*Local // nil while it is being read
}

func (p *project) local(path string) (*Local, error) {
	return reader{p, map[string]*Local{}}.local(path)
}

func (r reader) local(importPath string) (*Local, error) {
	if l, seen := r.seen[importPath]; l != nil {
		return l, nil
	} else if seen {
		return nil, fmt.Errorf("import cycle not allowed: %s imports itself", importPath)
	}
	r.seen[importPath] = nil
	_, m := r.owner(importPath)
	if m == nil {
		return nil, fmt.Errorf("%s is no longer in a module at %s", importPath, r.dir)
	}
	l := &Local{Path: importPath, Module: m.path, Language: m.language, from: r.dir, dir: filepath.Join(m.dir, importPath[len(m.path):]), Files: map[string]string{}}
	pkg, err := l.readFiles()
	if err != nil {
		return nil, err
	}
	l.watched = append(l.watched, r.files...)
	key, copies := []string{l.Path, l.Language, l.dir}, map[string]string{}
	for _, imported := range pkg.Imports {
		owner, local := r.owner(imported)
		if !mayImport(l.Path, imported) {
			return nil, fmt.Errorf("%s: use of internal package %s not allowed", pkg.ImportPos[imported][0], imported)
		} else if local == nil {
			l.Imports, key = append(l.Imports, imported), append(key, r.choice(owner))
			continue
		}
		dep, err := r.local(imported)
		if err != nil {
			return nil, err
		}
		l.deps, key, copies[imported] = append(l.deps, dep), append(key, dep.Copy), dep.Copy
	}
	for _, name := range slices.Sorted(maps.Keys(l.Files)) {
		key = append(key, name, l.Files[name])
	}
	// The copies are in different modules, so none may be internal.
	folder := strings.Trim(internalElement.ReplaceAllString("/"+l.Path, "/internal_"), "/")
	for again := true; again; _, again = spoilt.Load(l.root) {
		l.root = front.LocalRoot + host.Digest(append(key, l.root)...)[:16]
	}
	l.Copy, l.copied = l.root+"/"+folder, map[string]string{"go.mod": "module " + l.root + "\ngo " + l.Language + "\n"}
	for name, text := range l.Files {
		if slices.Contains(pkg.GoFiles, name) || slices.Contains(pkg.CgoFiles, name) {
			text = redirect(filepath.Join(l.dir, name), text, copies)
		}
		l.copied[folder+"/"+name] = text
	}
	r.seen[importPath] = l
	return l, nil
}

var internalElement = regexp.MustCompile(`/internal\b`)

// mayImport applies Go's rule for internal packages.
func mayImport(importer, imported string) bool {
	i := strings.LastIndex("/"+imported+"/", "/internal/")
	return i < 0 || i > 0 && holds(imported[:i-1], importer)
}

// readFiles reads all that a build of the package does.
func (l *Local) readFiles() (*build.Package, error) {
	if info, err := os.Stat(l.dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("the module %s has no package %s: there is no folder %s", l.Module, l.Path, l.dir)
	}
	context := build.Default
	context.CgoEnabled = true
	pkg, err := context.ImportDir(l.dir, 0)
	if err != nil {
		return nil, err
	} else if pkg.IsCommand() {
		return nil, fmt.Errorf("%s is a program (package main), which nothing can import; move its functions to a package in a folder of their own", l.Path)
	}
	folder, size := os.DirFS(l.dir), int64(0)
	names := slices.Concat(pkg.GoFiles, pkg.CgoFiles, pkg.CFiles, pkg.CXXFiles, pkg.HFiles, pkg.SFiles, pkg.SysoFiles)
	for _, name := range append(pkg.IgnoredGoFiles, ".") {
		l.watched = append(l.watched, filepath.Join(l.dir, name))
	}
	for _, pattern := range pkg.EmbedPatterns {
		matches, _ := fs.Glob(folder, strings.TrimPrefix(pattern, "all:")) // the compiler explains a bad one
		names = append(names, matches...)
	}
	for _, name := range names {
		err = errors.Join(err, fs.WalkDir(folder, name, func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			l.watched = append(l.watched, filepath.Join(l.dir, name), filepath.Join(l.dir, path.Dir(name)))
			info, err := entry.Info()
			if err != nil || !info.Mode().IsRegular() {
				return err
			} else if size += info.Size(); size > maxLocalBytes {
				return fmt.Errorf("%s has over %s with what it embeds; read large files when it runs instead", l.Path, units.Bytes(maxLocalBytes))
			}
			text, err := fs.ReadFile(folder, name)
			l.Files[name] = string(text)
			return err
		}))
	}
	return pkg, err
}

// redirect makes a copy of a Go file import copies, and gives its lines the places of the original's.
func redirect(file, text string, copies map[string]string) string {
	text = strings.TrimPrefix(text, "\ufeff")
	fset, patch := token.NewFileSet(), gotext.NewPatch(text)
	f, _ := parser.ParseFile(fset, file, text, parser.ImportsOnly) // the compiler reports any error
	for _, spec := range f.Imports {
		start, end := fset.File(spec.Pos()).Offset(spec.Path.Pos()), fset.File(spec.Pos()).Offset(spec.Path.End())
		if imported, _ := strconv.Unquote(spec.Path.Value); copies[imported] != "" {
			patch.Replace(start, end, strconv.Quote(copies[imported]))
		}
	}
	return "//line " + file + ":1:1\n" + cgoLine.ReplaceAllStringFunc(patch.String(), func(line string) string {
		return strings.ReplaceAll(line, "${SRCDIR}", filepath.Dir(file))
	})
}

var cgoLine = regexp.MustCompile(`#cgo .*`)

// withDeps returns some packages and all the local ones that they import.
func withDeps(list ...*Local) []*Local {
	for i := 0; i < len(list); i++ {
		for _, dep := range list[i].deps {
			if !slices.ContainsFunc(list, func(l *Local) bool { return l.Copy == dep.Copy }) {
				list = append(list, dep)
			}
		}
	}
	return list
}

// outdated reports whether the package would now be read differently. It reads it again only if a file's size or time has changed.
func (l *Local) outdated() bool {
	var stamp strings.Builder
	for _, part := range withDeps(l) {
		for _, file := range part.watched {
			if info, err := os.Stat(file); err == nil {
				// Another write might leave the time of a very new file the same.
				fmt.Fprint(&stamp, file, info.Size(), info.ModTime().UnixNano(), min(time.Since(info.ModTime()), 2*time.Second))
			}
		}
	}
	if stamp.String() != l.stamp || l.changed { // the change may have been to a file that it did not have
		var now *Local
		p, err := findProject(l.from)
		if err == nil {
			now, err = p.local(l.Path)
		}
		l.stamp, l.changed = stamp.String(), err != nil || now.Copy != l.Copy
	}
	return l.changed
}

// Outdated returns the path of a local package if it has changed since a copy was made, and otherwise "".
func Outdated(path string) string {
	shared.Lock()
	defer shared.Unlock()
	if l := shared.locals[path]; l.outdated() {
		return l.Path
	}
	return ""
}

// Stuck returns the local packages that have changed, but are loaded under their own paths since another module imports them.
func Stuck() (paths []string) {
	if !shared.TryLock() { // a build is under way
		return nil
	}
	defer shared.Unlock()
	if shared.workspace != nil {
		for _, l := range shared.uncopied {
			if l.outdated() {
				paths = append(paths, l.Path)
			}
		}
	}
	return paths
}

// Locals returns the local packages that a program with some imports needs.
func Locals(imports []string) (list []*Local) {
	shared.Lock()
	defer shared.Unlock()
	if shared.workspace == nil {
		return nil
	}
	for _, path := range imports {
		if l := shared.locals[path]; l != nil {
			list = append(list, l)
		}
	}
	return withDeps(append(list, shared.uncopied...)...)
}

// unusedCopy is the age at which a copy is removed from the cache.
const unusedCopy = 7 * 24 * time.Hour

// unpack makes sure that a package's copy is on disk, and returns its module's folder.
func (l *Local) unpack() (string, error) {
	cache, err := host.OpenCache("local-v1")
	if err != nil {
		return "", err
	}
	dir, err := cache.Unpack(l.copied)
	if err != nil {
		return "", err
	}
	return dir, os.Chtimes(dir, time.Time{}, time.Now())
}

func pruneCopies() {
	cache, err := host.OpenCache("local-v1")
	if err != nil {
		return
	}
	entries, _ := os.ReadDir(cache.Dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > unusedCopy {
			_ = os.RemoveAll(filepath.Join(cache.Dir, entry.Name())) // or else another time
		}
	}
}
