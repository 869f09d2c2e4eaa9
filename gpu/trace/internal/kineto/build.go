package kineto

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// builder makes one card's log.
type builder struct {
	*file
	log          *record.Log
	card         int
	origin       time.Duration
	correlations []int64 // of the log's calls
}

// roles says what a call that issued nothing does, by the first pattern that its name matches.
var roles = []struct {
	pattern *regexp.Regexp
	role
}{
	{regexp.MustCompile(`EventRecord`), role{kind: record.RecordEvent}},
	{regexp.MustCompile(`StreamWaitEvent`), role{kind: record.WaitEvent}},
	{regexp.MustCompile(`StreamSynchronize`), role{kind: record.SyncStream}},
	{regexp.MustCompile(`EventSynchronize`), role{kind: record.SyncEvent}},
	{regexp.MustCompile(`(Device|Ctx|Thread)Synchronize`), role{kind: record.SyncDevice}},
	{regexp.MustCompile(`^cu(da|Mem)Free(Host)?(_|$)`), role{kind: record.Free}},
	{regexp.MustCompile(`Launch(Cooperative)?Kernel`), role{launches: true}},
	{regexp.MustCompile(`(Begin|End)Capture`), role{brackets: true}},
}

type role struct {
	kind               record.CallKind
	launches, brackets bool // it should have issued a kernel; it begins or ends a capture
}

// brief is the time below which a call that orders nothing isn't worth showing.
const brief = 40 * time.Microsecond

func (b *builder) build() {
	l := b.log
	slices.SortFunc(b.ops, func(x, y op) int {
		return cmp.Or(cmp.Compare(x.correlation, y.correlation), cmp.Compare(x.start, y.start), cmp.Compare(x.stream, y.stream))
	})
	b.adoptOrphans()
	slices.SortFunc(b.calls, func(x, y call) int { return cmp.Or(x.compare(y.span), cmp.Compare(x.correlation, y.correlation)) })
	b.origin = slices.MinFunc(b.ops, func(x, y op) int { return cmp.Compare(x.start, y.start) }).start
	for _, s := range b.scopes {
		b.origin = min(b.origin, s.start)
	}
	if len(b.calls) > 0 {
		b.origin = min(b.origin, b.calls[0].start)
	}
	b.addCalls()
	b.ops, b.calls = nil, nil // a large file's memory is needed again
	b.addScopes()
	b.link()
	for i := range l.Ops { // PyTorch's streams don't wait for the default one, which CUPTI numbers like any other
		if s := (record.Stream{ID: l.Ops[i].Stream, NonBlocking: true}); i == 0 || s != l.Streams[len(l.Streams)-1] {
			l.Streams = append(l.Streams, s)
		}
	}
	l.Normalize()
	b.cutPauses()
}

// compare puts spans in the order of their starts, and each before those within it.
func (s span) compare(t span) int {
	return cmp.Or(cmp.Compare(s.start, t.start), cmp.Compare(t.end, s.end))
}

// issued returns the operations with a correlation, on any card.
func (b *builder) issued(correlation int64) []op {
	first, _ := slices.BinarySearchFunc(b.ops, correlation, func(o op, c int64) int { return cmp.Compare(o.correlation, c) })
	end := first
	for end < len(b.ops) && b.ops[end].correlation == correlation {
		end++
	}
	return b.ops[first:end]
}

// adoptOrphans makes up the calls that the profiler missed, as early releases do Triton's. Correlations
// count calls, so each lies between two that are known. Work from before the profile stays without.
func (b *builder) adoptOrphans() {
	slices.SortStableFunc(b.calls, func(x, y call) int { return cmp.Compare(x.correlation, y.correlation) })
	known, name := b.calls, int32(len(b.names))
	b.names = append(b.names, "unrecorded call")
	for i, o := range b.ops {
		next, found := slices.BinarySearchFunc(known, o.correlation, func(c call, n int64) int { return cmp.Compare(c.correlation, n) })
		if found || next == 0 || i > 0 && b.ops[i-1].correlation == o.correlation {
			continue
		}
		at := o.start
		if next < len(known) {
			at = min(at, known[next].start-1)
		}
		at = max(at, known[next-1].end)
		b.calls = append(b.calls, call{span{at, at, name, known[next-1].thread}, o.correlation})
	}
}

