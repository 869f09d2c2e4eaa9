package order

import (
	"cmp"
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
)

// Predecessors holds the calls that returned before a call could begin. Those on
// other goroutines are inferred from timing, so they serve to explain and predict
// times, and never to rule out a race.
type Predecessors struct {
	Others []int         // on other goroutines: the one that started it, those that it joined, or a hand-over
	Latest int           // the last to return of these and the goroutine's own previous call, or record.None
	From   time.Duration // when that was; the host worked from then until the call
}

// A goroutine that resumes within handOver of another's wait ending, after a pause
// of at least pause, is taken to have been woken by it.
const (
	handOver = 50 * time.Microsecond
	pause    = 200 * time.Microsecond
)

// goroutines follows which goroutines are at work as time passes.
type goroutines struct {
	log      *record.Log
	last     map[int64]int // each one's last call
	previous map[int64]int // each one's latest call so far
	working  int           // goroutines other than the traced one that are between their first and last calls
	finished []int         // last calls of goroutines that nothing has joined yet
	origin   int           // the call that a new goroutine starts after
	waker    int           // the latest call that may have woken another goroutine
	latest   int           // the latest call to return
}

func hostOrder(l *record.Log) []Predecessors {
	gs := goroutines{log: l, last: map[int64]int{}, previous: map[int64]int{}, origin: record.None, waker: record.None, latest: record.None}
	byEnd := make([]int, len(l.Calls))
	for i := range l.Calls {
		gs.last[l.Calls[i].Goroutine] = i
		byEnd[i] = i
	}
	slices.SortStableFunc(byEnd, func(a, b int) int { return cmp.Compare(l.Calls[a].End, l.Calls[b].End) })

	host := make([]Predecessors, len(l.Calls)+1)
	for i := range host {
		goroutine, start := l.Goroutine, Never
		if i < len(l.Calls) {
			goroutine, start = l.Calls[i].Goroutine, l.Calls[i].Start
		}
		for ; len(byEnd) > 0 && byEnd[0] < i && l.Calls[byEnd[0]].End <= start; byEnd = byEnd[1:] {
			gs.returned(byEnd[0])
		}
		host[i] = gs.begin(i, goroutine, start)
	}
	return host
}

func (gs *goroutines) returned(i int) {
	c := &gs.log.Calls[i]
	gs.latest = i
	switch {
	case c.Goroutine == gs.log.Goroutine:
		gs.origin = i
	case gs.last[c.Goroutine] == i:
		gs.working--
		gs.finished = append(gs.finished, i)
	}
	if c.Blocks || c.Kind.Syncs() {
		gs.waker = i
	}
}

func (gs *goroutines) begin(i int, goroutine int64, start time.Duration) Predecessors {
	calls := gs.log.Calls
	p := Predecessors{Latest: record.None}
	follow := func(call int) {
		if call == record.None {
			return
		}
		if calls[call].Goroutine != goroutine {
			p.Others = append(p.Others, call)
		}
		if p.Latest == record.None || calls[call].End > p.From {
			p.Latest, p.From = call, calls[call].End
		}
	}
	previous, seen := gs.previous[goroutine]
	gs.previous[goroutine] = i
	traced := goroutine == gs.log.Goroutine
	if seen {
		follow(previous)
	} else if !traced {
		follow(gs.origin)
	}
	if (traced || !seen) && gs.working == 0 && len(gs.finished) > 0 {
		for _, call := range gs.finished {
			follow(call)
		}
		gs.origin, gs.finished = p.Latest, gs.finished[:0]
	}
	if w := gs.waker; w != record.None && start-calls[w].End <= handOver && calls[w].End-p.From >= pause {
		follow(w)
	}
	// PyTorch's threads take turns: one goes forwards, and waits while another goes backwards.
	if t := gs.latest; gs.log.Language == record.PyTorch && t != record.None && t != p.Latest && start-p.From >= pause {
		follow(t)
	}
	if !seen && !traced {
		gs.working++
	}
	return p
}
