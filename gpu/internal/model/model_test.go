package model

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/gpunb/gpunb/gpu/internal/profile"
)

const ms = time.Millisecond

func card(name string) *profile.Profile {
	p, _ := profile.Builtin(name)
	return p
}

// round is a card on which a copy of 10 MB takes 1 ms, or 4 ms if pageable.
func round() *profile.Profile {
	p := card("a100")
	p.Multiprocessors, p.Queues.Work = 10, 32
	p.Link = profile.Link{
		Upload: 1e10, Download: 1e10, Both: 2e10, UploadShare: 50, Mapped: 1e10, Staging: 64 << 10,
		PageableUpload: 2.5e9, PageableDownload: 2.5e9, PageableUploadCached: 2.5e9,
	}
	p.Calls.Alloc, p.Calls.Free = time.Microsecond, time.Microsecond
	return p
}

func on(s int, kind Kind) Call     { return Call{Kind: kind, Stream: Stream{ID: s}} }
func up(s int, bytes int64) Call   { return with(on(s, Upload), func(c *Call) { c.Bytes = bytes }) }
func down(s int, bytes int64) Call { return with(on(s, Download), func(c *Call) { c.Bytes = bytes }) }

func with(c Call, change func(*Call)) Call {
	change(&c)
	return c
}

// launch has blocks of 1,024 threads, of which the round card holds 20.
func launch(s int, blocks int64, d time.Duration, load float64) Call {
	return Call{Kind: Launch, Stream: Stream{ID: s}, Grid: Grid{Blocks: blocks, Threads: 1024}, Duration: d, Load: load}
}

func pipeline(bytes int64, kernel time.Duration, chunks int, byStage bool) []Call {
	var calls []Call
	n := int64(chunks)
	for i := range 3 * chunks {
		stage, s := i%3, i/3+1
		if byStage {
			stage, s = i/chunks, i%chunks+1
		}
		k := launch(s, bytes/4/256/n, kernel/time.Duration(n), 1)
		k.Grid.Threads = 256
		calls = append(calls, []Call{up(s, bytes/n), k, down(s, bytes/n)}[stage])
	}
	return calls
}

