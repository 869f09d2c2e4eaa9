package native

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/kernel/internal/goversion"
	"github.com/gpunb/gpunb/kernel/internal/library"
)

// workspace is the module in which all of this process's plugins are built. It gains
// requirements as cells import packages, so that all agree on versions.
type workspace struct {
	*toolchain
	binary
	cache    host.Cache
	root     string // of gpunb's source, if that is the main module
	noSource error  // why plugins cannot import gpunb, if they cannot
	mod, sum []byte

	packages map[string]*foreign
	locals   map[string]*Local // by the paths of their copies
	uncopied []*Local          // those that other modules import
	loads    map[string]int    // how often each unit has been loaded
}

// shared guards the one workspace. It is not made until it is needed, and a failure
// is not remembered, so installing Go or changing PATH in a cell takes effect.
var shared struct {
	sync.Mutex
	*workspace
}

// withWorkspace calls f with the workspace to itself. If a plugin that f loads panics,
// the error is an *initPanic.
func withWorkspace[T any](f func(*workspace) (T, error)) (result T, err error) {
	shared.Lock()
	defer shared.Unlock()
	if shared.workspace == nil {
		if shared.workspace, err = newWorkspace(); err != nil {
			return result, err
		}
	}
	defer catchInit(&err)
	return f(shared.workspace)
}

// Available returns nil if code can be compiled, and otherwise what is missing.
func Available() error { return require(nil) }

// require makes later imports use the modules given as "path@version".
func require(modules []string) error {
	_, err := withWorkspace(func(w *workspace) (any, error) { return nil, w.require(modules) })
	return err
}

// Module returns a go.mod and a go.sum that settle the version of every package
// imported so far. They are nil if the toolchain has not been needed.
func Module() (mod, sum []byte) {
	shared.Lock()
	defer shared.Unlock()
	if shared.workspace == nil {
		return nil, nil
	}
	return shared.mod, shared.sum
}

func newWorkspace() (w *workspace, err error) {
	w = &workspace{packages: map[string]*foreign{}, locals: map[string]*Local{}, loads: map[string]int{}}
	pruneCopies()
	if w.binary, err = thisBinary(); err != nil {
		return nil, err
	}
	if w.toolchain, err = findToolchain(w.binary, forCell); err != nil {
		return nil, err
	}
	if w.cache, err = host.OpenCache("native-v1"); err != nil {
		return nil, err
	}
	var source download
	if w.self.Sum != "" {
		source, w.noSource = w.download(w.self)
	} else {
		w.root, w.noSource = findSource()
		source.Dir = w.root
	}
	if errors.Is(w.noSource, interrupt.Err) {
		return nil, w.noSource
	}
	if err := w.startModule(source); err != nil {
		return nil, err
	}
	return w, nil
}

// startModule makes the first go.mod and go.sum. A checkout has to be the main module
// again, and a downloaded gpunb a dependency again: with -trimpath, the paths that
// are compiled into its packages tell the two apart.
func (w *workspace) startModule(source download) (err error) {
	language := strings.TrimPrefix(goversion.Language(), "go")
	w.mod = []byte("module native\ngo " + language + ".0\n")
	if w.noSource == nil {
		if w.mod, err = os.ReadFile(filepath.Join(source.Dir, "go.mod")); err != nil {
			return err
		}
		if w.sum, err = os.ReadFile(filepath.Join(source.Dir, "go.sum")); err != nil {
			return err
		}
	}
	f, err := modfile.Parse("go.mod", w.mod, nil)
	if err != nil {
		return err
	}
	if source.Sum != "" {
		err = errors.Join(f.AddModuleStmt("native"), f.AddRequire(library.Module, w.self.Version))
		w.sum = fmt.Appendf(w.sum, "%[1]s %[2]s %[3]s\n%[1]s %[2]s/go.mod %[4]s\n", library.Module, w.self.Version, source.Sum, source.GoModSum)
	}
	// No import may move a module that is already in the binary.
	for _, dep := range w.deps {
		err = errors.Join(err, f.AddRequire(dep.Path, dep.Version))
		if used := cmp.Or(dep.Replace, dep); used.Sum != "" {
			err = errors.Join(err, f.AddReplace(dep.Path, "", used.Path, used.Version))
		}
	}
	f.Cleanup()
	w.mod = modfile.Format(f.Syntax)
	return err
}

// files are the sources of one package main, by name.
type files map[string]string

// inModule writes sources to a temporary folder, and runs a go subcommand with the
// paths of the sources after args. What it adds to go.mod and go.sum is kept.
func (w *workspace) inModule(sources files, subcommand string, args ...string) ([]byte, error) {
	dir, err := os.MkdirTemp(w.cache.Dir, "build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // what is left is pruned later
	mod, sum := filepath.Join(dir, "go.mod"), filepath.Join(dir, "go.sum")
	err = errors.Join(os.WriteFile(mod, w.mod, 0o600), os.WriteFile(sum, w.sum, 0o600))
	for _, l := range w.locals { // in case the cache has been cleared
		_, unpackErr := l.unpack()
		err = errors.Join(err, unpackErr)
	}
	var paths []string
	for name, text := range sources {
		paths = append(paths, filepath.Join(dir, name))
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	if err != nil {
		return nil, err
	}
	slices.Sort(paths)
	common, cwd := []string{subcommand}, dir
	if subcommand != "get" {
		common = slices.Concat(common, w.flags, []string{"-mod=mod", "-buildmode=plugin"})
	}
	if w.root != "" {
		common, cwd = append(common, "-modfile="+mod), w.root
	}
	command := slices.Concat(common, args, paths)
	out, err := w.run(cwd, nil, command...)
	if failed := (*commandError)(nil); errors.As(err, &failed) && subcommand != "build" {
		// With no network, the module cache may do. What is in it has been verified.
		offline := []string{"GOPROXY=file://" + filepath.Join(w.modCache, "cache", "download"), "GOSUMDB=off", "GONOPROXY=none"}
		if again, retryErr := w.run(cwd, offline, command...); retryErr == nil {
			out, err = again, nil
		} else {
			failed.output = regexp.MustCompile(`(?m)^\S*import\.go:\d+:\d+: `).ReplaceAllString(failed.output, "") // not the user's file
		}
	}
	if err != nil {
		return nil, err
	}
	if w.mod, err = os.ReadFile(mod); err == nil {
		w.sum, err = os.ReadFile(sum)
	}
	return out, err
}
