package model

import (
	"math"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/profile"
)

// Card is the state of a modelled card at one moment. It is not safe for concurrent use.
type Card struct {
	p      *profile.Profile
	now    time.Duration
	agenda heap[event]
	serial uint64 // orders events at one time, and ops by issue

	order   order
	queues  queues
	copies  copies
	kernels kernels

	driverFree time.Duration // when the driver's lock is next free
	freeing    *Op           // the Free that holds that lock while it waits
	staged     [2]*Op        // the latest uploads through the driver's two staging buffers
	streamed   int64         // see Call.streamed
	calledBack time.Duration // when the latest callback ended
}

type event struct {
	at     time.Duration
	serial uint64
	do     func()
}

//nolint:unused // heap calls it
func (e event) before(f event) bool {
	return e.at < f.at || e.at == f.at && e.serial < f.serial
}

// New returns an idle card at time zero. The profile must be valid.
func New(p *profile.Profile) *Card {
	c := &Card{p: p, order: newOrder(), queues: newQueues(p.Queues.Work)}
	c.kernels.free = int64(p.Multiprocessors) * smRoom
	return c
}

// Now returns the card's time.
func (c *Card) Now() time.Duration { return c.now }

// Next returns the time of the next event, if there is one.
func (c *Card) Next() (at time.Duration, ok bool) {
	if len(c.agenda) == 0 {
		return 0, false
	}
	return c.agenda[0].at, true
}

// Step advances to the next event and handles it. It returns false if there is none.
func (c *Card) Step() bool {
	if len(c.agenda) == 0 {
		return false
	}
	e := c.agenda.pop()
	c.now = e.at
	e.do()
	return true
}

// horizon is where time stops, after 146 years, so that sums of two times cannot overflow.
const horizon = time.Duration(math.MaxInt64 / 2)

// after schedules do for d from now.
func (c *Card) after(d time.Duration, do func()) {
	c.serial++
	c.agenda.push(event{min(c.now+min(max(d, 0), horizon), horizon), c.serial, do})
}

// Nanoseconds rounds ns to a Duration that the model can add up without overflow.
func Nanoseconds(ns float64) time.Duration {
	if !(ns > 0) {
		return 0
	}
	return time.Duration(math.Round(min(ns, float64(horizon/2))))
}
