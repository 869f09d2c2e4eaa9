package library

import (
	"encoding/binary"
	"errors"
	"go/constant"
	"go/types"
	"io"
	"iter"
	"math"
	"os"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"
)

func lookup(t testing.TB, path, name string) types.Object {
	t.Helper()
	pkg, err := new(Loader).Import(path)
	if err != nil {
		t.Fatal(err)
	}
	name, method, isMethod := strings.Cut(name, ".")
	obj := pkg.Scope().Lookup(name)
	if obj != nil && isMethod {
		obj, _, _ = types.LookupFieldOrMethod(obj.Type(), true, pkg, method)
	}
	if obj == nil {
		t.Fatalf("%s has no %s", path, name)
	}
	return obj
}

// The compiler, which laid out this binary, is the judge of the declarations.
func TestDeclarationsAgreeWithTheBinary(t *testing.T) {
	sizes := types.SizesFor("gc", runtime.GOARCH)
	for _, path := range Paths() {
		pkg, err := new(Loader).Import(path)
		if err != nil {
			t.Error(err)
			continue
		}
		for _, name := range pkg.Scope().Names() {
			obj := pkg.Scope().Lookup(name)
			generic, _ := obj.Type().(interface{ TypeParams() *types.TypeParamList })
			if _, isVar := obj.(*types.Var); !isVar && generic != nil && generic.TypeParams().Len() > 0 {
				continue
			}
			switch obj := obj.(type) {
			case *types.Func, *types.Var:
				if v, ok := new(Loader).Value(obj); !ok {
					t.Errorf("%s.%s has no value", path, name)
				} else if int64(v.Type().Size()) != sizes.Sizeof(obj.Type()) {
					t.Errorf("%s.%s is a %s, declared as %s", path, name, v.Type(), obj.Type())
				}
			case *types.TypeName:
				if i, ok := obj.Type().Underlying().(*types.Interface); ok && !i.IsMethodSet() {
					continue
				}
				rt, ok := new(Loader).Type(obj)
				if !ok {
					if obj.Exported() {
						t.Errorf("%s.%s has no run-time type", path, name)
					}
					continue
				}
				typ := obj.Type()
				got := []any{sizes.Sizeof(typ), sizes.Alignof(typ), types.Comparable(typ), exportedMethods(types.NewPointer(typ))}
				want := []any{int64(rt.Size()), int64(rt.Align()), rt.Comparable(), reflect.PointerTo(rt).NumMethod()}
				// Private layouts of the standard library may change in its patch releases.
				if !reflect.DeepEqual(got, want) {
					t.Errorf("%s.%s: size, alignment, comparable, methods = %v, compiled as %v; run go generate", path, name, got, want)
				}
			}
		}
	}
}

func exportedMethods(t types.Type) (n int) {
	for m := range types.NewMethodSet(t).Methods() {
		if m.Obj().Exported() && m.Obj().(*types.Func).Signature().TypeParams().Len() == 0 {
			n++
		}
	}
	return n
}

func TestImportRefusesWhatIsNotLinked(t *testing.T) {
	for _, path := range []string{"gonum.org/v1/gonum/mat", "expvar", Module + "/gpu/internal/driver"} {
		if _, err := new(Loader).Import(path); !errors.Is(err, ErrNotLinked) {
			t.Errorf("Import(%q) = %v", path, err)
		}
	}
}

func TestMistypedImportIsNotBlamedOnTheToolchain(t *testing.T) {
	for _, path := range []string{"", "fmtt", "internal/poll"} {
		if _, err := new(Loader).Import(path); err == nil || errors.Is(err, ErrNotLinked) {
			t.Errorf("Import(%q) = %v", path, err)
		}
	}
}

func TestConstantsAreExact(t *testing.T) {
	for _, c := range []struct {
		path, name, typ string
		want            any
	}{
		{"math", "Pi", "untyped float", math.Pi},
		{"math", "SmallestNonzeroFloat64", "untyped float", math.SmallestNonzeroFloat64},
		{"math", "MaxFloat64", "untyped float", math.MaxFloat64},
		{"math", "MinInt64", "untyped int", int64(math.MinInt64)},
		{"unicode", "MaxRune", "untyped rune", int64(0x10FFFF)},
		{"time", "Hour", "time.Duration", int64(time.Hour)},
		{"runtime", "GOARCH", "string", runtime.GOARCH},
	} {
		obj := lookup(t, c.path, c.name).(*types.Const)
		got := constant.Val(obj.Val())
		if obj.Val().Kind() == constant.Float {
			got, _ = constant.Float64Val(obj.Val())
		}
		if got != c.want || obj.Type().String() != c.typ {
			t.Errorf("%s.%s = %v (%s), want %v (%s)", c.path, c.name, got, obj.Type(), c.want, c.typ)
		}
	}
}

func TestVariablesAreTheRealOnes(t *testing.T) {
	v, _ := new(Loader).Value(lookup(t, "os", "Stdout"))
	if v.Addr().Interface() != &os.Stdout {
		t.Error("os.Stdout is a copy")
	}
}

func TestUnexportedTypeOfAnExportedVariable(t *testing.T) {
	name := lookup(t, "encoding/binary", "LittleEndian").Type().(*types.Named).Obj()
	if got, _ := new(Loader).Type(name); got != reflect.TypeOf(binary.LittleEndian) {
		t.Errorf("got %v", got)
	}
}

func TestTypeOf(t *testing.T) {
	for want, v := range map[string]any{
		"map[string][]time.Duration":    map[string][]time.Duration{},
		"func(io.Reader, ...int) error": func(io.Reader, ...int) error { return nil },
		"<-chan [2]*os.File":            make(<-chan [2]*os.File),
		"iter.Seq[time.Month]":          iter.Seq[time.Month](nil),
		`struct{A interface{} "k:\"v\""}`: struct {
			A any `k:"v"`
		}{},
	} {
		if got, err := TypeOf(reflect.TypeOf(v)); err != nil || got.String() != want {
			t.Errorf("TypeOf(%T) = %v, %v", v, got, err)
		}
	}
	for _, v := range []any{errors.New(""), []struct{ a int }{}, call{}} {
		if got, err := TypeOf(reflect.TypeOf(v)); err == nil {
			t.Errorf("TypeOf(%T) = %v, want an error", v, got)
		}
	}
}

func TestDoc(t *testing.T) {
	for _, c := range [][2]string{{Module + "/kernel/display", "Show"}, {"strings", "Builder.Len"}, {"builtin", "append"}} {
		name := c[1][strings.IndexByte(c[1], '.')+1:]
		if got := Doc(c[0], c[1]); !strings.Contains(got, name+" ") {
			t.Errorf("Doc(%s, %s) = %q", c[0], c[1], got)
		}
	}
}

// BenchmarkImport measures what a cell's first use of a package costs.
func BenchmarkImport(b *testing.B) {
	for _, path := range []string{"fmt", "os", "net/http", Module + "/gpu"} {
		b.Run(strings.TrimPrefix(path, Module+"/"), func(b *testing.B) {
			for b.Loop() {
				checked.packages = map[string]*types.Package{"unsafe": types.Unsafe}
				if _, err := new(Loader).Import(path); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
