package kernel

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/gpunb/gpunb/protocol"
)

// Serve runs a Jupyter kernel on the sockets that a connection file names. It
// returns when a client asks for a shutdown, ctx ends, SIGTERM or SIGHUP arrives,
// or the process that JPY_PARENT_PID names has gone. SIGINT interrupts the
// running cell. Dropped messages and clients are logged to standard error.
func Serve(ctx context.Context, connectionFile string, o Options) error {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// The log's reader may be gone, and writing to it must not end the kernel.
	pipes := make(chan os.Signal, 1)
	signal.Notify(pipes, syscall.SIGPIPE)
	defer signal.Stop(pipes)

	connection, err := protocol.ReadConnection(connectionFile)
	if err != nil {
		return err
	}
	logf := log.New(os.Stderr, "gpunb: ", log.LstdFlags).Printf
	sockets, err := protocol.Listen(connection, logf)
	if err != nil {
		return err
	}
	supervisor, err := Start(o)
	if err != nil {
		return errors.Join(err, sockets.Close())
	}
	s := newServer(sockets, supervisor, o.Version, logf)
	// Only the Jupyter server, which sets this, drops output that comes too fast.
	_, s.pace.enabled = os.LookupEnv("JPY_SESSION_NAME")
	parent, _ := strconv.Atoi(os.Getenv("JPY_PARENT_PID"))
	return s.serve(ctx, interrupts, parent)
}

// server puts a Supervisor behind Jupyter's sockets.
type server struct {
	sockets    *protocol.Sockets
	supervisor *Supervisor
	version    string
	logf       func(format string, args ...any)
	pace       *pacer
	queue      chan queued
	backlog    backlog

	done     chan struct{}
	stopping sync.Once
}

func newServer(sockets *protocol.Sockets, supervisor *Supervisor, version string, logf func(string, ...any)) *server {
	return &server{
		sockets: sockets, supervisor: supervisor, version: version, logf: logf, pace: newPacer(),
		queue: make(chan queued, maxQueued), backlog: backlog{waiting: map[string]int{}}, done: make(chan struct{}),
	}
}

func (s *server) stop() { s.stopping.Do(func() { close(s.done) }) }

func (s *server) serve(ctx context.Context, interrupts <-chan os.Signal, parent int) error {
	s.status(nil, "starting")
	var loops sync.WaitGroup
	loops.Go(func() { s.receive(s.sockets.Shell) })
	loops.Go(func() { s.receive(s.sockets.Control) })
	loops.Go(s.queueLoop)
	watch := time.NewTicker(500 * time.Millisecond)
	defer watch.Stop()
	direct := parent == os.Getppid()
	for stopped := false; !stopped; {
		select {
		case <-interrupts:
			s.interrupt()
		case <-watch.C:
			// A dead parent that nobody has reaped still takes signals, but its children get a new parent.
			stopped = parent > 1 && (direct && os.Getppid() != parent || errors.Is(syscall.Kill(parent, 0), syscall.ESRCH))
		case <-ctx.Done():
			stopped = true
		case <-s.done:
			stopped = true
		}
	}
	s.stop()
	s.pace.release()
	// Closing the sockets frees whatever waits on a subscriber that has stalled.
	overdue := time.AfterFunc(time.Second, func() { _ = s.sockets.Close() })
	defer overdue.Stop()
	err := s.supervisor.Close()
	loops.Wait()
	return errors.Join(err, s.sockets.Close())
}

func (s *server) interrupt() {
	s.supervisor.Interrupt()
	s.pace.release()
}
