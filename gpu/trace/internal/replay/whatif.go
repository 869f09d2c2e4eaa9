package replay

import (
	"encoding/json"
	"slices"
	"sort"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/profile"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

// Pin makes the host side of every copy page-locked.
func (p *Program) Pin() {
	for i := range p.Steps {
		p.PinStep(&p.Steps[i])
	}
}

// PinStep does that for one step.
func (p *Program) PinStep(s *Step) {
	if s.Pageable {
		s.Pageable, s.Duration, s.Cost, s.Tail = false, 0, 0, 0
		p.pinned = true
	}
}

// SetCopyEngines changes the number of the card's copy engines.
func (p *Program) SetCopyEngines(n int) {
	if link := &p.Card.Link; p.Card.Queues.CopyEngines < 2 && n >= 2 {
		// Nothing has measured both directions at once on such a card.
		link.Both = max(link.Both, bothWays*(link.Upload+link.Download))
	}
	p.Card.Queues.CopyEngines = n
}

// bothWays is the usual share of its speed that a link keeps with copies in both directions.
const bothWays = 0.87

// MoveTo puts the program on another card. The host's own work takes as long as before.
func (p *Program) MoveTo(card *profile.Profile) {
	from := p.Card
	scale := func(d, before, after time.Duration) time.Duration {
		if before <= 0 {
			return d
		}
		return model.Nanoseconds(float64(d) * float64(after) / float64(before))
	}
	move := func(c *model.Call) {
		switch {
		case c.Duration == 0:
		case c.Kind == model.Launch:
			c.Duration, c.Load = model.Rescale(from, card, c.Grid, c.Duration), Load(card, c.Grid)
		default:
			c.Duration = scale(c.Duration, model.Alone(from, *c), model.Alone(card, *c))
		}
		c.Cost = scale(c.Cost, model.Cost(from, *c), model.Cost(card, *c))
	}
	for i := range p.Steps {
		s := &p.Steps[i]
		move(&s.Call)
		s.Nodes = slices.Clone(s.Nodes)
		for n := range s.Nodes {
			move(&s.Nodes[n])
		}
	}
	p.Card, p.pinned = card, false
}

// Log returns the log that the program would leave. Its steps must still be the
// recorded ones, in their order.
func (p *Program) Log() *record.Log {
	r := p.Run
	calls, index := p.calls()
	timings := model.Schedule(p.Card, calls)
	correction := r.correction()
	at := func(t time.Duration) time.Duration { return model.Nanoseconds(float64(t) * correction) }

	card, _ := json.Marshal(p.Card) // without it, the nearest built-in profile serves
	l := &record.Log{
		Device: record.Device{
			Name: p.Card.Card, Simulated: true, Major: p.Card.Major, Minor: p.Card.Minor,
			CopyEngines: p.Card.Queues.CopyEngines, Multiprocessors: p.Card.Multiprocessors,
			ThreadsPerSM: p.Card.Limits.ThreadsPerSM, Profile: card,
		},
		Elapsed: at(model.Elapsed(timings)), Returned: at(timings[index[len(index)-1]].Called),
		Dropped: r.Log.Dropped, Method: "model", Code: r.Log.Code, Goroutine: r.Log.Goroutine, Language: r.Log.Language,
		Streams: slices.Clone(r.Log.Streams), Calls: slices.Clone(r.Log.Calls), Ops: slices.Clone(r.Log.Ops),
	}
	if p.pinned {
		l.Note = r.LinkNote
	}
	ran := func(op int, call *model.Call, t model.Timing) {
		o := &l.Ops[op]
		o.Start, o.End, o.Untimed = at(t.Start), at(t.End), false
		o.Pageable, o.Staged = call.Pageable, o.Staged && call.Pageable
		if o.Kind == record.Kernel {
			o.BlocksPerSM = int(model.Resident(p.Card, call.Grid))
		}
		if r.Log.Ops[op].Pageable && !o.Pageable {
			// A pageable slice may have been collected and its address used again.
			o.Memory = slices.DeleteFunc(slices.Clone(o.Memory), func(a record.Access) bool { return a.Buffer == record.Host })
		}
	}
	for i := range p.Steps {
		s, t := &p.Steps[i], timings[index[i]]
		if s.Origin != record.None {
			if i == 0 || p.Steps[i-1].Origin != s.Origin {
				l.Calls[s.Origin].Start = at(t.Called)
			}
			l.Calls[s.Origin].End = at(t.Returned + s.Tail)
		}
		if s.Op != record.None {
			ran(s.Op, &s.Call, t)
		}
		for n, op := range s.nodeOps {
			if op != record.None {
				ran(op, &s.Nodes[n], t.Nodes[n])
			}
		}
	}
	moveHostTimes(r.Log, l)
	return l
}

// moveHostTimes gives the times between calls their places among the re-scheduled calls.
func moveHostTimes(from, to *record.Log) {
	calls := map[int64][]int{}
	for i := range from.Calls {
		calls[from.Calls[i].Goroutine] = append(calls[from.Calls[i].Goroutine], i)
	}
	move := func(goroutine int64, t time.Duration) time.Duration {
		own := calls[goroutine]
		n := sort.Search(len(own), func(i int) bool { return from.Calls[own[i]].End > t })
		switch {
		case n < len(own) && (n == 0 || from.Calls[own[n]].Start-t <= t-from.Calls[own[n-1]].End):
			return to.Calls[own[n]].Start - (from.Calls[own[n]].Start - t)
		case n > 0:
			return to.Calls[own[n-1]].End + (t - from.Calls[own[n-1]].End)
		}
		return t
	}
	for _, r := range from.Ranges {
		r.Start, r.End = min(move(r.Goroutine, r.Start), to.Elapsed), min(move(r.Goroutine, r.End), to.Elapsed)
		to.Ranges = append(to.Ranges, r)
	}
	for op := range to.Ops {
		if o := &to.Ops[op]; o.Changed != 0 && o.Call != record.None {
			o.Changed = max(move(from.Calls[o.Call].Goroutine, o.Changed), 1)
		}
	}
}
