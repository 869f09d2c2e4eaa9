package cuda

// #include "calls.h"
import "C"

import (
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/stats"
)

// Without CUPTI, a trace takes the device's times from events around each operation.

// startEvents is called with the device idle.
func (t *tracer) startEvents() (err error) {
	if t.zero, err = t.d.NewEvent(); err != nil {
		return err
	}
	// The figure varies by a microsecond or two from one trace's start to the next, and far less in the traces.
	if d, span := t.d, t.timeEmptyKernel(); span > 0 {
		d.emptySpans = append(d.emptySpans[max(len(d.emptySpans)-30, 0):], span)
		t.emptySpan = stats.Median(slices.Clone(d.emptySpans), 0)
	}
	t.clock.first, err = t.d.readEvent(t.zero)
	return err
}

// timeEmptyKernel returns the usual time between the events around a kernel that does nothing, or 0.
func (t *tracer) timeEmptyKernel() time.Duration {
	d := t.d
	s, err := d.NewStream(false, 0) // events cost more in the default stream
	if err != nil {
		return 0
	}
	defer d.DestroyStream(s) //nolint:errcheck // it never fails
	for range 96 {
		b := t.open(d.stream(s), 1, driver.KernelActivity)
		launched := d.launchEmpty(s, 0)
		if b.close(); !launched {
			break
		}
	}
	_ = d.SyncStream(s, nil) // the traced calls will meet any error again
	var spans []time.Duration
	for _, b := range t.brackets {
		if span, err := d.Elapsed(b.before, b.after); err == nil {
			spans = append(spans, span)
		}
		b.destroy()
	}
	if t.brackets = t.brackets[:0]; len(spans) < 2 {
		return 0
	}
	return stats.Median(spans[len(spans)/2:], 0) // the first are slower
}

// readEvent records an event in the idle device until a round trip is among the
// quickest, which pins the event's time down. The reading's other time is 0.
func (d *device) readEvent(e driver.Event) (r reading, err error) {
	for try, best := 0, time.Hour; try < 20; try++ {
		before := d.Now()
		if err := d.Record(driver.DefaultStream, e); err != nil {
			return r, err
		}
		if err := d.SyncEvent(e, nil); err != nil {
			return r, err
		}
		took := d.Now() - before
		best, r = min(best, took), reading{host: before + took*3/4, slack: took / 4}
		if try >= 3 && took < best+time.Microsecond {
			break
		}
	}
	return r, nil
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
	if t == nil || t.whyEvents == "" {
		return nil
	}
	return t.open(s, tag, kind)
}

func (t *tracer) open(s *stream, tag driver.Tag, kind driver.ActivityKind) *bracket {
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

func (b *bracket) destroy() { _, _ = b.t.d.DestroyEvent(b.before), b.t.d.DestroyEvent(b.after) }

// readLast takes the clock's second reading, unless that would wait for unfinished work.
func (t *tracer) readLast() {
	d := t.d
	if idle, _ := d.Idle(); !idle {
		return
	}
	if e, err := d.NewEvent(); err == nil {
		if last, err := d.readEvent(e); err == nil {
			last.other, _ = d.Elapsed(t.zero, e)
			t.clock.last = last
		}
		_ = d.DestroyEvent(e)
	}
}

func (t *tracer) stopEvents(r *driver.Recording) {
	d := t.d
	t.readLast()
	for _, b := range t.brackets {
		// An elapsed time is a float32, so the length is more exact when asked for by itself.
		start, err := d.Elapsed(t.zero, b.before)
		length, err2 := d.Elapsed(b.before, b.after)
		if start = t.clock.host(start); err == nil && err2 == nil {
			r.Activities = append(r.Activities, driver.Activity{Tag: b.tag, Kind: b.kind, Start: start, End: start + t.clock.length(length)})
		} else {
			r.Dropped++
		}
		b.destroy()
	}
	_ = d.DestroyEvent(t.zero)
}
