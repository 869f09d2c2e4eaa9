package native

import (
	"database/sql"
	"fmt"
	"go/types"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/gpunb/gpunb/kernel/internal/library"
)

// TestMain gives the tests a cache of plugins of their own, but keeps Go's.
func TestMain(m *testing.M) {
	if out, err := exec.Command("go", "env", "GOCACHE").Output(); err == nil {
		_ = os.Setenv("GOCACHE", strings.TrimSpace(string(out)))
	}
	dir, err := os.MkdirTemp("", "native-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a temporary folder
	_ = os.Setenv("XDG_CACHE_HOME", dir)
	m.Run()
}

func needToolchain(t testing.TB) {
	t.Helper()
	if testing.CoverMode() != "" {
		t.Skip("plugins cannot match a binary that is instrumented for coverage")
	}
	if err := Available(); err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}

var loader = &library.Loader{Compiler: Compiler{}}

func member(t *testing.T, path, name string) types.Object {
	t.Helper()
	pkg, err := loader.Import(path)
	if err != nil {
		t.Fatal(err)
	}
	return pkg.Scope().Lookup(name)
}

func TestThirdPartyPackageSharesTheLinkedTypes(t *testing.T) {
	needToolchain(t)
	fromReader := member(t, "github.com/google/uuid", "NewRandomFromReader")
	if got := fromReader.(*types.Func).Signature().Params().At(0).Type(); got != member(t, "io", "Reader").Type() {
		t.Errorf("the parameter's %s is not the cells' io.Reader", got)
	}
	f, ok := loader.Value(fromReader)
	if !ok {
		t.Fatal("no value")
	}
	id := f.Call([]reflect.Value{reflect.ValueOf(strings.NewReader("0123456789abcdef"))})[0]
	if got := fmt.Sprint(id); got != "30313233-3435-4637-b839-616263646566" {
		t.Errorf("got %s", got)
	}
	if got, _ := loader.Type(member(t, "github.com/google/uuid", "UUID").(*types.TypeName)); got != id.Type() {
		t.Errorf("the type is %v", got)
	}
}

func TestMissingInstanceIsCompiled(t *testing.T) {
	needToolchain(t)
	null := member(t, "database/sql", "Null").(*types.TypeName)
	got, err := loader.Instance(null, []reflect.Type{reflect.TypeFor[time.Duration]()})
	if err != nil || got != reflect.TypeFor[sql.Null[time.Duration]]() {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := loader.Instance(null, []reflect.Type{reflect.TypeFor[testing.InternalTest](), reflect.TypeFor[unit]()}); err == nil || !strings.Contains(err.Error(), "%%native") {
		t.Errorf("an unknown argument gave %v", err)
	}
}
