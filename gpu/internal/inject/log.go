package inject

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

const (
	// callCost is what recording adds to a call, as measured on an H100.
	callCost = 1300 * time.Nanosecond
	// longest bounds a log's times, and mostRecords its calls and operations, as a stored trace does.
	longest     = 30 * 24 * time.Hour
	mostRecords = 4_000_000
)

// A builder makes the log of a process's use of one card.
type builder struct {
	*process
	*handles
	log       *record.Log
	busID     string
	origin    uint64
	sites     *sites
	functions map[uint64]function
	kernels   map[uint64]kernel
	memory    memory

	waiting  map[uint64][]*work // by correlation
	ourIDs   map[uint64]int     // of streams, by CUPTI's
	lastEnd  map[int]time.Duration
	unseen   string // why the order of the work is not fully known
	guessing bool   // some host function's time is not known
}

// runs returns one for each card that was given work.
func (p *process) runs(s *sites) (runs []Run) {
	cards := map[string]*card{}
	for _, c := range p.cards {
		cards[c.busID] = c
	}
	for _, busID := range slices.Sorted(maps.Keys(cards)) {
		b := builder{
			process: p, handles: newHandles(), busID: busID, sites: s, functions: p.functions(), kernels: map[uint64]kernel{},
			log:     &record.Log{Device: cards[busID].Device, Method: "CUPTI", Language: p.language(), Dropped: int(p.dropped % mostBytes)},
			waiting: map[uint64][]*work{}, ourIDs: map[uint64]int{}, lastEnd: map[int]time.Duration{},
		}
		if b.build(); len(b.log.Ops) > 0 {
			runs = append(runs, Run{b.log, int(p.process), cards[busID].ordinal, busID})
		}
	}
	return runs
}

func (b *builder) ours(context uint64) bool {
	c := b.cards[context]
	return c == nil || c.busID == b.busID
}

func (b *builder) since(t uint64) time.Duration {
	return time.Duration(min(max(t, b.origin)-b.origin, uint64(longest)))
}

func (b *builder) build() {
	if len(b.calls) == 0 {
		return
	}
	l := b.log
	b.origin = slices.MinFunc(b.calls, func(x, y call) int { return cmp.Compare(x.start, y.start) }).start
	for i := range b.works {
		if w := &b.works[i]; b.ours(w.context) {
			b.waiting[w.correlation] = append(b.waiting[w.correlation], w)
		} else {
			b.unseen = "The process also used another card"
		}
	}
	for i := range b.calls {
		if len(l.Calls)+len(l.Ops) > mostRecords {
			b.full, b.waiting = b.calls[i].start, nil
			break
		}
		b.addCall(&b.calls[i])
	}
	b.addStrays()
	b.finish()
}

// queues gives the kind of operation that a function queues, by the start of its name.
var queues = []struct {
	prefix string
	kind   record.OpKind
}{
	{"cuLaunchHostFunc", record.Callback}, {"cuStreamAddCallback", record.Callback},
	{"cuLaunch", record.Kernel}, {"cuMemcpy", record.DeviceCopy}, {"cuMemset", record.Memset},
}

func (b *builder) addCall(from *call) {
	c := record.Call{
		Name: b.functions[from.name].name, Goroutine: int64(from.thread), Site: b.sites.of(from.stack),
		Start: b.since(from.start), End: b.since(from.end),
	}
	if tellsError[c.Name] {
		return
	}
	if launch, ok := strings.CutPrefix(c.Name, "cuLaunchKernel"); ok { // only the driver's half is followed
		c.Name = "cudaLaunchKernel" + launch
	}
	var ops []record.Op
	for i := range from.steps {
		s := &from.steps[i]
		ops = append(ops, b.play(&c, s, from)...)
	}
	switch {
	case !b.ours(from.context):
		return
	case b.inCapture(&c):
		c.Kind, c.Blocks, ops = record.Other, false, nil
	case c.Name == "cudaDeviceSynchronize" && from.result == 0, c.Name == "cudaDeviceReset": // by a function that this CUPTI may not know
		c.Kind = record.SyncDevice
	}
	l := b.log
	if n := len(l.Calls) - 1; c.Kind == record.Poll && n >= 0 && l.Calls[n].Kind == c.Kind && l.Calls[n].Goroutine == c.Goroutine {
		l.Calls[n].End = c.End
		return
	}
	for _, o := range ops {
		// The device's clock is aligned with the host's only to some microseconds.
		early := max(c.Start-o.Start, 0)
		o.Call, o.Start, o.End = len(l.Calls), o.Start+early, o.End+early
		l.Ops, b.lastEnd[o.Stream] = append(l.Ops, o), max(b.lastEnd[o.Stream], o.End)
	}
	l.Calls = append(l.Calls, c)
}