func TestMechanisms(t *testing.T) {
	type P = *profile.Profile
	const unit = 10e6
	small := func(s int) Call { return launch(s, 1, ms, 0) }
	pageable := func(c Call) Call { return with(c, func(c *Call) { c.Pageable = true }) }
	thread := func(n int, c Call) Call { return with(c, func(c *Call) { c.Thread = n }) }
	engines := func(n int) func(P) { return func(p P) { p.Queues.CopyEngines = n } }
	all := []Call{up(1, unit), small(2), down(3, unit)}
	twice := []Call{small(1), small(1), small(2), small(2)}
	for _, c := range []struct {
		name   string
		change func(P)
		calls  []Call
		want   float64 // ms
	}{
		{"one stream runs in order", nil, []Call{up(1, unit), small(1), down(1, unit)}, 3},
		{"two copy engines", nil, all, 1},
		{"one copy engine", engines(1), all, 2},
		{"no copy engine", engines(0), all, 3},
		{"copies in one direction queue", nil, []Call{up(1, unit), up(2, unit)}, 2},
		{"two pipelines take four units", nil, pipeline(2*unit, 2*ms, 2, false), 4},
		{"directions share the link", func(p P) { p.Link.Both = 1.25e10 }, []Call{up(1, 2*unit), down(2, unit)}, 2.6},
		{"not always equally", func(p P) { p.Link.Both, p.Link.UploadShare = 1.25e10, 40 }, []Call{up(1, unit), down(2, 2*unit), small(1)}, 3},
		{"an engine drains one queue first", nil, []Call{up(1, unit), up(2, unit), up(1, unit), launch(1, 1, 2*ms, 0)}, 4},
		{"streams that share a copy queue", func(p P) { p.Queues.Work = 2 }, []Call{small(1), up(1, unit), up(2, unit)}, 3},
		{"a kernel avoids a blocked queue", func(p P) { p.Queues.Work = 2 }, []Call{small(1), small(1), launch(2, 1, 0, 0), with(launch(3, 1, 3*ms/2, 0), func(c *Call) { c.Gap = ms / 2 })}, 2},
		{"a free stops other threads", nil, []Call{small(1), {Kind: Free}, with(thread(1, small(2)), func(c *Call) { c.Gap = ms / 2 })}, 2},
		{"a pageable copy blocks the host", nil, []Call{pageable(up(1, unit)), small(2)}, 5},
		{"a small pageable upload doesn't", nil, []Call{small(1), pageable(up(1, 100)), small(2)}, 1},
		{"a small pageable download does", nil, []Call{small(1), pageable(down(1, 100)), small(2)}, 2},
		{"a blocking copy", nil, []Call{with(up(0, unit), func(c *Call) { c.Blocking = true }), {Cost: ms}}, 2},
		{"Hyper-Q", nil, twice, 2},
		{"one work queue", func(p P) { p.Queues.Work = 1 }, twice, 3},
		{"one kernel at a time", func(p P) { p.Queues.Kernels = 1 }, twice, 4},
		{"late signals", func(p P) { p.Queues.LateSignals = true }, []Call{small(1), launch(2, 1, 3*ms, 0), down(1, unit)}, 4},
		{"the default stream serialises", nil, []Call{small(1), small(0), small(2)}, 3},
		{"but not non-blocking streams", nil, []Call{small(0), with(small(1), func(c *Call) { c.Stream.NonBlocking = true })}, 1},
		{"its sync waits for blocking streams", nil, []Call{small(1), on(0, SyncStream), small(2)}, 2},
		{"a free waits", nil, []Call{small(1), {Kind: Free}, small(2)}, 2},
		{"allocations and pools don't", nil, []Call{small(1), {Kind: Alloc}, on(3, Pool), small(2)}, 1},
		{"sync of an idle stream", nil, []Call{small(1), on(3, SyncStream), small(2)}, 1},
		{"one thread's sync leaves another alone", nil, []Call{small(1), on(1, SyncStream), thread(1, small(2))}, 1},
		{"a thread follows another", nil, []Call{{Cost: ms}, with(small(1), func(c *Call) { c.Thread, c.After, c.Gap = 1, []int{0}, ms })}, 3},
		{"a wait across streams", nil, []Call{small(1), on(1, Record), small(1), on(2, Wait), launch(2, 1, 2*ms, 0)}, 3},
		{"an event's sync", nil, []Call{small(1), on(1, Record), small(1), {Kind: SyncEvent}, {Cost: 2 * ms}}, 3},
		{"kernels that fit run side by side", nil, []Call{launch(1, 10, ms, 0), launch(2, 10, ms, 0)}, 1},
		{"one block too many waits", nil, []Call{launch(1, 10, ms, 0), launch(2, 11, ms, 0)}, 2},
		{"a kernel fills another's last wave", nil, []Call{launch(1, 30, 2*ms, 0), launch(2, 10, ms, 0)}, 2},
		{"kernels share throughput", nil, []Call{launch(1, 10, ms, 0.75), launch(2, 10, ms, 0.75)}, 1.5},
		{"a callback holds its stream", nil, []Call{with(on(1, Callback), func(c *Call) { c.Duration = 4 * ms }), small(1)}, 5},
		{"and starts late after a long wait", nil, []Call{small(1), on(1, Callback)}, 1.25},
		{"a graph's branches overlap", nil, []Call{small(1), {Kind: Replay, Stream: Stream{ID: 1}, Nodes: []Call{small(7), small(8), small(8)}}, small(1)}, 4},
	} {
		p := round()
		if c.change != nil {
			c.change(p)
		}
		if got := Elapsed(Schedule(p, c.calls)).Seconds() * 1e3; math.Abs(got/c.want-1) > 0.04 {
			t.Errorf("%s: %.3f ms, want %g", c.name, got, c.want)
		}
	}
}

func TestPriorityTakesRoomAsBlocksEnd(t *testing.T) {
	for priority, want := range map[int]time.Duration{0: 11 * ms, -1: 4 * ms} {
		urgent := with(launch(2, 20, ms, 0), func(c *Call) { c.Stream.Priority, c.Gap = priority, 2500*time.Microsecond })
		if got := Schedule(round(), []Call{launch(1, 200, 10*ms, 0), urgent})[1].End.Round(ms); got != want {
			t.Errorf("priority %d: ends at %v, want %v", priority, got, want)
		}
	}
}

func TestGraphsBeatLaunches(t *testing.T) {
	p, kernels := card("h100"), slices.Repeat([]Call{launch(1, 1, 0, 0)}, 1000)
	for _, c := range []struct {
		calls []Call
		each  time.Duration
	}{{kernels, p.Calls.Launch}, {[]Call{{Kind: Replay, Nodes: kernels}}, p.Delays.GraphNode}} {
		if got := Elapsed(Schedule(p, c.calls)) / 1000; math.Abs(float64(got)/float64(c.each)-1) > 0.05 {
			t.Errorf("%v a kernel, want %v", got, c.each)
		}
	}
}

func TestFullStreamBlocksLaunches(t *testing.T) {
	times := Schedule(round(), append([]Call{launch(1, 1, time.Second, 0)}, slices.Repeat([]Call{launch(1, 1, 0, 0)}, backlogLimit)...))
	if a, b := times[backlogLimit-1].Returned, times[backlogLimit].Returned; a > time.Second || b < time.Second {
		t.Errorf("the last two launches return at %v and %v", a, b)
	}
}

