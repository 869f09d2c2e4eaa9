package gpu

import (
	"sync"
	"sync/atomic"

	"github.com/petermattis/goid"

	"github.com/gpunb/gpunb/gpu/internal/record"
)

// Callback queues f, as cudaLaunchHostFunc does. It runs on another goroutine once
// the stream's earlier work has finished, and later work waits until it returns.
// It must not call the GPU. If it panics, the next wait fails.
func (s *Stream) Callback(f func()) {
	var c call
	defer c.end()
	c.beginOn(s, "Callback")
	c.refuseCapturing()
	if f == nil {
		c.invalid("the function is nil")
	}
	d, core := c.d, c.s
	tag := c.issue(0)
	c.check(d.drv.Callback(core.handle, func() {
		defer func() {
			switch p := recover().(type) {
			case nil:
			case *Error:
				d.late.CompareAndSwap(nil, p)
			default:
				d.late.CompareAndSwap(nil, newError("Callback", 0, "the function in %v panicked: %v", core, p))
			}
		}()
		d.callbacks.run(f)
	}, tag))
	if c.observed() {
		c.issued(tag, record.Op{Kind: record.Callback}, false)
	}
}

// callbacks knows which goroutines are running a callback. A GPU call from one could deadlock the driver.
type callbacks struct {
	count      atomic.Int32
	goroutines sync.Map
}

func (cs *callbacks) run(f func()) {
	g := goid.Get()
	cs.goroutines.Store(g, nil)
	cs.count.Add(1)
	defer func() {
		cs.count.Add(-1)
		cs.goroutines.Delete(g)
	}()
	f()
}

func (cs *callbacks) inside() bool {
	if cs.count.Load() == 0 {
		return false
	}
	_, ok := cs.goroutines.Load(goid.Get())
	return ok
}
