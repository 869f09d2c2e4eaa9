package cell

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
)

// Session holds what the cells of one notebook have declared. Its methods must
// be called from one goroutine at a time.
type Session struct{}

// Program is a compiled cell.
type Program struct {
	// Variables names the variables that the cell declares.
	Variables []string
	// Restorable says that the cell declares imports, constants, types or
	// functions, which Restore can bring back.
	Restorable bool
}

// Variable describes a variable that a cell has declared.
type Variable struct {
	Name, Type string
	Value      any
}

// Analysis is what the type checker made of a cell that may be unfinished.
type Analysis struct {
	Fset    *token.FileSet
	Files   []*ast.File // the statements, wrapped in a function, and the declarations
	Package *types.Package
	Info    *types.Info
}

// Pos returns the position of a byte offset in the cell's text.
func (a *Analysis) Pos(offset int) token.Pos { return token.NoPos }

// Scope returns the innermost scope at a byte offset. Its parents hold the
// cell's declarations and imports, then the session's.
func (a *Analysis) Scope(offset int) *types.Scope { return types.Universe }

var errNotYet = &Error{Name: Unsupported, Message: "cells cannot run yet"}

// NewSession returns an empty session.
func NewSession() *Session { return &Session{} }

// Prepare compiles code that starts on the given line of a cell. If it fails,
// the session is unchanged. Otherwise the cell's imports, constants, types and
// functions are declared at once, and each variable when its declaration runs.
func (s *Session) Prepare(code string, cell, line int) (*Program, error) { return nil, errNotYet }

// Run executes the cell's statements, and may be called again. It returns the
// values of the last expression, less a nil error and a print's byte count.
// The caller brackets it with hook.Begin to make it interruptible.
func (p *Program) Run() ([]any, error) { return nil, errNotYet }

// Restore declares what a past cell declared, and runs none of its statements.
// Its variables are lost: code that uses one fails, until it is declared again.
// Restore every cell that was Restorable or had Variables, in order.
func (s *Session) Restore(code string, cell, line int) error { return errNotYet }

// Define declares a variable with the value's own type, or replaces it.
func (s *Session) Define(name string, value any) error { return errNotYet }

// Assign gives a variable, lost or not, a value of its type's underlying type.
func (s *Session) Assign(name string, value any) error { return errNotYet }

// Adopt declares compiled functions, types, constants and variables by their
// own names. Symbols has, by name, each function, each variable (addressable)
// and each type (as a nil pointer to it).
func (s *Session) Adopt(objects []types.Object, symbols map[string]reflect.Value) error {
	return errNotYet
}

// Variables lists the variables by name, without the lost ones.
func (s *Session) Variables() []Variable { return nil }

// Reset forgets every declaration and variable.
func (s *Session) Reset() {}

// Scope returns a snapshot of everything declared, imports included.
func (s *Session) Scope() *types.Scope { return types.Universe }

// Doc returns the doc comment of a declared name, or of a method as "T.Name".
func (s *Session) Doc(name string) string { return "" }

// Analyze type-checks as much of code as it can, and changes nothing.
func (s *Session) Analyze(code string) *Analysis { return &Analysis{} }
