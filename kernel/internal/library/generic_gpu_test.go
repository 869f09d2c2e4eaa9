package library

import (
	"go/types"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/host"
)

const gpuPath = Module + "/gpu"

type particle struct {
	X, Y float32
	ID   int32
}

type carried = *gpu.Buffer[host.Element]

// Whoever adds generic API to a package that cells import must make it work here too.
func TestOwnGenericsNeedNoToolchain(t *testing.T) {
	for _, path := range slices.DeleteFunc(Paths(), func(p string) bool { return !strings.HasPrefix(p, Module) }) {
		pkg, _ := Declared(path)
		for _, name := range pkg.Scope().Names() {
			obj := pkg.Scope().Lookup(name)
			generic, ok := obj.Type().(interface{ TypeParams() *types.TypeParamList })
			if !ok || generic.TypeParams().Len() == 0 || bodies[path+"."+name] != nil || carriers[path+"."+name] != nil {
				continue
			}
			_, isFunc := obj.(*types.Func)
			constraint := generic.TypeParams().At(0).Constraint().Underlying().(*types.Interface)
			if !isFunc || constraint.IsMethodSet() {
				t.Errorf("%s.%s needs a body or a carrier, as in generic_gpu.go", path, name)
			}
			for _, argument := range types.Typ {
				if basic := predeclared[argument.Name()]; basic != nil && types.Satisfies(argument, constraint) && linkedInstance(obj, []reflect.Type{basic}) == nil {
					t.Errorf("%s.%s has no instance for %s, and so needs a body", path, name, argument)
				}
			}
		}
	}
}

func TestHostDataOfDeclaredTypes(t *testing.T) {
	xs, ps := make([]level, 3), make([]particle, 5)
	instance[func([]level), level](t, gpuPath, "Iota")(xs)
	instance[func([]level, level), level](t, gpuPath, "Fill")(xs[:1], 9)
	instance[func([]particle, particle), particle](t, gpuPath, "Fill")(ps[1:], particle{ID: 7})
	diff := instance[func(a, b []level) float64, level](t, gpuPath, "MaxDiff")(xs, []level{9, 1, 4.5})
	if !slices.Equal(xs, []level{9, 1, 2}) || diff != 2.5 || ps[0].ID != 0 || ps[1].ID != 7 || ps[4].ID != 7 {
		t.Errorf("got %v, %v and %v", xs, diff, ps)
	}
}

func TestBuffersOfDeclaredTypes(t *testing.T) {
	if _, err := gpu.Open("sim"); err != nil {
		t.Fatal(err)
	}
	buffer := lookup(t, gpuPath, "Buffer").(*types.TypeName)
	for elem, want := range map[reflect.Type]reflect.Type{
		reflect.TypeFor[byte]():     reflect.TypeFor[gpu.Buffer[byte]](),
		reflect.TypeFor[particle](): reflect.TypeFor[carried]().Elem(),
	} {
		if got, err := new(Loader).Instance(buffer, []reflect.Type{elem}); got != want {
			t.Errorf("Buffer[%s] is %v, %v", elem, got, err)
		}
	}
	pinned := instance[func(int) []particle, particle](t, gpuPath, "Pinned")(3)
	copy(pinned, []particle{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}})
	uploaded := instance[func([]particle) carried, particle](t, gpuPath, "Upload")(pinned)
	other := instance[func(int) carried, particle](t, gpuPath, "Alloc")(2)
	gpu.Copy(other, instance[func(carried, int, int) carried, particle](t, gpuPath, "Buffer.Slice")(uploaded, 1, 3))
	got := instance[func(carried) []particle, particle](t, gpuPath, "Buffer.Download")(other)
	if !slices.Equal(got, pinned[1:]) || !strings.Contains(other.String(), "2 library.particle") {
		t.Errorf("got %v from %v", got, other)
	}
}
