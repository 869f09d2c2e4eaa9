package conformance

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/trace"
	"github.com/gpunb/gpunb/kernels"
)

// spans lists a trace's spans by name, in the order of issue.
func spans(t *testing.T, tr *trace.Trace) (names []string, all []trace.Span) {
	t.Helper()
	all = tr.Spans()
	slices.SortStableFunc(all, func(a, b trace.Span) int { return int(a.Issued - b.Issued) })
	for _, s := range all {
		names = append(names, s.Name)
		if s.Start < s.Issued || s.End < s.Start || s.End > tr.Elapsed() {
			t.Errorf("in a trace of %v: %+v", tr.Elapsed(), s)
		}
	}
	if tr.Dropped() != 0 || tr.Simulated() != gpu.Current().Simulated() {
		t.Errorf("%d records dropped; simulated is %v", tr.Dropped(), tr.Simulated())
	}
	return names, all
}

func traceEveryKind(t *testing.T) {
	const n = 2 << 20
	s, a, b, xs, pageable := gpu.NewStream(), gpu.Alloc[float32](n), gpu.Alloc[float32](n), gpu.Pinned[float32](n), make([]float32, n)
	names, all := spans(t, gpu.Trace(func() {
		s.CopyAsync(a, xs)
		kernels.Busy(s, 5*time.Millisecond)
		s.CopyAsync(b, a)
		s.Memset(a, 0)
		s.Callback(func() {})
		s.CopyAsync(pageable, b)
		a.Upload(pageable)
	}))
	equal(t, names, "upload", "busy", "device copy", "memset", "callback", "download", "upload")
	if up := all[0]; up.Bytes != 4*n || up.Stream != s.ID() || up.Pageable || !all[5].Pageable || filepath.Base(up.File) != "trace_test.go" {
		t.Errorf("upload %+v, download %+v", up, all[5])
	}
	if k := all[1]; k.End-k.Start < 4900*time.Microsecond || k.Start < all[0].End-10*time.Microsecond {
		t.Errorf("kernel %+v after %+v", k, all[0])
	}
}

func TestTraceSeesEveryKind(t *testing.T) { onBoth(t, traceEveryKind) }

func TestTraceWithoutCUPTI(t *testing.T) {
	inOwnProcess(t, []string{"GPUNB_CUPTI=off"}, func(t *testing.T) {
		if gpu.Current().Simulated() {
			t.Skip("the simulator never uses it")
		}
		kernels.Load()
		traceEveryKind(t)
		traceOverlap(t)
		s, xs := gpu.NewStream(), pinned[float32](1)
		g := diamond(s, gpu.NewStream(), xs, xs)
		names, _ := spans(t, gpu.Trace(func() { s.Replay(g) }))
		equal(t, names, "graph")
	}, nil)
}

func traceOverlap(t *testing.T) {
	const n = 4 << 20
	one, two, b, xs := gpu.NewStream(), gpu.NewStream(), gpu.Alloc[float32](n), gpu.Pinned[float32](n)
	for want, s := range []*gpu.Stream{one, two} {
		tr := gpu.Trace(func() {
			kernels.Busy(one, long/2)
			gpu.Work(time.Millisecond)
			s.CopyAsync(b, xs)
		})
		if got := tr.Overlap(); got < float64(want)-0.05 || got > float64(want)+0.05 {
			t.Errorf("overlap is %v, want %d:\n%v", got, want, tr)
		}
	}
}

func TestTraceMeasuresOverlap(t *testing.T) { onBoth(t, traceOverlap) }

func TestTraceNamesAGraphsNodes(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s, other, xs := gpu.NewStream(), gpu.NewStream(), gpu.Pinned[float32](1<<16)
		g := diamond(s, other, xs, xs)
		// The nodes finish in the opposite order to that of their capture.
		timed := s.Capture(func() {
			other.Wait(s.Record())
			kernels.Busy(other, 20*time.Millisecond)
			kernels.Empty(s)
			s.Wait(other.Record())
		})
		names, all := spans(t, gpu.Trace(func() {
			s.Replay(g)
			s.Replay(timed)
		}))
		slices.Sort(names)
		equal(t, names, "add", "busy", "download", "empty", "memset", "scale", "upload")
		by := map[string]trace.Span{}
		for _, s := range all {
			by[s.Name] = s
		}
		if by["busy"].End-by["busy"].Start < 19*time.Millisecond || by["scale"].Start < by["upload"].End || by["add"].Start < by["memset"].End || by["download"].Start < by["add"].End {
			t.Errorf("the times belong to other nodes: %+v", all)
		}
	})
}

func TestTraceOfManyGoroutines(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		streams := gpu.NewStreams(4)
		_, all := spans(t, gpu.Trace(func() {
			var wg sync.WaitGroup
			for i, s := range streams {
				wg.Go(func() {
					gpu.Range(fmt.Sprint("worker ", i), func() {
						for range 50 {
							kernels.Busy(s, time.Duration(i+1)*100*time.Microsecond)
						}
						s.Sync()
					})
				})
			}
			wg.Wait()
		}))
		if len(all) != 200 {
			t.Fatalf("%d spans", len(all))
		}
		for _, s := range all {
			if want := time.Duration(s.Stream-streams[0].ID()+1) * 95 * time.Microsecond; s.End-s.Start < want {
				t.Fatalf("a kernel has another stream's times: %+v", s)
			}
		}
	})
}

func TestTracesNestAndSurvivePanics(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s := gpu.NewStream()
		refused(t, func() { gpu.Trace(func() { kernels.Empty(s); s.Wait(nil) }) }, "nil")
		var inner *trace.Trace
		names, _ := spans(t, gpu.Trace(func() {
			kernels.Empty(s)
			inner = gpu.Trace(func() { kernels.Busy(s, time.Millisecond) })
			kernels.Empty(s)
		}))
		equal(t, names, "empty", "busy", "empty")
		names, _ = spans(t, inner)
		equal(t, names, "busy")
	})
}

func TestTraceSeesAHostSliceChangeUnderItsUpload(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s, b, xs := gpu.NewStream(), gpu.Alloc[float32](1024), gpu.Pinned[float32](1024)
		for _, waits := range []bool{false, true} {
			tr := gpu.Trace(func() {
				kernels.Busy(s, long/10)
				s.CopyAsync(b, xs)
				if waits {
					s.Sync()
				}
				for i := range xs {
					xs[i]++
				}
			})
			if raced := slices.ContainsFunc(tr.Findings(), func(f trace.Finding) bool { return f.Rule == "race" }); raced == waits {
				t.Errorf("with waits %v: %v", waits, tr.Findings())
			}
		}
	})
}
