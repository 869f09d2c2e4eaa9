package sim

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/petermattis/goid"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/model"
)

// turn is one call, from its arrival until its goroutine may go on.
type turn struct {
	call   model.Call
	stream *stream // nil if the call names none

	// The driving goroutine calls these, if they are set.
	prepare  func(*model.Call) // just before the call is issued
	issued   func(*model.Op)
	returned func()

	goroutine int64
	cancel    driver.Cancel
	over      chan struct{} // closed when the goroutine may go on
	settled   bool          // released or cancelled; guarded by Device.mu
}

// turns lets one goroutine at a time drive the model. A goroutine that makes a
// call drives until some call returns, maybe another's, and lets only that one
// goroutine go on. If it doesn't come back with a new call, a timer drives.
type turns struct {
	arrivals []*turn
	chores   []func() // changes to the model that take no time
	waiting  int      // turns that are not settled
	pending  bool     // a callback is queued, so time must pass even if no call waits
	driving  bool
	closed   bool
	stopped  chan struct{} // for Close: closed when driving ends
	timer    *time.Timer
	stirred  chan struct{} // wakes the driver when there is news
	news     atomic.Bool
	cancel   driver.Cancel // of the driving goroutine's own call
}

// absence is how long a released goroutine has to come back before the timer looks for it.
const absence = 200 * time.Microsecond

// take makes a call and returns at the modelled time when it does.
func (d *Device) take(t *turn, cancel driver.Cancel) error {
	if cancel == nil {
		cancel = interrupt.Done() // any call can be the one that runs an endless kernel
	}
	if fired(cancel) && t.waits() {
		return driver.ErrCancelled
	}
	t.goroutine, t.cancel, t.over = goid.Get(), cancel, make(chan struct{})
	if t.stream != nil {
		t.call.Stream = t.stream.Stream
	}

	d.mu.Lock()
	if d.closed {
		d.mu.Unlock()
		return errClosed
	}
	d.crowd.called(t.goroutine)
	d.arrivals = append(d.arrivals, t)
	d.waiting++
	drive := !d.driving
	d.driving = true
	d.mu.Unlock()

	if drive {
		d.drive(t)
	} else {
		d.stir()
	}
	if fired(t.over) {
		return nil
	}
	select {
	case <-t.over:
		return nil
	case <-cancel:
	}
	d.mu.Lock()
	settled := t.settled
	if !settled {
		t.settled = true
		d.waiting--
	}
	d.mu.Unlock()
	if settled {
		return nil
	}
	d.stir()
	d.stopKernel(grace)
	return driver.ErrCancelled
}

var errClosed = &driver.Error{Code: driver.InvalidHandle, Message: "the device is closed"}

// waits reports whether the call only waits, so that giving it up loses nothing.
func (t *turn) waits() bool {
	switch t.call.Kind {
	case model.Host, model.SyncStream, model.SyncEvent, model.SyncDevice:
		return true
	}
	return false
}

func fired[C ~<-chan struct{} | ~chan struct{}](c C) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// later has the next driver run chore before it issues any call.
func (d *Device) later(chore func()) {
	d.mu.Lock()
	d.chores = append(d.chores, chore)
	if !d.driving {
		d.arm()
	}
	d.mu.Unlock()
	d.stir()
}

func (d *Device) stir() {
	d.news.Store(true)
	select {
	case d.stirred <- struct{}{}:
	default:
	}
}

// arm starts the timer if anyone needs time to pass. The caller holds d.mu.
func (d *Device) arm() {
	switch {
	case d.closed || d.waiting == 0 && !d.pending:
	case d.timer != nil:
		d.timer.Reset(absence)
	default:
		d.timer = time.AfterFunc(absence, func() {
			d.mu.Lock()
			drive := !d.driving && !d.closed && (d.waiting > 0 || d.pending)
			d.driving = d.driving || drive
			d.mu.Unlock()
			if drive {
				d.drive(nil)
			}
		})
	}
}

