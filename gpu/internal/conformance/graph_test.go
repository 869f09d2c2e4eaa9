package conformance

import (
	"runtime"
	"testing"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/host"
)

// diamond captures out = 2·in + 0, with the doubling and the zeroing on two streams.
func diamond(s, other *gpu.Stream, out, in []float32) *gpu.Graph {
	n := len(in)
	a, b := gpu.Alloc[float32](n), gpu.Alloc[float32](n)
	return s.Capture(func() {
		s.CopyAsync(a, in)
		other.Wait(s.Record())
		other.Memset(b, 0)
		s.Launch(kernel("scale"), gpu.Cover(n, 64), a, n, 2)
		s.Wait(other.Record())
		s.Launch(kernel("add"), gpu.Cover(n, 64), b, a, b, n)
		s.CopyAsync(out, b)
	})
}

func TestGraphReplaysWithFreshData(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s, in, out := gpu.NewStream(), pinned[float32](1, 2), gpu.Pinned[float32](2)
		g := diamond(s, gpu.NewStream(), out, in)
		gpu.Sync()
		equal(t, out, 0, 0)
		host.Allocations() // the graph alone keeps its buffers
		s.Replay(g)
		s.Sync()
		equal(t, out, 2, 4)
		in[0] = 21
		gpu.DefaultStream().Replay(g)
		gpu.Sync()
		equal(t, out, 42, 4)
		s.Replay(s.Capture(func() {}))
		if g.Len() != 5 {
			t.Errorf("got a %v", g)
		}
		runtime.KeepAlive(g)
	})
}

func TestCaptureRules(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s, other, x := gpu.NewStream(), gpu.NewStream(), gpu.Upload([]float32{1})
		outside := other.Record()
		var inside *gpu.Event
		for _, test := range []struct {
			name, want string
			f          func()
		}{
			{"device sync", "move it out of Capture", gpu.Sync},
			{"stream sync", "being captured", s.Sync},
			{"free", "whole device", x.Free},
			{"pageable copy", "gpu.Pinned", func() { s.CopyAsync(x, []float32{1}) }},
			{"default stream", "default stream", func() { x.Download() }},
			{"callback", "being captured", func() { s.Callback(func() {}) }},
			{"nested", "already", func() { s.Capture(func() {}) }},
			{"outside event", "outside the capture", func() { s.Wait(outside) }},
			{"captured event", "recorded in a capture", func() { inside = s.Record(); inside.Sync() }},
			{"unjoined", "s.Wait(other.Record())", func() { other.Wait(s.Record()); other.Memset(x, 0) }},
		} {
			t.Run(test.name, func(t *testing.T) {
				refused(t, func() { s.Capture(test.f) }, test.want)
				s.Launch(kernel("scale"), gpu.Grid(1, 1), x, 1, 1)
				other.Sync()
				equal(t, x.Download(), 1)
			})
		}
		refused(t, func() { s.Wait(inside) }, "recorded in a capture")
		refused(t, func() { gpu.DefaultStream().Capture(func() {}) }, "cannot be captured")
		g := s.Capture(func() { s.Memset(x, 0) })
		x.Free()
		refused(t, func() { s.Replay(g) }, "has been freed")
	})
}