// addCalls adds the card's operations, and the calls that bear on them.
func (b *builder) addCalls() {
	l := b.log
	here := func(o op) bool { return int(o.card) == b.card }
	working, taken := map[int32]bool{}, map[int64]bool{}
	for _, c := range b.calls {
		working[c.thread] = working[c.thread] || slices.ContainsFunc(b.issued(c.correlation), here)
	}
	known, returned := map[int32]role{}, map[int32]time.Duration{}
	capturing, lost := false, 0
	l.Ops, l.Calls = make([]record.Op, 0, len(b.ops)), make([]record.Call, 0, min(len(b.calls), len(b.ops)+len(b.ops)/8))
	for _, c := range b.calls {
		r, ok := known[c.name]
		for i := 0; !ok && i < len(roles); i++ {
			if ok = roles[i].pattern.MatchString(b.names[c.name]); ok {
				r = roles[i].role
			}
		}
		known[c.name], capturing = r, capturing != r.brackets
		made := record.Call{Kind: r.kind, Name: b.names[c.name], Goroutine: int64(c.thread), Start: c.start - b.origin, End: c.end - b.origin}
		switch ops := b.issued(c.correlation); {
		case len(ops) > 0 && (taken[c.correlation] || !slices.ContainsFunc(ops, here)), !working[c.thread]:
			continue
		case len(ops) > 0:
			taken[c.correlation] = true
			if len(l.Ops) > 0 { // those before the first and after the last are only outside the profile
				l.Dropped += lost
			}
			lost = 0
			b.addOps(&made, len(l.Calls), slices.DeleteFunc(slices.Clone(ops), func(o op) bool { return !here(o) }))
		case c.end <= returned[c.thread]: // the runtime's own call to the driver
			continue
		case capturing:
			made.Kind = record.Other
		case r.launches:
			lost++
			continue
		case r == role{} && c.end-c.start < brief:
			continue
		}
		returned[c.thread] = c.end
		l.Calls, b.correlations = append(l.Calls, made), append(b.correlations, c.correlation)
	}
	var earlier []record.Op
	for _, o := range b.ops {
		if here(o) && !taken[o.correlation] {
			earlier = append(earlier, b.operation(o, record.None))
		}
	}
	l.Ops = slices.Insert(l.Ops, 0, earlier...)
}

// addOps adds what a call issued, and completes the call.
func (b *builder) addOps(c *record.Call, index int, ops []op) {
	c.Kind, c.Stream = record.Issue, int(ops[0].stream)
	c.Blocks = strings.Contains(c.Name, "Memcpy") && !strings.Contains(c.Name, "Async") && ops[0].kind != record.DeviceCopy
	if strings.Contains(c.Name, "GraphLaunch") {
		c.Kind = record.Replay
	}
	for n, o := range ops {
		made := b.operation(o, index)
		if c.Kind == record.Replay {
			made.After = predecessors(ops[:n], o)
		}
		b.log.Ops = append(b.log.Ops, made)
	}
}

// predecessors guesses a graph's edges: a node follows the one before it in its stream, and the last to have ended.
func predecessors(earlier []op, o op) (after []int) {
	const near = 64
	own, last := record.None, record.None
	for n := max(len(earlier)-near, 0); n < len(earlier); n++ {
		if earlier[n].stream == o.stream {
			own = n
		}
		if earlier[n].end <= o.start && (last == record.None || earlier[n].end >= earlier[last].end) {
			last = n
		}
	}
	return slices.DeleteFunc(slices.Compact([]int{own, last}), func(n int) bool { return n == record.None })
}

func (b *builder) operation(o op, call int) record.Op {
	made := record.Op{Kind: o.kind, Call: call, Stream: int(o.stream), Start: o.start - b.origin, End: o.end - b.origin, Bytes: o.bytes, Unsure: true}
	if made.Pageable = made.Transfer() && strings.Contains(b.names[o.name], "Pageable"); o.kind == record.Kernel {
		made.Name, made.Registers, made.Shared = strings.TrimPrefix(b.names[o.name], "void "), int(o.registers), int(o.shared)
		for axis := range o.grid {
			made.Grid[axis], made.Block[axis] = int(o.grid[axis]), int(o.block[axis])
		}
	}
	return made
}

// cutPauses takes out the time for which the card stood idle, between two pieces of work, while the profiler
// held the program up. A pause in which calls went on was on a thread of the profiler's own.
func (b *builder) cutPauses() {
	l := b.log
	busy := l.Busy(func(*record.Op) bool { return true }).Intervals()
	byStart := func(c record.Call, t time.Duration) int { return cmp.Compare(c.Start, t) }
	var idle []record.Interval
	for _, p := range record.Union(b.pauses).Intervals() {
		from, to := p.Start-b.origin, p.End-b.origin
		if i, _ := slices.BinarySearchFunc(l.Calls, from+1, byStart); i < len(l.Calls) && l.Calls[i].Start < to {
			continue
		}
		i, _ := slices.BinarySearchFunc(busy, from, func(in record.Interval, t time.Duration) int { return cmp.Compare(in.Start, t) })
		for i = max(i, 1); i < len(busy) && busy[i-1].End < to; i++ {
			idle = append(idle, record.Interval{Start: max(busy[i-1].End, from), End: min(busy[i].Start, to)})
		}
	}
	if cut := record.Union(idle); cut.Total() > 0 {
		l.Cut(cut)
		l.AddNote(fmt.Sprintf("The profiler's own pauses kept the card idle for %s, which is left out.", units.Duration(cut.Total())))
	}
}