// drive advances the model until a call returns or nothing more can happen. The
// caller has set d.driving; own is its call, or nil for the timer.
func (d *Device) drive(own *turn) {
	d.cancel = nil
	if own != nil {
		d.cancel = own.cancel
	}
	for cameBack := own != nil; ; cameBack = false {
		d.awaitQuiet(cameBack)
		d.issueArrivals()
		stuck := false
		for len(d.due) == 0 && !stuck && !d.news.Load() && !fired(d.cancel) && (own != nil || d.wanted()) {
			stuck = !d.card.Step()
		}
		d.now.Store(int64(d.card.Now()))
		if d.handOver(stuck) {
			return
		}
	}
}

func (d *Device) wanted() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.waiting > 0 || d.callbacks > 0
}

// handOver releases the first call that is due, and reports whether driving is over.
func (d *Device) handOver(stuck bool) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.pending = d.callbacks > 0
	var next *turn
	for next == nil && len(d.due) > 0 && !d.crowd.spawned {
		if !d.due[0].settled {
			next = d.due[0]
		}
		d.due = slices.Delete(d.due, 0, 1)
	}
	switch {
	case next != nil:
		next.settled = true
		d.waiting--
		defer close(next.over)
		d.arm()
	case d.closed || fired(d.cancel):
		d.arm()
	case len(d.arrivals) > 0 || len(d.chores) > 0 || d.crowd.spawned:
		return false
	case !stuck && (d.waiting > 0 || d.pending):
		return false
	}
	d.driving = false
	if d.stopped != nil {
		close(d.stopped)
		d.stopped = nil
	}
	return true
}

func (d *Device) issueArrivals() {
	d.news.Store(false)
	d.mu.Lock()
	arrivals, chores := d.arrivals, d.chores
	d.arrivals, d.chores = nil, nil
	d.mu.Unlock()

	slices.SortFunc(arrivals, compareTurns)
	for _, t := range arrivals {
		if t.stream != nil && t.stream.rank == 0 {
			d.ranked++
			t.stream.rank = d.ranked
		}
		if t.prepare != nil {
			t.prepare(&t.call)
		}
		op := d.card.Issue(t.call, func(*model.Op) {
			if t.returned != nil {
				t.returned()
			}
			d.due = append(d.due, t)
		})
		if t.issued != nil {
			t.issued(op)
		}
	}
	for _, chore := range chores {
		chore()
	}
}

// compareTurns orders calls made at the same modelled time. Goroutine numbers
// vary from run to run, so they decide only between calls that are otherwise alike.
func compareTurns(a, b *turn) int {
	place := func(s *stream) (rank, sibling int) {
		if s == nil {
			return -1, 0
		}
		return s.rank, s.sibling
	}
	aRank, aSibling := place(a.stream)
	bRank, bSibling := place(b.stream)
	x, y := &a.call, &b.call
	return cmp.Or(
		cmp.Compare(aRank, bRank), cmp.Compare(aSibling, bSibling),
		cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Stream.Priority, y.Stream.Priority),
		cmp.Compare(x.Bytes, y.Bytes), cmp.Compare(x.Cost, y.Cost),
		cmp.Compare(x.Grid.Blocks, y.Grid.Blocks), cmp.Compare(x.Grid.Threads, y.Grid.Threads),
		compareLaunches(x.Effect, y.Effect),
		cmp.Compare(a.goroutine, b.goroutine),
	)
}

// stopDriving waits until nobody drives, for good.
func (d *Device) stopDriving() {
	d.mu.Lock()
	d.closed = true
	if d.timer != nil {
		d.timer.Stop()
	}
	stopped := make(chan struct{})
	if d.driving {
		d.stopped = stopped
	} else {
		close(stopped)
	}
	d.mu.Unlock()
	d.stir()
	<-stopped
}
