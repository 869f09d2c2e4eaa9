package machine

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
)

// Generated code has three things to watch at each call and each turn of a loop: the
// depth of its calls, an interrupt, and the redeclaration of a function that it has
// built in. One comparison does for all. The code carries a pass, whose low half is its
// depth, and may go on while that is less than the gate. Every event lowers the gate
// below all the passes that are out. Their holders then ask the interpreter, and
// get a new pass if nothing has changed for them.
var gate atomic.Int64

const (
	depthMask = 1<<32 - 1
	closed    = math.MinInt64 // a gate that admits nothing
	noPass    = math.MaxInt64
)

var gateState struct {
	sync.Mutex
	moves            int64
	interrupted, off bool
}

func init() {
	moveGate(func() {})
	interrupt.Watch(func(pending bool) { moveGate(func() { gateState.interrupted = pending }) })
}

func moveGate(change func()) {
	gateState.Lock()
	defer gateState.Unlock()
	change()
	if gateState.moves++; gateState.interrupted || gateState.off {
		gate.Store(closed)
	} else {
		gate.Store(-gateState.moves<<32 + MaxDepth + 1)
	}
}

// AllowCompiled says whether hot code may be compiled, and compiled code may be entered.
func AllowCompiled(allow bool) {
	gateState.Lock()
	changes := gateState.off == allow
	gateState.Unlock()
	if changes {
		moveGate(func() { gateState.off = !allow })
	}
}

// passAt returns the pass for a depth at an open gate.
func passAt(g int64, depth int) int { return int(g&^depthMask) + depth }
