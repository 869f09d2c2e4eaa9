package sim

import (
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/model"
)

// mostTranscribed bounds a transcript, which holds the counts of all its launches.
const mostTranscribed = 1 << 13

// A Transcript is the work that a function queued. Once that has ended, it can be
// rehearsed: queued again to take its time, with no kernel run and no memory changed.
type Transcript struct {
	d             *Device
	start, length time.Duration
	calls         []transcribed // the stepper's, while the function runs
}

type transcribed struct {
	model.Call
	stream *stream
	op     *model.Op
}

// Transcribe calls f, of whose work only the time is wanted.
func (d *Device) Transcribe(f func()) *Transcript {
	t := &Transcript{d: d, start: d.Now()}
	defer d.transcript.Store(d.transcript.Swap(t))
	f()
	t.length = d.Now() - t.start
	return t
}

func (t *Transcript) add(c *call, op *model.Op) {
	if t != nil && c.stream != nil && c.Kind != model.Host && t.Whole() {
		t.calls = append(t.calls, transcribed{c.Call, c.stream, op})
	}
}

// A Sample is a launch whose time comes from some of its blocks.
type Sample struct {
	Kernel      string
	Ran, Blocks int64
}

// Samples returns the launches that were sampled, once the work has ended.
func (t *Transcript) Samples() (samples []Sample) {
	for _, c := range t.calls {
		for _, node := range append([]model.Call{c.Call}, c.Nodes...) {
			if l, ok := node.Effect.(*launching); ok && l.sampled > 0 {
				samples = append(samples, Sample{l.name, l.sampled, l.launch.Blocks()})
			}
		}
	}
	return samples
}

// Whole reports whether the transcript had room for all the work.
func (t *Transcript) Whole() bool { return len(t.calls) < mostTranscribed }

// Rehearse makes the calls again, at the pace of the function, which must not have waited for the device.
func (t *Transcript) Rehearse() error {
	d, start := t.d, t.d.Now()
	for _, c := range t.calls {
		if err := d.Work(c.op.Called-t.start-(d.Now()-start), nil); err != nil {
			return err
		}
		again := d.standIn(c.Call)
		if c.Kind == model.Callback {
			again.Held, again.Duration = false, c.op.End-c.op.Start
		}
		if err := d.do(&call{Call: again, stream: c.stream}, nil); err != nil {
			return err
		}
	}
	return d.Work(t.length-(d.Now()-start), nil)
}

func (d *Device) standIn(c model.Call) model.Call {
	if c.Effect != nil {
		c.Effect = &rehearsing{d.newWork(0, 0), c.Effect}
	}
	c.Nodes = slices.Clone(c.Nodes)
	for i, node := range c.Nodes {
		c.Nodes[i] = d.standIn(node)
	}
	return c
}

// rehearsing stands in for an effect that has happened. It meets the L2 cache as it is now.
type rehearsing struct {
	work
	of model.Effect
}

func (r *rehearsing) Start(op *model.Op) {
	if l, ok := r.of.(*launching); ok && l.did != nil {
		l.time(op)
	}
}

func (r *rehearsing) End(op *model.Op) {
	switch e := r.of.(type) {
	case *copying:
		if op.Call.Kind != model.Download {
			r.d.cacheRange(uint64(e.Dst), uint64(e.span(e.DstPitch)))
		}
	case *filling:
		r.d.cacheRange(uint64(e.p), uint64(op.Call.Bytes))
	}
	r.work.End(op)
}
