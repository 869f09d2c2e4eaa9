package native

import (
	"errors"
	"fmt"
	"go/types"
	"reflect"
	"strings"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/gotext"
	"github.com/gpunb/gpunb/kernel/internal/library"
)

// Compiler is the [library.Compiler] that builds plugins, for what an ordinary cell needs and the binary lacks.
type Compiler struct{}

// Import implements [library.Compiler].
func (Compiler) Import(path string) (*types.Package, error) {
	pkg, err := Types(".")(path)
	if err == nil {
		_, err = Compiler{}.Symbols(pkg.Path())
	}
	if err != nil && front.IsLocal(pkg) && !errors.Is(err, interrupt.Err) {
		err = &front.Error{Name: front.CompileError, Message: err.Error()}
	}
	return pkg, err
}

// Loaded implements [library.Compiler].
func (Compiler) Loaded(path string) bool {
	if !shared.TryLock() { // a build is under way
		return false
	}
	defer shared.Unlock()
	if shared.workspace == nil {
		return false
	}
	p, err := findProject(".")
	if err != nil {
		return false
	}
	if owner, m := p.owner(path); m != nil {
		l, err := p.local(path)
		if err != nil {
			return false
		}
		path = l.Copy
	} else if owner != "" { // its versions may have changed
		return false
	}
	return shared.packages[path] != nil && shared.packages[path].loaded
}

// Symbols implements [library.Compiler].
func (Compiler) Symbols(path string) ([]library.Symbol, error) {
	return withWorkspace(func(w *workspace) ([]library.Symbol, error) { return w.loadPackage(path) })
}

// Instantiate implements [library.Compiler].
func (Compiler) Instantiate(generic types.Object, targs []reflect.Type) (any, error) {
	return withWorkspace(func(w *workspace) (any, error) {
		var file linkFile
		name := gotext.Namer(func(obj *types.TypeName) string { return file.qualified(obj) })
		var args []string
		for _, arg := range targs {
			t, err := library.TypeIn(arg, w.declare)
			if err != nil {
				return nil, fmt.Errorf("the compiler knows the type %s only in a %%%%native cell that declares it", arg)
			}
			args = append(args, name.Type(t))
		}
		instance := file.qualified(generic) + "[" + strings.Join(args, ", ") + "]"
		if _, isType := generic.(*types.TypeName); isType {
			instance = "(*" + instance + ")(nil)"
		}
		file.export("", instance)
		symbols, err := w.load(files{"instance.go": file.source()}, false)
		if err != nil {
			return nil, err
		}
		return symbols[0].Value, nil
	})
}
