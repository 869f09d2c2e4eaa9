package calibrate

import (
	"errors"
	"math"
	"testing"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/profile"
	"github.com/gpunb/gpunb/gpu/internal/sim"
)

func simulate(t *testing.T, p *profile.Profile) driver.Device {
	dev, err := sim.New(p)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if free, total, _ := dev.MemInfo(); free != total {
			t.Errorf("%d bytes were not freed", total-free)
		}
		if err := dev.Close(); err != nil {
			t.Error(err)
		}
	})
	return dev
}

// A simulated card's numbers are known, so calibration must find them.
func TestFindsTheNumbersOfASimulatedCard(t *testing.T) {
	want, _ := profile.Builtin("t4")
	want.Card = "unknown"
	want.Link.Upload, want.Link.Download, want.Link.Both, want.Link.UploadShare = 6e9, 9e9, 10e9, 40
	want.Link.PageableUpload, want.Link.PageableUploadCached, want.Link.PageableDownload, want.Link.Mapped = 2e9, 4e9, 3e9, 5e9
	want.Memory.Bandwidth = 120e9
	d, c := &want.Delays, &want.Calls
	d.Submit, d.Wake, d.KernelGap, d.Copy, d.Fetch, d.Signal, d.Event, d.GraphNode, d.Callback = 5*us, 5*us, 3*us, 4*us, 3*us, 12*us, 4*us, 3*us, 90*us
	c.Launch, c.Copy, c.Record, c.Wait, c.Graph, c.Alloc, c.Free, c.Pool = 9*us, 7*us, 3*us, 2*us, 20*us, 300*us, 400*us, 6*us

	steps := 0
	got, err := Run(simulate(t, want), Options{Size: smallest, Progress: func(done int) { steps = done }})
	if err != nil || steps != Steps {
		t.Fatalf("after %d steps: %v", steps, err)
	}
	numbers := func(p *profile.Profile) map[string]float64 {
		l, d, c := p.Link, p.Delays, p.Calls
		return map[string]float64{
			"chip.clock": p.Clock, "memory.bandwidth": p.Memory.Bandwidth,
			"link.upload": l.Upload, "link.download": l.Download, "link.both": l.Both, "link.upload_share": l.UploadShare, "link.mapped": l.Mapped,
			"link.pageable_upload": l.PageableUpload, "link.pageable_upload_cached": l.PageableUploadCached, "link.pageable_download": l.PageableDownload,
			"delays.submit": float64(d.Submit), "delays.kernel_gap": float64(d.KernelGap), "delays.copy": float64(d.Copy),
			"delays.fetch": float64(d.Fetch), "delays.signal": float64(d.Signal), "delays.event": float64(d.Event),
			"delays.graph_node": float64(d.GraphNode), "delays.callback": float64(d.Callback), "delays.block": float64(d.Block),
			"calls.launch": float64(c.Launch), "calls.copy": float64(c.Copy), "calls.record": float64(c.Record), "calls.wait": float64(c.Wait),
			"calls.query": float64(c.Query), "calls.sync": float64(c.Sync), "calls.graph": float64(c.Graph), "calls.alloc": float64(c.Alloc),
			"calls.free": float64(c.Free), "calls.pool": float64(c.Pool), "calls.pin_rate": c.PinRate,
		}
	}
	found := numbers(got)
	for key, x := range numbers(want) {
		if math.Abs(found[key]/x-1) > 0.08 || got.Sources[key] != profile.Measured {
			t.Errorf("%s: got %.4g (%s), want %.4g", key, found[key], got.Sources[key], x)
		}
	}
	if got.Card != want.Card || got.Limits != want.Limits || got.Sources["memory.latency"] == profile.Measured {
		t.Errorf("got %+v", got)
	}
}

func TestCancelReleasesEverything(t *testing.T) {
	p, _ := profile.Builtin("t4")
	cancel := make(chan struct{})
	_, err := Run(simulate(t, p), Options{Size: smallest, Cancel: cancel, Progress: func(done int) {
		if done == 1 {
			close(cancel)
		}
	}})
	if !errors.Is(err, driver.ErrCancelled) {
		t.Errorf("got %v", err)
	}
}

func TestNeedsFreeMemory(t *testing.T) {
	p, _ := profile.Builtin("t4")
	p.Memory.Size = 40 * mib
	if _, err := Run(simulate(t, p), Options{Size: Largest}); err == nil {
		t.Error("no error")
	}
}
