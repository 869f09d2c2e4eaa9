package cuda

// #include "calls.h"
import "C"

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
	d      *device
	events bool

	// With events, the device reached zero at about the host's time zeroAt.
	zero   driver.Event
	zeroAt time.Duration

	mu         sync.Mutex
	activities []driver.Activity
	brackets   []bracket
	dropped    int
}

func (t *tracer) add(a driver.Activity) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.activities = append(t.activities, a)
}

func (d *device) StartTrace() error {
	t := &tracer{d: d, events: !d.startCUPTI()}
	d.warmUp()
	if t.events {
		if err := t.startClock(); err != nil {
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
			d.exercise()
			held.Done()
			held.Wait()
		})
	}
	done.Wait()
	d.exercise()
	_ = d.SyncStream(driver.DefaultStream, nil) // the traced calls will meet any error again
}

// exercise makes a launch and a copy that change nothing.
func (d *device) exercise() {
	if f := d.empty.Load(); f != 0 {
		_ = d.Launch(driver.DefaultStream, &driver.Launch{Function: driver.Function(f), Grid: [3]uint32{1, 1, 1}, Block: [3]uint32{1, 1, 1}}, 0)
	}
	if d.gates.words != nil {
		spare := unsafe.Slice((*byte)(unsafe.Pointer(&d.gates.words[gateWords-1])), 4)
		_ = d.Copy(driver.DefaultStream, driver.Copy{Direction: driver.DeviceToHost, Src: driver.Ptr(d.gates.ptr), Host: spare, Pinned: true, Width: 4, Rows: 1}, 0, nil)
	}
}

func (d *device) StopTrace() (*driver.Recording, error) {
	t := d.tracer.Swap(nil)
	t.mu.Lock()
	defer t.mu.Unlock()
	r := &driver.Recording{Activities: t.activities, Dropped: t.dropped}
	t.activities = nil
	if t.events {
		r.Method, r.CallCost = "events", eventCallCost
		t.readBrackets(r)
	} else {
		r.Method, r.CallCost = "cupti", cuptiCallCost
		d.stopCUPTI(r)
	}
	return r, nil
}

// startClock records an event in the idle device until a round trip is among the
// quickest, which pins the event's time down.
func (t *tracer) startClock() (err error) {
	d := t.d
	if t.zero, err = d.NewEvent(); err != nil {
		return err
	}
	for try, best := 0, time.Hour; try < 20; try++ {
		before := d.Now()
		if err := d.Record(driver.DefaultStream, t.zero); err != nil {
			return err
		}
		if err := d.SyncEvent(t.zero, nil); err != nil {
			return err
		}
		took := d.Now() - before
		best, t.zeroAt = min(best, took), before+took*3/4
		if try >= 3 && took < best+time.Microsecond {
			break
		}
	}
	return nil
}

// A bracket is a pair of events around an operation. A nil bracket does nothing.
type bracket struct {
	t             *tracer
	s             *stream
	tag           driver.Tag
	kind          driver.ActivityKind
	before, after driver.Event
}

func (d *device) bracket(s *stream, tag driver.Tag, kind driver.ActivityKind) *bracket {
	if tag == 0 {
		return nil
	}
	return d.openBracket(s, tag, kind)
}

func (d *device) openBracket(s *stream, tag driver.Tag, kind driver.ActivityKind) *bracket {
	t := d.tracer.Load()
	if t == nil || !t.events {
		return nil
	}
	b := &bracket{t: t, s: s, tag: tag, kind: kind}
	b.before = b.mark()
	return b
}

// mark returns 0 if it fails, and the operation is then counted as dropped.
func (b *bracket) mark() driver.Event {
	e, _ := b.t.d.NewEvent()
	if e != 0 {
		C.gpu_cuEventRecord(b.t.d.scope, pointer[C.gpu_event](e), b.s.handle)
	}
	return e
}

func (b *bracket) end() {
	if b != nil {
		b.close()
	}
}

func (b *bracket) close() {
	b.after = b.mark()
	b.t.mu.Lock()
	defer b.t.mu.Unlock()
	b.t.brackets = append(b.t.brackets, *b)
}

func (t *tracer) readBrackets(r *driver.Recording) {
	d := t.d
	for _, b := range t.brackets {
		// An elapsed time is a float32, so the length is more exact when asked for by itself.
		start, err := d.Elapsed(t.zero, b.before)
		length, err2 := d.Elapsed(b.before, b.after)
		if err == nil && err2 == nil {
			r.Activities = append(r.Activities, driver.Activity{Tag: b.tag, Kind: b.kind, Start: t.zeroAt + start, End: t.zeroAt + start + length})
		} else {
			r.Dropped++
		}
		_, _ = d.DestroyEvent(b.before), d.DestroyEvent(b.after)
	}
	_ = d.DestroyEvent(t.zero)
}