func TestGateHoldsUntilReleased(t *testing.T) {
	c := New(round())
	gate := c.Issue(Call{Kind: Gate, Stream: Stream{ID: 1}, Held: true}, func(*Op) {})
	kernel := c.Issue(launch(1, 1, ms, 0), func(*Op) {})
	c.Issue(Call{Cost: 5 * ms}, func(*Op) {})
	for c.Step() {
	}
	if kernel.Done() || c.StreamDone(1) {
		t.Fatal("the kernel passed the gate")
	}
	c.Release(gate)
	for c.Step() {
	}
	if !c.StreamDone(1) || kernel.End.Round(ms) != 6*ms {
		t.Errorf("idle %v, kernel ended at %v", c.StreamDone(1), kernel.End)
	}
}

func TestRescale(t *testing.T) {
	h100, t4, full := card("h100"), card("t4"), Grid{Blocks: 1e5, Threads: 256}
	if got := Rescale(h100, h100, full, ms); got != ms {
		t.Errorf("on the same card: %v", got)
	}
	if got := Rescale(h100, t4, full, ms); got < 8*ms || got > 13*ms {
		t.Errorf("a full grid: %v, want between the ratios of arithmetic and of memory speed", got)
	}
	if got := Rescale(h100, t4, Grid{Blocks: 1, Threads: 32}, ms); got < ms || got > 3*ms/2 {
		t.Errorf("one warp: %v, want about the ratio of the clocks", got)
	}
}

func anyCall(kinds ...Kind) *rapid.Generator[Call] {
	return rapid.Custom(func(t *rapid.T) Call {
		s := rapid.IntRange(0, 5).Draw(t, "stream")
		return Call{
			Kind:     rapid.SampledFrom(kinds).Draw(t, "kind"),
			Stream:   Stream{ID: s, NonBlocking: s == 4, Priority: -s / 5},
			Event:    rapid.IntRange(0, 2).Draw(t, "event"),
			Bytes:    rapid.Int64Range(1, 1<<24).Draw(t, "bytes"),
			Pageable: rapid.IntRange(0, 4).Draw(t, "pageable") == 4,
			Grid:     Grid{Blocks: rapid.Int64Range(0, 9999).Draw(t, "blocks"), Threads: rapid.IntRange(1, 512).Draw(t, "threads")},
			Duration: time.Duration(rapid.IntRange(0, 1e6).Draw(t, "duration")),
			Load:     rapid.Float64Range(0, 1).Draw(t, "load"),
			Thread:   rapid.IntRange(0, 2).Draw(t, "thread"),
		}
	})
}

// Any program finishes on any card, keeps CUDA's ordering rules, and repeats.
func TestAnyProgramKeepsTheRules(t *testing.T) {
	var cards []*profile.Profile
	for _, name := range profile.Names() {
		cards = append(cards, card(name))
	}
	rapid.Check(t, func(t *rapid.T) {
		p := rapid.SampledFrom(cards).Draw(t, "card").Clone()
		p.Queues.CopyEngines = rapid.IntRange(0, 2).Draw(t, "engines")
		calls := rapid.SliceOfN(anyCall(Upload, Download, Launch, Launch, Memset, DeviceCopy, Record, Wait, Callback, Replay, SyncStream, SyncEvent, SyncDevice, Free), 10, 60).Draw(t, "calls")
		for i := range calls {
			if calls[i].Kind == Replay {
				calls[i].Nodes = rapid.SliceOfN(anyCall(Upload, Launch, Record, Wait), 0, 6).Draw(t, "nodes")
			}
		}
		times := Schedule(p, calls)
		if diff := cmp.Diff(times, Schedule(p, calls)); diff != "" {
			t.Fatal(diff)
		}
		for i, a := range times {
			if a.Returned <= a.Called || a.Ready < a.Called || a.Start < a.Ready || a.End < a.Start {
				t.Fatalf("call %d: %+v", i, a)
			}
			for j, b := range times {
				x, y := calls[i], calls[j]
				if a.Returned > b.Called || !x.Kind.queuesWork() {
					continue
				}
				legacy := x.Stream.ID == 0 && !y.Stream.NonBlocking || y.Stream.ID == 0 && !x.Stream.NonBlocking
				ordered := y.Kind == SyncDevice || y.Kind == Free ||
					y.Kind.queuesWork() && (x.Stream.ID == y.Stream.ID || legacy) || y.Kind == SyncStream && x.Stream.ID == y.Stream.ID
				if ordered && b.Start < a.End {
					t.Fatalf("call %d starts before call %d ends: %+v, %+v", j, i, b, a)
				}
				pinned := !x.Pageable && !y.Pageable
				if pinned && a.Engine > Compute && a.Engine == b.Engine && a.Start < b.End && b.Start < a.End {
					t.Fatalf("calls %d and %d share an engine: %+v, %+v", i, j, a, b)
				}
			}
		}
	})
}

func BenchmarkSchedule(b *testing.B) {
	p := card("h100")
	for _, chunks := range []int{333, 3333, 33333} {
		calls := pipeline(int64(chunks)<<22, time.Duration(chunks)*ms/10, chunks, false)
		b.Run(fmt.Sprint(len(calls)), func(b *testing.B) {
			for b.Loop() {
				Schedule(p, calls)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(calls)), "ns/call")
		})
	}
}
