package cudart

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// Modelled time may pass only when no thread can still make a call at the present time. The
// simulator's clock sees goroutines, so a thread's goroutine holds it from each answer until the
// whole program is asleep: waiting for answers, for its other threads, or for input.
const (
	firstPause, lastPause = 100 * time.Microsecond, 5 * time.Millisecond

	// threadPatience is how long other threads may compute meanwhile. It halves each time that it runs out, for threads that spin.
	threadPatience = 250 * time.Millisecond
	// silence is how long a thread computes before the device goes on without it, in case it is watching memory.
	silence = 2 * time.Second
)

// await ends a hold on the clock when that is safe, and returns once the thread has sent a request or has ended.
func (t *thread) await(release func()) {
	start, arrived, alone := time.Now(), false, false
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		if !arrived {
			arrived, alone = t.listen(10 * pause)
		} else {
			time.Sleep(pause)
		}
		if alone {
			break
		}
		asleep, threads := t.asleep()
		patience := threadPatience >> min(t.impatience.Load(), 8)
		if asleep {
			t.impatience.Store(0)
			break
		} else if waited := time.Since(start); waited > silence {
			break
		} else if threads > 1 && waited > patience {
			t.impatience.Add(1)
			break
		}
	}
	t.listening.Store(true)
	defer t.listening.Store(false)
	release()
	for !arrived {
		if asleep, _ := t.asleep(); !asleep && time.Since(start) > silence && t.watchable.Load() {
			t.dev.Finish()
		}
		arrived, _ = t.listen(silence)
	}
}

// listen waits for the start of a request, and reports whether that is from the program's only thread. An end counts as one.
func (t *thread) listen(limit time.Duration) (arrived, alone bool) {
	_ = t.socket.SetReadDeadline(time.Now().Add(limit)) // a socket has deadlines
	head, err := t.in.Peek(16)
	_ = t.socket.SetReadDeadline(time.Time{})
	return !errors.Is(err, os.ErrDeadlineExceeded), err == nil && head[8] != 0
}

// asleep reports whether no thread runs, and no request is on its way to a goroutine that doesn't hold the clock.
func (c *context) asleep() (asleep bool, threads int) {
	for range 2 { // one thread may wake another that has been passed
		states, _ := filepath.Glob("/proc/" + strconv.Itoa(c.cmd.Process.Pid) + "/task/*/stat")
		if threads = len(states); slices.ContainsFunc(states, runs) {
			return false, threads
		}
	}
	return !hasInput(c.door) && !slices.ContainsFunc(c.allThreads(), func(t *thread) bool { return t.listening.Load() && hasInput(t.socket) }), threads
}

func runs(statFile string) bool {
	stat, _ := os.ReadFile(statFile) // the thread may have ended
	state := bytes.TrimLeft(stat[bytes.LastIndexByte(stat, ')')+1:], " ")
	return len(state) > 0 && (state[0] == 'R' || state[0] == 'D')
}

func hasInput(socket *os.File) bool {
	var unread int
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { unread, _ = unix.IoctlGetInt(int(fd), unix.TIOCINQ) }) // a closed one has none
	}
	return unread > 0
}
