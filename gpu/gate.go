package gpu

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/bridge"
)

// gates are the holds on a device's streams, which package bench uses to keep the
// host's time out of a measurement. A call that may wait opens them all first.
type gates struct {
	count atomic.Int32
	mu    sync.Mutex
	shut  []*gate
}

type gate struct{ release func() }

// open opens every gate before its holder does.
func (gs *gates) open() {
	if gs.count.Load() > 0 {
		gs.remove(func(*gate) bool { return true })
	}
}

// remove opens the chosen gates, and reports whether there were any.
func (gs *gates) remove(chosen func(*gate) bool) bool {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	before := len(gs.shut)
	gs.shut = slices.DeleteFunc(gs.shut, func(g *gate) bool {
		if !chosen(g) {
			return false
		}
		g.release()
		return true
	})
	gs.count.Store(int32(len(gs.shut)))
	return len(gs.shut) < before
}

// Hold keeps a stream's later work from starting until release is called. The gate also opens at
// the timeout, and before any call that waits for the device or polls it; release then reports true.
func (internals) Hold(s *Stream, timeout time.Duration) (release func() (broken bool)) {
	var c call
	defer c.end()
	c.beginOn(s, "Hold")
	c.refuseCapturing()
	opener, err := c.d.drv.Hold(c.s.handle)
	c.check(err)
	g, gs := &gate{opener}, &c.d.gates
	gs.mu.Lock()
	gs.shut = append(gs.shut, g)
	gs.count.Add(1)
	gs.mu.Unlock()
	open := func() bool { return gs.remove(func(o *gate) bool { return o == g }) }
	timer := time.AfterFunc(timeout, func() { open() })
	return sync.OnceValue(func() bool {
		timer.Stop()
		return !open()
	})
}

// A watcher notes what a function asks of the device.
type watcher struct {
	blocked atomic.Bool
	mu      sync.Mutex
	seen    bridge.Watched[Stream]
}

func (w *watcher) issued(s *Stream, bytes int64, flops float64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.seen.Bytes += bytes
	w.seen.FLOPs += flops
	w.seen.Issued++
	if !slices.Contains(w.seen.Streams, s) {
		w.seen.Streams = append(w.seen.Streams, s)
	}
}

func (w *watcher) launched(k *Kernel) {
	if w != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.seen.Kernels[k] = true
	}
}

// Watch calls f and says what it did.
func (internals) Watch(f func()) bridge.Watched[Stream] {
	d, w := Current(), &watcher{seen: bridge.Watched[Stream]{Kernels: map[any]bool{}}}
	d.refuseWhileCounting("bench")
	defer d.watcher.Store(d.watcher.Swap(w))
	others := d.others()
	f()
	w.mu.Lock()
	seen := w.seen
	seen.Kernels = maps.Clone(seen.Kernels)
	w.mu.Unlock()
	seen.Blocked = w.blocked.Load()
	others.leftOut("bench", seen.Issued > 0)
	return seen
}
