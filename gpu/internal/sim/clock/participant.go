package clock

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/petermattis/goid"
)

// participant is a goroutine that says when it starts, waits and ends. Goroutines
// belong to the process, so all clocks share the participants.
type participant struct {
	state    atomic.Int32
	computed atomic.Int64 // how long clocks have waited for it since its last call
	caller   atomic.Bool  // it uses a device

	// These are its own goroutine's.
	main    bool // it came through Run
	spawned bool // it has started a goroutine since it last waited
	slept   time.Duration
	clock   *Clock // that let it go, and may now be waiting for it to stop
}

// The states of a participant. Waiting costs it no lock: it stays on the list until a clock tidies up.
const (
	unlisted   = iota // it has ended, or it waits, maybe inside compiled code
	waiting           // and still listed
	running           // as far as it has said
	background        // it runs, and has used up the clocks' patience
)

var participants struct {
	byGoroutine sync.Map     // int64 → *participant
	started     atomic.Int32 // by Go, and not ended
	workers     atomic.Int32 // those of them that are callers
	sleepers    atomic.Int32 // in a sleep that is short enough to wait for
	background  atomic.Int32 // in that state
	holds       atomic.Int32

	mu     sync.Mutex
	listed map[*participant]struct{}
}

func current() *participant {
	p, _ := participants.byGoroutine.Load(goid.Get())
	self, _ := p.(*participant)
	return self
}

// Run calls f with the calling goroutine as a participant. The goroutines that exist
// at the first Run are taken to be the caller's own machinery, which uses no device.
func Run(f func()) {
	firstRun.Do(func() { machinery.Store(int32(runtime.NumGoroutine())) })
	if current() != nil {
		f()
		return
	}
	adoptThread()
	p := &participant{main: true}
	p.caller.Store(true)
	p.resume()
	p.run(f)
}

// Go starts f in a goroutine that is a participant from now on.
func Go(f func()) {
	if parent := current(); parent != nil {
		parent.spawned = true
	}
	p := &participant{}
	p.resume()
	participants.started.Add(1)
	go func() {
		defer func() {
			if participants.started.Add(-1); p.caller.Load() {
				participants.workers.Add(-1)
			}
		}()
		p.run(f)
	}()
}

// Wait calls block, which waits for another goroutine or for something outside the
// program. Block may be called on another goroutine than the caller's.
func Wait(block func()) {
	var p *participant
	if openClocks.Load() > 0 {
		p = current()
	}
	if p == nil {
		block()
		return
	}
	p.stop()
	defer p.resume()
	// Waiting apart is slower, and pays only if others may be in calls when this goroutine wakes.
	if p.main && (p.spawned || participants.workers.Load() > 0) {
		p.spawned = false
		waitApart(block)
	} else {
		block()
	}
}

// Sleep is time.Sleep. It takes no modelled time, so while any goroutine that Go started uses
// a device, the clocks wait for the sleeper, unless its sleeps add up to over sleepPatience.
func Sleep(d time.Duration) {
	if p := current(); p != nil && d > 0 && d <= sleepPatience-p.slept {
		p.slept += d
		participants.sleepers.Add(1)
		defer participants.sleepers.Add(-1)
	}
	Wait(func() { time.Sleep(d) })
}

// Hold keeps time from passing until release is called. It is for whatever takes no
// modelled time and is no running goroutine, such as a compiler.
func Hold() (release func()) {
	participants.holds.Add(1)
	return func() { participants.holds.Add(-1) }
}

// held reports whether something that the scheduler doesn't count keeps time from passing.
func held() bool {
	return participants.holds.Load() > 0 || participants.sleepers.Load() > 0 && participants.workers.Load() > 0
}

func (p *participant) run(f func()) {
	participants.byGoroutine.Store(goid.Get(), p)
	defer func() {
		participants.byGoroutine.Delete(goid.Get())
		p.stop()
		participants.mu.Lock()
		defer participants.mu.Unlock()
		delete(participants.listed, p)
	}()
	f()
}

// change moves p from one state to another, unless someone else has moved it first.
func (p *participant) change(from, to int32) bool {
	if !p.state.CompareAndSwap(from, to) {
		return false
	}
	if from == background {
		participants.background.Add(-1)
	}
	if to == background {
		participants.background.Add(1)
	}
	return true
}

// stop is called by p before it waits or ends. The clock that let it go need not wait for its next call.
func (p *participant) stop() {
	for {
		if from := p.state.Load(); from == unlisted || p.change(from, waiting) {
			break
		}
	}
	if c := p.clock; c != nil {
		p.clock = nil
		c.mu.Lock()
		defer c.mu.Unlock()
		c.arm(0)
	}
}

func (p *participant) resume() {
	if p.change(waiting, p.activeState()) {
		return
	}
	participants.mu.Lock()
	defer participants.mu.Unlock()
	if participants.listed == nil {
		participants.listed = map[*participant]struct{}{}
	}
	participants.listed[p] = struct{}{}
	p.change(unlisted, p.activeState())
}

func (p *participant) activeState() int32 {
	if time.Duration(p.computed.Load()) > patience(p.caller.Load()) {
		return background
	}
	return running
}

func (p *participant) enterCall() {
	p.clock = nil // it will step by itself
	p.stop()
}

func (p *participant) leaveCall(c *Clock) {
	p.clock = c
	p.computed.Store(0)
	p.resume()
}

// review calls f for each participant that says that it runs, and takes those that wait off the list.
func review(f func(p *participant, state int32)) {
	participants.mu.Lock()
	defer participants.mu.Unlock()
	for p := range participants.listed {
		if state := p.state.Load(); state != waiting {
			f(p, state)
		}
		if p.change(waiting, unlisted) || p.state.Load() == unlisted {
			delete(participants.listed, p)
		}
	}
}

// charge counts a wait against each participant that runs, and reports whether there was any.
func charge(wait time.Duration) (charged bool) {
	review(func(p *participant, state int32) {
		if state == running {
			p.computed.Add(int64(wait))
			p.change(running, p.activeState())
			charged = true
		}
	})
	return charged
}

// disbelieve unlists participants that say they run while the scheduler shows that they
// don't: they are blocked inside compiled code, and must not be charged for others' work.
func disbelieve(backgroundToo bool) {
	review(func(p *participant, state int32) {
		if state == running || backgroundToo {
			p.change(state, unlisted)
		}
	})
}
