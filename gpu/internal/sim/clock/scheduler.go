package clock

import (
	"runtime/metrics"
	"syscall"
	"time"
)

// census counts the goroutines, other than the caller, that will go on with no other's help.
type census struct {
	busy     int // running or runnable
	runnable int
	inSystem int // in a system call or in C
	// collecting changes when a garbage collection starts, and changes back when it ends.
	// The other counts take a goroutine that waits for one to be parked.
	collecting int64
}

// scheduler reads the counters of the Go runtime, at a cost that doesn't depend on the
// number of goroutines. The runtime calls them approximate, but no processor starts or
// stops while they are read, so they are exact in saying that nothing else runs.
type scheduler struct {
	samples []metrics.Sample
	pauses  int64 // how often the collector had stopped the world, just after the latest census
}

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
	// A goroutine that is stopping the world isn't counted. It stops us before the second read, which shows its pause.
	metrics.Read(s.samples[:3])
	metrics.Read(s.samples[3:])
	s.pauses = 0
	for _, n := range s.samples[3].Value.Float64Histogram().Counts {
		s.pauses += int64(n)
	}
	// A collection stops the world at its start and at its end, and rarely a third time.
	return census{busy: count(0) - 1 + count(1), runnable: count(1), inSystem: count(2), collecting: s.pauses - 2*int64(count(4))}
}

// processorTime returns how long the process has run, on all cores together.
func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
