package gpu

import (
	"encoding/json"
	"regexp"
	"slices"
	"sync"

	"github.com/gpunb/gpunb/gpu/counters"
	"github.com/gpunb/gpunb/gpu/hook/background"
	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/internal/calibrate"
	"github.com/gpunb/gpunb/gpu/internal/counted"
	"github.com/gpunb/gpunb/gpu/internal/counts"
	"github.com/gpunb/gpunb/gpu/internal/cuda"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/inject"
	"github.com/gpunb/gpunb/gpu/internal/modelled"
	"github.com/gpunb/gpunb/gpu/internal/profile"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

// Counters calls f, and reports what each kernel that any goroutine launched meanwhile did
// inside: its memory accesses, its active threads and its arithmetic, line by line, and
// what to change. It waits for the current device before and after.
//
// Kernels run one at a time and slowly while they are counted, so f cannot trace or
// benchmark. The first 256 launches are counted, and the kernels of graphs and of cuBLAS are not.
func Counters(f func()) *counters.Report {
	if f == nil {
		panic(invalid("Counters", "the function is nil"))
	}
	defer background.Hold()()
	d := Current()
	d.measuring.Add(1)
	defer d.measuring.Add(-1)
	d.sync("Counters", true)
	n := d.joinCount()
	defer d.leaveCount(n)
	from := n.begin(d)
	others := d.others()
	f()
	d.sync("Counters", true)
	run := n.since(d, from)
	others.leftOut("Counters", len(run.Launches)+run.Replays+run.Products > 0)
	run.Card, run.Simulated = d.card(), d.Simulated()
	modelled.Gave(d.Simulated(), len(run.Launches))
	return counters.New(run)
}

// A count follows the launches that a back end is counting. Calls of Counters that overlap share one.
type count struct {
	users int // under Device.tracing

	mu      sync.Mutex // held around each launch, so that run has the back end's order
	running bool       // the back end is counting
	run     counted.Run
	filled  int // how many of the launches have their counts
}

// A countMark is how far a count had got.
type countMark struct{ launches, replays, products, beyond int }

func (d *Device) joinCount() *count {
	d.tracing.Lock()
	defer d.tracing.Unlock()
	if d.recorder.Load() != nil || d.watcher.Load() != nil {
		panic(newError("Counters", driver.NotPermitted, "a trace or a benchmark is running, and counting would spoil its times; give %%%%counters a cell of its own"))
	}
	n := d.count.Load()
	if n == nil {
		n = new(count)
		d.count.Store(n)
		d.awaitQuickLaunches()
	}
	n.users++
	return n
}

// begin starts the back end before f runs, so that a card that forbids counters says so with nothing done.
func (n *count) begin(d *Device) countMark {
	var c call
	defer c.end()
	c.begin(d, "Counters")
	n.mu.Lock()
	defer n.mu.Unlock()
	n.resume(&c)
	return countMark{len(n.run.Launches), n.run.Replays, n.run.Products, n.run.Beyond}
}

// resume makes the back end count, unless the limit has been reached. It is called under n.mu.
func (n *count) resume(c *call) {
	if !n.running && len(n.run.Launches) < counted.MaxLaunches {
		c.awaitDevice()
		c.check(c.d.drv.StartCounting())
		n.running = true
	}
}

// leaveCount ends the count with its last user. The back end is still counting only if that is panicking.
func (d *Device) leaveCount(n *count) {
	d.tracing.Lock()
	defer d.tracing.Unlock()
	if n.users--; n.users > 0 {
		return
	}
	d.calls.RLock()
	defer d.calls.RUnlock()
	n.mu.Lock()
	defer n.mu.Unlock()
	d.count.Store(nil)
	if n.running && !d.closed.Load() {
		// The panic that is under way says more than any error here.
		_ = d.drv.Sync(interrupt.Done())
		_, _ = d.drv.StopCounting()
	}
	n.running = false
}

// launch hands a launch to the back end, and notes it if a count is running.
func (c *call) launch(f *function, l *driver.Launch, tag driver.Tag) {
	n := c.d.count.Load()
	if n == nil || c.graph != nil {
		c.check(c.d.drv.Launch(c.s.handle, l, tag))
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	switch {
	case c.d.count.Load() != n: // the count has ended meanwhile
	case len(n.run.Launches) < counted.MaxLaunches:
		n.resume(c) // after an inner call of Counters
	case c.d.captures.Load() == 0:
		n.collect(c) // the rest run at full speed
	}
	c.check(c.d.drv.Launch(c.s.handle, l, tag))
	if !n.running {
		n.run.Beyond++
		return
	}
	op := f.op(l.Grid, l.Block, l.Shared)
	n.run.Launches = append(n.run.Launches, counted.Launch{
		Kernel: counts.Kernel{Name: f.name, Grid: op.Grid, Block: op.Block, Registers: op.Registers, Shared: op.Shared, Local: f.Local, BlocksPerSM: op.BlocksPerSM},
		Files:  f.loaded.module.source.texts,
	})
}

func (c *call) awaitDevice() {
	c.refuseDuringCapture()
	c.waits(record.AllStreams)
	c.check(c.d.drv.Sync(interrupt.Done()))
}

// collect stops the back end's counting, and adds its counts to the launches. It is called under n.mu.
func (n *count) collect(c *call) {
	if !n.running {
		return
	}
	c.awaitDevice()
	kernels, err := c.d.drv.StopCounting()
	waiting := n.run.Launches[n.filled:]
	n.running, n.filled = false, len(n.run.Launches)
	c.check(err)
	if len(kernels) != len(waiting) {
		c.invalid("%d launches were counted and %d were made; let other goroutines finish launching before the count begins", len(kernels), len(waiting))
	}
	for i, k := range kernels {
		waiting[i].Fill(k)
	}
}

// since returns what has been counted after a mark.
func (n *count) since(d *Device, from countMark) *counted.Run {
	var c call
	defer c.end()
	c.begin(d, "Counters")
	n.mu.Lock()
	defer n.mu.Unlock()
	n.collect(&c)
	return &counted.Run{
		Launches: slices.Clone(n.run.Launches[from.launches:]),
		Replays:  n.run.Replays - from.replays, Products: n.run.Products - from.products, Beyond: n.run.Beyond - from.beyond,
	}
}

// plan returns what another process needs to count its kernels.
func (n *count) plan(card cuda.ProcessCounter) ([]byte, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return card.Plan()
}

// addRun adds the launches of other processes, after our own so far.
func (n *count) addRun(d *Device, run *counted.Run) {
	var c call
	defer c.end()
	c.begin(d, "Counters")
	n.mu.Lock()
	defer n.mu.Unlock()
	n.collect(&c)
	room := min(counted.MaxLaunches-len(n.run.Launches), len(run.Launches))
	n.run.Launches = append(n.run.Launches, run.Launches[:room]...)
	n.filled, n.run.Replays, n.run.Beyond = len(n.run.Launches), n.run.Replays+run.Replays, n.run.Beyond+run.Beyond+len(run.Launches)-room
}

// addProcesses adds what was counted in other processes on a card.
func (n *count) addProcesses(d *Device, card cuda.ProcessCounter, seen inject.Counts) error {
	n.addRun(d, &counted.Run{}) // ends our own counting, which holds what evaluating needs
	room := min(counted.MaxLaunches, len(seen.Launches))
	kernels, err := card.Evaluate(seen.Launches[:room], inject.SourceName)
	run := counted.Run{Replays: seen.Replays, Beyond: seen.Beyond + len(seen.Launches) - room}
	for _, k := range kernels {
		run.Launches = append(run.Launches, counted.Launch{Kernel: k, Files: sourcesOf(k.Lines)})
	}
	n.addRun(d, &run)
	if err == nil && (seen.Failure != 0 || seen.Refusal != "") {
		return card.Uncounted(seen.Failure, seen.Refusal)
	}
	return err
}

var magicLines = regexp.MustCompile(`(?m)^[ \t]*%%.*`)

// sourcesOf returns the cells and files that have some lines, as far as they are at hand.
func sourcesOf(lines []counts.Line) (files []counted.File) {
	for _, l := range slices.CompactFunc(slices.Clone(lines), func(a, b counts.Line) bool { return a.File == b.File }) {
		if text := callsite.At(l.File, 1).Source(); text != "" {
			files = append(files, counted.File{Name: l.File, Line: 1, Text: magicLines.ReplaceAllString(text, "")})
		}
	}
	return files
}

// noteUncounted lets a running count say that it left graphs or cuBLAS out.
func (d *Device) noteUncounted(replays, products int) {
	if n := d.count.Load(); n != nil {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.run.Replays, n.run.Products = n.run.Replays+replays, n.run.Products+products
	}
}

// refuseWhileCounting fails a measurement of times, which counting would spoil.
func (d *Device) refuseWhileCounting(op string) {
	if d.count.Load() != nil {
		panic(newError(op, driver.NotPermitted, "kernels are being counted, which spoils their timing; move this out of %%%%counters or gpu.Counters, whose report has each kernel's time"))
	}
}

// card returns the simulator's profile, or what is known of a real card without measuring it.
func (d *Device) card() *profile.Profile {
	p := new(profile.Profile)
	if simulator, ok := d.drv.(interface{ ProfileJSON() []byte }); ok && json.Unmarshal(simulator.ProfileJSON(), p) == nil {
		return p
	}
	return calibrate.Describe(d.props)
}
