package gpu

import (
	"runtime"
	"time"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

// Go's collector finds what is unreachable, but never frees it: a free waits for
// the whole device, and would ruin an overlap. Garbage is released by a later
// allocation instead, when the device is idle and nothing is being timed, or as a
// last resort before running out of memory.

// collection paces collections by what has been allocated since the last one.
type collection struct {
	bytes, objects         int64 // since then
	liveBytes, liveObjects int64 // that survived it
}

const (
	collectAfterBytes   = 256 << 20
	collectAfterObjects = 1024
)

// discard queues a release for the next collection.
func (d *Device) discard(release func() error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.discarded = append(d.discarded, release)
}

// collectIfDue comes before an allocation of so many bytes, outside any call.
func (d *Device) collectIfDue(bytes int64) {
	d.mu.Lock()
	c := &d.collected
	due := c.bytes >= max(c.liveBytes, collectAfterBytes) || c.objects >= max(c.liveObjects, collectAfterObjects)
	d.mu.Unlock()
	if due && d.measuring.Load() == 0 && !d.callbacks.inside() {
		d.collect()
	}
	d.mu.Lock()
	c.bytes, c.objects = min(c.bytes+bytes, 1<<61), c.objects+1
	d.mu.Unlock()
}

// collect releases all garbage if the device is idle, and reports whether it was.
func (d *Device) collect() bool {
	if !d.whileIdle(func() {}) {
		return false
	}
	d.findGarbage()
	return d.whileIdle(d.releaseGarbage)
}

// whileIdle runs f, keeping other calls out, if no call or work is under way.
func (d *Device) whileIdle(f func()) (idle bool) {
	d.alone(func() {
		if idle = d.idle(); idle {
			f()
		}
	})
	return idle
}

// alone runs f, keeping other calls out, if no call is under way.
func (d *Device) alone(f func()) bool {
	if !d.calls.TryLock() {
		return false
	}
	defer d.calls.Unlock()
	d.excluding.Store(true)
	defer d.excluding.Store(false)
	if d.closed.Load() || d.fault.Load() != nil || d.captures.Load() > 0 || d.quickLaunchUnderWay() {
		return false
	}
	f()
	return true
}

// findGarbage moves all that is unreachable to d.discarded, and reports whether that holds anything.
func (d *Device) findGarbage() bool {
	runtime.GC()
	awaitUnreachablePinned()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.collected = collection{liveObjects: int64(len(d.streams))}
	for id, b := range d.allocations {
		if b.owner.Value() == nil {
			delete(d.allocations, id)
			d.discarded = append(d.discarded, b.release)
		} else {
			d.collected.liveBytes += b.size
			d.collected.liveObjects++
		}
	}
	return len(d.discarded) > 0
}

func (d *Device) takeDiscarded() []func() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	releases := d.discarded
	d.discarded = nil
	return releases
}

func (d *Device) releaseGarbage() {
	for _, release := range d.takeDiscarded() {
		d.keep(release())
	}
}

// reclaim is the last resort before an allocation fails. If there is garbage, it
// waits for the device and releases it. A trace shows that as a free.
func (d *Device) reclaim(op string) {
	for _, other := range openDevices() { // the caps are for the whole process
		if other != d {
			other.collect()
		}
	}
	if d.captures.Load() > 0 || !d.findGarbage() {
		return
	}
	var c call
	defer c.end()
	c.begin(d, op)
	c.waits(record.AllStreams)
	// The list is taken before the wait, so no work that uses it can outlast the wait.
	releases := d.takeDiscarded()
	defer func() {
		for _, release := range releases {
			d.discard(release)
		}
	}()
	d.awaitQuickLaunches()
	c.check(d.drv.Sync(interrupt.Done()))
	for ; len(releases) > 0; releases = releases[1:] {
		d.keep(releases[0]())
	}
	c.note(record.Call{Kind: record.Free})
}

// releaseAll gives back everything that a closing device holds. Errors no longer matter.
func (d *Device) releaseAll() {
	for _, r := range pinnedRegions() {
		if r.d == d {
			_ = r.release()
		}
	}
	d.mu.Lock()
	for _, b := range d.allocations {
		d.discarded = append(d.discarded, b.release)
	}
	clear(d.allocations)
	d.mu.Unlock()
	for _, release := range d.takeDiscarded() {
		_ = release()
	}
}

// awaitUnreachablePinned waits for the finalizers that a collection has just queued.
// A finalizer of the user's could hold them up, hence the time limit.
func awaitUnreachablePinned() {
	limit := time.After(time.Second)
	for _, r := range pinnedRegions() {
		if r.owner.Value() == nil {
			select {
			case <-r.finalized:
			case <-limit:
				return
			}
		}
	}
}
