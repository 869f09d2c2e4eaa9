package bench

import (
	_ "embed"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/hook"
	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/hook/notice"
)

//go:embed testdata/large.cu
var largeSource string

var large = sync.OnceValue(func() *gpu.Module { return gpu.Compile(largeSource) })

const (
	largeThreads = 1024 * 32
	largeRounds  = 7200
	endless      = 200_000 // rounds that no test would wait for in full
)

func launchLarge(t *testing.T, kernel string, args ...any) func() {
	if !gpu.Current().Simulated() {
		t.Skip("a card runs every block")
	}
	module := large() // a function that loads it waits, and so is run twice
	return func() { gpu.Launch(module.Kernel(kernel), gpu.Cover(largeThreads, 32), args...) }
}

func filled(v float32) *gpu.Buffer[float32] {
	return gpu.Upload(slices.Repeat([]float32{v}, largeThreads))
}

func wantAll(t *testing.T, b *gpu.Buffer[float32], want float32) {
	t.Helper()
	if got := b.Download(); slices.Min(got) != want || slices.Max(got) != want {
		t.Errorf("got %v to %v, want %v", slices.Min(got), slices.Max(got), want)
	}
}

func wantSampled(t *testing.T, r *Result, want bool) {
	t.Helper()
	if strings.Contains(r.String(), "of its 1,024 blocks") != want {
		t.Errorf("%v\nwant sampled: %t", r, want)
	}
}

func TestASampledLaunchRunsWhenItsOutputIsRead(t *testing.T) {
	x, y, sum := filled(3), filled(0), gpu.Upload([]float32{0})
	wantSampled(t, Run("twice", launchLarge(t, "twice", y, x, largeRounds), Samples(1)), true)
	x.Upload(make([]float32, largeThreads)) // too late to matter
	wantSampled(t, Run("doubled", launchLarge(t, "doubled", y, largeRounds), Samples(1)), true)
	wantAll(t, x, 0)
	x.Free()

	var notices []string
	defer notice.Route(func(text string) { notices = append(notices, text) })()
	wantSampled(t, Run("total", func() { gpu.DefaultStream().Memset(sum, 0); launchLarge(t, "total", sum, y, largeRounds)() }), true)
	if len(notices) != 1 || !strings.Contains(notices[0], "total reads the output of doubled") {
		t.Errorf("got the notices %q", notices)
	}
	one := gpu.Alloc[float32](1)
	gpu.Launch(large().Kernel("first"), gpu.Grid(1, 1), one, y)
	wantAll(t, one, 12)
	wantAll(t, y, 12)
	wantAll(t, sum, 24*largeThreads)
}

func TestAnOverwrittenOutputIsNeverComputed(t *testing.T) {
	x, y := filled(3), filled(0)
	table := Sweep("twice", Over("rounds", 40, endless), func(rounds int) { launchLarge(t, "twice", y, x, rounds)() }, Samples(1))
	if text := table.String(); !strings.Contains(text, "from a sample of blocks") || !strings.Contains(text, " of 1,024") {
		t.Error(text)
	}
	launchLarge(t, "twice", y, x, 40)()
	wantAll(t, y, 6)
}

func TestAnInputThatIsNotConstIsNotOwed(t *testing.T) {
	x, y, z := filled(3), filled(0), filled(0)
	defer y.Free()
	wantSampled(t, Run("unmarked", launchLarge(t, "unmarked", y, x, endless), Samples(1)), true)
	launchLarge(t, "unmarked", z, x, 40)()
	wantAll(t, z, 6)
	wantAll(t, x, 3)
}

func TestASampleStandsForTheGrid(t *testing.T) {
	launchLarge(t, "")
	y := filled(0)
	defer y.Free()
	for _, width := range []int{1024, 32} {
		k := gpu.Counters(func() { gpu.Launch(large().Kernel("ramp"), gpu.Grid2D(width, 1024/width, 32, 1), y, 4*largeRounds) }).Kernels()[0]
		want := float64(largeThreads) * 4 * largeRounds * float64(width-1) / float64(width)
		if k.SampledBlocks == 0 || k.StoreRequests != 1024 || math.Abs(float64(k.FLOPs)/want-1) > 0.1 {
			t.Errorf("width %d: %d blocks gave %d stores and %d FLOPs, want about %g", width, k.SampledBlocks, k.StoreRequests, k.FLOPs, want)
		}
	}
}

func TestBlocksThatDependOnOthersAllRun(t *testing.T) {
	y, next := filled(0), gpu.Upload([]int32{0})
	wantSampled(t, Run("relay", launchLarge(t, "relay", y, largeRounds), Samples(1)), false)
	wantAll(t, y, 2)
	wantSampled(t, Run("queue", launchLarge(t, "queue", y, next, 300), Samples(1)), false)
}

func TestErrorsRoundASample(t *testing.T) {
	x, y, out := filled(3), filled(0), gpu.Alloc[float32](1)
	defer y.Free()
	short := gpu.Alloc[float32](largeThreads / 2)
	if err := gpu.Try(func() { Run("short", launchLarge(t, "twice", short, x, endless)) }); err == nil || !strings.Contains(err.Error(), "out of bounds") {
		t.Errorf("got %v", err)
	}
	at := gpu.Alloc[uint64](1)
	gpu.Launch(large().Kernel("keep"), gpu.Grid(1, 1), at, y)
	Run("twice", launchLarge(t, "twice", y, x, endless), Samples(1))
	gpu.Launch(large().Kernel("viaKept"), gpu.Grid(1, 1), out, at)
	if err := gpu.Try(gpu.Sync); err == nil || !strings.Contains(err.Error(), "through a stored pointer") {
		t.Errorf("got %v", err)
	}
}

type impatient struct {
	hook.Observer
	label string
}

func (u *impatient) Progress(label string, _ int) func(int) {
	u.label = label
	interrupt.Raise()
	return func(int) {}
}

func TestInterruptingAnOwedLaunch(t *testing.T) {
	x, y := filled(3), filled(0)
	Run("twice", launchLarge(t, "twice", y, x, 2*endless), Samples(1))
	user := &impatient{Observer: hook.Notify()}
	hook.Observe(user)
	defer hook.Observe(nil)
	var notices []string
	defer notice.Route(func(text string) { notices = append(notices, text) })()
	func() {
		defer interrupt.Begin()()
		defer func() {
			if p := recover(); p != any(interrupt.Err) || !strings.Contains(user.label, "twice in full") {
				t.Errorf("got %v after %q, want an interrupt", p, user.label)
			}
		}()
		y.Download()
	}()
	if len(notices) == 0 || !strings.Contains(notices[0], "its argument y is needed") || !strings.Contains(notices[0], "in full: about") {
		t.Errorf("got the notices %q", notices)
	}
	y.Upload(make([]float32, largeThreads))
	wantAll(t, y, 0)
}
