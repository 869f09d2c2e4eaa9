// Package logtest makes logs for tests, without a device.
package logtest

import (
	"math/rand/v2"
	"time"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

// Random returns a normalized log of n calls of every kind, on a few streams, events
// and small buffers. Call i is on line i+1. The operations' times mean nothing.
func Random(seed uint64, n int) *record.Log {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	l := &record.Log{Device: record.Device{Name: "random", Major: 9, CopyEngines: g.IntN(3)}, Goroutine: 1}
	for id := range 2 + g.IntN(5) {
		l.Streams = append(l.Streams, record.Stream{ID: id, NonBlocking: id > 0 && g.IntN(3) == 0})
	}
	// Programs differ in how much they synchronise, so that some have no race.
	kinds := []record.CallKind{record.Issue, record.Issue, record.Issue, record.Replay, record.Work, record.Other, record.Poll}
	for range g.IntN(4) {
		kinds = append(kinds, record.RecordEvent, record.RecordEvent, record.WaitEvent, record.WaitEvent, record.WaitEvent)
	}
	for range g.IntN(3) {
		kinds = append(kinds, record.SyncStream, record.SyncEvent, []record.CallKind{record.SyncDevice, record.Free}[g.IntN(2)])
	}
	goroutines := 1 + g.Int64N(3)
	for i := range n {
		start := time.Duration(i) * 100 * time.Microsecond
		c := record.Call{
			Kind: kinds[g.IntN(len(kinds))], Goroutine: 1 + g.Int64N(goroutines), Site: callsite.Site{Cell: 1, Line: i + 1},
			Start: start, End: start + 1 + time.Duration(g.Int64N(int64(99*time.Microsecond))),
			Stream: g.IntN(len(l.Streams)), Event: 1 + g.IntN(3),
		}
		switch c.Kind {
		case record.Issue:
			o := g.op(i, &c)
			c.Blocks = o.Transfer() && g.IntN(5) == 0
			l.Ops = append(l.Ops, o)
		case record.Replay:
			for node := range g.IntN(5) {
				o := g.op(i, &c)
				for p := range node {
					if g.IntN(2) == 0 {
						o.After = append(o.After, p)
					}
				}
				l.Ops = append(l.Ops, o)
			}
		case record.Work:
			c.Memory = []record.Access{g.access(record.Host, g.IntN(2) == 0)}
		}
		l.Calls = append(l.Calls, c)
	}
	l.Normalize()
	return l
}

type generator struct{ *rand.Rand }

func (g generator) op(call int, c *record.Call) record.Op {
	o := record.Op{Kind: record.OpKind(g.IntN(int(record.Memset) + 1)), Call: call, Stream: c.Stream}
	o.Start = c.Start + time.Duration(g.Int64N(int64(time.Millisecond)))
	o.End = o.Start + time.Duration(g.Int64N(int64(time.Millisecond)))
	device := func(write bool) record.Access { return g.access(1+g.Uint64N(3), write) }
	switch o.Kind {
	case record.Kernel:
		o.Name, o.Grid, o.Block = "k", [3]int{1 + g.IntN(1000), 1, 1}, [3]int{1 + g.IntN(1024), 1, 1}
		for range g.IntN(3) {
			o.Memory = append(o.Memory, device(g.IntN(2) == 0))
		}
	case record.Upload:
		o.Memory = []record.Access{g.access(record.Host, false), device(true)}
	case record.Download:
		o.Memory = []record.Access{device(false), g.access(record.Host, true)}
	case record.DeviceCopy:
		o.Memory = []record.Access{device(false), device(true)}
	case record.Memset:
		o.Memory = []record.Access{device(true)}
	}
	if o.Kind != record.Kernel {
		o.Bytes = 1 << g.IntN(26)
		o.Pageable = o.Transfer() && c.Kind == record.Issue && g.IntN(6) == 0
	}
	return o
}

func (g generator) access(buffer uint64, write bool) record.Access {
	a := record.Access{Buffer: buffer, Offset: g.Uint64N(32), Bytes: g.Uint64N(12), Write: write}
	if g.IntN(4) == 0 {
		a.Bytes, a.Rows = 1+g.Uint64N(3), 1+g.Uint64N(4)
		a.Pitch = a.Bytes + g.Uint64N(5)
	}
	return a
}
