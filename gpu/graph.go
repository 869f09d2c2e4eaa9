package gpu

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

// Graph is captured work, ready to be replayed with one call. It keeps its buffers
// and pinned slices alive, and reads what they hold at each replay. Other arguments
// keep the values that they had when captured.
type Graph struct {
	d       *Device
	handle  driver.Graph
	nodes   []record.Op
	owners  []int     // for each of the back end's own nodes, the one of those that it is part of
	bytes   int64     // that a replay copies
	flops   float64   // of its matrix products
	uses    []use     // of all nodes
	guards  []*guard  // of each allocation and region, once
	modules []*loaded // whose kernels or variables it uses
	kernels []*Kernel
	site    callsite.Site          // of its capture
	count   int                    // of the cell that was running then
	watched *atomic.Pointer[watch] // the last to have heard of it
}

// A capture follows what CUDA records, so that traces know a replay's nodes and their order.
type capture struct {
	ended atomic.Bool

	mu      sync.Mutex
	graph   Graph
	members []*Stream
	tails   map[*stream][]int // the nodes that each stream's next one follows
}

// Capture calls f, and records the work that it gives the stream instead of running
// it, as cudaStreamBeginCapture does. Launches, memsets and copies of pinned or
// device memory can be captured; nothing may wait for the device meanwhile.
//
// Another stream joins the capture by waiting for an event recorded in it. Before
// f returns, s must wait for an event after that stream's last work.
func (s *Stream) Capture(f func()) *Graph {
	cp := s.beginCapture(f)
	defer watchStrays(s)()
	defer func() {
		if !cp.ended.Load() { // f panicked
			_ = Try(func() { s.endCapture(cp) })
		}
	}()
	f()
	return s.endCapture(cp)
}

func (s *Stream) beginCapture(f func()) *capture {
	var c call
	defer c.end()
	c.beginOn(s, "Capture")
	switch {
	case f == nil:
		c.invalid("the function is nil")
	case c.s.id == 0:
		c.fail(driver.CaptureUnsupported, "the default stream cannot be captured; use one from gpu.NewStream")
	case c.graph != nil:
		c.fail(driver.CaptureUnsupported, "%v is being captured already", c.s)
	}
	c.check(c.d.drv.BeginCapture(c.s.handle))
	cp := &capture{graph: Graph{d: c.d, site: callsite.Here(), count: int(cellCount.Load()), watched: new(atomic.Pointer[watch])}, tails: map[*stream][]int{}}
	c.d.captures.Add(1)
	cp.join(s, nil)
	c.note(record.Call{})
	return cp
}

func (s *Stream) endCapture(cp *capture) *Graph {
	cp.ended.Store(true)
	defer cp.leave()
	var c call
	defer c.end()
	c.beginOn(s, "Capture")
	handle, err := c.d.drv.EndCapture(c.s.handle)
	if hasCode(err, driver.CaptureUnjoined) {
		c.fail(driver.CaptureUnjoined, "another stream joined the capture, and %v has not waited for all its work; end with s.Wait(other.Record())", c.s)
	}
	c.check(err)
	cp.mu.Lock()
	g := new(cp.graph)
	cp.graph = Graph{d: c.d} // captured events still refer to cp
	cp.mu.Unlock()
	g.handle = handle
	g.findKernels()
	hasCaptured.Store(true)
	seen := map[*guard]bool{nil: true}
	for _, u := range g.uses {
		if held := u.guard(); !seen[held] {
			seen[held], g.guards = true, append(g.guards, held)
		}
	}
	runtime.AddCleanup(g, func(d *Device) { d.discard(func() error { return d.drv.DestroyGraph(handle) }) }, c.d)
	c.note(record.Call{})
	return g
}

func (u *use) guard() *guard {
	switch {
	case u.alloc != nil:
		return &u.alloc.guard
	case u.region != nil:
		return &u.region.guard
	}
	return nil
}

// join makes a stream part of the capture, with its next node after the given ones.
func (cp *capture) join(s *Stream, after []int) {
	cp.mu.Lock()
	defer cp.mu.Unlock()
	if s.core.capture.Swap(cp) == nil {
		cp.members = append(cp.members, s)
		if !s.core.nonBlocking {
			s.core.d.blockingCaptures.Add(1)
		}
	}
	tail := slices.Concat(cp.tails[s.core], after)
	slices.Sort(tail)
	cp.tails[s.core] = slices.Compact(tail)
}

func (cp *capture) leave() {
	cp.mu.Lock()
	defer cp.mu.Unlock()
	for _, s := range cp.members {
		s.core.capture.Store(nil)
		if !s.core.nonBlocking {
			s.core.d.blockingCaptures.Add(-1)
		}
	}
	cp.members = nil
	cp.graph.d.captures.Add(-1)
}

func (cp *capture) tail(s *stream) []int {
	cp.mu.Lock()
	defer cp.mu.Unlock()
	return cp.tails[s]
}

func (cp *capture) depend(l *loaded) {
	cp.mu.Lock()
	defer cp.mu.Unlock()
	if !slices.Contains(cp.graph.modules, l) {
		cp.graph.modules = append(cp.graph.modules, l)
	}
}

func (cp *capture) add(c *call, op record.Op) {
	cp.mu.Lock()
	defer cp.mu.Unlock()
	g, s := &cp.graph, c.s
	for range 1 + c.moreNodes {
		g.owners = append(g.owners, len(g.nodes))
	}
	op.After, cp.tails[s] = cp.tails[s], []int{len(g.nodes)}
	g.nodes, g.uses = append(g.nodes, op), append(g.uses, c.uses()...)
	if g.flops += c.flops; op.Kind != record.Memset {
		g.bytes += op.Bytes
	}
}

// Replay queues all of a graph's work, as cudaGraphLaunch does.
func (s *Stream) Replay(g *Graph) {
	if g != nil {
		g.noteUse()
	}
	var c call
	defer c.end()
	c.beginOn(s, "Replay")
	c.refuseCapturing()
	switch {
	case g == nil || g.d == nil:
		c.invalid("the graph is nil; get one from Stream.Capture")
	case g.d != c.d:
		c.invalid("the graph was captured on %s, but the stream is on %s: %s", g.d.name, c.d.name, c.apart(g.object(), g.d))
	}
	for _, held := range g.guards {
		if !c.hold(held) {
			c.invalid("a buffer or pinned slice that the graph uses has been freed; capture the graph again")
		}
	}
	if slices.ContainsFunc(g.modules, (*loaded).retired) {
		c.invalid("a template instance has since moved the device variables that the graph uses; capture it again, or call Of first")
	}
	c.s.logLaunch(replayName)
	c.rest, c.flops = g.uses, g.flops
	tag := c.issue(g.bytes)
	c.check(c.d.drv.Replay(c.s.handle, g.handle, tag))
	c.d.noteUncounted(1, 0)
	if c.rec != nil {
		c.rec.add(c.stamp(record.Call{Kind: record.Replay}), c.s, tag, g.nodes, g.owners)
	}
	runtime.KeepAlive(g)
}

// Len returns the number of launches, copies and memsets in the graph.
func (g *Graph) Len() int { return len(g.nodes) }

func (g *Graph) String() string {
	if g == nil {
		return "nil graph"
	}
	return fmt.Sprintf("graph of %d nodes", len(g.nodes))
}
