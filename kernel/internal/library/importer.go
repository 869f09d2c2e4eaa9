package library

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/library/ownapi"
	"github.com/gpunb/gpunb/kernel/internal/library/stdapi"
	"github.com/gpunb/gpunb/kernel/internal/library/stub"
)

// Module is the path of gpunb's own module.
const Module = "github.com/gpunb/gpunb"

// ErrNotLinked is wrapped by the error for a package that is not in this binary.
// The Go toolchain may still be able to build it.
var ErrNotLinked = errors.New("not part of the standard library or of gpunb")

// Import returns a linked package, or else one that the Compiler has built and initialised.
func (l *Loader) Import(path string) (*types.Package, error) {
	if Linked(path) {
		return Declared(path)
	}
	if l.Compiler == nil {
		return nil, cmp.Or(CheckPath(path), fmt.Errorf("package %s is %w", path, ErrNotLinked))
	}
	pkg, err := l.Compiler.Import(path)
	if _, worded := errors.AsType[*front.Error](err); err != nil && !worded {
		return nil, fmt.Errorf("package %s is %w, and %w", path, ErrNotLinked, err)
	}
	return pkg, err
}

// onDemand are the standard packages that change a process merely by being linked.
var onDemand = []string{"expvar", "net/http/pprof", "runtime/cgo", "time/tzdata"}

// CheckPath refuses a path that is neither a module's nor a standard package's.
func CheckPath(path string) error {
	if strings.HasPrefix(path, ".") || strings.HasPrefix(path, "/") {
		return &front.Error{Name: front.CompileError, Message: `an import cannot name a folder; write the module's name in go.mod and then the folder within it, as in "lab/util"`}
	}
	if domain, _, _ := strings.Cut(path, "/"); strings.Contains(domain, ".") || Linked(path) || slices.Contains(onDemand, path) {
		return nil
	}
	return &front.Error{Name: front.Unsupported, Message: "there is no package " + path + " in the standard library; " +
		"a module's path starts with a domain name, unless its go.mod is in the working directory or above it"}
}

// ImportLoaded is Import, but fails where that would run the toolchain.
func (l *Loader) ImportLoaded(path string) (*types.Package, error) {
	if l.Compiler != nil && l.Compiler.Loaded(path) || Linked(path) {
		return l.Import(path)
	}
	return nil, fmt.Errorf("package %s is %w", path, ErrNotLinked)
}

// Linked reports whether cells can import path without a toolchain.
func Linked(path string) bool {
	_, std := stdapi.Tables()[path]
	_, own := ownapi.Tables()[path]
	return std || own || path == "unsafe"
}

// Paths lists the linked packages in order.
func Paths() []string {
	paths := slices.AppendSeq([]string{"unsafe"}, maps.Keys(stdapi.Tables()))
	paths = slices.AppendSeq(paths, maps.Keys(ownapi.Tables()))
	slices.Sort(paths)
	return paths
}

// declarations holds each package's source by path. Beside the linked packages it
// has those, internal or third-party, whose types show through their API.
var declarations = sync.OnceValue(func() map[string]string {
	sources := map[string]string{}
	for _, archive := range append(stdapi.Archives(), ownapi.Archives()...) {
		maps.Copy(sources, stub.Sections(archive))
	}
	return sources
})

var checked = struct {
	sync.Mutex
	packages map[string]*types.Package
}{packages: map[string]*types.Package{"unsafe": types.Unsafe}}

// Declared returns any package that the linked API mentions, even one that cells
// cannot import. Such a package has only the types that are mentioned.
func Declared(path string) (*types.Package, error) {
	checked.Lock()
	defer checked.Unlock()
	return declaredLocked(path)
}

// declaredLocked is Declared for a caller that holds the lock.
func declaredLocked(path string) (*types.Package, error) {
	if pkg := checked.packages[path]; pkg != nil {
		return pkg, nil
	}
	source, ok := declarations()[path]
	if !ok {
		return nil, fmt.Errorf("package %s is %w", path, ErrNotLinked)
	}
	pkg, err := Check(path, source, front.Importer(declaredLocked))
	if err != nil {
		return nil, fmt.Errorf("the declarations of %s are out of date; run go generate: %w", path, err)
	}
	checked.packages[path] = pkg
	return pkg, nil
}

// fset starts above the positions of any file set of a session's own. The type
// checker quotes imported objects' positions in some errors, and must not find a
// cell there.
var fset = func() *token.FileSet {
	set := token.NewFileSet()
	set.AddFile("", 1<<40, 0)
	return set
}()

// Check returns the package that some declarations, as package stub writes them, describe.
func Check(path, source string, imports types.Importer) (*types.Package, error) {
	file, err := parser.ParseFile(fset, path, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	config := types.Config{Importer: imports, IgnoreFuncBodies: true, Sizes: types.SizesFor("gc", runtime.GOARCH)}
	return config.Check(path, fset, []*ast.File{file}, nil)
}
