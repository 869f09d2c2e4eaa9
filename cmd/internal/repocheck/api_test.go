package repocheck

import (
	"archive/zip"
	"bytes"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

const (
	root   = "../../.."
	module = "github.com/gpunb/gpunb"
	// baseline holds the compiler's export data for each package, under its import path.
	baseline = "testdata/released-api.zip"
)

var release = flag.String("release", "", "record the API of the checkout in this `folder` as the released one")

func TestAPIIsCompatibleWithTheRelease(t *testing.T) {
	if *release != "" {
		must(t, os.WriteFile(baseline, encode(t, publicPackages(t, *release)), 0o644))
	}
	data, err := os.ReadFile(baseline)
	must(t, err)
	released := decode(t, data)
	if len(released) == 0 {
		t.Fatalf("%s holds no package", baseline)
	}
	for _, change := range incompatible(released, publicPackages(t, root)) {
		t.Error(change)
	}
}

func TestIncompatibleChangesAreFound(t *testing.T) {
	const inner = "type Limit struct{ Bytes int }; type Hidden struct{ N int }"
	const public = `import "inner"
		type Limit = inner.Limit
		type Clock interface{ Now() int }
		type Stream struct{ ID int; h inner.Hidden }
		func (*Stream) Sync() error
		type Whole interface{ int | uint }
		func Sum[T Whole](xs []T) T { return 0 }
		func Alloc(n int) []byte`
	for _, c := range []struct{ name, from, to, want string }{
		{"added function", "func Alloc", "func Free(); func Alloc", ""},
		{"change behind an unexported field", "N int", "M int", ""},
		{"removed function", "func Alloc(n int) []byte", "", "Alloc: removed"},
		{"changed signature", "n int", "n int64", "Alloc: changed"},
		{"wider constraint", "T Whole", "T Whole | ~float32", ""},
		{"narrower constraint", "T Whole", "T int", "Sum: changed"},
		{"wider constraint and another result", "Whole](xs []T) T", "Whole | int8](xs []T) int", "Sum: changed"},
		{"removed method", "Sync", "Wait", "Sync: removed"},
		{"method added to an interface", "Now() int", "Now() int; Stop()", "Clock.Stop: added"},
		{"field removed behind an alias", "Bytes int", "Size int", "Limit.Bytes: removed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			edit := strings.NewReplacer(c.from, c.to).Replace
			released := decode(t, encode(t, typeCheck(t, inner, public)))
			got := strings.Join(incompatible(released, typeCheck(t, edit(inner), edit(public))), "\n")
			if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
				t.Errorf("found %q, want %q", got, c.want)
			}
		})
	}
	if got := incompatible(typeCheck(t, inner, public), nil); len(got) != 1 {
		t.Errorf("for a removed package, found %q", got)
	}
}

// incompatible lists the changes that could break a program written for the old packages.
func incompatible(old, current []*types.Package) (changes []string) {
	for _, was := range old {
		i := slices.IndexFunc(current, func(p *types.Package) bool { return p.Path() == was.Path() })
		if i < 0 {
			changes = append(changes, was.Path()+": removed")
			continue
		}
		add := func(report apidiff.Report, subject string) {
			for _, c := range report.Changes {
				name, _, _ := strings.Cut(c.Message, ":")
				if !c.Compatible && !widened(was.Scope().Lookup(name), current[i].Scope().Lookup(name)) && regexp.MustCompile(subject).MatchString(c.Message) {
					changes = append(changes, was.Path()+": "+c.Message)
				}
			}
		}
		add(apidiff.Changes(was, current[i]), "")
		// apidiff knows another package's type only by its name, and so misses a change
		// to an internal type that an alias exports.
		for _, name := range was.Scope().Names() {
			from, to := aliased(was, name), aliased(current[i], name)
			if from != nil && to != nil {
				add(apidiff.Changes(from.Pkg(), to.Pkg()), `^[^ ]*\b`+from.Name()+`\b`)
			}
		}
	}
	return changes
}

// widened reports whether a generic function is as it was for all the type arguments
// that it took. apidiff counts any change to a constraint.
func widened(old, current types.Object) bool {
	was, wasFunc := old.(*types.Func)
	is, isFunc := current.(*types.Func)
	if !wasFunc || !isFunc || was.Signature().TypeParams().Len() == 0 || was.Signature().TypeParams().Len() != is.Signature().TypeParams().Len() {
		return false
	}
	var arguments []types.Type
	for p := range was.Signature().TypeParams().TypeParams() {
		arguments = append(arguments, p)
	}
	before, _ := types.Instantiate(nil, was.Type(), arguments, false)
	after, err := types.Instantiate(nil, is.Type(), arguments, true)
	return err == nil && before.String() == after.String()
}

// aliased returns the type of another package for which an exported name stands, or nil.
func aliased(p *types.Package, name string) *types.TypeName {
	if obj, ok := p.Scope().Lookup(name).(*types.TypeName); ok && obj.Exported() {
		if named, ok := types.Unalias(obj.Type()).(*types.Named); ok && named.Obj().Pkg() != p {
			return named.Obj()
		}
	}
	return nil
}

// publicPackages loads the packages of a checkout that another module can import.
func publicPackages(t *testing.T, dir string) []*types.Package {
	var paths []string
	// go test caches a result until something that the test itself has read changes. The
	// walk reads every folder, which the loader does only in another process.
	must(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && path != dir && d.IsDir() && strings.HasPrefix(d.Name(), ".") {
			return fs.SkipDir
		}
		return err
	}))
	listed, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedName}, module+"/...")
	must(t, err)
	for _, p := range listed {
		if p.Name != "main" && !strings.Contains(p.PkgPath+"/", "/internal/") {
			paths = append(paths, p.PkgPath)
		}
	}
	loaded, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedTypes}, paths...)
	must(t, err)
	if packages.PrintErrors(loaded) > 0 {
		t.Fatalf("the packages in %s don't compile", dir)
	}
	var public []*types.Package
	for _, p := range loaded {
		public = append(public, p.Types)
	}
	slices.SortFunc(public, func(a, b *types.Package) int { return strings.Compare(a.Path(), b.Path()) })
	return public
}

func encode(t *testing.T, api []*types.Package) []byte {
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	for _, p := range api {
		w, err := archive.Create(p.Path())
		must(t, err)
		// An empty set of files leaves positions, and so this machine's paths, out.
		must(t, gcexportdata.Write(w, token.NewFileSet(), p))
	}
	must(t, archive.Close())
	return b.Bytes()
}

func decode(t *testing.T, data []byte) (api []*types.Package) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	for _, file := range archive.File {
		r, err := file.Open()
		must(t, err)
		p, err := gcexportdata.Read(r, token.NewFileSet(), map[string]*types.Package{}, file.Name)
		must(t, err)
		api = append(api, p)
	}
	return api
}

type onePackage struct{ *types.Package }

func (p onePackage) Import(string) (*types.Package, error) { return p.Package, nil }

// typeCheck returns the API of a module with one public package, which imports "inner".
func typeCheck(t *testing.T, inner, public string) []*types.Package {
	check := func(name, source string, imported *types.Package) *types.Package {
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, name+".go", "package "+name+"\n"+source, 0)
		must(t, err)
		p, err := (&types.Config{Importer: onePackage{imported}}).Check(name, fset, []*ast.File{file}, nil)
		must(t, err)
		return p
	}
	return []*types.Package{check("public", public, check("inner", inner, nil))}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
