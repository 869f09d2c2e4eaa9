package sim

import (
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/petermattis/goid"
)

// How long the clock waits for a goroutine that might yet make a call. Past
// that, it counts as background work, and times may differ from run to run.
const (
	callerPatience = 3 * time.Second        // one that has made calls, each time
	otherPatience  = time.Second            // one that never has, in total
	sleepPatience  = 300 * time.Millisecond // one in time.Sleep, in total
	longestWait    = 30 * time.Second       // for all of them, each time
)

// crowd is what the device knows of the program's goroutines. Device.mu guards
// members, spawned and joined; the rest belongs to the driver.
type crowd struct {
	stops   *atomic.Int32 // goroutines that have stopped the clock
	members map[int64]*member
	spawned bool // the driver has started a callback's goroutine
	joined  bool // a goroutine has become a caller since the latest survey

	counter   counter
	collector collector
	dump      []byte
	surveyed  counts // as of the latest survey
	alone     bool   // that survey found no other goroutine that could matter
	inSystem  uint64 // and this many, that don't, in system calls
}

type member struct {
	caller  bool
	calls   int // that it has made
	streams int
	busy    time.Duration
	slept   time.Duration
	seen    bool // in a survey
	polling polling
}

func newCrowd() crowd {
	return crowd{stops: new(atomic.Int32), members: map[int64]*member{}, counter: newCounter()}
}

func (c *crowd) member(id int64) *member {
	m := c.members[id]
	if m == nil {
		m = &member{}
		c.members[id] = m
	}
	return m
}

// called notes that a goroutine uses the device.
func (c *crowd) called(id int64) *member {
	m := c.member(id)
	if !m.caller || m.busy > callerPatience {
		c.joined = true
	}
	m.caller, m.busy = true, 0
	m.calls++
	return m
}

// enrol notes that the calling goroutine uses the device.
func (d *Device) enrol() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.crowd.called(goid.Get())
}

// stopClock keeps time from passing while the caller waits for something, such as
// a compiler, that takes no modelled time.
func (d *Device) stopClock() (resume func()) {
	d.enrol()
	d.crowd.stops.Add(1)
	return func() { d.crowd.stops.Add(-1) }
}

// awaitQuiet returns once no goroutine can make a call before time passes.
// cameBack says that the driver is a goroutine with a new call, the usual case,
// which the scheduler's counters can settle without stopping the world.
func (d *Device) awaitQuiet(cameBack bool) {
	c := &d.crowd
	d.mu.Lock()
	changed := c.spawned || c.joined
	c.spawned, c.joined = false, false
	d.mu.Unlock()
	if cameBack && !changed && c.plainlyQuiet() && c.stops.Load() == 0 {
		return
	}

	start := time.Now()
	last, lastUsed, pause := start, processorTime(), 50*time.Microsecond
	for {
		before, stopped := c.counter.read(), c.stops.Load() > 0
		began := time.Now()
		goroutines := survey(&c.dump)
		now, used := time.Now(), processorTime()

		d.mu.Lock()
		busy := c.judge(goroutines, now.Sub(last), min(now.Sub(last), used-lastUsed))
		over := d.closed || d.waiting == 0 && !d.pending
		d.mu.Unlock()
		c.surveyed, last, lastUsed = before, now, used
		busy = busy || stopped || c.stops.Load() > 0
		if !busy || over || fired(d.cancel) || now.Sub(start) > longestWait {
			return
		}
		// Surveys stop the world, so leave most of the time to those we wait for.
		pause = min(2*pause, 5*time.Millisecond)
		timer := time.NewTimer(max(pause, 4*now.Sub(began)))
		select {
		case <-timer.C:
		case <-d.stirred:
		case <-d.cancel:
		}
		timer.Stop()
	}
}

// plainlyQuiet reports whether the scheduler's counters show that nothing else runs.
func (c *crowd) plainlyQuiet() bool {
	if c.alone {
		return c.counter.read().created == c.surveyed.created
	}
	if c.collector.active() {
		return false
	}
	pauses := c.collector.pauses
	// A thread that looks for work counts as running for some microseconds, and
	// the counters are not read at one instant: so try for a while, and ask twice.
	quiet := 0
	for range 200 {
		n := c.counter.read()
		switch {
		case n.created != c.surveyed.created:
			return false
		case n.running > 1 || n.runnable > 0 || n.inSystem > c.inSystem:
			quiet = 0
		case quiet == 1:
			// A goroutine that is stopping the world counts as blocked too. Yielding lets it finish.
			runtime.Gosched()
			return !c.collector.active() && c.collector.pauses == pauses
		default:
			quiet++
		}
	}
	return false
}

// discount keeps goroutines that f starts for its own ends from forcing a survey.
func (c *crowd) discount(f func()) {
	before := c.counter.read()
	f()
	c.surveyed.created += c.counter.read().created - before.created
}

// judge reports whether a goroutine that matters is busy, and charges each such
// one with the time waited; or, if it is running, with the processor time that
// passed, so that a loaded machine changes nothing. The first of goroutines is the driver.
//
// Those that matter are the callers, their parents and siblings, goroutines from
// the same go statement, and the descendants of all these.
func (c *crowd) judge(goroutines []goroutine, waited, worked time.Duration) (busy bool) {
	byID := make(map[int64]*goroutine, len(goroutines))
	parents, sites := map[int64]bool{}, map[string]bool{}
	for i := range goroutines {
		g := &goroutines[i]
		byID[g.id] = g
		if m := c.members[g.id]; m != nil && m.caller {
			parents[g.parent], sites[g.site] = true, true
		}
	}
	for id, m := range c.members {
		// A member that no survey has seen may be younger than this one.
		if byID[id] == nil && m.seen {
			delete(c.members, id)
		}
		m.seen = true
	}

	c.alone, c.inSystem = true, 0
	for i := range goroutines[1:] {
		g := &goroutines[i+1]
		m := c.members[g.id]
		worker := m != nil && m.caller || sites[g.site]
		matters := worker || c.related(g, byID, parents)
		if matters {
			m = c.member(g.id)
			matters = !m.background()
		}
		if !matters {
			if g.state == inSystem {
				c.inSystem++
			}
			continue
		}
		c.alone = false
		switch {
		case g.state == running:
			m.busy += worked
			busy = true
		case g.state == inSystem && worker:
			m.busy += waited
			busy = true
		case g.state == asleep && worker && m.slept <= sleepPatience:
			m.slept += waited
			busy = true
		case g.state == inSystem:
			c.inSystem++
		}
	}
	return busy
}

func (m *member) background() bool {
	if m.caller {
		return m.busy > callerPatience
	}
	return m.busy > otherPatience
}

func (c *crowd) related(g *goroutine, byID map[int64]*goroutine, parents map[int64]bool) bool {
	if parents[g.id] {
		return true
	}
	const depth = 16
	for i := 0; g != nil && i < depth && !isPlumbing(g.site); i++ {
		m := c.members[g.parent]
		if m != nil && m.background() {
			return false
		}
		if parents[g.parent] || m != nil && m.caller {
			return true
		}
		g = byID[g.parent]
	}
	return false
}

// isPlumbing reports whether a go statement starts goroutines that never call the device.
func isPlumbing(site string) bool {
	for _, prefix := range []string{"github.com/gpunb/gpunb/gpu/internal/sim/cpu", "os/exec.", "os/signal."} {
		if strings.HasPrefix(site, prefix) {
			return true
		}
	}
	return false
}
