package cuda

import (
	"runtime"
	"sync"
	"time"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// What each method adds to a call that queues work, as measured on an H100.
const (
	cuptiCallCost = 1400 * time.Nanosecond
	eventCallCost = 3 * time.Microsecond
)

// A tracer is a running trace. It uses CUPTI if it can, and otherwise brackets each operation with events.
type tracer struct {
	d         *device
	whyEvents string // why CUPTI is not in use; "" if it is
	clock     alignment

	// With events:
	zero      driver.Event // what the device's times count from
	emptySpan time.Duration

	mu         sync.Mutex
	activities []driver.Activity
	brackets   []bracket
}

func (t *tracer) add(a driver.Activity) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.activities = append(t.activities, a)
}

func (d *device) StartTrace() error {
	t := &tracer{d: d}
	t.whyEvents = t.startCUPTI()
	d.warmUp()
	if t.whyEvents != "" {
		if err := t.startEvents(); err != nil {
			return err
		}
	}
	d.tracer.Store(t)
	return nil
}

// warmUp has the driver and CUPTI set up their buffers now, not in the first traced
// calls. They do so for each thread, and a goroutine may wake on any, so it holds
// as many threads at once as are likely to run. The caller's comes last.
func (d *device) warmUp() {
	var held, done sync.WaitGroup
	threads := min(runtime.GOMAXPROCS(0), 16)
	held.Add(threads)
	for range threads {
		done.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			d.exercise(0)
			held.Done()
			held.Wait()
		})
	}
	done.Wait()
	d.exercise(0)
	_ = d.SyncStream(driver.DefaultStream, nil) // the traced calls will meet any error again
}

// exercise makes a launch and two copies that change nothing, as far as it can, and returns how many.
func (d *device) exercise(tag driver.Tag) (issued int) {
	if d.launchEmpty(driver.DefaultStream, tag) {
		issued++
	}
	if d.gates.words == nil {
		return issued
	}
	spare, ptr := unsafe.Slice((*byte)(unsafe.Pointer(&d.gates.words[gateWords-1])), 4), driver.Ptr(d.gates.ptr+4*(gateWords-2))
	for _, c := range []driver.Copy{{Direction: driver.HostToDevice, Dst: ptr}, {Direction: driver.DeviceToHost, Src: ptr}} {
		c.Host, c.Pinned, c.Width, c.Rows = spare, true, 4, 1
		if d.Copy(driver.DefaultStream, c, tag, nil) == nil {
			issued++
		}
	}
	return issued
}

// launchEmpty reports false if no kernel has been compiled yet.
func (d *device) launchEmpty(s driver.Stream, tag driver.Tag) bool {
	f := driver.Function(d.empty.Load())
	return f != 0 && d.Launch(s, &driver.Launch{Function: f, Grid: [3]uint32{1, 1, 1}, Block: [3]uint32{1, 1, 1}}, tag) == nil
}

func (d *device) StopTrace() (*driver.Recording, error) {
	t := d.tracer.Swap(nil)
	t.mu.Lock()
	defer t.mu.Unlock()
	r := &driver.Recording{Activities: t.activities, Problem: t.whyEvents, LinkRate: d.linkRate()}
	t.activities = nil
	if t.whyEvents != "" {
		r.Method, r.CallCost, r.EmptySpan = "events", eventCallCost, t.emptySpan
		t.stopEvents(r)
	} else {
		r.Method, r.CallCost = "cupti", cuptiCallCost
		t.stopCUPTI(r)
	}
	return r, nil
}
