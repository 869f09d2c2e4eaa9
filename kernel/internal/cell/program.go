package cell

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/library"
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
	endsInError   bool            // the last of its values is the error of a call
	borrowed      []*front.Entity // the variables that it uses by way of compiled code, which cannot tell a lost one

	// These stand apart, so that the cell's code doesn't keep the program alive.
	unseen  *bool
	retyped *func()
}

// OnRetype has f called whenever the program has declared a name again as a variable of another type.
func (p *Program) OnRetype(f func()) { *p.retyped = f }

// Run executes the cell's statements, and may be called again. It returns the
// values of the last expression, less a nil error and a print's byte count.
// The caller brackets it with interrupt.Begin to make it interruptible.
func (p *Program) Run() ([]any, error) {
	for _, e := range p.borrowed {
		if v := variableOf(e); v != nil && v.Lost.Load() {
			return nil, &front.Error{Name: front.Panic, Message: v.LostMessage(), Cell: p.cell, Line: p.line}
		}
	}
	library.BeginProgram()
	for _, d := range p.fileVariables {
		v := variableOf(d.Entity)
		v.Zero()
		v.Lost.Store(false)
		p.session.declare(d, *p.retyped)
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
		if p.endsInError && *p.unseen {
			values = values[:len(values)-1]
		}
		for i, v := range values {
			if showing[i] == front.Always || showing[i] == front.UnlessNil && v != nil {
				p.values = append(p.values, v)
			}
		}
	}
}

// explain returns the error for a failure, which is nil if the cell itself chose to end.
func (p *Program) explain(failure *machine.Failure) error {
	e := &front.Error{Name: front.Panic, Message: failure.Message(), Value: failure.Value, Cell: p.cell, Line: p.line}
	succeeded := failure.Kind == machine.Goexited || failure.Kind == machine.Exited && failure.Value == machine.Exit(0)
	switch {
	case succeeded && (len(failure.Stack) == 0 || failure.Stack[0].Cell == p.cell):
		return nil
	case succeeded:
		call := "os.Exit(0)"
		if failure.Kind == machine.Goexited {
			call = "runtime.Goexit"
		}
		e.Message = fmt.Sprintf("%s in a function of In[%d] stopped this cell before its end: make that function return instead", call, failure.Stack[0].Cell)
	case failure.Kind == machine.Interrupted:
		e.Name = front.Interrupted
	case failure.Kind == machine.Exited:
		e.Message = fmt.Sprintf("%v: the cell has stopped, and the kernel goes on", failure.Value)
	}
	for _, place := range failure.Stack {
		e.Stack = append(e.Stack, front.Frame(place))
	}
	if i := slices.IndexFunc(e.Stack, func(f front.Frame) bool { return f.File == "" }); i >= 0 {
		e.Cell, e.Line = e.Stack[i].Cell, e.Stack[i].Line
	}
	return e
}
