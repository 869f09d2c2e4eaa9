package bench

import (
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/internal/bridge"
)

var internals = gpu.Internals(bridge.Key{})

// mostQueued is about how many operations the driver queues before a call waits.
const mostQueued = 1000

// A rig times one function on one device.
type rig struct {
	f       func()
	device  *gpu.Device
	streams []*gpu.Stream     // that f uses; the first gets the gate and the events
	cache   *gpu.Buffer[byte] // writing it flushes L2; nil for no flush
	timeout time.Duration     // of the gate

	coldModel bool // the simulator's L2 cache is to be flushed
}

// measure warms f up, chooses how to time it from what it did, and takes the samples.
func measure(f func(), c config) *Result {
	if gpu.Opened() == nil {
		if f(); gpu.Opened() == nil {
			return measureHost(f, c)
		}
	}
	g := &rig{f: f, device: gpu.Current()}
	if g.device.Simulated() {
		return g.measureSimulated(c)
	}
	g.warmUp() // a first run may compile a kernel, or set something up
	seen := g.warmUp()
	if len(seen.Streams) == 0 && !seen.Blocked {
		return measureHost(f, c)
	}

	blank := Result{device: g.device.String(), bytes: seen.Bytes, flops: seen.FLOPs, kernels: seen.Kernels}
	if size := g.device.Properties().L2Cache; !c.warm && size > 0 {
		if gpu.Try(func() { g.cache = gpu.Alloc[byte](size) }) != nil {
			blank.notes = []string{"There was no memory to flush the L2 cache with, so it stayed warm."}
		}
	}
	if !c.endToEnd && len(seen.Streams) > 0 && gpu.Try(func() { internals.Hold(gpu.DefaultStream(), g.timeout)() }) != nil {
		c.endToEnd = true
		blank.notes = append(blank.notes, "This driver cannot hold work behind a gate, so the time includes the host's share.")
	}
	r := blank
	if c.endToEnd || !suitsGate(seen) || !g.gateOn(seen.Streams) || !g.measureGated(&r, c) {
		r = blank
		r.method = endToEnd
		r.collect(c, func() reading { return g.endToEnd(f) }, time.Now)
		r.explainNoGate(c, seen)
	}
	if g.cache != nil {
		g.cache.Free()
	}
	return &r
}

func suitsGate(seen bridge.Watched[gpu.Stream]) bool {
	return !seen.Blocked && len(seen.Streams) > 0 && seen.Issued <= mostQueued
}

func strays(seen bridge.Watched[gpu.Stream], from []*gpu.Stream) bool {
	return slices.ContainsFunc(seen.Streams, func(s *gpu.Stream) bool { return !slices.Contains(from, s) })
}

func (r *Result) explainNoGate(c config, seen bridge.Watched[gpu.Stream]) {
	if !c.endToEnd && !seen.Blocked && len(seen.Streams) > 0 {
		r.notes = append(r.notes, "The work could not be held behind a gate: it changes streams, waits for the device, or is more than the driver queues.")
	}
}

// warmUp runs f once, and says what it asked of the device.
func (g *rig) warmUp() bridge.Watched[gpu.Stream] {
	g.device.Sync()
	start := time.Now()
	seen := internals.Watch(g.f)
	g.timeout = 100*time.Millisecond + 3*time.Since(start)
	g.checkDevice()
	return seen
}

func (g *rig) checkDevice() {
	if gpu.Opened() != g.device {
		fail("Run", "the code changed the current device; choose the device first")
	}
}

func measureHost(f func(), c config) *Result {
	r := &Result{method: onHost}
	r.collect(c, hostSampler(f), time.Now)
	return r
}

