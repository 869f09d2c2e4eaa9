package machine

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/script"
)

// Reg is the number of a register of a function.
type Reg int32

// None stands for an operand or a result that is left out.
const None Reg = -1

// Operand is a register and the layout of what it holds.
type Operand struct {
	Reg    Reg
	Layout *Layout
}

// Step is one operation. It fails by panicking; but a step that calls a function
// sets the frame's Failed register, which ends its run of steps. The script must then test it.
type Step func(*Frame)

// Op is a step and the line of the cell that it comes from.
type Op struct {
	Step Step
	Line int
}

// Register describes where a register is stored.
type Register struct {
	Layout *Layout
	// Shared, if set, is storage outside the frame: a constant or a function's slot.
	Shared unsafe.Pointer
	// AddressOf, unless None, makes this a constant pointer to another register.
	AddressOf Reg
}

// Code is a lowered function.
type Code struct {
	callable atomic.Pointer[Compiled] // compiled, if it has a Direct. Generated code reads it here.

	Name string
	Cell int
	// Wrapper marks a function that only forwards a call. It is left out of
	// stack traces, and recover sees through it.
	Wrapper bool

	Registers             []Register
	Params, Free, Results []Operand
	Failed                Reg // a bool

	Script    script.Script
	Variables []Reg  // the register that each of the script's variables is
	Steps     [][]Op // what each of the script's steps runs
	Recovered []Op   // sets the results after a recovered panic

	Keeps []any // what must live as long as the code does

	Tier   Tier // nil if the code cannot be compiled
	Weight int  // the heat of a call
	Resume Reg  // an int, by which the script goes on after a compiled loop

	compiled       atomic.Pointer[Compiled]
	ticks          atomic.Int64
	runs, leftHeat int          // of a cell's statements: how often they were interpreted, and the heat since their last tick
	calls          atomic.Int32 // that were interpreted, up to two

	compile     sync.Once
	instantiate script.Instantiate
	groups      []group
	spare       atomic.Pointer[Frame] // outlasts collections, which empty idle
	idle        sync.Pool
	pending     bool // it is the code of a go or defer statement's call
	forwardOnce sync.Once
	forward     *Code
}

// group is the registers of one layout, which a frame allocates together.
type group struct {
	layout *Layout
	regs   []Reg
}

// Frame is one call's registers. Making one costs several calls' time, so frames are reused.
type Frame struct {
	reg    []unsafe.Pointer // generated code reads it here
	body   func()
	failed *bool
	code   *Code
	held   []heldValues

	thread  *thread
	caller  *Frame
	closure *closure
	depth   int
	line    int
	defers  []*pending
	// running is set while compiled code stands in for the script. The Go stack has its lines then.
	running *Compiled
	// deferredBy is the failure whose unwinding called this frame.
	deferredBy *Failure
}

// heldValues is registers that can keep memory alive.
type heldValues struct {
	typ, p unsafe.Pointer
	n      int
}

func at[T any](f *Frame, r Reg) *T { return (*T)(f.reg[r]) }

// Ready compiles the script and makes a frame, so that the first call takes no
// longer than any other: it may be the one that a user is timing.
// It leaves the pool alone, whose use would keep the code, and the variables that
// it names, alive through one more collection.
func (c *Code) Ready() { c.newFrame().release() }

func (c *Code) prepare() {
	inScript := make([]bool, len(c.Registers))
	for _, r := range c.Variables {
		inScript[r] = true
	}
	index := map[*Layout]int{}
	for r, reg := range c.Registers {
		if inScript[r] || reg.Shared != nil || reg.AddressOf != None {
			continue
		}
		if _, ok := index[reg.Layout]; !ok {
			index[reg.Layout] = len(c.groups)
			c.groups = append(c.groups, group{layout: reg.Layout})
		}
		g := &c.groups[index[reg.Layout]]
		g.regs = append(g.regs, Reg(r))
	}
	steps := make([]func(unsafe.Pointer), len(c.Steps))
	for i, ops := range c.Steps {
		steps[i] = func(frame unsafe.Pointer) { (*Frame)(frame).run(ops) }
	}
	var err error
	if c.instantiate, err = c.Script.Compile(steps); err != nil {
		panic(err)
	}
}

func (f *Frame) run(ops []Op) {
	for i := range ops {
		f.line = ops[i].Line
		if ops[i].Step(f); *f.failed {
			return
		}
	}
}

func (c *Code) frame() *Frame {
	if f := c.spare.Swap(nil); f != nil {
		return f
	}
	if f, ok := c.idle.Get().(*Frame); ok {
		return f
	}
	return c.newFrame()
}

func (c *Code) newFrame() *Frame {
	c.compile.Do(c.prepare)
	f := &Frame{code: c, reg: make([]unsafe.Pointer, len(c.Registers))}
	var variables []unsafe.Pointer
	variables, f.body = c.instantiate(unsafe.Pointer(f))
	for i, r := range c.Variables {
		f.reg[r] = variables[i]
		if reg := c.Registers[r]; reg.Shared != nil {
			reg.Layout.Copy(variables[i], reg.Shared)
		} else if reg.Layout.pointers {
			f.held = append(f.held, heldValues{reg.Layout.word, variables[i], 1})
		}
	}
	for _, g := range c.groups {
		block := rtype.NewArray(g.layout.word, len(g.regs))
		for i, r := range g.regs {
			f.reg[r] = unsafe.Add(block, uintptr(i)*g.layout.Size)
		}
		if g.layout.pointers {
			f.held = append(f.held, heldValues{g.layout.word, block, len(g.regs)})
		}
	}
	for r, reg := range c.Registers {
		switch {
		case reg.AddressOf != None:
			// The entry of the table is itself a pointer to that register.
			f.reg[r] = unsafe.Pointer(&f.reg[reg.AddressOf])
		case f.reg[r] == nil:
			f.reg[r] = reg.Shared
		}
	}
	f.failed = at[bool](f, c.Failed)
	return f
}

func (f *Frame) release() {
	for _, h := range f.held {
		rtype.Clear(h.typ, h.p, h.n)
	}
	*f.failed = false
	f.thread, f.caller, f.closure, f.deferredBy, f.defers = nil, nil, nil, nil, nil
	if !f.code.spare.CompareAndSwap(nil, f) {
		f.code.idle.Put(f)
	}
}
