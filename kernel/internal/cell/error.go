package cell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
)

// The names of errors, as an execute_reply gives them.
const (
	CompileError = "CompileError" // not valid Go; nothing ran and nothing changed
	Unsupported  = "Unsupported"  // valid Go that is refused; nothing ran and nothing changed
	Panic        = "Panic"        // a panic, a stack overflow, os.Exit or log.Fatal
	Interrupted  = "Interrupted"  // stopped by interrupt.Raise
)

// Error is the only kind of error that a Session or a Program returns.
type Error struct {
	Name    string // one of the constants above
	Message string // without its place

	// Cell, Line and Column place the fault. They count from 1, and are 0 if unknown.
	Cell, Line, Column int

	Value any      // for Panic, the value that was passed to panic
	Stack []Frame  // for Panic and Interrupted, the calls in progress, innermost first
	More  []*Error // for CompileError, the further errors of the cell
}

// Frame is one call in progress.
type Frame struct {
	Function   string // empty for a cell's own statements
	Cell, Line int
}

// Error returns "In[3]:7: message", with a line for each further compile error.
func (e *Error) Error() string {
	var b strings.Builder
	if e.Line > 0 {
		b.WriteString(callsite.Site{Cell: e.Cell, Line: e.Line}.String() + ": ")
	}
	b.WriteString(e.Message)
	for _, more := range e.More {
		b.WriteString("\n" + more.Error())
	}
	return b.String()
}

// Unwrap returns the panic's value if that is an error, so errors.As finds a *gpu.Error.
func (e *Error) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// maxErrors is how many compile errors of one cell are reported.
const maxErrors = 10

func sortErrors(errs []*Error) {
	slices.SortStableFunc(errs, func(a, b *Error) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
}

// joinErrors returns the first error, with the next ones as its More.
func joinErrors(errs []*Error) *Error {
	sortErrors(errs)
	errs[0].More = errs[1:min(len(errs), maxErrors)]
	return errs[0]
}