// gateOn chooses the streams to hold, and reports false if the code has closed one of them.
func (g *rig) gateOn(streams []*gpu.Stream) bool {
	g.streams = streams
	// An event in the default stream orders all the others, so it must come first and last.
	if i := slices.IndexFunc(g.streams, func(s *gpu.Stream) bool { return s.ID() == 0 }); i > 0 {
		g.streams[0], g.streams[i] = g.streams[i], g.streams[0]
	}
	return len(streams) > 0 && !slices.ContainsFunc(streams, func(s *gpu.Stream) bool { return gpu.Try(func() { s.Record() }) != nil })
}

// measureGated fills in r, and reports false if the work turns out not to suit a gate.
func (g *rig) measureGated(r *Result, c config) bool {
	overhead, suits := g.emptyPair(), true
	r.method = onDevice
	r.collect(c, func() reading {
		s, timedOut := g.gated(g.f, g.streams)
		if timedOut { // the host may only have been held up
			s, _ = g.gated(g.f, g.streams)
		}
		s.elapsed, suits = max(s.elapsed-overhead, 0), !s.failed
		return s
	}, time.Now)
	if suits {
		g.backToBack(r, c, g.f)
	}
	return suits
}

// emptyPair returns the time between two events with nothing between them.
func (g *rig) emptyPair() float64 {
	times := make([]float64, 15)
	if g.device.Simulated() {
		times = times[:1]
	}
	for i := range times {
		s, _ := g.gated(func() {}, g.streams[:1])
		times[i] = s.elapsed
	}
	return median(times)
}

// flush evicts the L2 cache, and leaves the device idle. It also releases what
// earlier samples allocated, if that is due.
func (g *rig) flush() {
	g.device.Sync()
	internals.Tidy()
	if g.coldModel {
		internals.FlushCache()
	}
	if g.cache != nil {
		gpu.DefaultStream().Memset(g.cache, 0)
		g.device.Sync()
	}
}

// gated takes one sample of the device's time. The sample fails if the gate opened
// early, or if f used another stream.
func (g *rig) gated(f func(), streams []*gpu.Stream) (s reading, timedOut bool) {
	g.flush()
	defer internals.Measuring()()
	first, others := streams[0], streams[1:]
	release := internals.Hold(first, g.timeout)
	defer release()
	start := first.Record()
	for _, other := range others {
		other.Wait(start)
	}
	seen := internals.Watch(func() {
		began := gpu.Now()
		f()
		s.issue = (gpu.Now() - began).Seconds()
	})
	for _, other := range others {
		first.Wait(other.Record())
	}
	stop := first.Record()
	broken := release()
	stop.Sync()
	s.elapsed, s.throttled = stop.Since(start).Seconds(), internals.Throttled()
	strayed := strays(seen, streams)
	s.failed = broken || strayed
	return s, broken && !strayed && !seen.Blocked
}

// endToEnd takes one sample by the host's clock.
func (g *rig) endToEnd(f func()) (s reading) {
	g.flush()
	s.elapsed = gpu.Time(func() {
		began := gpu.Now()
		f()
		s.issue = (gpu.Now() - began).Seconds()
	}).Seconds()
	s.throttled = internals.Throttled()
	return s
}

// backToBack finds what each further run adds to a batch.
func (g *rig) backToBack(r *Result, c config, f func()) {
	if c.sweeping {
		return
	}
	batch := func(n int) time.Duration {
		return gpu.Time(func() {
			for range n {
				interrupt.Poll()
				f()
			}
		})
	}
	issue := median(r.issue)
	each := duration(max(median(r.samples), issue, 1e-6))
	n, rounds := min(int(c.budget/100/each)+2, 500), 3
	if r.simulated {
		n, rounds = 1, 1
		batch(1) // warms the cache
	} else if each > c.budget/20 {
		return // it would take long, and differ little from one run
	}
	times := make([]float64, rounds)
	for i := range times {
		times[i] = (batch(1+n) - batch(1)).Seconds() / float64(n)
	}
	r.backToBack = max(median(times), 0)
	if issue > 1.2*median(r.samples) {
		r.notes = append(r.notes, "The host takes longer to issue this than the device takes to run it, so in a loop the host is the limit.")
	}
}
