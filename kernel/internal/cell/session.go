package cell

import (
	"go/types"
	"reflect"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/lower"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/library"
)

// Session holds what the cells of one notebook have declared. Variables and
// TypeOf may be called at any time; its other methods, and its programs, from
// one goroutine at a time.
type Session struct {
	*front.Scope
	loader *library.Loader
	world  *lower.World
	lent   bool // compiled code has the address of a variable that was lost
}

// Variable describes a variable that a cell has declared.
type Variable struct {
	Name, Type string
	Value      any
}

// NewSession returns an empty session. The compiler builds the packages and generic
// instances that the binary lacks; if it is nil, cells that need one are refused.
func NewSession(compiler library.Compiler) *Session {
	loader := &library.Loader{Compiler: compiler, Less: machine.Less}
	scope := front.NewScope(loader.Import, library.Paths())
	return &Session{Scope: scope, loader: loader, world: lower.NewWorld(scope, loader)}
}

// Reset forgets every declaration and variable.
func (s *Session) Reset() {
	s.Scope.Reset()
	s.world = lower.NewWorld(s.Scope, s.loader)
}

// Analyze is the scope's, for an editor. A key press must not fetch, compile or
// initialise a module, so one is known only once a cell has imported it.
func (s *Session) Analyze(code string) *front.Cell {
	return s.Scope.Analyze(code, s.loader.ImportLoaded)
}

// Variables lists the variables by name, without the lost ones.
func (s *Session) Variables() (list []Variable) {
	for obj := range s.Objects() {
		v := variableOf(s.Entity(obj.Name()))
		if v == nil || v.Lost.Load() {
			continue
		}
		entry := Variable{Name: v.Name, Type: types.TypeString(v.Type, front.Qualifier)}
		if value := v.Value(); value.IsValid() {
			entry.Value = value.Interface()
		}
		list = append(list, entry)
	}
	return list
}

// TypeOf returns the declared type of a variable, lost or not.
func (s *Session) TypeOf(name string) (reflect.Type, bool) {
	if v := variableOf(s.Entity(name)); v != nil && v.Value().IsValid() {
		return v.Value().Type(), true
	}
	return nil, false
}

// Available returns nil if this binary can run cells, and otherwise how to get one that can.
func Available() error { return rtype.Check() }
