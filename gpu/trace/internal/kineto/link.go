package kineto

import (
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
)

const (
	// skew is how far the card's clock may be from the host's.
	skew = 20 * time.Microsecond
	// A guess looks at so many streams, at so many of each one's latest events, and so many operations ahead.
	mostStreams, mostMarks, lookAhead = 16, 8, 64
)

// linker gives waits and events their streams. The file names them only if it was made with
// enable_cuda_sync_events, and not always then. The rest are guessed, in a way that the times bear out.
type linker struct {
	*builder
	recent  []*lane       // the streams, the latest to be given work first
	next    int           // the first operation that is yet to be issued
	last    map[int64]int // by thread, its latest operation
	records map[int64]int // by correlation, the calls that record events
	joined  map[[2]int]bool
}

// lane is a stream as the host has left it so far.
type lane struct {
	tail  *record.Op
	marks []mark
}

// mark is a call that may have recorded an event just after an operation.
type mark struct {
	call  int
	after *record.Op
}

func (b *builder) link() {
	l := b.log
	k := linker{builder: b, last: map[int64]int{}, records: map[int64]int{}, joined: map[[2]int]bool{}}
	// A file that tells of waits leaves out only those that had no effect.
	tells := false
	for i := range l.Calls {
		_, ok := b.syncs[b.correlations[i]]
		tells = tells || ok && l.Calls[i].Kind == record.WaitEvent
	}
	for i := range l.Calls {
		c := &l.Calls[i]
		for ; k.next < len(l.Ops) && l.Ops[k.next].Call < i; k.next++ {
			k.issue(k.next)
		}
		told, ok := b.syncs[b.correlations[i]]
		if !ok {
			told = sync{-1, -1, -1}
		}
		switch c.Kind {
		case record.RecordEvent:
			k.records[b.correlations[i]] = i
			for _, s := range k.recent {
				s.marks = append(s.marks[max(len(s.marks)+1-mostMarks, 0):], mark{i, s.tail})
			}
		case record.WaitEvent, record.SyncEvent:
			if ok || !tells || c.Kind == record.SyncEvent {
				k.event(c, told)
			}
		case record.SyncStream:
			if c.Stream = int(told.stream); c.Stream < 0 {
				k.guessStream(c)
			}
		case record.SyncDevice, record.Free:
			// One that left work running was for another card, or freed nothing.
			if slices.ContainsFunc(k.recent, func(s *lane) bool { return s.tail.Start > c.End+record.PythonPause }) {
				c.Kind = record.Other
			}
		}
	}
	l.DeleteCalls(func(c *record.Call) bool {
		return (c.Kind == record.RecordEvent || c.Kind == record.WaitEvent) && c.Event == 0
	})
}

func (k *linker) issue(op int) {
	o, s := &k.log.Ops[op], &lane{}
	if i := slices.IndexFunc(k.recent, func(s *lane) bool { return s.tail.Stream == o.Stream }); i >= 0 {
		s = k.recent[i]
		k.recent = slices.Delete(k.recent, i, i+1)
	}
	s.tail, k.recent = o, slices.Insert(k.recent[:min(len(k.recent), mostStreams-1)], 0, s)
	if o.Call != record.None {
		k.last[k.log.Calls[o.Call].Goroutine] = op
	}
}

// guessStream takes a wait to be for the copy that its operator has just issued, or else for the stream that ended last before it did.
func (k *linker) guessStream(c *record.Call) {
	own := &k.log.Ops[k.last[c.Goroutine]]
	if c.Stream = own.Stream; c.Operator != "" && own.Transfer() {
		return
	}
	latest := c.Start
	for _, s := range k.recent {
		if s.tail.End > latest && s.tail.End <= c.End+skew {
			c.Stream, latest = s.tail.Stream, s.tail.End
		}
	}
}

// event joins a wait, of a stream or of the host, to the call that recorded its event.
func (k *linker) event(c *record.Call, told sync) {
	l := k.log
	if c.Event, c.Stream = -1, int(told.stream); c.Stream < 0 { // an event that nobody records holds up nothing
		c.Stream = l.Ops[k.last[c.Goroutine]].Stream
	}
	join := func(recorder, stream int) {
		c.Event = recorder + 1
		l.Calls[recorder].Event, l.Calls[recorder].Stream = c.Event, stream
	}
	if recorder, ok := k.records[told.onRecord]; ok && told.onStream >= 0 && (told.stream >= 0 || c.Kind == record.SyncEvent) {
		join(recorder, int(told.onStream))
		return
	}
	// What went on first: the host, or the next work of some stream. It waited for what had ended just before.
	c.Guessed = true
	resumed := map[int]time.Duration{record.None: c.End + skew}
	if c.Kind == record.WaitEvent {
		clear(resumed)
		for _, o := range slices.Backward(l.Ops[k.next:min(k.next+lookAhead, len(l.Ops))]) {
			if told.stream < 0 || o.Stream == int(told.stream) {
				resumed[o.Stream] = o.Start
			}
		}
	}
	var best mark
	waiter, least := record.None, time.Duration(1<<63-1)
	for stream, at := range resumed {
		for _, s := range k.recent {
			for _, m := range slices.Backward(s.marks) {
				recorder, slack := &l.Calls[m.call], at-m.after.End
				free := recorder.Event == 0 || recorder.Stream == m.after.Stream
				if free && stream != m.after.Stream && slack >= 0 && !k.joined[[2]int{m.after.Call, stream}] && (slack < least || slack == least && stream < waiter) {
					best, waiter, least = m, stream, slack
				}
			}
		}
	}
	if best.after == nil {
		return
	}
	if join(best.call, best.after.Stream); c.Kind == record.WaitEvent {
		c.Stream, k.joined[[2]int{best.after.Call, waiter}] = waiter, true
	}
}
