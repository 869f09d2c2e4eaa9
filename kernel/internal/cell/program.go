package cell

import (
	"fmt"
	"unsafe"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/front"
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
	fileVariables []*front.Declaration // those that start at zero before anything runs
	functions     []unsafe.Pointer
	values        []any
}

// Run executes the cell's statements, and may be called again. It returns the
// values of the last expression, less a nil error and a print's byte count.
// The caller brackets it with interrupt.Begin to make it interruptible.
func (p *Program) Run() ([]any, error) {
	for _, d := range p.fileVariables {
		v := variableOf(d.Entity)
		v.Zero()
		v.Lost.Store(false)
		p.session.Declare(d)
	}
	defer func() { p.values = nil }()
	for _, fn := range p.functions {
		if failure := machine.Run(fn); failure != nil {
			return nil, p.explain(failure)
		}
	}
	return p.values, nil
}

// receiver returns the function that a cell passes its result to, which keeps the values that are shown.
func (p *Program) receiver(showing []front.Showing) func(...any) {
	return func(values ...any) {
		p.values = nil
		for i, v := range values {
			if showing[i] == front.Always || showing[i] == front.UnlessNil && v != nil {
				p.values = append(p.values, v)
			}
		}
	}
}

// explain returns the error for a failure, which is nil if the cell chose to end.
func (p *Program) explain(failure *machine.Failure) error {
	e := &front.Error{Name: front.Panic, Message: failure.Message(), Value: failure.Value, Cell: p.cell, Line: p.line}
	switch failure.Kind {
	case machine.Goexited:
		return nil
	case machine.Interrupted:
		e.Name = front.Interrupted
	case machine.Exited:
		if failure.Value == machine.Exit(0) {
			return nil
		}
		e.Message = fmt.Sprintf("%v: the cell has stopped, and the kernel goes on", failure.Value)
	}
	for _, place := range failure.Stack {
		e.Stack = append(e.Stack, front.Frame(place))
	}
	if len(e.Stack) > 0 {
		e.Cell, e.Line = e.Stack[0].Cell, e.Stack[0].Line
	}
	return e
}
