package trace_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/trace"
)

func TestWhatHeldTheLastSpan(t *testing.T) {
	upload := func(l *lab, stream int) {
		host, dev := l.chunk(stream+1, 8)
		l.streams[stream].CopyAsync(dev, host)
	}
	for _, c := range []struct {
		device, heldBy string
		run            func(l *lab)
		after          int
		critical       []bool
		largest        string
	}{
		{"h100", "the host", func(l *lab) {
			l.busy(l.streams[0], 0, 1)
			gpu.Work(5 * l.copying)
			l.busy(l.streams[0], 0, 1)
		}, -1, []bool{false, true}, "host work"},
		{"h100", "the host", func(l *lab) {
			l.busy(l.streams[0], 0, 1)
			l.streams[0].Sync()
			upload(l, 1)
		}, -1, []bool{true, true}, "kernels"},
		{"h100", "stream order", func(l *lab) {
			upload(l, 0)
			upload(l, 1)
			l.busy(l.streams[0], 0, 1)
		}, 0, []bool{true, false, true}, "kernels"},
		{"h100", "an event", func(l *lab) {
			l.busy(l.streams[1], 1, 0.01)
			upload(l, 0)
			l.streams[1].Wait(l.streams[0].Record())
			l.busy(l.streams[1], 1, 0.01)
		}, 1, []bool{false, true, true}, "uploads"},
		{"h100", "the default stream", func(l *lab) {
			l.busy(gpu.DefaultStream(), 0, 1)
			upload(l, 0)
		}, 0, []bool{true, true}, "kernels"},
		{"h100", "a busy engine", func(l *lab) {
			upload(l, 0)
			upload(l, 1)
		}, 0, []bool{true, true}, "uploads"},
		{"h100", "a busy engine", func(l *lab) {
			for c, s := range l.streams[:2] {
				s.Launch(l.work, l.full(1), l.dev.Slice(c, c+1), 1, l.cycles(1))
			}
		}, 0, []bool{true, true}, "kernels"},
		{"c2050", "issue order", func(l *lab) {
			l.busy(l.streams[0], 0, 1)
			l.busy(l.streams[0], 0, 1)
			l.busy(l.streams[1], 1, 2)
		}, 0, []bool{true, false, true}, "kernels"},
	} {
		t.Run(c.heldBy, func(t *testing.T) {
			l := openLab(t, "sim:"+c.device)
			tr := gpu.Trace(func() { c.run(l) })
			spans := tr.Spans()
			if last := spans[len(spans)-1]; last.HeldBy != c.heldBy || last.After != c.after {
				t.Errorf("held by %s, after span %d; want after %d", last.HeldBy, last.After, c.after)
			}
			var critical []bool
			for _, s := range spans {
				critical = append(critical, s.Critical)
			}
			if diff := cmp.Diff(c.critical, critical); diff != "" {
				t.Errorf("critical path:\n%s", diff)
			}
			if got := tr.Breakdown(); got[0].Name != c.largest {
				t.Errorf("the time went to %v; want %s first", got, c.largest)
			}
		})
	}
}

// TestWhatIf compares each supposition with a run in which it is true.
func TestWhatIf(t *testing.T) {
	run := func(device string, pinned bool) (tr *trace.Trace) {
		t.Run(device, func(t *testing.T) {
			l := openLab(t, "sim:"+device)
			host := l.pageable
			if pinned {
				host = l.pinned
			}
			tr = gpu.Trace(func() {
				for i := range 3 * 4 {
					s, lo := l.streams[i%4], i%4*l.size/4
					part, dev := host[lo:lo+l.size/4], l.dev.Slice(lo, lo+l.size/4)
					switch i / 4 {
					case 0:
						gpu.Range("send", func() { s.CopyAsync(dev, part) })
					case 1:
						s.Launch(l.add, gpu.Grid(1, 32), dev.Slice(0, 32), dev.Slice(32, 64), 32)
					case 2:
						s.CopyAsync(part, dev)
					}
				}
			})
		})
		return tr
	}
	pageable, pinned, old := run("h100", false), run("h100", true), run("gtx750ti", true)
	var serial time.Duration // every copy in turn, at full speed
	for range 4 {
		up, down := pinned.Spans()[0], pinned.Spans()[11]
		serial += up.End - up.Start + down.End - down.Start
	}
	for _, c := range []struct {
		name    string
		from    *trace.Trace
		changes []trace.Change
		want    time.Duration
	}{
		{"no change", pageable, nil, pageable.Elapsed()},
		{"pinned", pageable, []trace.Change{trace.Pinned()}, pinned.Elapsed()},
		{"one engine", pinned, []trace.Change{trace.CopyEngines(1)}, serial},
		{"an older card", pinned, []trace.Change{trace.OnProfile("gtx750ti")}, old.Elapsed()},
		{"a newer card", old, []trace.Change{trace.OnProfile("sim:h100")}, pinned.Elapsed()},
		{"two changes", pageable, []trace.Change{trace.OnProfile("gtx750ti"), trace.Pinned()}, old.Elapsed()},
	} {
		got, err := c.from.WhatIf(c.changes...)
		if err != nil {
			t.Fatal(err)
		}
		if math.Abs(float64(got.Elapsed())/float64(c.want)-1) > 0.03 || !got.Simulated() || len(got.Spans()) != 12 {
			t.Errorf("%s: %d spans in %v; want 12 in %v, simulated", c.name, len(got.Spans()), got.Elapsed(), c.want)
		}
	}

	for want, change := range map[string]trace.Change{"-1 copy engines": trace.CopyEngines(-1), "h1000": trace.OnProfile("h1000"), "empty": {}} {
		if _, err := pinned.WhatIf(change); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v; want one with %q", err, want)
		}
	}
}

// TestLongRun checks a prediction from an excerpt, and one for a run that has no fair excerpt.
func TestLongRun(t *testing.T) {
	l := openLab(t, "sim:h100")
	for _, pause := range []time.Duration{0, 50 * time.Millisecond} {
		run := func(sync bool) *trace.Trace {
			return gpu.Trace(func() {
				gpu.Work(pause)
				for range 9000 {
					l.streams[0].CopyAsync(l.dev.Slice(0, 64), l.dev.Slice(64, 128))
					if sync {
						l.streams[0].Sync()
					}
				}
			})
		}
		f, _ := finding(run(true), "sync-in-loop")
		if want := run(false).Elapsed(); math.Abs(float64(f.Predicted)/float64(want)-1) > 0.03 {
			t.Errorf("after a pause of %v: predicted %v, want %v", pause, f.Predicted, want)
		}
	}
}
