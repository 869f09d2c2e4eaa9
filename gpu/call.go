package gpu

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/petermattis/goid"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

// A guard keeps an object from being released while a call is handing it to the device.
type guard struct{ state atomic.Int64 } // twice the users, plus 1 once retired

func (g *guard) enter() bool {
	if g.state.Add(2)&1 != 0 {
		g.leave()
		return false
	}
	return true
}

func (g *guard) leave() { g.state.Add(-2) }

func (g *guard) retired() bool { return g.state.Load()&1 != 0 }

// retire refuses new users and waits for the present ones. It reports whether this was the first time.
func (g *guard) retire() bool {
	if g.state.Or(1)&1 != 0 {
		return false
	}
	for spins := 0; g.state.Load() > 1; spins++ {
		if runtime.Gosched(); spins > 100 {
			time.Sleep(100 * time.Microsecond)
		}
	}
	return true
}

// A call is one use of the API, from its checks to its record in a trace. It lives
// on the caller's stack:
//
//	var c call
//	defer c.end()
//	c.begin(d, "Name")
type call struct {
	d      *Device
	op     string
	object string   // what op acts on, for errors
	copied string   // the type of a copy's elements, for advice
	s      *stream  // the stream, if the call names one
	graph  *capture // the capture that s is part of
	rec    *recorder
	start  time.Duration // set only while tracing

	// Of a product, or of a graph with some:
	flops     float64
	moreNodes int // than one, that cuBLAS has added to the capture

	owner *Stream // keeps s from being collected
	held  [8]*guard
	nheld int
	more  []*guard
	// The memory that the call touches, only while tracing or capturing.
	few  [4]use
	nuse int
	rest []use // all of them, once there are more than few holds
}

func (c *call) use(u use) {
	if c.nuse++; c.nuse <= len(c.few) {
		c.few[c.nuse-1] = u
		return
	}
	if c.rest == nil {
		c.rest = append(c.rest, c.few[:]...)
	}
	c.rest = append(c.rest, u)
}

func (c *call) uses() []use {
	if c.rest != nil {
		return c.rest
	}
	return c.few[:c.nuse]
}

func (c *call) begin(d *Device, op string) {
	c.op = op
	if d.callbacks.inside() {
		panic(newError(op, driver.NotPermitted, "a stream's callback cannot call the GPU; send on a channel, and make the call from another goroutine"))
	}
	d.calls.RLock()
	c.d = d
	if d.closed.Load() {
		c.fail(driver.InvalidHandle, "%s is closed; make the object again on the current device", d.name)
	}
	if first := d.fault.Load(); first != nil {
		e := *first
		e.Op, e.Message = op, "the card failed earlier, in "+first.Op+": "+first.Message
		panic(&e)
	}
	if c.rec = d.recorder.Load(); c.rec != nil {
		c.start = d.drv.Now()
	}
}

// beginOn starts a call that names a stream.
func (c *call) beginOn(s *Stream, op string) {
	if s == nil || s.core == nil {
		panic(invalid(op, "the stream is nil; make one with gpu.NewStream, or use gpu.DefaultStream()"))
	}
	if s.core.id != 0 && s.core.d.closed.Load() {
		panic(newError(op, driver.InvalidHandle, "%s is closed: %s", s.core.d.name, s.core.object().belongs(s.core.d)))
	}
	c.begin(s.core.d, op)
	c.s, c.owner = s.core, s
	if !c.hold(&c.s.guard) {
		c.fail(driver.InvalidHandle, "%v is closed", c.s)
	}
	c.graph = c.s.capture.Load()
	if c.s.id == 0 && c.d.blockingCaptures.Load() > 0 {
		c.fail(driver.CaptureImplicit, "the default stream cannot be used during a capture, since it would wait for the capturing stream; use that stream")
	}
}

func (c *call) end() {
	for _, g := range c.held[:c.nheld] {
		g.leave()
	}
	for _, g := range c.more {
		g.leave()
	}
	runtime.KeepAlive(c.owner)
	if c.d != nil {
		c.d.calls.RUnlock()
	}
}

