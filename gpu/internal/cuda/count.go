package cuda

// #include "calls.h"
import "C"

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/gpu/internal/counts"
	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// A counted launch waits for the whole device, and is then rehearsed (rehearsal.go): once patched, to count
// each instruction (sass.go), and once for each set of hardware counters (profiler.go). Last comes a plain
// launch, the only one that takes effect. No profiler stays on between launches, so graphs and traces meet none.

// maxLaunches bounds a count to about a minute.
const maxLaunches = 256

// A count is the time from StartCounting to StopCounting.
type count struct {
	mu      sync.Mutex
	kernels []counts.Kernel
	failure error // the first; later launches just run
	noLines error // why the first kernel without Lines has none
	// A count ends when it has been stopped and no launch is being measured, which an interrupt may leave behind.
	stopped, measuring bool
}

func (c *counter) StartCounting() error {
	if c.count.Load() != nil {
		return &driver.Error{Message: "an interrupted count's kernel is still running; wait for it with gpu.Sync"}
	}
	if cupti.running.Swap(true) {
		return &driver.Error{Message: "CUPTI is busy with another card; trace or count one at a time"}
	}
	if err := c.prepare(); err != nil {
		cupti.running.Store(false)
		return c.noCounters(err)
	}
	c.count.Store(new(count))
	return nil
}

// prepare does what only the first count needs.
func (c *counter) prepare() (err error) {
	if c.profiler == nil {
		if c.profiler, err = c.newProfiler(); err != nil {
			return err
		}
	}
	if c.restore == 0 {
		m, err := c.device.Compile(driver.Source{Name: "restore.cu", Text: restoreSource, Kernels: []string{"restore"}}, nil)
		if err != nil {
			return err
		}
		c.restore = m.Kernels[0].Function
	}
	return nil
}

func (c *counter) StopCounting() ([]counts.Kernel, error) {
	n := c.count.Load()
	if n == nil {
		return nil, nil
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.stopped = true
	if c.endIfDone(n); n.failure != nil {
		return nil, n.failure
	}
	if n.noLines != nil {
		tellOfNoLines(n.noLines)
	}
	return slices.Clone(n.kernels), nil
}

func tellOfNoLines(why error) {
	notice.Printf("CUPTI could not count a kernel's instructions (%v), so it has totals but no figures by line. "+
		"Those need a card of compute capability 7.5 or later; the simulator gives them anywhere", why)
}

// endIfDone is called under n.mu.
func (c *counter) endIfDone(n *count) {
	if n.stopped && !n.measuring && c.count.CompareAndSwap(n, nil) {
		cupti.running.Store(false)
	}
}

func (c *counter) Close() error {
	_, _ = c.StopCounting()
	if c.profiler != nil && c.count.Load() == nil {
		c.profiler.close()
	}
	if c.profiler != nil {
		c.profiler.retireSASS()
	}
	return c.device.Close()
}

func (c *counter) Launch(s driver.Stream, l *driver.Launch, tag driver.Tag) error {
	n := c.count.Load()
	if n == nil {
		return c.device.Launch(s, l, tag)
	}
	cancel := interrupt.Done()
	end, err := c.await(cancel)
	if err != nil {
		return err
	}
	if !c.admits(n, s) {
		defer end()
		return c.device.Launch(s, l, tag)
	}
	own := *l // an interrupt doesn't wait for the run that is under way
	own.Args, own.Buffers = slices.Clone(l.Args), slices.Clone(l.Buffers)
	return aside(cancel, func() error {
		defer end()
		err := c.measure(n, s, &own, cancel)
		n.mu.Lock()
		defer n.mu.Unlock()
		n.measuring = false
		c.endIfDone(n)
		return err
	})
}

// admits reports whether a launch in a stream is to be counted, and if so marks n as measuring.
func (c *counter) admits(n *count, s driver.Stream) bool {
	c.mu.Lock()
	capturing := c.capturing > 0
	c.mu.Unlock()
	n.mu.Lock()
	defer n.mu.Unlock()
	var status C.unsigned
	switch {
	case n.stopped, n.failure != nil:
	case capturing && C.gpu_cuStreamIsCapturing(c.scope, c.stream(s).handle, &status) == 0 && status != C.GPU_CU_STREAM_CAPTURE_STATUS_NONE:
	case capturing:
		n.failure = &driver.Error{Message: "a card cannot count a kernel while another stream is captured; end the capture before the launch"}
	case len(n.kernels) == maxLaunches:
		n.failure = &driver.Error{Message: fmt.Sprintf("a card counts at most %d launches at a time, since it runs each many times; count fewer, such as one round of a loop", maxLaunches)}
	default:
		n.measuring = true
	}
	return n.measuring
}

// measure has the kernel take effect once, whatever becomes of the counting, unless it is
// cancelled. It returns the launch's own error.
func (c *counter) measure(n *count, s driver.Stream, l *driver.Launch, cancel driver.Cancel) error {
	if err := c.device.Sync(cancel); err != nil {
		return err
	}
	runtime.LockOSThread() // the profilers' calls and the launches between them must share a thread
	defer runtime.UnlockOSThread()
	var k counts.Kernel
	var noLines error
	r, failure := c.rehearse(s, l, cancel)
	if failure == nil {
		var all []instruction
		var metric func(string) float64
		all, noLines = c.profiler.instructions(r)
		if metric, failure = c.profiler.read(r, noLines != nil); failure == nil {
			k = kernelFrom(metric, all)
		}
		if err := cmp.Or(r.end(), r.cancelled()); err != nil {
			return err
		}
	}
	if err := c.device.Launch(s, l, 0); err != nil {
		return err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if failure != nil {
		n.failure = c.noCounters(failure)
	}
	n.kernels, n.noLines = append(n.kernels, k), cmp.Or(n.noLines, noLines)
	return nil
}
