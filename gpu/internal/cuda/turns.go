package cuda

import (
	"sync"
	"sync/atomic"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// A counter is a device that can count. A counted kernel runs several times, and memory is
// put back in between, which would undo other goroutines' work. So during a count, the
// calls that change memory or hold the device up take turns. All others pass through.
type counter struct {
	*device
	count       atomic.Pointer[count] // nil unless calls take turns
	turn        chan struct{}         // full while a call has its turn
	allocations sync.Map              // the size of each driver.Ptr

	// Once a count has started:
	profiler *profiler
	restore  driver.Function // that of restore.cu
}

// await waits for a turn, if a count is running. It returns the function that ends the turn.
func (c *counter) await(cancel driver.Cancel) (end func(), err error) {
	if c.count.Load() == nil {
		return func() {}, nil
	}
	select {
	case c.turn <- struct{}{}:
		return func() { <-c.turn }, nil
	case <-cancel:
		return nil, driver.ErrCancelled
	}
}

func (c *counter) inTurn(cancel driver.Cancel, call func() error) error {
	end, err := c.await(cancel)
	if err != nil {
		return err
	}
	defer end()
	return call()
}

// interruptibly is inTurn for the calls that block only during a count, and so come with no Cancel.
func (c *counter) interruptibly(call func() error) error {
	if c.count.Load() == nil {
		return call()
	}
	return c.inTurn(interrupt.Done(), call)
}

func (c *counter) Sync(cancel driver.Cancel) error {
	return c.inTurn(cancel, func() error { return c.device.Sync(cancel) })
}

func (c *counter) Idle() (bool, error) {
	if len(c.turn) > 0 {
		return false, nil
	}
	return c.device.Idle()
}

func (c *counter) Compile(src driver.Source, cancel driver.Cancel) (m *driver.Module, err error) {
	err = c.inTurn(cancel, func() error { m, err = c.device.Compile(src, cancel); return err })
	return m, err
}

func (c *counter) Alloc(bytes int64) (driver.Ptr, error) {
	return c.allocate(bytes, func() (driver.Ptr, error) { return c.device.Alloc(bytes) })
}

func (c *counter) AllocAsync(s driver.Stream, bytes int64) (driver.Ptr, error) {
	return c.allocate(bytes, func() (driver.Ptr, error) { return c.device.AllocAsync(s, bytes) })
}

func (c *counter) allocate(bytes int64, call func() (driver.Ptr, error)) (p driver.Ptr, err error) {
	err = c.interruptibly(func() error {
		if p, err = call(); err == nil {
			c.allocations.Store(p, bytes)
		}
		return err
	})
	return p, err
}

func (c *counter) Free(p driver.Ptr, cancel driver.Cancel) error {
	c.allocations.Delete(p)
	return c.inTurn(cancel, func() error { return c.device.Free(p, cancel) })
}

func (c *counter) FreeAsync(s driver.Stream, p driver.Ptr) error {
	c.allocations.Delete(p)
	return c.interruptibly(func() error { return c.device.FreeAsync(s, p) })
}

func (c *counter) Register(mem []byte, mapped bool) (p driver.Ptr, err error) {
	err = c.interruptibly(func() error { p, err = c.device.Register(mem, mapped); return err })
	return p, err
}

func (c *counter) Unregister(mem []byte) error {
	return c.inTurn(nil, func() error { return c.device.Unregister(mem) })
}

func (c *counter) Copy(s driver.Stream, what driver.Copy, tag driver.Tag, cancel driver.Cancel) error {
	return c.inTurn(cancel, func() error { return c.device.Copy(s, what, tag, cancel) })
}

func (c *counter) Memset(s driver.Stream, p driver.Ptr, value uint32, elemSize int, count int64, tag driver.Tag) error {
	return c.interruptibly(func() error { return c.device.Memset(s, p, value, elemSize, count, tag) })
}

func (c *counter) Callback(s driver.Stream, f func(), tag driver.Tag) error {
	return c.interruptibly(func() error { return c.device.Callback(s, f, tag) })
}

func (c *counter) Hold(s driver.Stream) (release func(), err error) {
	err = c.interruptibly(func() error { release, err = c.device.Hold(s); return err })
	return release, err
}

func (c *counter) BeginCapture(s driver.Stream) error {
	return c.interruptibly(func() error { return c.device.BeginCapture(s) })
}

func (c *counter) Replay(s driver.Stream, g driver.Graph, tag driver.Tag) error {
	return c.interruptibly(func() error { return c.device.Replay(s, g, tag) })
}

func (c *counter) Multiply(s driver.Stream, p driver.Product, tag driver.Tag) (nodes int, err error) {
	err = c.interruptibly(func() error { nodes, err = c.device.Multiply(s, p, tag); return err })
	return nodes, err
}
