package machine

import (
	"path"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Unit is functions that were compiled together, and call each other directly.
type Unit struct {
	Lines *Lines
	// Assumed has the function that each slot held then. Once one differs, the unit is of no more use.
	Assumed map[*unsafe.Pointer]unsafe.Pointer

	checked atomic.Int64 // the gate at which that was last found to hold
}

// Lines says what the lines of a unit's generated code stand for. Units of the same
// text share their machine code, so the Go stack doesn't tell them apart. The one that
// the interpreter entered last owns the text, and the others are entered only through it.
type Lines struct {
	open   atomic.Int64 // the gate, while the unit holds and owns its text. Generated code reads it here.
	File   string       // the name under which the text was compiled
	Places [][]Place    // by line
}

var owners struct {
	sync.Mutex
	byFile map[string]*Lines
}

// Compiled is the compiled form of a Code. Generated code reads it up to lines.
type Compiled struct {
	// Direct is the function value of func(env, pass, closure, parameters) results. It is nil,
	// and so are the next three functions, if only the code's loops are compiled.
	Direct unsafe.Pointer
	Env    unsafe.Pointer // the addresses that the code uses
	lines  *Lines

	Unit *Unit
	// Call calls Direct with the parameters and results in a frame.
	Call func(env unsafe.Pointer, pass int, closure, frame unsafe.Pointer)
	// Bind returns a function value for compiled code to call. It calls otherwise if it gets no pass.
	Bind func(env, closure, otherwise unsafe.Pointer) unsafe.Pointer
	// Less returns a function for [Less], if Direct can be a sort's. That calls otherwise once the pass has lapsed.
	Less func(env unsafe.Pointer, pass int, closure, start unsafe.Pointer, otherwise func(i, j int) bool) func(i, j int) bool
	// ForOneCall says that Direct was left out because the code had been called only once.
	ForOneCall bool
	Loops      map[*Latch]*Loop
}

// Loop is a way into an outermost loop, or one inside it, that is running.
type Loop struct {
	// Run goes on from a latch until the outermost loop is left, and returns the number of the exit.
	Run       func(env unsafe.Pointer, pass int, frame, registers unsafe.Pointer, latch int) int
	Latch     int
	Registers []Reg // those whose addresses it is given
	Exits     []int // for each, the value of the code's Resume register
}

// Attach makes n the code's compiled form, from its next call or tick on.
func (c *Code) Attach(n *Compiled) {
	n.lines = n.Unit.Lines
	c.compiled.Store(n)
	if n.Direct != nil {
		c.callable.Store(n)
	}
}

// IsCompiled reports whether the code has all the compiled form that it needs.
func (c *Code) IsCompiled() bool {
	n := c.compiled.Load()
	return n != nil && (!n.ForOneCall || !c.CalledAgain())
}

// CalledAgain reports whether the code has been called more than once.
func (c *Code) CalledAgain() bool { return c.calls.Load() > 1 }

// holds reports whether the unit may run at an open gate.
func (u *Unit) holds(g int64) bool {
	if u.checked.Load() == g {
		return true
	}
	for slot, fn := range u.Assumed {
		if atomic.LoadPointer(slot) != fn {
			return false
		}
	}
	u.checked.Store(g)
	return true
}

// admit returns the pass with which to enter the unit at a depth, or noPass.
func (u *Unit) admit(depth int) int {
	g := gate.Load()
	if u.Lines.open.Load() != g {
		if g == closed || !u.holds(g) {
			return noPass
		}
		u.Lines.own(g)
	}
	return passAt(g, depth)
}

func (l *Lines) own(g int64) {
	owners.Lock()
	defer owners.Unlock()
	if owners.byFile == nil {
		owners.byFile = map[string]*Lines{}
	}
	if old := owners.byFile[l.File]; old != nil {
		old.open.Store(0)
	}
	owners.byFile[l.File] = l
	l.open.Store(g)
}

// generatedPlaces returns the calls that a frame of the Go stack stands for, if it is generated code.
func (t *thread) generatedPlaces(f runtime.Frame) []Place {
	owners.Lock()
	defer owners.Unlock()
	lines := owners.byFile[path.Base(f.File)]
	if lines == nil {
		return nil
	}
	if top := t.top; top != nil && top.running != nil && top.running.lines.File == lines.File {
		lines = top.running.lines
	}
	return lines.Places[f.Line]
}

// runCompiled makes the frame's call in compiled code, if it can. Otherwise it counts the call's heat.
func (f *Frame) runCompiled() bool {
	t := f.thread
	// Only the interpreter's frames let recover see through a wrapper.
	if n := f.code.callable.Load(); n != nil && f.deferredBy == nil {
		if pass := n.Unit.admit(t.depth); pass != noPass {
			f.running = n
			n.Call(n.Env, pass, unsafe.Pointer(f.closure), unsafe.Pointer(f))
			f.running = nil
			return true
		}
	}
	if !f.code.CalledAgain() {
		f.code.calls.Add(1)
	}
	if t.heat += f.code.Weight; t.heat > TickHeat {
		f.tick(nil)
	}
	return false
}

// takeOver runs the rest of a loop on a frame whose script has stopped at the latch.
func (l *Loop) takeOver(f *Frame) {
	registers := make([]unsafe.Pointer, len(l.Registers))
	for i, r := range l.Registers {
		registers[i] = f.reg[r]
	}
	n := f.running
	pass := n.Unit.admit(f.depth)
	if pass == noPass { // the gate has moved since the tick, and the script cannot be resumed here
		pass = f.depth
	}
	exit := l.Run(n.Env, pass, unsafe.Pointer(f), unsafe.Pointer(unsafe.SliceData(registers)), l.Latch)
	*at[int](f, f.code.Resume), f.running = l.Exits[exit], nil
}

// bind lets compiled code call the closure's compiled form, if it has one, without reflection.
func (c *closure) bind() {
	if n := c.code.callable.Load(); n != nil && c.boundTo.Swap(n) != n {
		atomic.StorePointer(&c.target, n.Bind(n.Env, unsafe.Pointer(c), unsafe.Pointer(&c.made)))
	}
}
