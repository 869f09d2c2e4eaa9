package machine

import (
	"unsafe"

	"github.com/petermattis/goid"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
)

// support is what generated code calls in the interpreter. Its prelude declares the same layout.
var support = struct {
	borrow  func(*Code) *Frame
	release func(*Frame)
	step    func(*Frame, *Op, int)
	renew   func(*Unit, int) int
	poll    func(*Unit, int) int
	enter   func(*Unit) int
	method  func(*rtype.Table, int) *closure
}{borrow, giveBack, stepFor, renewPass, pollFor, enterFromCompiled, methodClosure}

// NewEnv returns the addresses with which the environment of each function of a unit starts.
func NewEnv(u *Unit) []unsafe.Pointer {
	return []unsafe.Pointer{unsafe.Pointer(&gate), unsafe.Pointer(&support), unsafe.Pointer(u), rtype.JumpCode}
}

// borrowed is what a borrowed frame is running.
var borrowed = &Compiled{lines: &Lines{}}

// borrow returns a frame in which a compiled call of the code can have steps run.
func borrow(c *Code) *Frame {
	f := c.frame()
	f.thread, _ = currentThread() // no goroutine gets a pass without one
	f.running = borrowed
	return f
}

func giveBack(f *Frame) {
	f.running = nil
	f.release()
}

// stepFor runs a step whose operands generated code has put in a frame. If that panics,
// whoever recovers puts the thread right.
func stepFor(f *Frame, op *Op, pass int) {
	t := f.thread
	top, depth := t.top, t.depth
	if f != top {
		f.caller, t.top = top, f
	}
	t.depth, f.line = pass&depthMask, op.Line
	op.Step(f)
	t.top, t.depth = top, depth
	if *f.failed {
		t.throw()
	}
}

// renewPass returns a pass for today's gate, or the old one if the unit gets none.
func renewPass(u *Unit, pass int) int {
	if g := gate.Load(); g != closed && u.holds(g) {
		return passAt(g, pass&depthMask)
	}
	return pass
}

func pollFor(u *Unit, pass int) int {
	t, _ := currentThread()
	t.poll()
	return renewPass(u, pass)
}

// enterFromCompiled returns the pass for a call that a library makes, or noPass. A goroutine
// with a thread has a frame that will catch a panic.
func enterFromCompiled(u *Unit) int {
	g, t := gate.Load(), recentThread(goid.Get())
	if t == nil || u.Lines.open.Load() != g || t.depth > MaxDepth {
		return noPass
	}
	return passAt(g, t.depth+compiledCallWeight)
}

// methodClosure returns the ith method of an interface value's table, or nil if it is not interpreted.
func methodClosure(table *rtype.Table, i int) *closure {
	if table == nil {
		return nil
	}
	return asClosure(table.Method(i))
}
