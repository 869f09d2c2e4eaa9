package script

import (
	"io"
	"reflect"
	"strconv"
	"sync"
	"unsafe"

	"github.com/traefik/yaegi/interp"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
)

// Instantiate makes a fresh set of a script's variables. It returns their
// addresses, and a body that runs the script on them and passes frame to its steps.
type Instantiate func(frame unsafe.Pointer) (variables []unsafe.Pointer, body func())

// instance is what a script's f points to.
type instance struct {
	frame     unsafe.Pointer
	variables []unsafe.Pointer
}

type handle = struct{ Instance *instance }

// A call of a host function costs yaegi 170 ns or more, but it lets the host take
// over a conversion, at a tenth of that. So step N is written as the conversion of
// f to a type of its own, which differs from f's only in its tag.
var stepTypes struct {
	sync.Mutex
	list []reflect.Type
}

func stepType(n int) reflect.Type {
	stepTypes.Lock()
	defer stepTypes.Unlock()
	for i := len(stepTypes.list); i <= n; i++ {
		field := reflect.TypeFor[handle]().Field(0)
		field.Tag = reflect.StructTag(strconv.Itoa(i))
		stepTypes.list = append(stepTypes.list, reflect.StructOf([]reflect.StructField{field}))
	}
	return stepTypes.list[n]
}

func bind(f handle, variables ...any) {
	f.Instance.variables = make([]unsafe.Pointer, len(variables))
	for i, v := range variables {
		f.Instance.variables[i] = reflect.ValueOf(v).UnsafePointer()
	}
}

// Compile hands the script to yaegi. Each script has an interpreter of its own,
// because an interpreter never frees what it has compiled.
func (s *Script) Compile(steps []func(frame unsafe.Pointer)) (Instantiate, error) {
	if err := s.Verify(); err != nil {
		return nil, err
	}
	// A body that only makes calls and moves has nothing for yaegi to do.
	if first := s.Statements[0]; len(s.Variables) == 0 && len(s.Statements) == 2 && first.Form == Step && s.Statements[1].Form == Return {
		return func(frame unsafe.Pointer) ([]unsafe.Pointer, func()) { return nil, func() { steps[first.N](frame) } }, nil
	}
	host := map[string]reflect.Value{
		"Frame": reflect.ValueOf((*handle)(nil)),
		"Bind":  reflect.ValueOf(bind),
	}
	byType := make(map[reflect.Type]func(unsafe.Pointer), len(steps))
	for n, step := range steps {
		t := stepType(n)
		host["Step"+strconv.Itoa(n)] = reflect.Zero(reflect.PointerTo(t))
		byType[t] = step
	}
	convert := func(_, to reflect.Type) func(src, dst reflect.Value) {
		step := byType[to]
		return func(f, _ reflect.Value) { step((*handle)(unsafe.Pointer(f.UnsafeAddr())).Instance.frame) }
	}

	in := interp.New(interp.Options{Stderr: io.Discard})
	if err := in.Use(interp.Exports{
		"host/host":                      host,
		"github.com/traefik/yaegi/yaegi": {"convert": reflect.ValueOf(convert)},
	}); err != nil {
		return nil, err
	}
	if _, err := in.Eval(s.source()); err != nil {
		return nil, err
	}
	create := in.Symbols("cell")["cell"]["New"].Interface().(func(handle) func())
	return func(frame unsafe.Pointer) ([]unsafe.Pointer, func()) {
		made := &instance{frame: frame}
		body := create(handle{made})
		return made.variables, rtype.Unwrapped(body)
	}, nil
}