// hold keeps g's object until the call ends. It reports false if the object is gone.
func (c *call) hold(g *guard) bool {
	switch {
	case !g.enter():
		return false
	case c.nheld < len(c.held):
		c.held[c.nheld] = g
		c.nheld++
	default:
		c.more = append(c.more, g)
	}
	return true
}

func (c *call) what() string {
	if c.object == "" {
		return c.op
	}
	return c.op + " " + c.object
}

func (c *call) fail(code driver.Code, format string, args ...any) {
	panic(newError(c.what(), code, format, args...))
}

func (c *call) invalid(format string, args ...any) { c.fail(driver.InvalidValue, format, args...) }

func (c *call) check(err error) {
	if err != nil {
		c.d.check(c.what(), err)
	}
}

// refuseDuringCapture fails a call that waits for every stream.
func (c *call) refuseDuringCapture() {
	if c.d.captures.Load() > 0 {
		c.fail(driver.CaptureUnsupported, "this waits for the whole device, which cannot be done while a graph is being captured; move it out of Capture")
	}
}

// refuseCapturing fails a call that a graph cannot hold.
func (c *call) refuseCapturing() {
	if c.graph != nil {
		c.fail(driver.CaptureUnsupported, "%v is being captured, and a graph holds only launches, memsets, events and copies of pinned or device memory; move this out of Capture", c.s)
	}
}

// waits comes before anything that may wait for the device. The stream is the one
// that will be idle afterwards, or record.AllStreams or record.NoStream.
func (c *call) waits(stream int) {
	c.polls()
	if c.rec != nil {
		c.rec.watch.Sync(c.start-c.rec.origin, stream)
	}
}

// polls comes before a query, which the caller may repeat until the device is done.
func (c *call) polls() {
	c.d.gates.open()
	if c.d.earlier.left.Load() {
		c.d.earlier.waits.Add(1)
	}
	if w := c.d.watcher.Load(); w != nil {
		w.blocked.Store(true)
	}
}

func (c *call) reportLate() {
	if c.d.late.Load() != nil {
		if e := c.d.late.Swap(nil); e != nil {
			panic(e)
		}
	}
}

// observed reports whether the call must describe its work, for a trace or a graph.
func (c *call) observed() bool { return c.rec != nil || c.graph != nil }

// issue comes just before work is handed to the device, and returns the work's tag.
func (c *call) issue(bytes int64) driver.Tag {
	if c.graph != nil {
		return 0
	}
	if c.d.earlier.left.Load() {
		c.d.earlier.issued.Add(1)
		if c.s.id != 0 || c.nheld == 1 { // otherwise claim has named a buffer
			c.d.strayed(c.s.object(), c.s.id != 0)
		}
	}
	c.noteStray()
	if w := c.d.watcher.Load(); w != nil {
		w.issued(c.owner, bytes, c.flops)
	}
	if c.rec == nil {
		return 0
	}
	return c.rec.issue(c.start, c.s.id, c.uses())
}

// issued records the work of an observed call.
func (c *call) issued(tag driver.Tag, op record.Op, blocks bool) {
	op.Stream, op.Element = c.s.id, c.copied
	op.Memory = make([]record.Access, len(c.uses()))
	for i := range op.Memory {
		u := &c.uses()[i]
		op.Memory[i] = u.Access
		op.Memory[i].Symbol = op.Kind != record.Kernel && u.alloc != nil && u.alloc.module != nil
	}
	if c.graph != nil {
		op.Site = callsite.Here()
		c.graph.add(c, op)
		c.note(record.Call{})
		return
	}
	c.rec.add(c.stamp(record.Call{Kind: record.Issue, Blocks: blocks}), c.s, tag, []record.Op{op}, nil)
}

// note records a call that gave the device no work, if a trace is running.
func (c *call) note(r record.Call) {
	if c.rec == nil {
		return
	}
	if c.graph != nil {
		r.Kind = record.Other
	}
	c.rec.add(c.stamp(r), c.s, 0, nil, nil)
}

func (c *call) stamp(r record.Call) record.Call {
	r.Start, r.End = c.start, c.d.drv.Now()
	r.Name, r.Goroutine, r.Site = c.op, goid.Get(), callsite.Here()
	if c.s != nil {
		r.Stream = c.s.id
	}
	return r
}
