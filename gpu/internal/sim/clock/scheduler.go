package clock

import (
	"runtime/metrics"
	"sync/atomic"
	"syscall"
	"time"
)

// census counts the goroutines, other than the caller, that will go on with no other's help.
type census struct {
	busy     int // running or runnable
	runnable int
	inSystem int // in a system call or in C
	// The counts take a goroutine that waits for the garbage collector to be parked. A collection
	// stops the world at its start and at its end, so one is under way if there is a pause too many.
	pauses, unpaired int64
}

// scheduler reads the counters of the Go runtime, at a cost that doesn't depend on the
// number of goroutines. They are not all read at one instant.
type scheduler struct{ samples []metrics.Sample }

// thirdPauses counts the rare collections that stopped the world once more.
var thirdPauses atomic.Int64

func (s *scheduler) census() census {
	if s.samples == nil {
		s.samples = []metrics.Sample{
			{Name: "/sched/goroutines/running:goroutines"},
			{Name: "/sched/goroutines/runnable:goroutines"},
			{Name: "/sched/goroutines/not-in-go:goroutines"},
			{Name: "/sched/pauses/stopping/gc:seconds"},
			{Name: "/gc/cycles/total:gc-cycles"},
		}
	}
	count := func(i int) int { return int(s.samples[i].Value.Uint64()) }
	metrics.Read(s.samples)
	c := census{busy: count(0) - 1 + count(1), runnable: count(1), inSystem: count(2)}
	for _, n := range s.samples[3].Value.Float64Histogram().Counts {
		c.pauses += int64(n)
	}
	c.unpaired = c.pauses - 2*int64(count(4)) - thirdPauses.Load()
	return c
}

// yieldToPause lets a goroutine that is stopping the world do so. Any system call that the
// runtime knows of does that, and unlike runtime.Gosched it wakes no idle thread.
func yieldToPause() { _, _, _ = syscall.Syscall(syscall.SYS_GETPID, 0, 0, 0) }

// processorTime returns how long the process has run, on all cores together.
func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
