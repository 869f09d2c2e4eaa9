package sim

import (
	"bytes"
	"runtime"
	"runtime/metrics"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// goroutine is one entry of the runtime's dump of all stacks.
type goroutine struct {
	id, parent int64
	state      state
	site       string // the function and line of the go statement; empty for the main goroutine
}

type state uint8

const (
	running  state = iota // or about to, with no other goroutine's help
	parked                // until another goroutine, a timer or a descriptor wakes it
	asleep                // in time.Sleep
	inSystem              // in a system call or in C
)

// survey stops the world and lists the goroutines, the caller first.
func survey(buf *[]byte) []goroutine {
	for size := max(len(*buf), 64<<10); ; size *= 4 {
		if len(*buf) < size {
			*buf = make([]byte, size)
		}
		if n := runtime.Stack(*buf, true); n < size {
			return parseDump((*buf)[:n])
		}
	}
}

func parseDump(dump []byte) []goroutine {
	var all []goroutine
	for entry := range bytes.SplitSeq(dump, []byte("\n\n")) {
		head, _, _ := bytes.Cut(entry, []byte("\n"))
		rest, ok := strings.CutPrefix(string(head), "goroutine ")
		number, rest, _ := strings.Cut(rest, " ")
		id, err := strconv.ParseInt(number, 10, 64)
		if !ok || err != nil {
			continue
		}
		_, status, _ := strings.Cut(rest, "[")
		g := goroutine{id: id, state: stateOf(status)}
		if _, origin, ok := bytes.Cut(entry, []byte("\ncreated by ")); ok {
			creator, place, _ := strings.Cut(string(origin), "\n")
			function, parent, _ := strings.Cut(creator, " in goroutine ")
			place, _, _ = strings.Cut(place, "\n")
			place, _, _ = strings.Cut(place, " +0x")
			g.site = function + place
			g.parent, _ = strconv.ParseInt(parent, 10, 64) // absent for a timer's goroutine
		}
		all = append(all, g)
	}
	return all
}

// stateOf takes every status that it doesn't know for running: the runtime's own
// waits, such as for the collector, end by themselves.
func stateOf(status string) state {
	switch {
	case strings.HasPrefix(status, "sleep"):
		return asleep
	case strings.HasPrefix(status, "syscall"):
		return inSystem
	}
	for _, wait := range []string{"chan ", "select", "sync.", "IO wait", "coroutine", "finalizer wait", "cleanup wait", "synctest"} {
		if strings.HasPrefix(status, wait) {
			return parked
		}
	}
	return running
}

// counts holds the scheduler's counters of goroutines.
type counts struct{ created, running, runnable, inSystem uint64 }

type counter []metrics.Sample

func newCounter() counter {
	return counter{
		{Name: "/sched/goroutines-created:goroutines"},
		{Name: "/sched/goroutines/running:goroutines"},
		{Name: "/sched/goroutines/runnable:goroutines"},
		{Name: "/sched/goroutines/not-in-go:goroutines"},
	}
}

func (c counter) read() counts {
	metrics.Read(c)
	return counts{c[0].Value.Uint64(), c[1].Value.Uint64(), c[2].Value.Uint64(), c[3].Value.Uint64()}
}

// processorTime returns how long the process has run, on all cores together.
func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// collector tells whether a garbage collection is under way. The counters show a
// goroutine that waits for one as blocked, though it will go on by itself.
type collector struct {
	samples [2]metrics.Sample
	pauses  int64
	since   time.Time // of the latest change in pauses
	extra   int64     // pauses beyond two for each finished cycle
}

// active relies on a cycle stopping the world once at its start and once at its end.
func (c *collector) active() bool {
	c.samples[0].Name, c.samples[1].Name = "/sched/pauses/stopping/gc:seconds", "/gc/cycles/total:gc-cycles"
	metrics.Read(c.samples[:])
	var pauses int64
	for _, n := range c.samples[0].Value.Float64Histogram().Counts {
		pauses += int64(n)
	}
	extra := pauses - 2*int64(c.samples[1].Value.Uint64())
	if pauses != c.pauses {
		c.pauses, c.since = pauses, time.Now()
	} else if extra != c.extra && time.Since(c.since) > 100*time.Millisecond {
		c.extra = extra // a rare cycle stops the world a third time
	}
	return extra != c.extra
}
