package cell

import (
	"fmt"
	"unsafe"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
)

// Program is a compiled cell.
type Program struct {
	// Variables names the variables that the cell declares.
	Variables []string
	// Restorable says that the cell declares imports, constants, types or
	// functions, which Restore can bring back.
	Restorable bool

	session       *Session
	cell, line    int
	fileVariables []*declaration // those that start at zero before anything runs
	functions     []unsafe.Pointer
	result        *result
	values        []any
}

// Run executes the cell's statements, and may be called again. It returns the
// values of the last expression, less a nil error and a print's byte count.
// The caller brackets it with interrupt.Begin to make it interruptible.
func (p *Program) Run() ([]any, error) {
	for _, d := range p.fileVariables {
		d.variable.Zero()
		d.variable.Lost.Store(false)
		p.session.set(d.variable.Name, d)
	}
	defer func() { p.values = nil }()
	for _, fn := range p.functions {
		if failure := machine.Run(fn); failure != nil {
			return nil, p.explain(failure)
		}
	}
	return p.values, nil
}

// explain returns the error for a failure, which is nil if the cell chose to end.
func (p *Program) explain(failure *machine.Failure) error {
	e := &Error{Name: Panic, Message: failure.Message(), Value: failure.Value, Cell: p.cell, Line: p.line}
	switch failure.Kind {
	case machine.Goexited:
		return nil
	case machine.Interrupted:
		e.Name = Interrupted
	case machine.Exited:
		if failure.Value == machine.Exit(0) {
			return nil
		}
		e.Message = fmt.Sprintf("%v: the cell has stopped, and the kernel goes on", failure.Value)
	}
	for _, place := range failure.Stack {
		e.Stack = append(e.Stack, Frame(place))
	}
	if len(e.Stack) > 0 {
		e.Cell, e.Line = e.Stack[0].Cell, e.Stack[0].Line
	}
	return e
}
