package inject

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/gpunb/gpunb/gpu/internal/record"
)

// CUPTI's numbers for kinds of activity, and of memory.
const (
	fillWork   = 2
	kernelWork = 10

	pageableMemory = 1
	pinnedMemory   = 2
)

func triple(packed uint64, most int) [3]int {
	return [3]int{min(int(uint32(packed)), most), min(int(uint16(packed>>32)), most), min(int(packed>>48), most)}
}

func isHost(memory uint64) bool { return memory == pageableMemory || memory == pinnedMemory }

func (b *builder) kernel(name uint64) kernel {
	k, ok := b.kernels[name]
	if !ok {
		k = parseKernel(b.names[name])
		b.kernels[name] = k
	}
	return k
}

// claim returns the work that a step queued, by start.
func (b *builder) claim(s *step, from *call) []*work {
	works := b.waiting[s.correlation]
	if delete(b.waiting, s.correlation); works == nil {
		works = b.waiting[from.correlation]
		delete(b.waiting, from.correlation)
	}
	slices.SortStableFunc(works, func(x, y *work) int { return cmp.Compare(x.start, y.start) })
	return works
}

// op returns all that the device's record tells.
func (b *builder) op(w *work, stream int) record.Op {
	o := record.Op{Kind: record.DeviceCopy, Stream: stream, Unsure: true, Bytes: int64(w.bytes % mostBytes)}
	if o.Untimed = w.start == 0 || w.end < w.start; !o.Untimed {
		o.Start, o.End = b.since(w.start), b.since(w.end)
	}
	switch {
	case w.kind == kernelWork:
		o.Kind, o.Name, o.Grid, o.Block = record.Kernel, b.kernel(w.name).name, triple(w.grid, math.MaxInt32), triple(w.block, 1024)
		o.Shared, o.Registers = int(w.shared%math.MaxInt32), int(uint16(w.registers))
	case w.kind == fillWork:
		o.Kind = record.Memset
	case isHost(w.from) && !isHost(w.to):
		o.Kind, o.Pageable = record.Upload, w.from == pageableMemory
	case isHost(w.to) && !isHost(w.from):
		o.Kind, o.Pageable = record.Download, w.to == pageableMemory
	}
	return o
}

// issued returns the operations of a step that queues work of some kind.
func (b *builder) issued(kind record.OpKind, s *step, works []*work, c *record.Call) (ops []record.Op) {
	switch {
	case kind == record.Callback:
		b.guessing = true
		at := max(c.End, b.lastEnd[c.Stream])
		return []record.Op{{Kind: kind, Stream: c.Stream, Unsure: true, Start: at, End: at}}
	case len(works) == 0 && kind == record.Kernel:
		return []record.Op{{Kind: kind, Name: b.kernel(s.kernel).name, Stream: c.Stream, Unsure: true, Untimed: true}}
	case len(works) == 0:
		return b.untimed(kind, s, c.Stream)
	case s.to == 0 && s.stream == 0 && s.kernel == 0: // its arguments are not known
		c.Stream = b.streamOf(works[0])
	}
	b.ourIDs[works[0].stream] = c.Stream
	o := b.op(works[0], c.Stream)
	for _, w := range works[1:] { // the driver did it in pieces
		piece := b.op(w, c.Stream)
		o.End, o.Bytes = max(o.End, piece.End), (o.Bytes+piece.Bytes)%mostBytes
	}
	if o.Kind == record.Kernel {
		o.Memory = b.memory.given(s.values, b.kernel(s.kernel))
	} else {
		b.place(&o, s, isHost(works[0].from), isHost(works[0].to))
	}
	return []record.Op{o}
}

// untimed returns a copy or a memset of which the device left no record, as it leaves none of one that isn't its work.
func (b *builder) untimed(kind record.OpKind, s *step, stream int) []record.Op {
	host := func(address uint64) bool {
		a, known := b.memory.rest(address)
		return !known || a.Buffer == record.Host
	}
	if kind == record.Memset && b.flushed != 0 || kind == record.DeviceCopy && (s.bytes == 0 || host(s.from) && host(s.to)) {
		return nil
	}
	o := record.Op{Kind: kind, Stream: stream, Unsure: true, Untimed: true, Bytes: int64(s.bytes * max(s.rows, 1) % mostBytes)}
	if kind == record.DeviceCopy && host(s.from) {
		o.Kind = record.Upload
	} else if kind == record.DeviceCopy && host(s.to) {
		o.Kind = record.Download
	}
	return []record.Op{o}
}

// place gives a copy or a memset its memory, if the step has the addresses.
func (b *builder) place(o *record.Op, s *step, fromHost, toHost bool) {
	if s.to == 0 || s.from == 0 && o.Kind != record.Memset {
		return
	}
	to := b.memory.side(s.to, s.toPitch, s.rows, o.Bytes, toHost)
	if to.Write, o.Unsure = true, false; o.Kind != record.Memset {
		o.Memory = []record.Access{b.memory.side(s.from, s.fromPitch, s.rows, o.Bytes, fromHost)}
	}
	o.Memory = append(o.Memory, to)
}

// replayed returns a graph's operations. Its edges are not recorded, so each node is taken to follow the last to end before it.
func (b *builder) replayed(works []*work, stream int) (ops []record.Op) {
	var byEnd []int
	for _, w := range works {
		o := b.op(w, stream)
		if n := sort.Search(len(byEnd), func(i int) bool { return ops[byEnd[i]].End > o.Start }); n > 0 {
			o.After = []int{byEnd[n-1]}
		}
		byEnd = slices.Insert(byEnd, sort.Search(len(byEnd), func(i int) bool { return ops[byEnd[i]].End > o.End }), len(ops))
		ops = append(ops, o)
	}
	return ops
}

// streamOf returns the stream of work that was issued in some unknown way.
func (b *builder) streamOf(w *work) int {
	if _, ok := b.ourIDs[w.stream]; !ok {
		b.ourIDs[w.stream], b.unseen = b.newStream(streamKey{}, nonBlocking, 0), "Some work came from calls that are not recorded"
	}
	return b.ourIDs[w.stream]
}

// addStrays adds the work that no call has claimed.
func (b *builder) addStrays() {
	for _, correlation := range slices.Sorted(maps.Keys(b.waiting)) {
		for _, w := range b.waiting[correlation] {
			if o := b.op(w, 0); !o.Untimed && b.full == 0 {
				o.Call, o.Stream = record.None, b.streamOf(w)
				b.log.Ops = append(b.log.Ops, o)
			}
		}
	}
}
