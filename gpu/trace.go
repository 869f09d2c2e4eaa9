package gpu

import (
	"bytes"
	"maps"
	"runtime"
	"slices"
	"time"

	"github.com/petermattis/goid"

	"github.com/gpunb/gpunb/gpu/hook/background"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/modelled"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace"
)

// Trace calls f, and returns a record of every GPU call that any goroutine made
// meanwhile and of what the current device did. It waits for the device before and after.
//
// On a card the device's times come from CUPTI. Where that is missing or fails they come from
// events around each operation, which costs more and is less exact.
func Trace(f func()) *trace.Trace {
	defer background.Hold()()
	d := Current()
	d.measuring.Add(1)
	defer d.measuring.Add(-1)
	d.sync("Trace", true)
	if !d.Simulated() {
		// The back end warms this thread up.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
	}
	rec := d.startRecording()
	stopped := false
	defer func() {
		if !stopped { // the panic that is under way says more than any error here
			_ = d.stopRecording(rec)
		}
	}()
	from, others := rec.mark(), d.others()
	start := d.drv.Now()
	f()
	returned := d.drv.Now()
	d.sync("Trace", rec.nested())
	end := d.drv.Now()
	stopped = true
	d.check("Trace", d.stopRecording(rec))
	l := rec.log(d, from, start, end)
	l.Goroutine, l.Returned = goid.Get(), returned-start
	others.leftOut("Trace", len(l.Ops) > 0)
	l.Device.Link = d.measuredLink(l)
	l = d.withProcesses(l, rec, from)
	l.Quote()
	modelled.Gave(d.Simulated(), 1+len(l.Ops)+len(l.Calls))
	return trace.New(l)
}

// startRecording returns the device's recorder. Traces that overlap share one.
func (d *Device) startRecording() *recorder {
	d.tracing.Lock()
	defer d.tracing.Unlock()
	d.refuseWhileCounting("Trace")
	rec := d.recorder.Load()
	if rec == nil {
		if !d.Simulated() {
			quietHeap()
		}
		rec = newRecorder(d)
		d.check("Trace", d.drv.StartTrace())
		d.recorder.Store(rec)
	}
	rec.users.Add(1)
	return rec
}

// quietHeap keeps Go's memory management out of a short trace. A collection now puts
// the next one off, and leaves free pages that have been touched: on a virtual
// machine, the first touch of a page can take a millisecond.
func quietHeap() {
	ballast := make([][]byte, 256)
	for i := range ballast {
		ballast[i] = bytes.Repeat([]byte{1}, 16<<10)
	}
	runtime.KeepAlive(ballast)
	runtime.GC()
}

func (d *Device) stopRecording(rec *recorder) error {
	d.tracing.Lock()
	defer d.tracing.Unlock()
	last := rec.users.Add(-1) == 0
	if last {
		d.recorder.Store(nil)
	}
	d.calls.RLock()
	defer d.calls.RUnlock()
	if d.closed.Load() {
		return nil
	}
	recording, err := d.drv.StopTrace()
	if err != nil {
		return err
	}
	rec.merge(recording)
	if !last {
		return d.drv.StartTrace()
	}
	return nil
}

