package clock

import (
	"bytes"
	"fmt"
	"os"
	"sync/atomic"
	"syscall"
)

// A goroutine that is locked to its thread is in none of the scheduler's counts while that
// thread wakes up. Cells run on such a goroutine, and so may a program's main function.

// waitApart closes the gap for a wait that is announced. An ordinary goroutine does the waiting,
// and holds the time until the caller is awake.
func waitApart(block func()) {
	var release func()
	panicked := make(chan any, 1)
	go func() {
		defer func() {
			release = Hold()
			panicked <- recover()
		}()
		block()
	}()
	v := <-panicked
	if release(); v != nil {
		panic(v)
	}
}

// mainThread all but closes it for other waits: the clock asks the system whether this
// thread sleeps. It is that of the latest Run, or else of the first clock's maker.
var mainThread atomic.Pointer[thread]

type thread struct {
	id   int
	stat *os.File // nil without /proc
}

func adoptThread() {
	id := syscall.Gettid()
	if t := mainThread.Load(); t == nil || t.id != id {
		stat, _ := os.Open(fmt.Sprintf("/proc/self/task/%d/stat", id)) // closed by the collector
		mainThread.Store(&thread{id, stat})
	}
}

// mainThreadRuns reports whether that thread is another than the caller's, and is not asleep.
func mainThreadRuns() bool {
	t := mainThread.Load()
	if t.id == syscall.Gettid() {
		return false
	}
	var line [64]byte // "ID (NAME) STATE ...", where the name has at most 15 bytes
	n, _ := t.stat.ReadAt(line[:], 0)
	state := line[bytes.LastIndexByte(line[:n], ')')+1 : n]
	return bytes.HasPrefix(state, []byte(" R")) || bytes.HasPrefix(state, []byte(" D"))
}
