package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/gpunb/gpunb/kernel/internal/wire"
)

// grace is how long each step of an interrupt waits before the next is tried.
type grace struct {
	device time.Duration // from the interrupt, for the device to finish its work
	notice time.Duration // from then on, before the user is warned
	code   time.Duration // from then on, for code that can't be stopped to return
	answer time.Duration // for a worker that is told to retire to answer
	save   time.Duration // for a retiring worker to save its values
}

var defaultGrace = grace{device: 800 * time.Millisecond, notice: 200 * time.Millisecond, code: 3 * time.Second, answer: time.Second, save: time.Minute}

var (
	errIgnored = errors.New("the worker ignored an interrupt")
	errClosed  = errors.New("the kernel was shut down")
)

// stage is how far the stopping of a job has gone.
type stage int

const (
	running   stage = iota
	asked           // the worker has the interrupt
	probed          // it has been told to retire if the device is still busy
	warned          // the user knows that the worker will be replaced
	dismissed       // the worker has been told to retire
	retiring        // it is saving its values
	overdue
)

// job is one command, from sending it to the worker's Done.
type job struct {
	*Supervisor
	input       func(cancel <-chan struct{}) (string, bool)
	stage       stage
	deadline    <-chan time.Time
	ignoreUntil time.Time // interrupts before this are ignored
	restoring   int       // the journal entry that the worker is at

	asking      sync.WaitGroup
	cancelInput chan struct{}
}

func (j *job) run(c wire.Command) (wire.Outcome, error) {
	defer j.endInput()
	j.worker.send(c)
	exited := j.worker.exited
	for j.stage != overdue {
		select {
		case e, ok := <-j.worker.events:
			if !ok {
				j.awaitExit()
				return wire.Outcome{}, errWorkerGone
			}
			if e.Kind == wire.Done {
				j.worker.capture.flush()
				j.note(e.Outcome)
				return e.Outcome, nil
			}
			j.handle(e)
		case <-exited:
			// The end of its events should follow, unless a daemon holds the pipe open.
			exited, j.stage, j.deadline = nil, retiring, time.After(j.grace.answer)
		case <-j.interrupts:
			// An impatient second interrupt counts only once the user has been warned.
			if j.stage == running && time.Now().After(j.ignoreUntil) || j.stage == warned {
				j.escalate()
			}
		case <-j.deadline:
			if j.out.holding(j.grace.device) {
				j.deadline = time.After(j.grace.device)
			} else {
				j.escalate()
			}
		case <-j.closed:
			return wire.Outcome{}, errClosed
		}
	}
	if j.worker.dead() {
		return wire.Outcome{}, errWorkerGone
	}
	return wire.Outcome{}, errIgnored
}

// awaitExit lets a dying worker end by itself, so that its status tells the cause.
func (j *job) awaitExit() {
	select {
	case <-j.worker.exited:
	case <-j.closed:
	case <-time.After(j.grace.code):
	}
}

func (j *job) escalate() {
	switch j.stage {
	case running:
		j.worker.send(wire.Command{Verb: wire.Interrupt})
		j.endInput()
		j.stage, j.deadline = asked, time.After(j.grace.device)
	case asked:
		j.worker.send(wire.Command{Verb: wire.RetireIfBusy})
		j.stage, j.deadline = probed, time.After(j.grace.notice)
	case probed:
		j.stage, j.deadline = warned, time.After(j.grace.code)
		j.out.emit(Output{Type: Stream, Name: "stderr", Text: fmt.Sprintf(
			"gpunb: the cell has not stopped. Its worker process will be replaced within %v, or now if you interrupt again.\n", j.grace.code)})
	case warned:
		j.worker.send(wire.Command{Verb: wire.Retire})
		j.stage, j.deadline = dismissed, time.After(j.grace.answer)
	default:
		j.stage = overdue
	}
}

func (j *job) handle(e wire.Event) {
	switch e.Kind {
	case wire.Declared:
		j.journal.add(e.Entry, e.Variables)
	case wire.Forgot:
		j.journal.reset()
		j.history.reset()
		j.board.stop("at %reset")
	case wire.Restoring:
		j.restoring = e.Index
	case wire.NeedPast:
		j.worker.send(wire.Command{Verb: wire.Past, Cells: j.history.replay()})
	case wire.NeedLine:
		j.askInput()
	case wire.Retiring:
		j.stage, j.deadline = retiring, time.After(j.grace.save)
	}
}

func (j *job) note(o wire.Outcome) {
	j.dir = cmp.Or(o.Dir, j.dir)
	if o.Env != nil {
		j.env = o.Env
	}
}

func (j *job) askInput() {
	if j.input == nil || j.stage != running {
		return
	}
	j.endInput()
	j.worker.capture.flush() // the cell has most likely printed a prompt
	j.out.settle()
	cancel, worker := make(chan struct{}), j.worker
	j.cancelInput = cancel
	j.asking.Go(func() {
		if line, ok := j.input(cancel); !isClosed(cancel) {
			worker.send(wire.Command{Verb: wire.Line, Text: line, EOF: !ok})
		}
	})
}

func (j *job) endInput() {
	if j.cancelInput != nil {
		close(j.cancelInput)
		j.cancelInput = nil
		j.asking.Wait()
	}
}