// log assembles what was recorded after a mark, with times counted from start.
func (r *recorder) log(d *Device, from mark, start, end time.Duration) *record.Log {
	r.mu.Lock()
	defer r.mu.Unlock()
	l := &record.Log{
		Device: record.Device{
			Name: d.props.Name, Simulated: d.props.Simulated, CopyEngines: d.props.CopyEngines, Major: d.props.Major, Minor: d.props.Minor,
			Multiprocessors: d.props.Multiprocessors, ThreadsPerSM: d.props.MaxThreadsPerMultiprocessor, LinkRate: r.how.LinkRate,
		},
		Elapsed: end - start,
		Dropped: r.dropped - from.dropped,
		Method:  map[string]string{"cupti": "CUPTI", "events": "events", "simulated": "model"}[r.how.Method],

		EmptySpan: r.how.EmptySpan,
	}
	if r.how.Problem != "" {
		l.Note = "Without CUPTI: " + r.how.Problem + "."
	}
	if p, ok := d.drv.(interface{ ProfileJSON() []byte }); ok {
		l.Device.Profile = p.ProfileJSON()
	}
	since := func(t time.Duration) time.Duration { return min(max(t-start, 0), l.Elapsed) }
	streams := map[int]record.Stream{}
	for i := from.entries; i < r.entries.len(); i++ {
		e := r.entries.at(i)
		if e.call.Name == "Trace" && i == r.entries.len()-1 {
			break // the wait that ends this trace, which only an outer one shows
		}
		if e.s != nil {
			streams[e.s.id] = record.Stream{ID: e.s.id, NonBlocking: e.s.nonBlocking, Priority: e.s.priority}
		}
		call := e.call
		call.Start, call.End = since(call.Start), since(call.End)
		l.Calls = append(l.Calls, call)
		ops := e.timed(r.activities[e.tag])
		if !d.Simulated() {
			l.Cost += noteCost + r.how.CallCost*time.Duration(len(ops))
		}
		for _, op := range ops {
			op.Call, op.Stream = len(l.Calls)-1, call.Stream
			// The device's clock is aligned with the host's only to some microseconds. A span that
			// therefore ends after the trace, or starts before its call, moves and keeps its length.
			if !op.Untimed {
				shift := max(min(end-op.End, 0), e.call.Start-op.Start)
				op.Start, op.End = op.Start+shift, op.End+shift
			}
			op.Start, op.End = since(op.Start), since(op.End)
			if op.Untimed {
				op.Start, op.End = call.End, call.End
				l.Dropped++
			}
			if at, ok := r.changed[int(e.tag)]; ok {
				op.Changed = max(since(at+r.origin), 1)
			}
			l.Ops = append(l.Ops, op)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(streams)) {
		l.Streams = append(l.Streams, streams[id])
	}
	for _, named := range r.ranges[from.ranges:] {
		named.Start, named.End = since(named.Start), since(named.End)
		l.Ranges = append(l.Ranges, named)
	}
	return l
}

// timed returns the entry's operations with the times of their activities.
func (e *entry) timed(activities []driver.Activity) []record.Op {
	ops, nodes := e.operations(), e.owners
	for i := range ops {
		if ops[i].Untimed = true; e.owners == nil {
			nodes = append(nodes, i)
		}
	}
	cover := func(op *record.Op, a driver.Activity) {
		if op.Untimed {
			op.Start, op.End, op.Untimed = a.Start, a.End, false
		}
		op.Start, op.End = min(op.Start, a.Start), max(op.End, a.End)
		if len(activities) == len(ops) {
			op.Scattered, op.Apart = a.Scatter.Times, a.Scatter.Apart
			if a.Touched != nil {
				op.Touched = touched(op.Memory, a.Touched)
			}
		}
	}
	byNode := len(activities) == len(nodes) && !slices.ContainsFunc(activities, func(a driver.Activity) bool { return a.Node < 1 || a.Node > len(nodes) })
	if len(ops) > 1 && !byNode && len(activities) > 0 {
		// The nodes cannot be told apart, so the replay is shown as one piece of work.
		whole := record.Op{Kind: record.Kernel, Name: "graph", Untimed: true}
		for _, op := range ops {
			whole.Memory = append(whole.Memory, op.Memory...)
		}
		ops = []record.Op{whole}
	}
	for _, a := range activities {
		switch {
		case byNode:
			cover(&ops[nodes[a.Node-1]], a)
		case len(ops) == 1:
			cover(&ops[0], a)
		}
	}
	return ops
}

// touched places what a kernel did in the memory of its arguments.
func touched(arguments []record.Access, touches []driver.Touch) []record.Access {
	arguments = slices.DeleteFunc(slices.Clone(arguments), func(a record.Access) bool { return a.Bytes == 0 })
	accesses := make([]record.Access, len(touches))
	for i, t := range touches {
		in := &arguments[t.Buffer]
		accesses[i] = record.Access{Buffer: in.Buffer, Offset: in.Offset + uint64(t.Offset), Bytes: t.Bytes, Write: t.Write, Atomic: t.Atomic, Rough: t.Rough}
		if t.Rows > 1 {
			accesses[i].Rows, accesses[i].Pitch = t.Rows, t.Pitch
		}
	}
	return accesses
}
