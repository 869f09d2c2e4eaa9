package record

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Normalize puts a log in the form that analysis relies on: calls sorted by their
// start, operations in the order of issue, no time negative or past Elapsed, every
// index valid and every stream listed. Doing it twice changes nothing more.
func (l *Log) Normalize() {
	l.clampTimes()
	l.sortCalls()
	slices.SortStableFunc(l.Ops, func(a, b Op) int {
		if a.Call == None && b.Call == None {
			return cmp.Compare(a.Start, b.Start)
		}
		return cmp.Compare(a.Call, b.Call)
	})
	position := 0
	for i := range l.Ops {
		o := &l.Ops[i]
		if position++; i == 0 || o.Call != l.Ops[i-1].Call {
			position = 0
		}
		// Replays of one graph may share their lists.
		if invalid := func(p int) bool { return p < 0 || p >= position }; slices.ContainsFunc(o.After, invalid) {
			o.After = slices.DeleteFunc(slices.Clone(o.After), invalid)
		}
		if o.Untimed {
			o.Start, o.End = l.Issued(i), l.Issued(i)
		}
	}
	l.listStreams()
	if l.Goroutine == 0 && len(l.Calls) > 0 {
		l.Goroutine = l.Calls[0].Goroutine
	}
}

func (l *Log) clampTimes() {
	l.Elapsed = max(l.Elapsed, 0)
	clamp := func(start, end *time.Duration, earliest time.Duration) {
		*start = max(*start, earliest)
		*end = max(*end, *start)
		l.Elapsed = max(l.Elapsed, *end)
	}
	returned := map[int64]time.Duration{}
	for i := range l.Calls {
		c := &l.Calls[i]
		clamp(&c.Start, &c.End, returned[c.Goroutine])
		returned[c.Goroutine] = c.End
	}
	for i := range l.Ops {
		if o := &l.Ops[i]; !o.Untimed {
			clamp(&o.Start, &o.End, 0)
		}
	}
	for i := range l.Ranges {
		clamp(&l.Ranges[i].Start, &l.Ranges[i].End, 0)
	}
	l.Returned = min(max(l.Returned, 0), l.Elapsed)
}

func (l *Log) sortCalls() {
	old := make([]int, len(l.Calls))
	for i := range old {
		old[i] = i
	}
	slices.SortStableFunc(old, func(a, b int) int { return cmp.Compare(l.Calls[a].Start, l.Calls[b].Start) })
	moved := make([]int, len(old))
	for to, from := range old {
		moved[from] = to
	}
	if !slices.IsSorted(old) {
		calls := make([]Call, len(old))
		for to, from := range old {
			calls[to] = l.Calls[from]
		}
		l.Calls = calls
	}
	for i := range l.Ops {
		o := &l.Ops[i]
		if o.Call < 0 || o.Call >= len(moved) {
			o.Call = None
		} else {
			o.Call = moved[o.Call]
		}
	}
}

func (l *Log) listStreams() {
	byID := map[int]Stream{}
	for i := range l.Ops {
		byID[l.Ops[i].Stream] = Stream{ID: l.Ops[i].Stream}
	}
	for i := range l.Calls {
		switch c := &l.Calls[i]; c.Kind {
		case Issue, Replay, RecordEvent, WaitEvent, SyncStream:
			byID[c.Stream] = Stream{ID: c.Stream}
		}
	}
	for _, s := range slices.Backward(l.Streams) { // of a stream that is listed twice, the first counts
		byID[s.ID] = s
	}
	l.Streams = slices.SortedFunc(maps.Values(byID), func(a, b Stream) int { return cmp.Compare(a.ID, b.ID) })
}

// Stream returns the stream with an ID, from a normalized log.
func (l *Log) Stream(id int) Stream {
	if i, ok := slices.BinarySearchFunc(l.Streams, id, func(s Stream, id int) int { return cmp.Compare(s.ID, id) }); ok {
		return l.Streams[i]
	}
	return Stream{ID: id}
}
