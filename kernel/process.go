package kernel

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/gpunb/gpunb/kernel/internal/children"
	"github.com/gpunb/gpunb/kernel/internal/wire"
)

// process is one worker.
type process struct {
	cmd      *exec.Cmd
	capture  *capture
	snapshot *os.File // where it saves values for its successor
	commands chan wire.Command
	events   chan wire.Event // all but output; closed when the worker can say no more
	exited   chan struct{}   // closed once it and its children are gone
	stopping chan struct{}

	pipes   []*os.File
	running sync.WaitGroup
}

// startProcess starts a worker. kept, which may be nil, holds the values of the last one.
func startProcess(dir string, env []string, kept *os.File, out *outputs, b *board) (_ *process, err error) {
	p := &process{
		commands: make(chan wire.Command, 16), events: make(chan wire.Event),
		exited: make(chan struct{}), stopping: make(chan struct{}),
	}
	var theirs []*os.File
	defer func() {
		closeAll(theirs...)
		if err != nil {
			closeAll(append(p.pipes, p.snapshot)...)
			p.capture.close()
			err = fmt.Errorf("starting the worker: %w", err)
		}
	}()
	commandsIn, commands, err1 := os.Pipe()
	events, eventsOut, err2 := os.Pipe()
	theirs, p.pipes = []*os.File{commandsIn, eventsOut}, []*os.File{commands, events}
	if err := cmp.Or(err1, err2); err != nil {
		return nil, err
	}
	fd, err := unix.MemfdCreate("gpunb-values", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	p.snapshot = os.NewFile(uintptr(fd), "values")
	var stdout, stderr *os.File
	if p.capture, stdout, stderr, err = newCapture(out); err != nil {
		return nil, err
	}
	theirs = append(theirs, stdout, stderr)

	p.cmd = &exec.Cmd{
		// This path still names the running program after an upgrade has replaced its file.
		Path: "/proc/self/exe", Args: []string{os.Args[0], "worker"},
		Dir: dir, Env: append(env[:len(env):len(env)], wire.WorkerEnv+"=1"),
		Stdout: stdout, Stderr: stderr,
		ExtraFiles: []*os.File{commandsIn, eventsOut, p.snapshot, cmp.Or(kept, p.snapshot)},
		// In a session of its own, it misses signals meant for the supervisor's group.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	p.running.Go(p.wait)
	p.running.Go(func() { p.write(commands) })
	p.running.Go(func() { p.read(events, b) })
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // pipes, memory or nil: nothing is lost
	}
}

func (p *process) wait() {
	_ = p.cmd.Wait() // ProcessState has the outcome
	children.Kill(p.cmd.Process.Pid)
	close(p.exited)
}

// write has a goroutine to itself, so that a worker that has stopped reading can still be killed.
func (p *process) write(pipe *os.File) {
	enc := json.NewEncoder(pipe)
	for {
		select {
		case c := <-p.commands:
			if enc.Encode(c) != nil {
				p.kill()
			}
		case <-p.exited:
			return
		}
	}
}

func (p *process) send(c wire.Command) {
	select {
	case p.commands <- c:
	case <-p.exited:
	}
}

func (p *process) read(pipe *os.File, b *board) {
	defer close(p.events)
	dec := json.NewDecoder(pipe)
	for {
		var e wire.Event
		if dec.Decode(&e) != nil {
			return
		}
		switch e.Kind {
		case wire.Display, wire.Result, wire.Clear, wire.Controls, wire.FirstResult:
			p.capture.flush()
			for _, shown := range b.outputsFor(e, p) {
				p.capture.out.show(shown)
			}
			p.send(wire.Command{Verb: wire.Shown})
		default:
			select {
			case p.events <- e:
			case <-p.stopping:
				return
			}
		}
	}
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may be dead already
}

func (p *process) dead() bool { return isClosed(p.exited) }

// stop kills the worker, passes on the last of its output, and frees everything
// but p.snapshot. It returns what the worker said as it crashed, if it did.
func (p *process) stop() (lastWords string) {
	p.kill()
	close(p.stopping)
	<-p.exited
	closeAll(p.pipes...)
	p.running.Wait()
	return p.capture.close()
}

// ending says how a stopped worker ended.
func (p *process) ending() string {
	status := p.cmd.ProcessState.Sys().(syscall.WaitStatus)
	switch {
	case !status.Signaled():
		return fmt.Sprintf("the worker process exited with status %d", status.ExitStatus())
	case status.Signal() == syscall.SIGKILL:
		return "the worker process was killed (SIGKILL), by another program or by the system for lack of memory"
	}
	return fmt.Sprintf("the worker process was killed by %s (%v)", unix.SignalName(status.Signal()), status.Signal())
}

var errWorkerGone = errors.New("the worker has gone")
