package counters_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/bench"
	"github.com/gpunb/gpunb/gpu/check"
	"github.com/gpunb/gpunb/gpu/counters"
	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/internal/counted"
	"github.com/gpunb/gpunb/gpu/internal/counts"
)

// launcher returns a function that launches a kernel on a matrix of that side.
func launcher(side int) func(s *gpu.Stream, kernel string) {
	out, in := gpu.Alloc[float32](side*side), gpu.Upload(make([]float32, side*side))
	module()
	return func(s *gpu.Stream, kernel string) {
		shape := gpu.Cover2D(side, side, 32, 8)
		if kernel == "tiled" || kernel == "padded" {
			shape.Grid[1] = side / 32
		}
		s.Launch(module().Kernel(kernel), shape, out, in, side)
	}
}

func names(r *counters.Report) string {
	var all []string
	for _, k := range r.Kernels() {
		all = append(all, k.Name)
	}
	return strings.Join(all, " ")
}

func mustSay(t *testing.T, text any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(text), part) {
			t.Errorf("no %q in:\n%v", part, text)
		}
	}
}

func TestFiguresOfALaunchAndItsLines(t *testing.T) {
	const side, warps = 128, 128 * 128 / 32
	launch, s := launcher(side), gpu.NewStream()
	ks := gpu.Counters(func() { launch(s, "transpose"); launch(s, "tiled") }).Kernels()
	plain, tiled := ks[0], ks[1]
	if plain.LoadRequests != warps || plain.LoadSectors != 4*warps || plain.StoreRequests != warps || plain.StoreSectors != 32*warps ||
		plain.ActiveThreads != 32 || plain.Time <= 0 || plain.Grid != [3]int{4, 16, 1} || !strings.HasPrefix(plain.Verdict, "transpose took") {
		t.Errorf("%+v", plain)
	}
	i := slices.IndexFunc(tiled.Lines, func(l counters.Line) bool { return l.SharedLoadRequests > 0 })
	if i < 0 || tiled.Lines[i].SharedLoadWavefronts != 32*warps || tiled.Lines[i].File != "kernel.cu" || !strings.HasSuffix(tiled.Lines[i].Text, "// tiled") {
		t.Errorf("%+v", tiled.Lines)
	}
}

func TestWhatIsCounted(t *testing.T) {
	launch, s := launcher(32), gpu.NewStream()
	var inner *counters.Report
	outer := gpu.Counters(func() {
		launch(s, "down")
		inner = gpu.Counters(func() { launch(s, "across") })
		g := s.Capture(func() { launch(s, "tiled") })
		s.Replay(g)
		var wg sync.WaitGroup
		for range 2 {
			wg.Go(func() { launch(gpu.NewStream(), "padded") })
		}
		wg.Wait()
	})
	if names(outer) != "down across padded padded" || names(inner) != "across" || outer.LeftOut() != 1 || inner.LeftOut() != 0 {
		t.Errorf("outer: %s; inner: %s", names(outer), names(inner))
	}
	mustSay(t, outer, "Left out: 1 replay of a graph", "padded ×2")
	for _, empty := range []*counters.Report{gpu.Counters(func() {}), {}} {
		mustSay(t, empty, "No kernel was counted")
	}
}

func TestOnlyTheFirstLaunchesAreCounted(t *testing.T) {
	if !gpu.Current().Simulated() {
		t.Skip("a card takes a minute")
	}
	launch := launcher(32)
	r := gpu.Counters(func() {
		for range 300 {
			launch(gpu.DefaultStream(), "across")
		}
	})
	if len(r.Kernels()) != 256 || r.LeftOut() != 44 || r.Kernels()[255].LoadRequests != 32 {
		t.Errorf("%d launches, and %d left out", len(r.Kernels()), r.LeftOut())
	}
	mustSay(t, r, "the median of 256 such launches", "44 more ran")
}

