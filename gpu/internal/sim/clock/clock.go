package clock

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/petermattis/goid"
)

// Model is what a Clock moves through time. Only the stepper calls it.
type Model interface {
	// Step moves to the next event and runs it. It reports false if there is none.
	Step() bool
	Now() time.Duration
}

// Call is something that a goroutine asks of the model. Only the stepper calls its methods.
type Call interface {
	// Issue hands the call to the model, which calls returned when the caller may go on.
	Issue(returned func())
	// Compare orders calls that are made at the same modelled time.
	Compare(Call) int
}

// The errors of Do.
var (
	ErrClosed    = errors.New("the clock is closed")
	ErrCancelled = errors.New("the call was given up")
)

// Clock is the time of one model.
type Clock struct {
	now     atomic.Int64
	news    atomic.Bool   // something has come that the stepper must see before time passes
	stirred chan struct{} // wakes the stepper for it

	// These belong to the stepper.
	model  Model
	due    []*turn         // calls that have returned in the model, in that order
	cancel <-chan struct{} // of the stepper's own call
	watch  watch

	mu       sync.Mutex // guards the rest, and is never held while waiting or in the model
	arrivals []*turn
	changes  []func()
	waiting  int  // turns that are not settled
	expected int  // events that must happen even if no call waits
	spawned  bool // the model has started a goroutine, which must stop before another goes on
	stepping bool
	closed   bool
	idle     sync.Cond // signals the end of stepping
	timer    *time.Timer
	callers  callers
}

// turn is one call, from its arrival until its goroutine may go on.
type turn struct {
	call      Call
	goroutine int64
	stranger  bool
	cancel    <-chan struct{}
	over      chan struct{} // closed when the goroutine may go on
	awake     func()        // ends the Hold that covers its waking
	settled   bool          // let go or given up; guarded by Clock.mu
}

// absence is how long a stranger that was let go has to come back with another call,
// before the timer steps in its place. It affects only how fast the program runs.
const absence = 200 * time.Microsecond

var openClocks atomic.Int32

// New returns the clock of a model.
func New(m Model) *Clock {
	c := &Clock{model: m, stirred: make(chan struct{}, 1)}
	c.idle.L = &c.mu
	c.watch.start()
	openClocks.Add(1)
	c.timer = time.AfterFunc(time.Hour, func() {
		c.mu.Lock()
		free := !c.stepping && c.wanted()
		c.stepping = c.stepping || free
		c.mu.Unlock()
		if free {
			c.step(nil)
		}
	})
	c.timer.Stop()
	return c
}

// Now returns the modelled time, which stands still while the caller runs.
func (c *Clock) Now() time.Duration { return time.Duration(c.now.Load()) }

// Do makes a call, and returns at the modelled time when it does. If cancel is closed
// first, the call stays in the model and Do returns ErrCancelled.
func (c *Clock) Do(call Call, cancel <-chan struct{}) error {
	p := current()
	if p != nil {
		p.enterCall()
		defer p.leaveCall(c)
	}
	t := &turn{call: call, goroutine: goid.Get(), stranger: p == nil, cancel: cancel, over: make(chan struct{})}

	c.mu.Lock()
	if c.closed {
		c.mu.Unlock()
		return ErrClosed
	}
	c.callers.arrived(t)
	c.arrivals = append(c.arrivals, t)
	c.waiting++
	free := !c.stepping
	c.stepping = true
	c.mu.Unlock()

	if free {
		c.step(cancel)
	} else {
		c.stir()
	}
	select {
	case <-t.over:
	case <-cancel:
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if t.settled {
		t.awake()
		return nil
	}
	t.settled = true
	c.waiting--
	c.stir()
	return ErrCancelled
}

// Change has the stepper run f, which alters the model and takes no time, before time next passes.
func (c *Clock) Change(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.changes = append(c.changes, f)
	c.arm(absence)
	c.stir()
}

// Expect says that the model will call Spawn. Until then, time passes even if no call waits.
func (c *Clock) Expect() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.expected++
}

// Spawn starts f as a participant at the model's present time. The model calls it, once for each Expect.
func (c *Clock) Spawn(f func()) {
	c.now.Store(int64(c.model.Now()))
	c.mu.Lock()
	c.expected--
	c.spawned = true
	c.mu.Unlock()
	c.news.Store(true)
	Go(func() {
		c.Join()
		f()
	})
}

// Cancel returns the cancel channel of the stepper's own call, for a model whose step takes long.
func (c *Clock) Cancel() <-chan struct{} { return c.cancel }

// Close waits until the model is left alone, for good.
func (c *Clock) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		c.closed = true
		openClocks.Add(-1)
	}
	c.timer.Stop()
	for c.stir(); c.stepping; {
		c.idle.Wait()
	}
}

func fired(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (c *Clock) stir() {
	c.news.Store(true)
	select {
	case c.stirred <- struct{}{}:
	default:
	}
}

// wanted reports whether anyone needs time to pass. The caller holds c.mu.
func (c *Clock) wanted() bool { return !c.closed && (c.waiting > 0 || c.expected > 0) }

// arm has the timer step, if that is needed and nobody else does. The caller holds c.mu.
func (c *Clock) arm(after time.Duration) {
	if !c.stepping && c.wanted() {
		c.timer.Reset(after)
	}
}

// goesOn reports whether the stepper still has a reason to make time pass.
func (c *Clock) goesOn() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.wanted() && !fired(c.cancel)
}

// step advances the model until a call returns or nothing more can happen. The caller has set c.stepping.
func (c *Clock) step(cancel <-chan struct{}) {
	c.cancel = cancel
	for {
		c.awaitQuiet()
		c.issueArrivals()
		stuck := false
		for len(c.due) == 0 && !stuck && !c.news.Load() && c.goesOn() {
			stuck = !c.model.Step()
		}
		c.now.Store(int64(c.model.Now()))
		if c.handOver(stuck) {
			return
		}
	}
}

func (c *Clock) issueArrivals() {
	c.news.Store(false)
	c.mu.Lock()
	arrivals, changes := c.arrivals, c.changes
	c.arrivals, c.changes, c.spawned = nil, nil, false
	c.mu.Unlock()

	// Goroutine numbers vary from run to run, so they decide only between calls that are otherwise alike.
	slices.SortFunc(arrivals, func(a, b *turn) int { return cmp.Or(a.call.Compare(b.call), cmp.Compare(a.goroutine, b.goroutine)) })
	for _, t := range arrivals {
		t.call.Issue(func() { c.due = append(c.due, t) })
	}
	for _, change := range changes {
		change()
	}
}

// handOver lets the first call that is due return, and reports whether stepping is over.
func (c *Clock) handOver(stuck bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	var next *turn
	for next == nil && len(c.due) > 0 && !c.spawned {
		if !c.due[0].settled {
			next = c.due[0]
		}
		c.due[0], c.due = nil, c.due[1:]
	}
	switch {
	case next != nil:
		next.settled, next.awake = true, Hold()
		c.waiting--
		c.callers.released(next)
		close(next.over)
	case c.closed || fired(c.cancel):
	case len(c.arrivals) > 0 || len(c.changes) > 0 || c.spawned || !stuck && c.wanted():
		return false
	}
	c.stepping = false
	c.idle.Broadcast()
	// A model that is stuck needs a call or a change, and either starts the next stepper.
	if next != nil || fired(c.cancel) {
		c.arm(absence)
	}
	return true
}
