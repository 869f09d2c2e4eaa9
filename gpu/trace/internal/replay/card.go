package replay

import (
	"encoding/json"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/occupancy"
	"github.com/gpunb/gpunb/gpu/internal/profile"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/stats"
	"github.com/gpunb/gpunb/gpu/trace/internal/cause"
)

// card returns the profile to schedule on. For a real card it starts from the
// nearest that is known, and takes every figure that it can from the driver and the trace.
func (r *Run) card() *profile.Profile {
	d := &r.Log.Device
	var p *profile.Profile
	if err := json.Unmarshal(d.Profile, &p); err != nil || p == nil {
		if p = profile.Nearest(d.Name, d.Major, d.Minor); d.Multiprocessors > 0 {
			p.Multiprocessors = d.Multiprocessors
		}
		p.Queues.CopyEngines = d.CopyEngines
	}
	if !d.Simulated {
		r.adoptLink(p)
		r.fitLink(p)
		r.fitDelays(p)
		r.fitCalls(p)
	}
	if r.Log.Method == cupti {
		p.Delays.GraphNode = p.Delays.Kernel + tracedNodeGap
	}
	return p
}

// CUPTI prepares each node of a graph at every replay, and keeps one node from
// starting before the last has ended. Predictions are of a traced run, so they
// include both. The figures are an H100's.
const (
	cupti          = "CUPTI"
	nodesPerLaunch = 3 // preparing so many takes the host as long as a launch
	tracedNodeGap  = 250 * time.Nanosecond
)

// usualCost returns the host time of a call that doesn't wait.
func (r *Run) usualCost(call model.Call) time.Duration {
	cost := model.Cost(r.Card, call)
	if r.Log.Method == cupti {
		cost += time.Duration(len(call.Nodes)) * r.Card.Calls.Launch / nodesPerLaunch
	}
	return cost
}

// betweenCalls returns the usual time from one call to the next in a loop that does
// nothing else: the loop, the arguments and tracing's own notes.
func (r *Run) betweenCalls() time.Duration {
	var gaps []time.Duration
	for i := range r.Log.Calls {
		if gap := r.Log.Calls[i].Start - r.Host[i].From; gap < r.Pause/2 {
			gaps = append(gaps, max(gap, 0))
		}
	}
	return stats.Median(gaps, 0)
}

// LongestHiccup is about the longest that a busy machine holds a program up.
const LongestHiccup = 3 * time.Millisecond

// hiccup returns the gap between calls below which the host was only held up. That is Pause, unless
// longer gaps on a card are few, are a small part of the run, and cannot be work that a range names.
func (r *Run) hiccup() time.Duration {
	const callsForEach, partOfRun = 50, 5
	pauses, paused := 0, time.Duration(0)
	for i := range r.Steps {
		if gap := r.Steps[i].Gap; i > 0 && gap >= r.Pause && gap < LongestHiccup {
			pauses, paused = pauses+1, paused+gap
		}
	}
	if l := r.Log; l.Device.Simulated || len(l.Ranges) > 0 || pauses*callsForEach > len(l.Calls) || paused*partOfRun > l.Elapsed {
		return r.Pause
	}
	return LongestHiccup
}

// fitDelays measures the pauses between operations that were queued in good time.
func (r *Run) fitDelays(p *profile.Profile) {
	l := r.Log
	samples := map[*time.Duration][]time.Duration{}
	for op, w := range r.Causes.Waits {
		o := &l.Ops[op]
		if w.Op == record.None || w.Reason == cause.Queue || o.Untimed || o.Pageable || o.Call == record.None ||
			l.Calls[o.Call].Kind == record.Replay || l.Calls[o.Call].End+2*p.Delays.Submit > l.Ops[w.Op].End {
			continue
		}
		first := &l.Ops[w.Op]
		var delay *time.Duration
		switch {
		case o.Kind == record.Kernel && first.Kind == record.Kernel && w.Reason == cause.StreamOrder:
			delay = &p.Delays.KernelGap
		case o.Transfer() && first.Kind == o.Kind:
			delay = &p.Delays.CopyGap
		case o.Transfer() && first.Kind == record.Kernel, o.Kind == record.Kernel && first.Transfer():
			delay = &p.Delays.Signal
		default:
			continue
		}
		samples[delay] = append(samples[delay], max(o.Start-first.End, 0))
	}
	fit(samples)
}

// fitCalls measures the host time of the calls that a change may add.
func (r *Run) fitCalls(p *profile.Profile) {
	samples := map[*time.Duration][]time.Duration{}
	for i := range r.Log.Calls {
		c := &r.Log.Calls[i]
		op, end := r.Ops(i)
		if c.Kind != record.Issue || end != op+1 || r.Blocks(i) {
			continue
		}
		if o := &r.Log.Ops[op]; o.Kind == record.Kernel {
			samples[&p.Calls.Launch] = append(samples[&p.Calls.Launch], c.End-c.Start)
		} else if o.Transfer() && !o.Pageable {
			samples[&p.Calls.Copy] = append(samples[&p.Calls.Copy], c.End-c.Start)
		}
	}
	// A host that is slow to launch is as slow to copy, which counts if no copy shows its own cost.
	if launches := samples[&p.Calls.Launch]; len(launches) >= 3 {
		p.Calls.Copy = model.Nanoseconds(float64(p.Calls.Copy) * float64(stats.Median(launches, 0)) / float64(max(p.Calls.Launch, 1)))
	}
	fit(samples)
}

// fit sets each figure that has enough samples to their median.
func fit(samples map[*time.Duration][]time.Duration) {
	for figure, s := range samples {
		if len(s) >= 5 {
			*figure = stats.Median(s, 0)
		}
	}
}

// Saturation returns the number of resident threads that keeps a card's arithmetic
// busy: each can issue about every fourth cycle.
func Saturation(p *profile.Profile) float64 { return 4 * float64(p.Multiprocessors*p.Cores) }

// Load estimates the share of a card's throughput that a grid uses.
func Load(p *profile.Profile, g model.Grid) float64 {
	if g.Blocks == 0 {
		return 1
	}
	return min(float64(g.Blocks)*float64(max(g.Threads, occupancy.WarpSize))/Saturation(p), 1)
}
