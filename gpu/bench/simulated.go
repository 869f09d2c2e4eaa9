package bench

import (
	"fmt"
	"time"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/internal/bridge"
	"github.com/gpunb/gpunb/gpu/internal/sim"
	"github.com/gpunb/gpunb/gpu/text/plain"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// A run is one call of the function on the simulator, where kernels cost much real time.
// So each run gives a sample: it is timed end to end, and what goes behind a gate or back
// to back is a rehearsal of its work, which runs no kernel.
type run struct {
	whole reading
	seen  bridge.Watched[gpu.Stream]
	work  *sim.Transcript
}

func (g *rig) run() (r run) {
	r.whole = g.endToEnd(func() {
		r.seen = internals.Watch(func() { r.work = internals.Transcribe(g.f) })
	})
	g.checkDevice()
	return r
}

func (r run) rehearse() { internals.Rehearse(r.work) }

func (r run) suitsGate() bool { return suitsGate(r.seen) && r.work.Whole() }

func (g *rig) measureSimulated(c config) *Result {
	g.coldModel, g.timeout = !c.warm, time.Hour // a rehearsal waits for nothing
	first := g.run()
	if len(first.seen.Streams) == 0 && !first.seen.Blocked && first.whole.issue == 0 {
		return measureHost(g.f, c)
	}
	// A first run may wait only to set something up. A rehearsal finds the cache warm without another.
	runs := []run{first}
	if c.samples != 1 || first.seen.Blocked || c.warm && (c.endToEnd || !first.suitsGate()) {
		runs = append(runs, g.run())
	}
	last := runs[len(runs)-1]
	streams := first.seen.Streams
	if first.seen.Blocked {
		streams = last.seen.Streams
	}

	blank := Result{device: g.device.String(), simulated: true, bytes: last.seen.Bytes, flops: last.seen.FLOPs, kernels: last.seen.Kernels}
	if samples := last.work.Samples(); len(samples) > 0 {
		s, others := samples[0], ""
		ran, all := units.Count(int(s.Ran)), units.Count(int(s.Blocks))
		if blank.blocks = ran + " of " + all; len(samples) > 1 {
			others = fmt.Sprintf(" (%s launches were sampled)", units.Count(len(samples)))
		}
		blank.notes = []string{fmt.Sprintf("%s was timed from a sample: %s of its %s blocks%s. It will run in full if its output is read.",
			plain.Line(s.Kernel), ran, all, others)}
	}
	if r := blank; !c.endToEnd && last.suitsGate() && g.gateOn(streams) {
		overhead, suits := g.emptyPair(), true
		r.method = onDevice
		r.collect(c, g.sampler(c, runs, func(one run) reading {
			if suits = one.suitsGate() && !strays(one.seen, g.streams); !suits {
				return reading{failed: true}
			}
			s, _ := g.gated(one.rehearse, g.streams)
			return reading{elapsed: max(s.elapsed-overhead, 0), issue: one.whole.issue}
		}), time.Now)
		if suits {
			g.backToBack(&r, c, last.rehearse)
			return &r
		}
	}
	r := blank
	r.method = endToEnd
	r.collect(c, g.sampler(c, runs, func(one run) reading { return one.whole }), time.Now)
	r.explainNoGate(c, last.seen)
	return &r
}

// sampler reads the runs that have been made, and then new ones. Of two, the first was only a warm-up if they differ.
func (g *rig) sampler(c config, runs []run, read func(run) reading) sampler {
	var made []reading
	for _, one := range runs {
		made = append(made, read(one))
	}
	if len(made) == 2 && (made[0] != made[1] || c.samples == 1) {
		made = made[1:]
	}
	return func() (s reading) {
		if len(made) == 0 {
			return read(g.run())
		}
		s, made = made[0], made[1:]
		return s
	}
}
