package sim

import (
	"time"

	"github.com/gpunb/gpunb/gpu/internal/model"
)

// A loop that does nothing but poll is hurried along after many polls, or if it
// is slow in real time: one that sleeps between polls would otherwise take hours.
const (
	manyPolls      = 500_000
	manyGuestPolls = 20_000 // each of which crosses to another process
	slowPoll       = 500 * time.Microsecond
	pollPatience   = 2 * time.Second
)

// polling is a goroutine's run of queries that found work unfinished.
type polling struct {
	since time.Time
	polls int
	calls int // the goroutine's count of calls after the latest of them
}

func (p *polling) tiresome() bool {
	return p.polls > manyPolls || time.Since(p.since) > max(pollPatience, time.Duration(p.polls)*slowPoll)
}

// query takes the time of one query and then asks done.
func (d *Device) query(s *stream, done func() bool) (bool, error) {
	d.mu.Lock()
	m := d.currentCaller()
	if m.polling.calls != m.calls || m.polling.since.IsZero() {
		m.polling = polling{since: time.Now()}
	}
	m.polling.polls++
	hurry := m.polling.tiresome() || d.guest != nil && m.polling.polls > manyGuestPolls
	m.polling.calls = m.calls + 1
	d.mu.Unlock()

	cost, answer := d.profile.Calls.Query, false
	t := &call{Call: model.Call{Cost: cost}, stream: s, returned: func() { answer = done() }}
	if hurry {
		// Skip only whole polls that could learn nothing, so that times stay the same.
		t.prepare = func(call *model.Call) {
			if next, ok := d.card.Next(); ok && !done() {
				call.Cost *= max((next-d.card.Now())/cost, 1)
			}
		}
	}
	if err := d.do(t, nil); err != nil {
		return false, err
	}
	if !answer {
		return false, nil
	}
	d.mu.Lock()
	m.polling = polling{}
	d.mu.Unlock()
	return true, d.report()
}
