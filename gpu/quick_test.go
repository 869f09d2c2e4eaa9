package gpu

import (
	"reflect"
	"slices"
	"testing"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/sim"
	"pgregory.net/rapid"
)

// launchSpy keeps the last launch, and runs none.
type launchSpy struct {
	driver.Device
	last driver.Launch
}

func (s *launchSpy) Launch(_ driver.Stream, l *driver.Launch, _ driver.Tag) error {
	s.last = *l
	s.last.Args, s.last.Buffers = slices.Clone(l.Args), append([]driver.Extent{}, l.Buffers...)
	return nil
}

func TestQuickLaunchIsWhatTheFullPathWouldMake(t *testing.T) {
	drv, err := sim.Open("h100", program{})
	if err != nil {
		t.Fatal(err)
	}
	if err := readLimits(); err != nil { // as Open would
		t.Fatal(err)
	}
	spy := &launchSpy{Device: drv}
	d := newDevice("spy", spy)
	keepCurrent(t)
	devices.current.Store(d)
	defer func() { _ = d.Close() }()
	k := Compile("__global__ void k(const float2 *p, size_t z, double d, int i, float f) {}").Kernel("k")
	x, freed := Alloc[float32](8), Alloc[float32](8)
	freed.Free()
	odd := []any{nil, x, x.Slice(1, 3), x.Slice(2, 2), freed, Alloc[int32](8), (*Buffer[float32])(nil), new(Buffer[float32]), &struct{ *Buffer[float32] }{x}, true, -1, 1 << 31, 0.5, 1e39, 1e-46}
	quick := 0
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			shape := Grid2D(rapid.IntRange(1, 9).Draw(t, "blocks"), 2, rapid.IntRange(0, 600).Draw(t, "threads"), 2).Shared(rapid.SampledFrom([]int{0, 0, 0, 64, -1, 1 << 32}).Draw(t, "shared"))
			args := []any{x.Slice(2, 6), rapid.IntRange(0, 1<<31).Draw(t, "z"), rapid.Float64().Draw(t, "d"), rapid.IntRange(0, 1<<31).Draw(t, "i"), rapid.Float32().Draw(t, "f")}
			if i := rapid.IntRange(0, 9).Draw(t, "odd one"); i < len(args) {
				args[i] = rapid.SampledFrom(odd).Draw(t, "value")
			}
			err := Try(func() { d.null.launch(k, shape, args) })
			want := spy.last
			if d.null.core.launchQuickly(k.on(d), &shape, args) {
				if quick++; err != nil || !reflect.DeepEqual(spy.last, want) {
					t.Fatalf("quick: %+v\nfull: %+v, %v", spy.last, want, err)
				}
			}
		}
	})
	if quick < 20 {
		t.Errorf("only %d launches were quick", quick)
	}
}
