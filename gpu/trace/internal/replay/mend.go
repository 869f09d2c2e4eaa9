package replay

import (
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/memory"
)

// Remedy is a kind of further change that keeps a changed program's results.
type Remedy uint8

// The remedies, in the order in which they are told.
const (
	Event         Remedy = iota // a line waits for the latest work of another
	Events                      // a line waits for all earlier work of another
	StreamBuffers               // each stream has a buffer of its own
	TurnBuffers                 // each turn of the loop has
	Overwrite                   // with either, a kernel must not read what its last turn left
	TurnSlices                  // each turn has a slice of its own
	ReadLater                   // the host reads a slice only after the last wait
	Independent                 // work whose memory is unknown must share none
)

// A Mend is a remedy for every need that is like the one that it holds. It concerns
// whole lines, as a user's edit would.
type Mend struct {
	Remedy   Remedy
	Need     memory.Need
	From, To Line
	Pageable bool // of TurnSlices: the slice is pageable, and a pinned one would stop the copy from blocking
}

// Same reports whether two mends ask for the same edit.
func (m Mend) Same(o Mend) bool {
	if m.Remedy == StreamBuffers || m.Remedy == TurnBuffers {
		return m.Remedy == o.Remedy && m.Need.Buffer == o.Need.Buffer
	}
	return m.Remedy == o.Remedy && m.From == o.From && m.To == o.To
}

// Line is a call in the user's code.
type Line struct {
	Site record.Place
	Kind model.Kind
}

func (p *Program) lineOf(s *Step) Line {
	if s.Origin == record.None {
		return Line{}
	}
	return Line{p.Run.Log.Calls[s.Origin].Place(), s.Kind}
}

// Past these bounds a change is no longer advice.
const (
	mostEvents = 4  // pairs of lines that are joined by events
	mostMends  = 32 // in all
	mostWaits  = 16 // that one pair adds, for each step of the program
)

// Mend makes the given mends, and then those that the program's changes still call for,
// and returns them all. It reports false if the changes cannot keep the run's results.
func (p *Program) Mend(given []Mend) ([]Mend, bool) {
	var mends []Mend
	add := func(m Mend) bool {
		known := len(mends) > mostMends || slices.ContainsFunc(mends, m.Same)
		if !known {
			mends = append(mends, m)
		}
		return !known
	}
	for _, m := range given {
		if add(m) && m.Remedy <= Events && !p.join(m) {
			return nil, false
		}
	}
	for events := 0; ; events++ {
		c := p.check()
		broken := slices.DeleteFunc(slices.Clone(p.needs()), c.meets)
		first := slices.IndexFunc(broken, func(n memory.Need) bool { return n.Why == memory.Result })
		if first < 0 {
			c.separate(broken, slices.Clone(mends), add)
			return mends, len(mends) <= mostMends
		}
		// One event may order many pairs, so look again after each.
		m, ok := c.eventFor(broken[first:])
		if !ok || events == mostEvents || !add(m) || !p.join(m) {
			return nil, false
		}
	}
}

// eventFor returns the mend for the first of some broken needs, and for the others between its two lines.
func (c *check) eventFor(broken []memory.Need) (m Mend, ok bool) {
	var sources []int // the steps of m.From
	for _, n := range broken {
		if n.Why != memory.Result {
			continue
		}
		if n.Call != record.None {
			return m, false
		}
		from, to, _ := c.unordered(n)
		if from > to {
			return m, false
		}
		if sources == nil {
			m = Mend{Remedy: Event, Need: n, From: c.lineOf(&c.Steps[from]), To: c.lineOf(&c.Steps[to])}
			if m.From == m.To && m.From.Kind == model.Replay { // the lines that need it are inside the graphs
				return m, false
			}
			for i := range c.Steps {
				if c.lineOf(&c.Steps[i]) == m.From {
					sources = append(sources, i)
				}
			}
		}
		if c.lineOf(&c.Steps[from]) == m.From && c.lineOf(&c.Steps[to]) == m.To {
			if next, _ := slices.BinarySearch(sources, to); sources[next-1] != from {
				m.Remedy = Events
			}
		}
	}
	return m, true
}

