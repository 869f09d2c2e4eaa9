// Package hook lets a program that runs experiments, such as the notebook kernel,
// hear of their progress and results. Its subpackages are the other things that
// such a program tells package gpu: which line is running, and when to stop.
//
// Experiments have no use for these packages. They are exported only because the
// kernel lives outside gpu/.
package hook

import "sync/atomic"

// Observer hears what an experiment does. Its methods may be called from any goroutine.
type Observer interface {
	// Progress starts a job of total steps. The job reports each count of finished steps.
	Progress(label string, total int) (report func(done int))
	// Compiled reports a kernel, with the SHA-256 in hex of its source and options.
	Compiled(kernel, hash string)
	// Seeded reports the seed of random data.
	Seeded(seed uint64)
	// Measured reports the raw samples of a named result, in a unit such as "s" or "GB/s".
	Measured(name, unit string, samples []float64)
}

var observer atomic.Pointer[Observer]

// Observe makes o the observer.
func Observe(o Observer) { observer.Store(&o) }

// Notify returns the observer; without one, what it is told is dropped.
func Notify() Observer {
	if o := observer.Load(); o != nil && *o != nil {
		return *o
	}
	return nobody{}
}

type nobody struct{}

func (nobody) Progress(string, int) func(int)     { return func(int) {} }
func (nobody) Compiled(string, string)            {}
func (nobody) Seeded(uint64)                      {}
func (nobody) Measured(string, string, []float64) {}
