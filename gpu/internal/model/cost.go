package model

import (
	"time"

	"github.com/gpunb/gpunb/gpu/internal/occupancy"
	"github.com/gpunb/gpunb/gpu/internal/profile"
)

// Cost returns the host time of a call according to the profile, apart from waiting.
func Cost(p *profile.Profile, call Call) time.Duration {
	c := &p.Calls
	switch {
	case call.Kind == Upload && call.Pageable && call.Bytes <= p.Link.Staging:
		return c.Copy + staging(&p.Link, &call)
	case call.Kind == Pin:
		return c.Pin + atRate(call.Bytes, c.PinRate)
	}
	return [...]time.Duration{
		Upload: c.Copy, Download: c.Copy, DeviceCopy: c.Copy,
		Launch: c.Launch, Memset: c.Launch, Callback: c.Launch, Gate: c.Launch,
		Record: c.Record, Wait: c.Wait, Replay: c.Graph,
		SyncStream: c.Sync, SyncEvent: c.Sync, SyncDevice: c.Sync,
		Alloc: c.Alloc, Free: c.Free, Pool: c.Pool,
	}[call.Kind]
}

// Alone returns the time of a call's work on an idle card, according to the
// profile. For a kernel it is the time of an empty one with that grid.
func Alone(p *profile.Profile, call Call) time.Duration {
	l := &p.Link
	switch call.Kind {
	case Upload:
		if call.Pageable && call.Bytes > l.Staging {
			return p.Delays.Copy + p.Delays.Fetch + max(staging(l, &call), atRate(call.Bytes, l.Upload))
		}
		return p.Delays.Copy + p.Delays.Fetch + atRate(call.Bytes, l.Upload)
	case Download:
		if call.Pageable {
			// The host has nothing to do until the first staging buffer is full.
			return p.Delays.Copy + atRate(min(call.Bytes, l.Staging), l.Download) + atRate(call.Bytes, min(l.PageableDownload, l.Download))
		}
		return p.Delays.Copy + atRate(call.Bytes, l.Download)
	case DeviceCopy:
		return p.Delays.Kernel + atRate(2*call.Bytes, Bandwidth(p, 2*call.Bytes))
	case Memset:
		return p.Delays.Kernel + atRate(call.Bytes, Bandwidth(p, call.Bytes))
	case Launch:
		return p.Delays.Kernel + Nanoseconds(float64(p.Delays.Block)*float64(call.Grid.Blocks/int64(p.Multiprocessors)))
	}
	return 0
}

// staging returns the host's time to copy a pageable upload aside. Once the data
// uploaded in one go outgrows the host's cache, less and less of it is found there.
func staging(l *profile.Link, call *Call) time.Duration {
	total, cache := float64(call.streamed+call.Bytes), float64(l.HostCache)
	if total > cache {
		total = cache * cache / total
	}
	cached := min(max(int64(total)-call.streamed, 0), call.Bytes)
	return atRate(cached, l.PageableUploadCached) + atRate(call.Bytes-cached, l.PageableUpload)
}

// Bandwidth returns the speed of device memory for work that touches so many
// distinct bytes. What fits in half the L2 cache is taken to be there already.
func Bandwidth(p *profile.Profile, footprint int64) float64 {
	if footprint <= int64(p.Memory.L2/2) {
		return max(p.Memory.L2Bandwidth, p.Memory.Bandwidth)
	}
	return p.Memory.Bandwidth
}

func atRate(bytes int64, perSecond float64) time.Duration {
	return Nanoseconds(float64(bytes) * 1e9 / perSecond)
}

// duration returns the time of op's work on an idle card.
func (c *Card) duration(op *Op) time.Duration {
	d := op.Call.Duration
	if d <= 0 {
		d = Alone(c.p, op.Call)
	}
	if op.inGraph && op.Engine == Compute {
		// A graph prepares each kernel while the one before it runs.
		d = max(d-max(c.p.Delays.Kernel-c.p.Delays.GraphNode, 0), min(d, c.p.Delays.GraphNode))
	}
	return min(max(d, 1), horizon/2)
}

// Resident returns how many of the grid's blocks fit on one multiprocessor, and at least 1.
func Resident(p *profile.Profile, g Grid) int64 {
	block := occupancy.Block{Threads: g.Threads, Registers: g.Registers, Shared: g.Shared}
	return int64(max(occupancy.Of(occupancy.CardOf(p), block).Blocks, 1))
}

// Rescale estimates the time on one card of a kernel that took d on another.
// Nothing is known of what bounds the kernel, so the part of its time that the
// grid spreads over the card scales halfway between arithmetic and memory speed.
func Rescale(from, to *profile.Profile, g Grid, d time.Duration) time.Duration {
	if from.Card == to.Card && from.Multiprocessors == to.Multiprocessors {
		return d
	}
	// lanes is the arithmetic that the grid can use, in operations a second.
	lanes := func(p *profile.Profile) (perSecond, share float64) {
		all := float64(p.Multiprocessors * p.Cores)
		used := all
		if g.Blocks > 0 {
			// A warp issues about every fourth cycle.
			used = min(all, float64(g.Blocks)*min(float64(max(g.Threads, 1))/4, float64(p.Cores)))
		}
		return used * p.Clock, used / all
	}
	before, _ := lanes(from)
	after, share := lanes(to)
	arithmetic, memory := before/after, from.Memory.Bandwidth/to.Memory.Bandwidth
	factor := arithmetic + float64(share*(memory-arithmetic))/2
	return to.Delays.Kernel + Nanoseconds(float64(max(d-from.Delays.Kernel, 0))*factor)
}

// Blocks reports whether a call returns only when its own work has ended. The
// driver sets a small pageable upload aside and returns, and cudaMemcpy doesn't
// wait for a copy within the card.
func Blocks(p *profile.Profile, call Call) bool {
	switch {
	case call.Kind == Upload && call.Pageable:
		return call.Bytes > p.Link.Staging
	case call.Kind == Upload || call.Kind == Download:
		return call.Blocking || call.Pageable
	}
	return false
}
