package kernel

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gpunb/gpunb/kernel/internal/wire"
	"github.com/gpunb/gpunb/kernel/internal/worker"
	"github.com/gpunb/gpunb/protocol"
)

// maxCell is the most bytes of source that a cell may have.
const maxCell = 8 << 20

// Options configure a Supervisor. The zero value is ready to use.
type Options struct {
	Device  string   // as for %device; empty leaves the choice to GPUNB_DEVICE
	Dir     string   // the worker's first directory; empty means the current one
	Env     []string // NAME=value pairs added to the worker's environment
	Version string   // the program's version, for kernel_info
}

// Supervisor owns a worker process and the state that outlives it. Its methods
// may be called from any goroutine, but not from a Request's own functions,
// except for Interrupt.
type Supervisor struct {
	interrupts chan struct{}
	closed     chan struct{}
	closing    sync.Once
	out        outputs
	board      board
	grace      grace
	firstEnv   []string

	turn    sync.Mutex // held for each job, and guards the rest
	worker  *process   // nil if none could be started
	dir     string     // the worker's, as it last reported them
	env     []string
	count   int
	history history
	journal journal
	// unreported is a death that no cell has reported yet, because none was running.
	unreported *Error
}

var canBeWorker atomic.Bool

// RunIfWorker does nothing, unless a Supervisor started this process as its
// worker: then it serves cells and never returns.
func RunIfWorker() {
	if os.Getenv(wire.WorkerEnv) != "" {
		worker.Main()
	}
	canBeWorker.Store(true)
}

// Start starts a worker, and returns without waiting for it to be ready.
func Start(o Options) (*Supervisor, error) {
	if !canBeWorker.Load() {
		return nil, errors.New("kernel: call kernel.RunIfWorker first, at the top of main or TestMain")
	}
	dir, err := filepath.Abs(o.Dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("kernel: %s is not a directory to run cells in", dir)
	}
	s := &Supervisor{
		interrupts: make(chan struct{}, 1), closed: make(chan struct{}), grace: defaultGrace,
		dir: dir, env: append(append(os.Environ(), "PWD="+dir), o.Env...),
	}
	if o.Device != "" {
		s.env = append(s.env, "GPUNB_DEVICE="+o.Device)
	}
	s.firstEnv = s.env
	if s.worker, err = startProcess(s.dir, s.env, nil, &s.out, &s.board); err != nil {
		return nil, err
	}
	return s, nil
}

// Execute runs a cell. Cells run one at a time. If the worker dies, Execute
// replaces it before it returns, and the error says what was kept and what was lost.
func (s *Supervisor) Execute(r Request) Reply {
	s.turn.Lock()
	defer s.turn.Unlock()
	s.forgetInterrupt()
	return s.execute(r, func(int) {})
}

// execute tells started the cell's count before the cell shows anything.
func (s *Supervisor) execute(r Request, started func(count int)) Reply {
	r.Code = protocol.UnixLines(r.Code)
	// A request that isn't counted borrows the next number. Under the last, its lines would pass for that cell's.
	cell := wire.Cell{Code: r.Code, Count: s.count + 1, ID: r.ID, Dir: s.dir}
	counted := !r.Silent && !r.NoHistory && strings.TrimSpace(r.Code) != ""
	if counted {
		s.count++
	}
	started(s.count)
	if s.worker != nil {
		s.worker.capture.flush()
	}
	if r.Silent {
		defer s.out.redirect(s.out.redirect(destination{}))
	} else {
		s.out.redirect(destination{receive: r.Output, count: s.count, watched: r.watched})
	}

	s.history.begin()
	reply := s.run(cell, r)
	reply.Count = s.count
	s.out.settle()
	if reply.Error != nil {
		s.out.emit(Output{Type: ErrorOutput, Error: reply.Error})
	}
	if counted && len(r.Code) <= maxCell {
		s.history.add(cell, s.out.snapshot().result, reply.Error == nil)
	}
	return reply
}

func (s *Supervisor) run(cell wire.Cell, r Request) Reply {
	size := len(cell.Code)
	for _, e := range r.Expressions {
		size += len(e)
	}
	if size > maxCell {
		return Reply{Error: newError(wire.UsageError, fmt.Sprintf(
			"the cell has %d bytes, and the limit is %d MiB; keep data in a file and read it", size, maxCell>>20))}
	}
	if err := s.ensureWorker(); err != nil {
		return Reply{Error: err}
	}
	if death := s.unreported; death != nil && !r.Silent {
		s.unreported = nil
		return Reply{Error: newError(death.Name, death.Value+"\nThis happened before the cell started, so the cell was not run.")}
	}
	outcome, death := s.do(wire.Command{Verb: wire.Execute, Cell: cell, Expressions: r.Expressions, Stdin: r.Input != nil}, r.Input)
	if death != nil {
		if r.Silent {
			s.unreported = death
		}
		return Reply{Error: death}
	}
	reply := Reply{Error: s.explain(outcome.Failure, cell), Page: outcome.Text, Expressions: map[string]Expression{}}
	for key, v := range outcome.Values {
		e := Expression{Error: s.explain(v.Failure, wire.Cell{Count: cell.Count})}
		if e.Error == nil {
			b := decodeBundle(v.Bundle)
			e.Data, e.Metadata = b.Data, b.Metadata
		}
		reply.Expressions[key] = e
	}
	return reply
}

// ask runs a job that only looks at the session. If that fails, the outcome is empty.
func (s *Supervisor) ask(c wire.Command) wire.Outcome {
	s.turn.Lock()
	defer s.turn.Unlock()
	s.forgetInterrupt()
	if len(c.Cell.Code) > maxCell || s.ensureWorker() != nil {
		return wire.Outcome{}
	}
	outcome, death := s.do(c, nil)
	if death != nil {
		s.unreported = death
	}
	return outcome
}

// Interrupt stops the running cell, if there is one. It doesn't wait. A cell that
// doesn't stop within a grace period is ended by replacing the worker.
func (s *Supervisor) Interrupt() {
	select {
	case s.interrupts <- struct{}{}:
	default:
	}
}

// forgetInterrupt drops an interrupt that came while nothing was running.
func (s *Supervisor) forgetInterrupt() {
	select {
	case <-s.interrupts:
	default:
	}
}

// Close ends the worker and its children, and with them any running cell. No
// output arrives after it returns.
func (s *Supervisor) Close() error {
	s.closing.Do(func() { close(s.closed) })
	s.turn.Lock()
	defer s.turn.Unlock()
	if s.worker != nil {
		s.worker.stop()
		closeAll(s.worker.snapshot)
		s.worker = nil
	}
	return nil
}

// isClosed reports whether a channel that is only ever closed has been.
func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
