package machine

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
	"github.com/gpunb/gpunb/kernel/internal/nativeframe"
)

// Kind is a way for calls to end early. Only Panicked can be recovered.
type Kind uint8

// The kinds. Deferred calls run for the first three.
const (
	Panicked    Kind = iota
	Interrupted      // by interrupt.Raise
	Goexited         // by runtime.Goexit
	Exited           // by os.Exit or log.Fatal
	Overflowed       // by calls deeper than MaxDepth
)

// Failure is why calls are unwinding.
type Failure struct {
	Kind  Kind
	Value any
	Stack []Place // innermost first, at most maxStack

	depths      []int // of the calls in Stack
	recovered   bool
	cleanupEnds time.Time // when the deferred calls of an interrupt are interrupted too
}

// Place is a call in progress.
type Place struct {
	Function   string
	Cell, Line int
	File       string // in place of Cell, for a package of the notebook's module
}

const maxStack = 32

// Exit is the Value of an Exited failure.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

var (
	errGoexit   = errors.New("runtime.Goexit was called")
	errOverflow = fmt.Errorf("stack overflow: calls are nested more than %d deep", MaxDepth)
)

// runtimeError is a run-time panic that no Go operation is at hand to raise.
type runtimeError string

func (e runtimeError) Error() string { return string(e) }
func (runtimeError) RuntimeError()   {}

func runtimeErrorf(format string, args ...any) error {
	return runtimeError("runtime error: " + fmt.Sprintf(format, args...))
}

// raise starts unwinding with a panic's value.
func (t *thread) raise(value any) {
	failure := &Failure{Value: value}
	switch value.(type) {
	case nil:
		failure.Value = new(runtime.PanicNilError)
	case Exit:
		failure.Kind = Exited
	default:
		for kind, sentinel := range []error{Interrupted: interrupt.Err, Goexited: errGoexit, Overflowed: errOverflow} {
			if value == any(sentinel) {
				failure.Kind = Kind(kind)
			}
		}
	}
	for f := t.top; f != nil && len(failure.Stack) < maxStack; f = f.caller {
		// A pending call has a line, which is shown if the call failed in compiled code.
		if f.line != 0 && f.running == nil && (!f.code.Wrapper || f == t.top) {
			failure.Stack = append(failure.Stack, Place{Function: f.code.Name, Cell: f.code.Cell, Line: f.line})
			failure.depths = append(failure.depths, f.depth)
		}
	}
	t.failure = failure
}

// caught starts unwinding for a Go panic, or goes on if it was a failure of ours.
func (t *thread) caught(value any) {
	passing := t.inCompiled
	t.inCompiled = nil
	words := func(v *any) rtype.Interface { return *(*rtype.Interface)(unsafe.Pointer(v)) }
	if passing != nil && (passing.Kind != Panicked || words(&passing.Value) == words(&value)) {
		t.failure = passing
		return
	}
	t.raise(value)
	t.addCompiledPlaces()
}

// addCompiledPlaces gives the failure the calls that compiled code has made since the top frame's.
func (t *thread) addCompiledPlaces() {
	f := t.failure
	at := slices.IndexFunc(f.depths, func(d int) bool { return d <= t.depth })
	if at < 0 {
		at = len(f.depths)
	}
	if at == maxStack {
		return
	}
	places := t.compiledPlaces()
	n := min(len(f.Stack)+len(places), maxStack)
	f.Stack = slices.Insert(f.Stack, at, places...)[:n]
	f.depths = slices.Insert(f.depths, at, slices.Repeat([]int{math.MaxInt}, len(places))...)[:n]
}

// compiledPlaces returns the calls, in native cells and in generated code, that a panic
// from here passes through before the interpreter recovers it.
func (t *thread) compiledPlaces() (places []Place) {
	var pcs [4 * maxStack]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs[:])])
	for more := true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		if strings.HasSuffix(f.Function, "machine.(*Frame).execute") || strings.HasSuffix(f.Function, "machine.(*Frame).callCompiled") {
			break
		}
		if cell, ok := nativeframe.Cell(f); ok {
			places = append(places, Place{Function: f.Function[strings.LastIndexByte(f.Function, '.')+1:], Cell: cell, Line: f.Line})
		} else if nativeframe.IsLocal(f) && t.failure != nil && t.failure.Kind == Panicked {
			places = append(places, Place{Function: f.Function[strings.LastIndexByte(f.Function, '/')+1:], Line: f.Line, File: f.File})
		}
		places = append(places, t.generatedPlaces(f)...)
	}
	return places
}

// Message describes the failure as the Go runtime would.
func (f *Failure) Message() string {
	if f.Kind == Panicked {
		return fmt.Sprint("panic: ", f.Value)
	}
	return fmt.Sprint(f.Value)
}

// report tells of the failure of a goroutine that no cell waits for.
func (t *thread) report(f *Failure) {
	if t.program.endedBy(f) || f.Kind == Goexited {
		return
	}
	var b strings.Builder
	fmt.Fprintf(&b, "a goroutine ended: %s\n", f.Message())
	for _, p := range f.Stack[:min(len(f.Stack), 8)] {
		fmt.Fprintln(&b, strings.TrimRight(fmt.Sprint("\t", callsite.Site{Cell: p.Cell, File: p.File, Line: p.Line}, " ", p.Function), " "))
	}
	fmt.Fprint(os.Stderr, b.String())
}

// Panic panics with the interface value in x. It sets Failed.
func Panic(x Reg) Step {
	return func(f *Frame) {
		f.thread.raise(*at[any](f, x))
		*f.failed = true
	}
}

// Fail panics with a run-time error.
func Fail(message string) Step {
	return func(*Frame) { panic(runtimeError(message)) }
}

// Recover is the built-in recover.
func Recover(dst Reg) Step {
	return func(f *Frame) {
		*at[any](f, dst) = f.recover()
	}
}

// DeferredRecover is the call in "defer recover()". It acts for the function that
// deferred it, unless that function is itself panicking.
func DeferredRecover(f *Frame) {
	if f.deferredBy == nil && f.caller != nil {
		f.caller.recover()
	}
}

func (f *Frame) recover() any {
	p := f.deferredBy
	if p == nil || p.Kind != Panicked || p.recovered {
		return nil
	}
	p.recovered = true
	return p.Value
}
