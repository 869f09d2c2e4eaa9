package gpu

import (
	"errors"
	"fmt"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// Error is the value that a failed call panics with.
type Error struct {
	Op      string // the call and its object, such as "Launch scale"
	Message string // what went wrong, and what to change
	Code    int    // CUDA's error code, or 0 if there is none
	Name    string // CUDA's name for Code, such as "CUDA_ERROR_INVALID_VALUE"
	Log     string // the compiler's diagnostics, if device code did not compile
	// Sticky says that the card is lost to this process, as it is after any fault
	// in a kernel. Only a new process can use it again.
	Sticky bool
}

func (e *Error) Error() string {
	s := "gpu: " + e.Op + ": " + e.Message
	if e.Name != "" {
		s += " (" + e.Name + ")"
	}
	if e.Log != "" {
		s += "\n" + e.Log
	}
	return s
}

// Try calls f, and returns the [*Error] that it panics with, or nil. Other panics go on.
func Try(f func()) (err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case *Error:
			err = p
		default:
			panic(p)
		}
	}()
	f()
	return nil
}

func newError(op string, code driver.Code, format string, args ...any) *Error {
	e := &Error{Op: op, Message: fmt.Sprintf(format, args...), Code: int(code)}
	if code != 0 {
		e.Name = code.String()
	}
	return e
}

// invalid reports an argument that was refused before the device saw it.
func invalid(op, format string, args ...any) *Error {
	return newError(op, driver.InvalidValue, format, args...)
}

// convert turns a back end's error into an Error.
func convert(op string, err error) *Error {
	if c, ok := errors.AsType[*driver.CompileError](err); ok {
		return &Error{Op: op, Message: "the CUDA source has errors", Log: c.Log}
	}
	de, ok := errors.AsType[*driver.Error](err)
	if !ok {
		return &Error{Op: op, Message: err.Error()}
	}
	e := newError(op, de.Code, "%s", de.Message)
	e.Sticky = de.Sticky
	if de.Name != "" {
		e.Name = de.Name
	}
	return e
}

func hasCode(err error, code driver.Code) bool {
	de, ok := errors.AsType[*driver.Error](err)
	return ok && de.Code == code
}

// check panics if a back end's call failed.
func (d *Device) check(op string, err error) {
	if err == nil {
		return
	}
	if errors.Is(err, driver.ErrCancelled) {
		d.callbacks.suspected.Store(op != "Work" && d.callbacks.count.Load() > 0)
		panic(interrupt.Err)
	}
	panic(d.failure(op, err))
}

// failure converts err, and remembers it if it is the device's first sticky one.
func (d *Device) failure(op string, err error) *Error {
	e := convert(op, err)
	if de, ok := errors.AsType[*driver.Error](err); ok && de.Panic {
		e.Message = d.panicked(e.Message)
	}
	if e.Sticky {
		e.Message += d.suspects() + ". This process cannot use the card again"
		d.fault.CompareAndSwap(nil, e)
	}
	return e
}
