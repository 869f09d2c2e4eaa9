package check_test

import (
	"strings"
	"testing"
	"time"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/check"
	"github.com/gpunb/gpunb/gpu/trace"
)

func TestChecksOnTraces(t *testing.T) {
	if _, err := gpu.Open("sim:h100"); err != nil {
		t.Fatal(err)
	}
	wait := gpu.Compile(`__global__ void wait(float *x) { long long end = clock64() + 100000; while (clock64() < end) {} }`).Kernel("wait")
	const n, chunks = 1 << 22, 8
	dev, streams := gpu.Alloc[float32](n), gpu.NewStreams(chunks)
	run := func(host []float32, launchIn int) *trace.Trace {
		return gpu.Trace(func() {
			for c, s := range streams {
				lo, hi := c*n/chunks, (c+1)*n/chunks
				s.CopyAsync(dev.Slice(lo, hi), host[lo:hi])
				streams[(c+launchIn)%chunks].Launch(wait, gpu.Grid(1, 1), dev.Slice(lo, hi))
				s.CopyAsync(host[lo:hi], dev.Slice(lo, hi))
			}
		})
	}
	good, pageable, racy := run(gpu.Pinned[float32](n), 0), run(make([]float32, n), 0), run(gpu.Pinned[float32](n), 1)

	for i, c := range []struct {
		check func()
		want  string // part of the failure; empty if the check holds
	}{
		{func() { check.Overlap(good, 0.5) }, ""},
		{func() { check.Speedup(pageable, good, 2) }, ""},
		{func() { check.Speedup(2*time.Second, time.Second, 2) }, ""},
		{func() { check.NoRace(good) }, ""},
		{func() { check.NoFinding(good, "pageable-copy") }, ""},
		{func() { check.Finding(pageable, "Pageable Copy") }, ""},
		{func() { check.Overlap(pageable, 0.5) }, "gpu.Pinned"},
		{func() { check.Overlap(pageable, 0.5, "Mine.") }, "[simulated], want at least 50.0%\nHint: Mine."},
		{func() { check.Overlap(good, 80) }, "such as 0.8"},
		{func() { check.Speedup(good, pageable, 1) }, "want at least 1×"},
		{func() { check.Speedup(good, time.Duration(0), 1) }, "no work"},
		{func() { check.Speedup(good, 5, 1) }, "not int"},
		{func() { check.NoRace(racy) }, "race at line"},
		{func() { check.NoFinding(pageable, "any") }, "pageable-copy at line"},
		{func() { check.NoFinding(good, "pagable-copy") }, "there is no rule"},
		{func() { check.Finding(good, "race") }, "has no race finding"},
		{func() { check.NoRace(nil) }, "nil"},
		{func() { check.NoRace(gpu.Trace(func() {})) }, "no GPU work"},
	} {
		if got := failure(c.check); (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("case %d: got %q, want %q", i, got, c.want)
		}
	}
}
