package cudart

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpunb/gpunb/gpu/internal/sim/clock"
)

// Modelled time may pass only when no thread can still make a call at the present time. The
// simulator's clock sees goroutines, and one that waits on a socket looks idle to it. So a thread's
// goroutine holds the clock, except in a call of the simulator, and once the whole program is asleep:
// waiting for answers, for its other threads, or for input.
const (
	firstPause, lastPause = 100 * time.Microsecond, 5 * time.Millisecond

	// threadPatience is how long other threads may compute meanwhile. It halves each time that it runs out, for threads that spin.
	threadPatience = 250 * time.Millisecond
	// silence is how long a thread computes before the device goes on without it, in case it is watching memory.
	silence = 2 * time.Second
)

// letTimePass ends the goroutine's hold on the clock, until resume is called.
func (t *thread) letTimePass() (resume func()) {
	t.endHold()
	return func() { t.endHold = clock.Hold() }
}

// await returns once the thread has sent a request or has ended, and the threads that it woke have had their turn.
func (t *thread) await() {
	for start := time.Now(); !t.settle(); t.listening.Store(false) {
		// Other goroutines look for a request only once this one is listening.
		if t.listening.Store(true); !hasInput(t.socket) {
			t.idle(start)
		}
	}
}

// idle waits for a request with no hold on the clock.
func (t *thread) idle(since time.Time) {
	defer t.letTimePass()()
	for arrived := false; !arrived; arrived, _ = t.listen(silence) {
		if time.Since(since) > silence && t.watchable.Load() {
			if asleep, _ := t.asleep(); !asleep {
				t.dev.Finish()
			}
		}
	}
}

// settle waits until the program is asleep or has computed for too long, and reports whether the thread has sent a request.
func (t *thread) settle() (arrived bool) {
	start, used, alone := time.Now(), t.processorTime(), false
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		if !arrived {
			arrived, alone = t.listen(10 * pause)
		} else {
			time.Sleep(pause)
		}
		if alone {
			return true
		}
		// Threads are charged with processor time, so that a loaded machine changes nothing.
		waited, patience := time.Since(start), threadPatience>>min(t.impatience.Load(), 8)
		switch asleep, threads := t.asleep(); {
		case asleep:
			t.impatience.Store(0)
			return arrived
		case waited > silence:
			return arrived
		case threads > 1 && min(waited, t.processorTime()-used) > patience:
			t.impatience.Add(1)
			return arrived
		}
	}
}

// listen waits for the start of a request, and reports whether that is from the program's only thread. An end counts as one.
// The request stays in the socket, where asleep sees it.
func (t *thread) listen(limit time.Duration) (arrived, alone bool) {
	var head [16]byte
	raw, _ := t.socket.SyscallConn()                    // fails only for a nil file
	_ = t.socket.SetReadDeadline(time.Now().Add(limit)) // a socket has deadlines
	err := raw.Read(func(fd uintptr) bool {
		_, _, err := unix.Recvfrom(int(fd), head[:], unix.MSG_PEEK)
		return !errors.Is(err, unix.EAGAIN)
	})
	_ = t.socket.SetReadDeadline(time.Time{})
	return !errors.Is(err, os.ErrDeadlineExceeded), head[8] != 0
}

// asleep reports whether no thread runs, and no request is on its way to a goroutine that doesn't hold the clock.
func (c *context) asleep() (asleep bool, threads int) {
	// One thread may wake another that has been passed, so it takes two looks that agree.
	first, threads := c.sleepers()
	if len(first) < threads {
		return false, threads
	}
	if second, now := c.sleepers(); now != threads || !slices.Equal(first, second) {
		return false, threads
	}
	return !hasInput(c.door) && !slices.ContainsFunc(c.allThreads(), func(t *thread) bool { return t.listening.Load() && hasInput(t.socket) }), threads
}

// sleepers describes the threads up to the first that runs: each one's number and state, and how often it has gone to sleep.
func (c *context) sleepers() (sleepers []string, threads int) {
	files, _ := filepath.Glob("/proc/" + strconv.Itoa(c.cmd.Process.Pid) + "/task/*/status")
	for _, file := range files {
		status, _ := os.ReadFile(file) // the thread may have ended
		state := statusField(status, "State")
		if strings.HasPrefix(state, "R") || strings.HasPrefix(state, "D") {
			break
		}
		sleepers = append(sleepers, file+state+statusField(status, "voluntary_ctxt_switches"))
	}
	return sleepers, len(files)
}

func statusField(status []byte, name string) string {
	_, rest, _ := bytes.Cut(status, []byte("\n"+name+":\t"))
	value, _, _ := bytes.Cut(rest, []byte("\n"))
	return string(value)
}

// processorTime returns how long the program has run, on all cores together.
func (c *context) processorTime() time.Duration {
	var used unix.Timespec
	_ = unix.ClockGettime(int32(^c.cmd.Process.Pid<<3|2), &used) // the clock that clock_getcpuclockid names; it ends with the program
	return time.Duration(used.Nano())
}

func hasInput(socket *os.File) bool {
	var unread int
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { unread, _ = unix.IoctlGetInt(int(fd), unix.TIOCINQ) }) // a closed one has none
	}
	return unread > 0
}
