package cause

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/order"
)

const (
	// skew is how far a card's timestamps may put an operation's start before the
	// end of the one that held it.
	skew = time.Microsecond
	// latency is the most that passes, on a card with nothing in the way, between
	// an operation's being ready and its start.
	latency = 30 * time.Microsecond
)

var linkReasons = [...]Reason{order.Stream: StreamOrder, order.Event: Event, order.DefaultStream: DefaultStream}

// waits blames, for each operation, the last thing to get out of its way.
func waits(g *order.Graph) []Wait {
	l := g.Log
	all := ends{log: l, ops: l.Timed()}
	slices.SortStableFunc(all.ops, func(a, b int) int { return cmp.Compare(l.Ops[a].End, l.Ops[b].End) })
	engines := slices.Repeat([]ends{{log: l}}, int(model.Engines))
	for _, op := range all.ops {
		e := &engines[l.Device.Engine(l.Ops[op].Kind)]
		e.ops = append(e.ops, op)
	}

	ws := make([]Wait, len(l.Ops))
	for op := range l.Ops {
		o := &l.Ops[op]
		w := Wait{Reason: Host, Op: record.None, For: max(o.Start-l.Issued(op), 0)}
		ready := handedOver(g, op)
		if d := g.Last[op]; d.Op != record.None && l.Ops[d.Op].End > ready {
			w.Reason, w.Op, ready = linkReasons[d.Link], d.Op, l.Ops[d.Op].End
		}
		engine := l.Device.Engine(o.Kind)
		holder := engines[engine].before(op)
		// Kernels share their engine, so one that ended just then is no proof of a wait.
		if holder != record.None && l.Ops[holder].End > ready && (engine != model.Compute || o.Start-ready > latency/3) {
			w.Reason, w.Op, ready = Engine, holder, l.Ops[holder].End
			if queuedBehindAnother(l, op, holder) {
				w.Reason = Queue
			}
		}
		if o.Start-ready > latency {
			if other := engines[engine].running(op); other != record.None {
				w.Reason, w.Op = Engine, other
			} else if other := all.before(op); other != record.None && o.Start-l.Ops[other].End <= latency {
				w.Reason, w.Op = Queue, other
			}
		}
		ws[op] = w
	}
	return ws
}

// queuedBehindAnother reports whether a kernel that had room beside the one that held
// it started only when a third did, which was issued before it and also had to wait.
func queuedBehindAnother(l *record.Log, op, holder int) bool {
	o, h := &l.Ops[op], &l.Ops[holder]
	small := func(k *record.Op) bool {
		return k.Kind == record.Kernel && 2*k.Blocks() <= k.BlocksPerSM*l.Device.Multiprocessors
	}
	return small(o) && small(h) && slices.ContainsFunc(l.Ops[max(op-near, 0):op], func(third record.Op) bool {
		return third.Kind == record.Kernel && third.Start >= h.End-skew && third.Start <= o.Start && o.Start < third.End
	})
}

// handedOver returns when the host gave an operation to the card: at the end of its
// call, unless that call stayed to wait for it.
func handedOver(g *order.Graph, op int) time.Duration {
	o := &g.Log.Ops[op]
	if o.Call == record.None {
		return 0
	}
	c := &g.Log.Calls[o.Call]
	if o.Pageable || c.End > o.Start {
		return c.Start
	}
	return c.End
}

// ends holds operations sorted by their ends.
type ends struct {
	log *record.Log
	ops []int
}

// near is how many neighbours a search looks through.
const near = 8

// after returns the position of the first operation that ended after op had started.
func (e ends) after(op int) int {
	start := e.log.Ops[op].Start
	return sort.Search(len(e.ops), func(i int) bool { return e.log.Ops[e.ops[i]].End > start+skew })
}

// before returns the last operation to end before op started, or record.None.
func (e ends) before(op int) int {
	i := e.after(op)
	return e.firstStartedBefore(op, slices.Backward(e.ops[max(i-near, 0):i]))
}

// running returns the next to end of the operations that were running as op started.
func (e ends) running(op int) int {
	i := e.after(op)
	return e.firstStartedBefore(op, slices.All(e.ops[i:min(i+near, len(e.ops))]))
}

func (e ends) firstStartedBefore(op int, candidates func(yield func(int, int) bool)) int {
	for _, other := range candidates {
		if e.log.Ops[other].Start < e.log.Ops[op].Start {
			return other
		}
	}
	return record.None
}