func TestACountThatFailsLeavesTheDeviceUsable(t *testing.T) {
	launch, s := launcher(32), gpu.NewStream()
	work := func() { launch(s, "down") }
	cases := map[string]func(){
		"a benchmark is running":     func() { bench.Run("count", func() { gpu.Counters(work) }) },
		"a trace or":                 func() { gpu.Trace(func() { gpu.Counters(work) }) },
		"Trace: kernels are being":   func() { gpu.Counters(func() { work(); gpu.Trace(work) }) },
		"bench: kernels are being":   func() { gpu.Counters(func() { bench.Run("work", work) }) },
		"move it out of Capture":     func() { s.Capture(func() { gpu.Counters(work) }) },
		"Counters: the function is ": func() { gpu.Counters(nil) },
	}
	if gpu.Current().Simulated() { // a fault ruins a card
		cases["twice"] = func() {
			gpu.Counters(func() { work(); s.Launch(module().Kernel("twice"), gpu.Grid(1, 32), nil, nil, 32); work() })
		}
	}
	for want, f := range cases {
		mustSay(t, gpu.Try(f), want)
		if r := gpu.Counters(work); names(r) != "down" || r.Kernels()[0].LoadSectors != 1024 {
			t.Errorf("after %q:\n%v", want, r)
		}
	}
}

func TestAnInterruptEndsTheCount(t *testing.T) {
	launch, s := launcher(32), gpu.NewStream()
	func() {
		defer interrupt.Begin()()
		defer func() { mustSay(t, recover(), interrupt.Err.Error()) }()
		gpu.Counters(func() { launch(s, "down"); interrupt.Raise(); interrupt.Poll() })
	}()
	if r := gpu.Counters(func() { launch(s, "across") }); names(r) != "across" || r.Kernels()[0].LoadSectors != 128 {
		t.Error(r)
	}
}

func TestEveryFormShowsTheReport(t *testing.T) {
	launch, s := launcher(256), gpu.NewStream()
	r := gpu.Counters(func() {
		for _, kernel := range []string{"transpose", "transpose", "tiled", "padded"} {
			launch(s, kernel)
		}
	})
	if f := r.Findings(); len(f) != 2 || f[0].Count+f[1].Count != 3 {
		t.Errorf("%+v", f)
	}
	parts := []string{"4 launches on", "transpose ×2", "uncoalesced", "bank-conflict", "Roofline", "tile[32][33]", "No findings."}
	if r.Simulated() {
		parts = append(parts, "[simulated]", "in their 32 sectors they use 128", "32 words from 1 bank")
	}
	dir := t.TempDir()
	for _, form := range []string{"txt", "html", "svg"} {
		path := filepath.Join(dir, "report."+form)
		err := r.Save(path)
		data, _ := os.ReadFile(path)
		if mustSay(t, string(data), parts...); err != nil || form != "txt" && bytes.Contains(data, []byte("x < n &&")) {
			t.Errorf("the %s holds the source as markup, or %v", form, err)
		}
		for d := xml.NewDecoder(bytes.NewReader(data)); form == "svg" && err == nil; {
			if _, err = d.Token(); err != nil && !errors.Is(err, io.EOF) {
				t.Error(err)
			}
		}
	}
	if _, err := png.Decode(bytes.NewReader(r.PNG())); err != nil || strings.Contains(r.HTML(), "<script") {
		t.Errorf("the HTML needs a script, or %v", err)
	}
	mustSay(t, r.Save(filepath.Join(dir, "report.gif")), "must end in")
}