// play applies a step to its call and to the process's state, and returns the operations that it queued.
func (b *builder) play(c *record.Call, s *step, from *call) []record.Op {
	f := b.functions[s.name]
	on := func(kind record.CallKind) { c.Kind, c.Stream = kind, b.stream(s.stream, from.thread, f) }
	switch f.name {
	case "cuMemAlloc", "cuMemAllocManaged", "cuMemAllocAsync", "cuMemAllocFromPoolAsync", "cuMemAllocPitch", "cuMemMap":
		b.memory.add(s.to, s.bytes, false)
	case "cuMemAllocHost", "cuMemHostAlloc", "cuMemHostRegister":
		b.memory.add(s.to, s.bytes, true)
	case "cuMemFree", "cuMemFreeHost":
		if b.memory.remove(s.to); s.to != 0 {
			c.Kind = record.Free
		}
	case "cuMemFreeAsync", "cuMemUnmap", "cuMemHostUnregister":
		b.memory.remove(s.to)
	case "cuStreamCreate", "cuStreamCreateWithPriority":
		b.newStream(streamKey{handle: s.to}, s.flags, s.priority)
	case "cuEventCreate":
		delete(b.events, s.to)
	case "cuStreamBeginCapture", "cuStreamBeginCaptureToGraph":
		on(record.Other)
		b.capturing[c.Stream] = c.Stream
	case "cuStreamEndCapture":
		on(record.Other)
		b.endCapture(c.Stream)
	case "cuEventRecord", "cuEventRecordWithFlags":
		on(record.RecordEvent)
		c.Event = b.event(s.event)
	case "cuStreamWaitEvent":
		on(record.WaitEvent)
		c.Event = b.event(s.event)
	case "cuStreamSynchronize", "cuStreamQuery":
		on(record.SyncStream)
	case "cuEventSynchronize", "cuEventQuery":
		c.Kind, c.Event = record.SyncEvent, b.event(s.event)
	case "cuCtxSynchronize":
		c.Kind = record.SyncDevice
	case "cuStreamWaitValue32", "cuStreamWaitValue64", "cuStreamBatchMemOp", "cuWaitExternalSemaphoresAsync", "cuCtxWaitEvent", "cuIpcOpenEventHandle":
		b.unseen = "What " + f.name + " orders is not recorded"
	case "cuGraphLaunch":
		on(record.Replay)
		return b.replayed(b.claim(s, from), c.Stream)
	}
	if driver.Code(from.result) == driver.NotReady {
		c.Kind = record.Poll
	}
	for _, q := range queues {
		if strings.HasPrefix(f.name, q.prefix) {
			on(record.Issue)
			ops := b.issued(q.kind, s, b.claim(s, from), c)
			c.Blocks = len(ops) > 0 && ops[0].Transfer() && !strings.Contains(c.Name, "Async")
			return ops
		}
	}
	return nil
}

// finish adds the ranges, cuts off what has no times, and says what a reader should know.
func (b *builder) finish() {
	l := b.log
	timed := slices.DeleteFunc(l.Timed(), func(op int) bool { return l.Ops[op].Kind == record.Callback })
	lost := len(l.Timed()) < len(l.Ops)
	switch {
	case b.full != 0:
		addNote(l, "The records filled their room, so the trace ends early; trace a shorter run to see all.")
	case b.flushed == 0:
		addNote(l, "The process was killed, left by _exit or was still running, so its last GPU work may be missing.")
	case lost:
		addNote(l, "Some work left no times, as when a kernel faults or the program ends without waiting.")
	}
	if lost && len(timed) > 0 {
		b.cutAfter(timed[len(timed)-1])
	}
	if b.unseen != "" {
		addNote(l, "%s, so races are not judged.", b.unseen)
	}
	if b.guessing {
		addNote(l, "Host functions are shown where they could start, with no length.")
	}
	for i := range l.Ops {
		o := &l.Ops[i]
		if o.Unsure = o.Unsure || b.unseen != ""; o.Untimed {
			l.Dropped++
		}
	}
	b.addRanges()
	l.Streams, l.Cost = b.streams, callCost*time.Duration(len(l.Calls))
	if len(l.Calls) > 0 {
		l.Goroutine = l.Calls[0].Goroutine
	}
	l.Normalize()
	if l.Returned = l.Elapsed; l.Language == record.PyTorch {
		markWarmUps(l)
	}
	if l.Language == record.CUDA && !slices.ContainsFunc(l.Calls, func(c record.Call) bool { return c.Site.Line != 0 }) {
		addNote(l, "The program has no debugging information, so findings name no lines; nvcc adds it with -g.")
	}
}

// markWarmUps takes the time before each kernel's first launch to be its operator's, which loads a library then.
func markWarmUps(l *record.Log) {
	launched, from := map[string]bool{}, 0
	for i := range l.Ops {
		o := &l.Ops[i]
		for ; from <= o.Call; from++ {
			l.Calls[from].Inside = o.Kind == record.Kernel && !launched[o.Name]
		}
		launched[o.Name] = true
	}
}

// cutAfter drops the first operation after one, and all that follows.
func (b *builder) cutAfter(op int) {
	if l := b.log; op+1 < len(l.Ops) && l.Ops[op+1].Call > l.Ops[op].Call {
		l.Calls, l.Ops = l.Calls[:l.Ops[op+1].Call], l.Ops[:op+1]
	}
}

func (b *builder) addRanges() {
	l := b.log
	type key struct{ id, thread uint64 }
	open := map[key][]int{}
	var end time.Duration
	for i := range l.Calls {
		end = max(end, l.Calls[i].End)
	}
	for _, m := range b.marks {
		k, at := key{id: m.id}, min(b.since(m.time), end)
		if m.id == 0 {
			k.thread = m.thread
		}
		if n := len(open[k]) - 1; m.opens != 0 {
			open[k] = append(open[k], len(l.Ranges))
			l.Ranges = append(l.Ranges, record.Range{Name: cmp.Or(m.text, "range"), Goroutine: int64(m.thread), Site: b.sites.of(m.stack), Start: at, End: end})
		} else if n >= 0 {
			l.Ranges[open[k][n]].End, open[k] = at, open[k][:n]
		}
	}
	l.Ranges = slices.DeleteFunc(l.Ranges, func(r record.Range) bool { return r.End <= r.Start })
	l.Ranges = l.Ranges[:min(len(l.Ranges), mostRecords/8)]
}
