package cause

import (
	"cmp"
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/order"
)

// The names of the shares that aren't work on the device.
const (
	Calls    = "GPU calls"
	HostWork = "host work"
	Latency  = "latency"
)

var shareNames = [...]string{
	record.Kernel: "kernels", record.Upload: "uploads", record.Download: "downloads",
	record.DeviceCopy: "device copies", record.Memset: "device copies", record.Callback: "callbacks",
}

// walker goes back from the end of a trace to its start, charging each stretch of
// time to what filled it.
type walker struct {
	*Analysis
	g     *order.Graph
	now   time.Duration
	spent map[string]time.Duration
}

// point is a place on the critical path: an operation, or else a call.
type point struct{ op, call int }

var origin = point{record.None, record.None}

func (a *Analysis) followCriticalPath(g *order.Graph) {
	l := g.Log
	a.Critical, a.CriticalCall = make([]bool, len(l.Ops)), make([]bool, len(l.Calls))
	w := walker{Analysis: a, g: g, now: l.Elapsed, spent: map[string]time.Duration{}}
	for at := w.end(); at != origin; {
		if at.op != record.None {
			at = w.operation(at.op)
		} else {
			at = w.call(at.call)
		}
	}
	w.charge(Latency, 0)
	for name, t := range w.spent {
		a.Shares = append(a.Shares, Share{name, t})
	}
	slices.SortFunc(a.Shares, func(x, y Share) int { return cmp.Or(cmp.Compare(y.Time, x.Time), cmp.Compare(x.Name, y.Name)) })
}

// charge gives a share the time back to from.
func (w *walker) charge(name string, from time.Duration) {
	if from < w.now {
		w.spent[name] += w.now - from
		w.now = from
	}
}

// end returns whichever finished last, the device or the host.
func (w *walker) end() point {
	l := w.g.Log
	last := record.None
	for op := range l.Ops {
		if !l.Ops[op].Untimed && (last == record.None || l.Ops[op].End >= l.Ops[last].End) {
			last = op
		}
	}
	host := w.g.Host[len(l.Calls)]
	returned := max(l.Returned, host.From)
	if last != record.None && l.Ops[last].End > returned {
		return point{last, record.None}
	}
	w.charge(Latency, returned)
	w.charge(HostWork, host.From)
	return point{record.None, host.Latest}
}

func (w *walker) operation(op int) point {
	o := &w.g.Log.Ops[op]
	if w.Critical[op] { // only contradictory times lead back here
		return origin
	}
	w.Critical[op] = true
	w.charge(Latency, o.End)
	w.charge(shareNames[o.Kind], o.Start)
	if held := w.Waits[op].Op; held != record.None {
		return point{held, record.None}
	}
	return point{record.None, o.Call}
}

func (w *walker) call(i int) point {
	l := w.g.Log
	c := &l.Calls[i]
	w.CriticalCall[i] = true
	w.charge(Latency, c.End)
	if op := w.g.Awaited[i]; op != record.None && !w.Critical[op] && l.Ops[op].End > w.g.WaitingSince(i) {
		return point{op, record.None}
	}
	if c.Kind == record.Work {
		w.charge(HostWork, c.Start)
	} else {
		w.charge(Calls, c.Start)
	}
	w.charge(HostWork, w.g.Host[i].From)
	return point{record.None, w.g.Host[i].Latest}
}
