package clock

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// How long the clock waits for a goroutine that might yet make a call. Past that, it
// counts as background work, and times may differ from run to run.
const (
	callerPatience = 3 * time.Second        // of computing between two calls
	otherPatience  = time.Second            // of computing, in all, if it has never made one
	sleepPatience  = 300 * time.Millisecond // of sleeping, in all
	systemPatience = 250 * time.Millisecond // of one system call, while others use the device
	doubtPatience  = 10 * time.Millisecond  // of any other state that the counters leave open
	longestWait    = 30 * time.Second       // for everything, before each step
)

func patience(caller bool) time.Duration {
	if caller {
		return callerPatience
	}
	return otherPatience
}

// machinery is how many goroutines there are, at least, before the program starts its own.
var (
	machinery atomic.Int32
	firstRun  sync.Once
)

// alone reports whether the caller is the program's only goroutine, which is the usual case.
func alone() bool {
	n, least := int32(runtime.NumGoroutine()), max(machinery.Load(), 1)
	if n < least {
		machinery.Store(n)
	}
	return n <= least && participants.started.Load() == 0 && participants.holds.Load() == 0
}

// watch is what the stepper has learnt of the goroutines that never stop.
type watch struct {
	scheduler scheduler
	pauses    int64         // at the latest census
	inSystem  int           // goroutines that stay in system calls
	strangers int           // that run in the background
	computed  time.Duration // the wait for strangers since one goroutine began to make all the calls
}

func (w *watch) start() {
	if mainThread.Load() == nil {
		adoptThread()
	}
	w.inSystem = w.scheduler.census().inSystem
}

// verdict is what one look at the program shows.
type verdict int

const (
	quiet    verdict = iota
	busy             // goroutines run, or are about to
	holding          // see held
	doubtful         // none runs, but more than usual are in system calls, or some may wait for the collector
)

// awaitQuiet returns once no goroutine can make a call before time passes.
func (c *Clock) awaitQuiet() {
	w := &c.watch
	others := c.takeNews()
	if alone() {
		return
	}
	if others.changed {
		w.computed = 0
	}

	var doubted time.Duration
	start, pause := time.Now(), 50*time.Microsecond
	for last, used := start, time.Duration(0); ; pause = min(2*pause, 5*time.Millisecond) {
		v, now := w.look()
		waited := time.Since(last)
		last = last.Add(waited)
		if v == quiet && others.strangers {
			v = c.lookForSleepers(waited)
		}
		if v == quiet || !c.goesOn() || last.Sub(start) > longestWait {
			return
		}
		// A goroutine is charged with processor time, so that a loaded machine changes nothing.
		before := used
		used = processorTime()
		switch v {
		case busy:
			worked := min(waited, used-before)
			if charge(worked) {
				break
			}
			if w.computed += worked; w.computed > patience(others.strangers) {
				w.strangers = max(now.busy-int(participants.background.Load()), 0)
			}
		case doubtful:
			if doubted += waited; doubted > systemPatience || doubted > doubtPatience && !others.strangers && !charge(0) {
				w.inSystem, doubted = now.inSystem, 0
				thirdPauses.Add(now.unpaired)
			}
		}
		select {
		case <-time.After(pause):
		case <-c.stirred:
		case <-c.cancel:
		}
		others.strangers = c.takeNews().strangers || others.strangers
	}
}

// look reads the scheduler's counters until they show quiet, for a fraction of a millisecond:
// a goroutine takes some microseconds to park, and its thread some more to stop looking for work.
func (w *watch) look() (v verdict, now census) {
	for i, calm := 0, 0; i < 300 || calm > 0; i++ {
		if held() {
			return holding, now
		}
		now = w.scheduler.census()
		known := int(participants.background.Load())
		switch {
		case now.busy > known+w.strangers:
			if v, calm = busy, 0; now.runnable > known+w.strangers {
				runtime.Gosched()
			}
		case now.inSystem > w.inSystem || now.unpaired > 0 || now.pauses != w.pauses:
			v, calm, w.pauses = doubtful, 0, now.pauses
		case now.busy == 0 && mainThreadRuns():
			v, calm = busy, 0
		case calm == 0:
			// One census can miss a goroutine that is passing between two processors, or stopping the world.
			calm++
			yieldToPause()
		default:
			disbelieve(now.busy < known)
			thirdPauses.Add(now.unpaired) // takes back what was a long collection after all
			w.inSystem, w.strangers = now.inSystem, min(w.strangers, max(now.busy-known, 0))
			return quiet, now
		}
	}
	return v, now
}
