// Package worker is the process that runs cells. It takes jobs from the
// supervisor one at a time, and holds nothing that the supervisor would need in
// order to replace it.
package worker

import (
	"encoding/json"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/hook"
	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/kernel/internal/cell"
	"github.com/gpunb/gpunb/kernel/internal/children"
	"github.com/gpunb/gpunb/kernel/internal/native"
	"github.com/gpunb/gpunb/kernel/internal/outlet"
	"github.com/gpunb/gpunb/kernel/internal/steps"
	"github.com/gpunb/gpunb/kernel/internal/wire"
	"github.com/gpunb/gpunb/kernel/provenance"
)

type worker struct {
	link    *link
	session *cell.Session
	walker  steps.Walker
	stdin   *stdin
	stdio   stdio
	jobs    chan *job
	past    chan []wire.Cell
	memory  memory
	kernels kernels
	writers map[[2]string]bool // the id and the arguments of each %%writefile cell
	edited  map[string]bool    // the copies of local packages that the user knows to be out of date

	interactions interactions

	mu      sync.Mutex
	current *job // the last job to arrive
	// The directory, environment and device as the supervisor knows them.
	dir    string
	env    []string
	device *gpu.Device
}

// job is a command that ends in a Done event.
type job struct {
	wire.Command
	interrupted atomic.Bool
	ending      sync.Once // a job can finish just as it is told to retire
	ended       atomic.Bool
}

// Main serves the supervisor that started this process, and never returns.
func Main() {
	_ = os.Unsetenv(wire.WorkerEnv) // or a gpunb that a cell starts would think itself a worker
	for fd := wire.CommandFD; fd < wire.Descriptors; fd++ {
		syscall.CloseOnExec(fd)
	}
	_ = syscall.SetNonblock(wire.CommandFD, true) // the runtime's poller then hands commands over faster
	w := &worker{
		link: newLink(os.NewFile(wire.EventFD, "events")),
		jobs: make(chan *job, 1), past: make(chan []wire.Cell, 1), env: os.Environ(), writers: map[[2]string]bool{}, edited: map[string]bool{},
	}
	w.dir, _ = os.Getwd()
	var err error
	if w.stdin, err = newStdin(w.link); err != nil {
		panic(err)
	}
	w.stdio.renew()
	outlet.Set(interactor{w.link, w})
	hook.Observe(observer{provenance.Observer()})
	notice.Route(showNotice)
	go w.watchSignals()
	go func() {
		w.session = cell.NewSession(native.Compiler{})
		w.walker.Scope = w.session.Scope
		w.work()
	}()
	w.listen(os.NewFile(wire.CommandFD, "commands"))
	os.Exit(1)
}

func (w *worker) listen(commands *os.File) {
	dec := json.NewDecoder(commands)
	for {
		var c wire.Command
		if dec.Decode(&c) != nil {
			// The supervisor has gone, and with it whoever would end our children.
			children.Kill(os.Getpid())
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL) // CUDA's exit handlers could wait for a kernel
			return
		}
		switch c.Verb {
		case wire.Interrupt:
			w.interrupt()
		case wire.RetireIfBusy, wire.Retire:
			go w.dismiss(w.running(), c.Verb == wire.Retire)
		case wire.Shown:
			w.link.shown <- struct{}{}
		case wire.Release:
			w.interactions.byID.Delete(c.ID)
		case wire.Line:
			w.stdin.answer(c.Text, c.EOF)
		case wire.Past:
			w.past <- c.Cells
		default:
			j := &job{Command: c}
			w.mu.Lock()
			w.current = j
			w.mu.Unlock()
			w.jobs <- j
		}
	}
}

func (w *worker) watchSignals() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt)
	for range signals {
		w.interrupt()
	}
}

func (w *worker) running() *job {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.current
}

func (w *worker) interrupt() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if j := w.current; j != nil {
		j.interrupted.Store(true)
		interrupt.Raise()
		w.stdin.interrupt()
	}
}

// work runs every job on one goroutine and one thread. CUDA and CUPTI set each
// thread up at its first call, which would otherwise fall inside measurements.
func (w *worker) work() {
	runtime.LockOSThread()
	w.interactions.thread.Store(int64(syscall.Gettid()))
	var j *job
	defer func() { // reached only if compiled code calls runtime.Goexit
		w.conclude(j, wire.Outcome{Failure: &wire.Failure{Name: wire.Panic, Message: "runtime.Goexit ended the cell"}})
		go w.work()
	}()
	for j = range w.jobs {
		w.conclude(j, w.attempt(j))
	}
}

func (w *worker) attempt(j *job) (o wire.Outcome) {
	callsite.Mark(0, 0) // the last cell's line is not this job's
	defer interrupt.Begin()()
	if j.interrupted.Load() { // before Begin, when hook had nothing to stop
		interrupt.Raise()
	}
	if err := guard(func() error { o = w.do(j); return nil }); err != nil {
		o.Failure = describe(err)
	}
	return o
}

func (w *worker) conclude(j *job, outcome wire.Outcome) {
	if j.Verb.RunsCode() {
		if f := checkDevice(outcome.Failure); f != nil {
			w.retire(j, f)
		}
	}
	j.ending.Do(func() { w.finish(j, outcome) })
}

func (w *worker) do(j *job) wire.Outcome {
	switch j.Verb {
	case wire.Execute:
		return w.execute(j)
	case wire.Move:
		return w.move(j)
	case wire.Restore:
		return w.restore(j.Journal, j.Texts)
	case wire.Complete:
		return w.complete(j.Cell.Code, j.Offset)
	case wire.Inspect:
		return wire.Outcome{Text: w.inspect(j.Cell.Code, j.Offset)}
	}
	return isComplete(j.Cell.Code)
}

func (w *worker) finish(j *job, o wire.Outcome) {
	j.ended.Store(true)
	if j.Verb.RunsCode() {
		if dir, err := syscall.Getwd(); err == nil && dir != w.dir {
			w.dir, o.Dir = dir, dir
		}
		if env := os.Environ(); !slices.Equal(env, w.env) {
			w.env, o.Env = env, env
		}
	}
	w.link.send(wire.Event{Kind: wire.Done, Outcome: o})
}
