package machine

import (
	"cmp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/petermattis/goid"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/hook/participant"
)

const (
	// MaxDepth is how deep calls may nest. Each takes about 2 kB of the Go stack,
	// whose overflow at 1 GB would end the process.
	MaxDepth = 110_000
	// compiledCallWeight is how many calls one that comes through compiled code counts as.
	compiledCallWeight = 10
)

// thread is the interpreter's state for one goroutine.
type thread struct {
	id    int64
	top   *Frame
	depth int
	heat  int // the work that it has interpreted since its last tick
	// program is the one that the goroutine runs, or that started it. It is nil if compiled code did.
	program *program
	// failure is what the frames are unwinding for. It is passed up by return
	// values: a Go panic costs yaegi a walk of the function at every level.
	failure *Failure
	// inCompiled is a failure that is passing through compiled code as a Go panic.
	inCompiled *Failure
	// cleanupEnds is set while deferred calls run for an interrupt, which
	// leaves them alone until then.
	cleanupEnds time.Time
}

var threads [64]struct {
	sync.Mutex
	byID map[int64]*thread
}

// recentThreads spares most lookups the lock.
var recentThreads [1024]atomic.Pointer[thread]

func recentThread(id int64) *thread {
	if t := recentThreads[uint64(id)%uint64(len(recentThreads))].Load(); t != nil && t.id == id {
		return t
	}
	return nil
}

// currentThread returns the goroutine's thread. If it is new, the caller must end it.
func currentThread() (t *thread, isNew bool) {
	id := goid.Get()
	if t = recentThread(id); t != nil {
		return t, false
	}
	defer func() { recentThreads[id%int64(len(recentThreads))].Store(t) }()
	shard := &threads[id%int64(len(threads))]
	shard.Lock()
	defer shard.Unlock()
	if t = shard.byID[id]; t != nil {
		return t, false
	}
	if shard.byID == nil {
		shard.byID = map[int64]*thread{}
	}
	t = &thread{id: id}
	shard.byID[id] = t
	return t, true
}

func (t *thread) end() {
	recentThreads[t.id%int64(len(recentThreads))].CompareAndSwap(t, nil)
	shard := &threads[t.id%int64(len(threads))]
	shard.Lock()
	defer shard.Unlock()
	delete(shard.byID, t.id)
}

// Run calls an interpreted func() on this goroutine, and returns why it failed, or nil.
func Run(fn unsafe.Pointer) *Failure {
	t, outermost := currentThread()
	if outermost {
		defer t.end()
		defer callsite.Mark(0, 0)
	}
	f, ok := asClosure(fn).frame(), false
	p, outer := &program{cell: f.code.Cell}, t.program
	t.program = p
	c := f.code
	t.heat = c.startingHeat()
	defer func() { t.program, c.leftHeat = outer, t.heat }()
	if participant.Run(func() { ok = t.enter(f, compiledCallWeight) }); !ok {
		failure := t.failure
		t.failure = nil
		return cmp.Or(p.end(), failure)
	}
	f.release()
	return p.end()
}

// RunCompiled is Run for a compiled function that calls those of a cell.
func RunCompiled(cell int, fn func()) (failure *Failure) {
	t, outermost := currentThread()
	if outermost {
		defer t.end()
		defer callsite.Mark(0, 0)
	}
	p, outer := &program{cell: cell}, t.program
	t.program = p
	defer func() { t.program = outer }()
	participant.Run(func() {
		defer func() {
			if v := recover(); v != nil {
				t.caught(v)
				failure, t.failure = t.failure, nil
			}
		}()
		fn()
	})
	return cmp.Or(p.end(), failure)
}

// enter runs a frame and its deferred calls. If it fails, t.failure says why.
func (t *thread) enter(f *Frame, weight int) bool {
	if t.depth > MaxDepth {
		t.raise(errOverflow)
		return false
	}
	f.thread, f.caller, f.line = t, t.top, 0
	t.top = f
	t.depth += weight
	f.depth = t.depth
	for loop := f.execute(nil); loop != nil; {
		loop = f.execute(loop)
	}
	ok := !*f.failed || f.unwind()
	t.depth -= weight
	t.top = f.caller
	return ok
}

// execute runs the function, or else a compiled loop of it and what follows. If the script
// comes to a loop that compiled code can take over, it stops and returns that.
func (f *Frame) execute(loop *Loop) (next *Loop) {
	t, returned := f.thread, false
	defer func() {
		if returned {
			return
		}
		t.top, t.depth = f, f.depth
		switch v := recover().(type) {
		case *Loop:
			next = v
		case nil: // compiled code called runtime.Goexit
			t.raise(errGoexit)
			f.running = nil
			f.unwind()
		default:
			t.caught(v)
			*f.failed, f.running = true, nil
		}
	}()
	if loop != nil {
		loop.takeOver(f)
		defer func() { *at[int](f, f.code.Resume) = 0 }()
		f.body()
	} else if !f.runCompiled() {
		f.body()
	}
	returned = true
	return nil
}

// afterCompiled runs when compiled code has returned. What must not be recovered goes
// on if that code swallowed it, as fmt does with a panic in a String method.
func (t *thread) afterCompiled() {
	if failure := t.inCompiled; failure != nil {
		if failure.Kind != Panicked {
			panic(failure.Value)
		}
		t.inCompiled = nil
	}
}

// failInCompiled hands t.failure to the compiled code that called an interpreted
// function. A panic on a goroutine that compiled code started would end the
// process, so there it is reported, and ends the call or else the goroutine.
func (t *thread) failInCompiled(outermost, canReturn bool) {
	if !outermost || interrupt.Done() != nil || callerRecovers() {
		t.throw()
	}
	failure := t.failure
	t.failure = nil
	t.report(failure)
	if !canReturn {
		runtime.Goexit()
	}
}

// throw sends t.failure through compiled code, as a Go panic.
func (t *thread) throw() {
	t.addCompiledPlaces() // now, since a library may recover it on the way
	t.inCompiled, t.failure = t.failure, nil
	panic(t.inCompiled.Value)
}

// callerRecovers reports whether code that is known to handle panics is on the stack.
func callerRecovers() bool {
	var pcs [64]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs[:])])
	for more := true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		for _, prefix := range []string{"fmt.", "iter.Pull", "net/http.(*conn).serve", "github.com/gpunb/gpunb/gpu.(*callbacks).run"} {
			if strings.HasPrefix(f.Function, prefix) {
				return true
			}
		}
	}
	return false
}
