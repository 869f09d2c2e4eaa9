package front

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strings"
)

// The names of errors, as an execute_reply gives them.
const (
	CompileError = "CompileError" // not valid Go; nothing ran and nothing changed
	Unsupported  = "Unsupported"  // valid Go that is refused; nothing ran and nothing changed
	Panic        = "Panic"        // a panic, a stack overflow, os.Exit or log.Fatal
	Interrupted  = "Interrupted"  // stopped by interrupt.Raise
)

// Error is the only kind of error that checking or running a cell gives.
type Error struct {
	Name    string // one of the constants above
	Message string // without its place

	// Cell, Line and Column place the fault. They count from 1, and are 0 if unknown.
	Cell, Line, Column int

	Value any      // for Panic, the value that was passed to panic; otherwise the error that caused it, if any
	Stack []Frame  // for Panic and Interrupted, the calls in progress, innermost first
	More  []*Error // for CompileError, the further errors of the cell
}

// Frame is one call in progress.
type Frame struct {
	Function   string // empty for a cell's own statements
	Cell, Line int
	File       string // in place of Cell, for a package of the notebook's module
}

// Error returns "In[3]:7: message", with a line for each further compile error.
func (e *Error) Error() string {
	var b strings.Builder
	if e.Line > 0 {
		fmt.Fprintf(&b, "In[%d]:%d: ", e.Cell, e.Line)
	}
	b.WriteString(e.Message)
	for _, more := range e.More {
		b.WriteString("\n" + more.Error())
	}
	return b.String()
}

// Unwrap returns Value if that is an error, so errors.As finds a *gpu.Error.
func (e *Error) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// maxErrors is how many compile errors of one cell are reported.
const maxErrors = 10

// Join returns the first of some errors by place, with the next ones as its More. It is nil if there are none.
func Join(errs []*Error) error {
	if len(errs) == 0 {
		return nil
	}
	sortErrors(errs)
	// go/types looks at some expressions twice, such as a last one or the operand of an index.
	errs = slices.CompactFunc(errs, func(a, b *Error) bool { return a.Line == b.Line && a.Message == b.Message })
	errs[0].More = errs[1:min(len(errs), maxErrors)]
	return errs[0]
}

func sortErrors(errs []*Error) {
	slices.SortStableFunc(errs, func(a, b *Error) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
}

// Errorf returns an error at a position in the cell, or in a generic function of an earlier one.
func (c *Cell) Errorf(pos token.Pos, name, format string, args ...any) *Error {
	message := fmt.Sprintf(format, args...)
	offset, inCell := c.offset(pos)
	if cell, line := Locate(c.Fset, pos); !inCell && line > 0 {
		return &Error{Name: name, Message: message, Cell: cell, Line: line}
	}
	return c.errorAt(offset, name, message)
}

func (c *Cell) errorAt(offset int, name, message string) *Error {
	before := c.code[:max(0, min(offset, len(strings.TrimRight(c.code, " \t\r\n"))))]
	return &Error{
		Name: name, Message: message, Cell: c.number,
		Line: c.line + strings.Count(before, "\n"), Column: len(before) - strings.LastIndexByte(before, '\n'),
	}
}

// fail records a compile error, with advice if it comes of another language's habits.
func (c *Cell) fail(pos token.Pos, format string, args ...any) {
	e := c.Errorf(pos, CompileError, format, args...)
	line := c.lineOf(c.code, e)
	advice := adviceFor(typeHabits, e.Message, line)
	if name, ok := strings.CutPrefix(e.Message, "undefined: "); ok && strings.HasPrefix(strings.TrimSpace(line), name+" = ") {
		advice = "declare it with " + name + " := …"
	}
	if advice != "" {
		e.Message += " (" + advice + ")"
	}
	c.errors = append(c.errors, e)
}