func TestChecks(t *testing.T) {
	launch, s := launcher(256), gpu.NewStream()
	count := func(kernel string) *counters.Report { return gpu.Counters(func() { launch(s, kernel) }) }
	plain, tiled, padded := count("transpose"), count("tiled"), count("padded")
	graph := s.Capture(func() { launch(s, "transpose") })
	partial := gpu.Counters(func() { launch(s, "padded"); s.Replay(graph) })
	for _, c := range []struct {
		check func()
		fails string
	}{
		{func() { check.Sectors(padded, 4); check.Wavefronts(padded, 1.2); check.ActiveThreads(padded, 32) }, ""},
		{func() { check.NoKernelFinding(padded, "any"); check.KernelFinding(tiled, "Bank conflict") }, ""},
		{func() { check.Speedup(plain, plain, 1) }, ""},
		{func() { check.Sectors(plain, 20) }, "the stores of transpose take 32.00 sectors"},
		{func() { check.Wavefronts(tiled, 20) }, "Pad each row"},
		{func() { check.Wavefronts(plain, 1) }, "nothing to check"},
		{func() { check.Sectors(plain, 0) }, "from 1 up"},
		{func() { check.ActiveThreads(plain, 33) }, "up to 32"},
		{func() { check.NoKernelFinding(plain, "uncoalesced", "mine") }, "Hint: mine"},
		{func() { check.KernelFinding(padded, "divergence") }, "no divergence finding"},
		{func() { check.NoKernelFinding(padded, "race") }, "there is no rule"},
		{func() { check.Speedup(padded, plain, 5) }, "Go through a tile"},
		{func() { check.NoKernelFinding(nil, "any") }, "the report is nil"},
		{func() { check.NoKernelFinding(gpu.Counters(func() {}), "any") }, "holds no launch"},
		{func() { check.NoKernelFinding(partial, "any") }, "leaves out 1"},
	} {
		func() {
			defer func() {
				if got := recover(); (got == nil) != (c.fails == "") || !strings.Contains(fmt.Sprint(got), c.fails) {
					t.Errorf("got %v, want %q", got, c.fails)
				}
			}()
			c.check()
		}()
	}
}

// A back end may give no lines, and a source may be beyond reading.
func TestReportsOfOtherCounts(t *testing.T) {
	launch := launcher(256)
	base := counters.RunOf(gpu.Counters(func() { launch(gpu.DefaultStream(), "transpose") }))
	for want, change := range map[string]func(*counted.Run, *counted.Launch){
		"these are the whole kernel's": func(_ *counted.Run, l *counted.Launch) { l.Lines = nil },
		"uncoalesced · estimated":      func(_ *counted.Run, l *counted.Launch) { l.Files = nil },
		"scaled up from 16 of its 256": func(_ *counted.Run, l *counted.Launch) { l.Sampled = 16 },
		"little more than an empty": func(_ *counted.Run, l *counted.Launch) {
			l.Kernel = counts.Kernel{Grid: l.Block, Block: [3]int{1, 1, 0}}
		},
		"Each thread takes 255 registers": func(_ *counted.Run, l *counted.Launch) {
			l.Registers, l.BlocksPerSM, l.Grid[2], l.Time, l.Busy = 255, 1, 100, time.Millisecond, [counts.Units]float64{}
		},
		"so 64 bytes spill": func(_ *counted.Run, l *counted.Launch) {
			l.Lines, l.Local, l.LocalRequests, l.Busy = nil, 64, 1<<20, [counts.Units]float64{counts.L1: 0.5}
		},
		"3 more that differ": func(r *counted.Run, l *counted.Launch) {
			for i := range 10 {
				other := *l
				other.Name = fmt.Sprint("<b>", i)
				r.Launches = append(r.Launches, other)
			}
		},
	} {
		run := *base
		run.Launches = slices.Clone(base.Launches)
		change(&run, &run.Launches[0])
		r := counters.New(&run)
		if mustSay(t, r, want); strings.Contains(r.String(), "NaN") || strings.Contains(r.HTML(), "<b>0") {
			t.Errorf("%s:\n%v", want, r)
		}
	}
}

func TestALaunchIsCountedAlikeWhateverRanBefore(t *testing.T) {
	if !gpu.Current().Simulated() {
		t.Skip("a card's times vary")
	}
	const n = 1 << 16
	in, out := gpu.Alloc[float32](n), gpu.Alloc[float32](n)
	k := gpu.Counters(func() {
		for range 2 {
			gpu.Launch(module().Kernel("twice"), gpu.Cover(n, 256), out, in, n)
		}
	}).Kernels()
	if k[0].Time != k[1].Time || k[0].DRAMBytes != 8*n || k[1].DRAMBytes != 8*n {
		t.Errorf("got %v and %d bytes, then %v and %d; want equal times, and %d bytes", k[0].Time, k[0].DRAMBytes, k[1].Time, k[1].DRAMBytes, 8*n)
	}
}
