package worker

import (
	"bytes"
	"os"
	"runtime"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpunb/gpunb/kernel/internal/wire"
)

const (
	firstProbe = 5 * time.Millisecond
	lastProbe  = 100 * time.Millisecond
)

// stdin makes a read of os.Stdin ask the front end for a line.
//
// os.Stdin must stay an *os.File, so it is a pipe, and nothing announces a read of
// a pipe. But an os.File lets one reader in at a time: while a cell runs, a probe
// tries now and then to get in, and if it can't, the cell is waiting for input.
// Closing the pipe's write end gives the end of input; /proc opens it again.
type stdin struct {
	link *link

	mu       sync.Mutex
	reader   *os.File
	writer   *os.File // nil while reads find the end of input
	asked    bool
	writing  bool
	cutShort bool // an interrupt ended a read
	used     bool // the pipe may hold what an earlier cell left unread
}

func newStdin(l *link) (s *stdin, err error) {
	s = &stdin{link: l}
	s.reader, s.writer, err = os.Pipe()
	os.Stdin = s.reader
	return s, err
}

// serve answers reads until the function that it returns is called.
func (s *stdin) serve(j *job) (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked, s.cutShort = false, false
	s.prepare(j.Stdin && !j.interrupted.Load())
	if s.writer == nil {
		return func() {}
	}
	done := make(chan struct{})
	reader := s.reader
	watcher := time.AfterFunc(firstProbe, func() { s.watch(reader, done) })
	return func() {
		watcher.Stop()
		s.mu.Lock()
		defer s.mu.Unlock()
		close(done)
	}
}

func (s *stdin) prepare(open bool) {
	if !isOpen(s.reader) { // a cell closed it
		s.end()
		if r, w, err := os.Pipe(); err == nil {
			s.reader, s.writer, os.Stdin = r, w, r
		}
	}
	if !open || s.writing {
		s.end()
	}
	if !s.used && (s.writer != nil) == open {
		return
	}
	withDescriptor(s.reader, func(fd int) { // on failure, reads find the end of input
		if unread, _ := unix.IoctlGetInt(fd, unix.TIOCINQ); unread > 0 {
			_, _ = unix.Read(fd, make([]byte, unread))
		}
		if s.used = false; open && s.writer == nil {
			s.writer, _ = os.OpenFile("/proc/self/fd/"+strconv.Itoa(fd), os.O_WRONLY, 0)
		}
	})
}

func (s *stdin) end() {
	if s.writer != nil {
		_ = s.writer.Close() // a pipe: nothing is lost
		s.writer = nil
	}
}

func (s *stdin) watch(reader *os.File, done <-chan struct{}) {
	conn, err := reader.SyscallConn()
	if err != nil {
		return
	}
	for pause := firstProbe; ; pause = min(2*pause, lastProbe) {
		gotIn := make(chan struct{})
		go func() {
			defer close(gotIn)
			_ = conn.Read(func(uintptr) bool { return true })
		}()
		for waiting, check := true, firstProbe; waiting; check = min(2*check, lastProbe) {
			select {
			case <-done:
				return
			case <-gotIn:
				waiting = false
			case <-time.After(check):
				if s.ask(done) {
					pause = firstProbe
				}
			}
		}
		select {
		case <-done:
			return
		case <-time.After(pause):
		}
	}
}

func (s *stdin) ask(done <-chan struct{}) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-done:
		return false
	default:
	}
	if s.asked || s.writing || s.writer == nil || !s.empty() || !readerIsBlocked() {
		return false
	}
	s.asked = true
	s.link.send(wire.Event{Kind: wire.NeedLine})
	return true
}

func (s *stdin) empty() (empty bool) {
	withDescriptor(s.reader, func(fd int) {
		unread, err := unix.IoctlGetInt(fd, unix.TIOCINQ)
		empty = err == nil && unread == 0
	})
	return empty
}

// readerIsBlocked tells a probe that is kept out from one that the system is just slow to run.
func readerIsBlocked() bool {
	var stacks []byte
	for size := 64 << 10; len(stacks) == cap(stacks); size *= 4 { // until they fit
		stacks = make([]byte, size)
		stacks = stacks[:runtime.Stack(stacks, true)]
	}
	var probe, reader bool
	for stack := range bytes.SplitSeq(stacks, []byte("\n\n")) {
		has := func(s string) bool { return bytes.Contains(stack, []byte(s)) }
		probe = probe || has("(*stdin).watch.func") && has("[semacquire")
		reader = reader || has("internal/poll.") && (has("[IO wait") || has("[syscall")) && !has("(*worker).listen(")
	}
	return probe && reader
}

func (s *stdin) answer(line string, eof bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked = false
	if eof || s.writer == nil {
		s.end()
		return
	}
	s.used, s.writing = true, true
	go func(w *os.File) { // a line may be longer than the pipe
		_, _ = w.WriteString(line + "\n") // it fails if an interrupt ends the input
		s.mu.Lock()
		defer s.mu.Unlock()
		s.writing = false
	}(s.writer)
}

func (s *stdin) interrupt() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cutShort = s.cutShort || s.asked
	s.end()
}

func (s *stdin) wasCutShort() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.cutShort
}