// join records an event after each call of one line, and waits before each call of another.
// It gives up, and reports false, if that takes too many waits.
func (p *Program) join(m Mend) bool {
	steps := make([]Step, 0, len(p.Steps))
	first := p.events
	awaited := map[model.Stream]int{} // the last event that each has waited for
	for _, s := range p.Steps {
		added := Step{Origin: record.None, Op: record.None, slot: record.None}
		added.Call = model.Call{Kind: model.Wait, Stream: s.Stream, Thread: s.Thread, Gap: p.Run.loop}
		if p.lineOf(&s) == m.To {
			from := max(first, p.events-1)
			if m.Remedy == Events {
				from = max(first, awaited[s.Stream])
			}
			for event := from + 1; event <= p.events; event++ {
				wait := added
				wait.Event, wait.Gap, wait.After, s.Gap, s.After = -event, s.Gap, s.After, wait.Gap, nil
				steps = append(steps, wait)
			}
			if awaited[s.Stream] = p.events; len(steps) > mostWaits*len(p.Steps) {
				return false
			}
		}
		if steps = append(steps, s); p.lineOf(&s) == m.From {
			p.events++
			added.Kind, added.Event = model.Record, -p.events // apart from the recorded ones
			steps = append(steps, added)
		}
	}
	p.Steps = steps
	return true
}

// Aside moves some copies to a new stream for each direction. The stream that an upload leaves
// then waits for it, and a download waits for the stream that it leaves.
func (p *Program) Aside(chosen func(op int) bool) {
	sides := map[model.Kind]model.Stream{model.Upload: p.newStreamApart(), model.Download: p.newStreamApart()}
	steps := make([]Step, 0, len(p.Steps))
	for _, s := range p.Steps {
		if !chosen(s.Op) {
			steps = append(steps, s)
			continue
		}
		p.events++
		signal := Step{Origin: record.None, Op: record.None, slot: record.None}
		signal.Call = model.Call{Kind: model.Record, Stream: s.Stream, Event: -p.events, Thread: s.Thread}
		wait := signal
		wait.Kind, wait.Gap, s.Stream = model.Wait, p.Run.loop, sides[s.Kind]
		if s.Unblock(); s.Kind == model.Upload {
			signal.Stream = s.Stream
			steps = append(steps, s, signal, wait)
		} else {
			wait.Stream = s.Stream
			steps = append(steps, signal, wait, s)
		}
	}
	p.Steps = steps
}

// separate adds the mends for broken needs that call for other memory or another time, and no wait.
func (c *check) separate(broken []memory.Need, given []Mend, add func(Mend) bool) {
	if len(broken)+len(given) == 0 {
		return
	}
	// A buffer for each stream serves only if its data never passes between streams, and each keeps its order.
	crosses := map[uint64]bool{}
	for _, n := range c.needs() {
		if n.Call == record.None && n.Why != memory.Unknown {
			same := c.Steps[c.stepsOf[n.Op][0]].Stream == c.Steps[c.stepsOf[n.Later][0]].Stream
			crosses[n.Buffer] = crosses[n.Buffer] || n.Why == memory.Result && !same || same && !c.meets(n)
		}
	}
	for _, m := range given {
		if m.Remedy == StreamBuffers && crosses[m.Need.Buffer] {
			add(Mend{Remedy: TurnBuffers, Need: m.Need})
		}
	}
	l := c.Run.Log
	for _, n := range broken {
		if n.Why == memory.Unknown {
			add(Mend{Remedy: Independent, Need: n})
			continue
		}
		_, gathered := c.merged[n.Op]
		_, laterGathered := c.merged[n.Later]
		m := Mend{Need: n, From: Line{l.Place(n.Op), l.Ops[n.Op].Kind.Model()}, Pageable: c.Steps[c.stepsOf[n.Op][0]].Pageable}
		if n.Why == memory.Reuse && n.Guessed {
			add(Mend{Remedy: Overwrite, Need: n, To: Line{Site: l.Place(n.Later)}})
		}
		switch {
		case n.Why == memory.Reading:
			if !n.Guessed {
				m.To.Site = l.Calls[n.Call].Place()
				c.postpone(n.Call)
			}
			m.Remedy = ReadLater
			add(m)
			// The result must then outlast the next turn.
			m.Remedy, m.To = TurnSlices, Line{}
			if n.Later != record.None && l.Ops[n.Later].Kind == record.Download && !gathered {
				add(m)
			}
		case gathered || laterGathered: // which gives each copy memory of its own
		case n.Buffer == record.Host:
			if m.Remedy = TurnSlices; n.Why == memory.Reuse { // the slice is the download's, whoever else uses it
				m.Need.Op = n.Later
				m.From = Line{l.Place(n.Later), l.Ops[n.Later].Kind.Model()}
			}
			add(m)
		case crosses[n.Buffer]:
			m.Remedy = TurnBuffers
			add(m)
		default:
			m.Remedy = StreamBuffers
			add(m)
		}
	}
}

// postpone moves a call of host work to the end of the run.
func (c *check) postpone(call int) {
	if s := &c.Steps[c.placeOf[call]]; s.Origin == call && !s.Erased {
		c.Steps[len(c.Steps)-1].Tail += s.Cost
		s.erase()
	}
}
