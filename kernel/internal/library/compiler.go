package library

import (
	"fmt"
	"go/types"
	"reflect"
	"sync"

	"github.com/gpunb/gpunb/kernel/internal/library/stdapi"
)

// Symbol is a function, the address of a variable, or a nil pointer to a type.
type Symbol = stdapi.Symbol

// Compiler builds and loads what the binary lacks.
type Compiler interface {
	// Import returns a package, having run its initialisers.
	Import(path string) (*types.Package, error)
	// Loaded reports whether Import has nothing left to do for a package.
	Loaded(path string) bool
	// Symbols returns the symbols of a package whose types it has given out.
	Symbols(path string) ([]Symbol, error)
	// Instantiate returns the value of the Symbol for an instance of a generic
	// function or type.
	Instantiate(generic types.Object, targs []reflect.Type) (any, error)
	// Background builds and loads a package main that imports only the standard library, and
	// returns the value of its variable Exports. It stands still during measurements.
	Background(source string) (any, error)
}

// Loader gives cells packages, and the functions, variables and types behind their
// objects. All loaders return the same linked packages, which callers must not change.
// The zero Loader has only those.
type Loader struct {
	Compiler Compiler // for what the binary lacks; it may be nil
	// Less, if set, returns a quicker way than otherwise to ask the comparator f about two of the elements from start.
	Less func(f reflect.Value, start pointer, otherwise func(i, j int) bool) func(i, j int) bool

	compiled sync.Map // path → the symbols that Compiler gave, by name
}

func (l *Loader) compile(generic types.Object, targs []reflect.Type) (any, error) {
	err := fmt.Errorf("%s.%s%s %w", generic.Pkg().Name(), generic.Name(), argumentList(targs), ErrNoInstance)
	if l.Compiler == nil {
		return nil, err
	}
	v, compileErr := l.Compiler.Instantiate(generic, targs)
	if compileErr != nil {
		return nil, fmt.Errorf("%w, and %w", err, compileErr)
	}
	Reveal(reflect.TypeOf(v))
	return v, nil
}
