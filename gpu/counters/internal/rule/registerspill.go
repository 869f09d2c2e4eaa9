package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/gpunb/gpunb/gpu/counters/internal/code"
	"github.com/gpunb/gpunb/gpu/internal/counts"
)

const (
	// Local memory is at fault from so many requests a warp, and this share of the load and store unit's work.
	localRequests = 4
	localShare    = 0.25
	// spillWorth is the share of the work that registers must save.
	spillWorth = 0.15
)

// registerSpill blames values that live in local memory: arrays that registers cannot hold, and spills.
func registerSpill(l *Launch) []Finding {
	lines, requests := l.culprits(func(c *Line) float64 { return float64(c.LocalRequests) })
	// A request whose lanes use different elements takes many cycles, so what the other accesses don't explain is local too.
	busy := l.Busy[counts.L1] * l.Time.Seconds() * l.Card.Clock * float64(l.Card.Multiprocessors)
	share := max(Per(requests, l.cacheCycles()), Per(min(busy-l.cacheCycles()+requests, lanes*requests), busy))
	if requests < localRequests*l.warps() || share < localShare || l.Head.Function.Body.Has("printf") {
		return nil
	}
	after := l.demand()
	after.less(counts.L1, share, 1)
	l.withSectors(&after, float64(l.sectors()+l.Atomic.Cost))
	predicted, pays := l.predict(after, spillWorth)
	if !pays {
		return nil
	}
	traffic := fmt.Sprintf("each warp makes %s requests to local memory, which is as slow as global memory", Mean(requests/l.warps()))
	if at, use, array, found := localArray(lines); found {
		cause, fix := "its loops are not unrolled, or it is too large", "Make it smaller, or give its loops constant bounds"+l.worded(" and `#pragma unroll`.", ".")
		varies := func(e code.Expr) bool {
			return at.Function.SpreadOf(e) != code.Uniform || at.Function.Uses(e, at.Function.ParameterNames()...)
		}
		if i := slices.IndexFunc(use.Indexes, varies); i >= 0 {
			cause = "the index in " + quote(use.Whole) + " is not known when the kernel is compiled"
			// Go has no pragma, and without one a card's compiler puts which in the place of at under the if.
			fix = fmt.Sprintf("If it is short, index it only by constants: set %s, and loop `at` over all its elements%s.",
				quote(fmt.Sprintf(l.worded("int which = %v;", "which := int(%v)"), use.Indexes[i])),
				l.worded(" under `#pragma unroll`, with `if (at == which)` before the use", ": copy each to a variable, use that under `if at == which`, and after the `if` store it back"))
		}
		fix += l.inColumns(array, use)
		return l.finding(at.Place, predicted, fmt.Sprintf("%s cannot live in registers, since %s: %s.", quote(l.worded(array.Whole.String(), array.Array)), cause, traffic), fix)
	}
	return l.finding(lines[0].Place, predicted,
		fmt.Sprintf("A thread's values don't fit in its %d registers, so %s spill: %s.", l.Registers, Count(l.Local, "byte"), traffic),
		"Keep fewer values alive at once"+l.worded(", or allow more registers: loosen `__launch_bounds__` or `--maxrregcount`, and use smaller blocks.", "."))
}

// inColumns offers to move a thread's array to shared memory, if it fits there.
func (l *Launch) inColumns(array code.Array, use code.Subscript) string {
	bytes, threads, condition := cmp.Or(array.Bytes(), l.Local), l.Threads(), ""
	for bytes*threads+l.Shared > staticShared && threads > 0 {
		threads = (threads - 1) / (2 * lanes) * (2 * lanes)
		condition = fmt.Sprintf(", if the kernel works with blocks of %d threads, launch it so and", threads)
	}
	if bytes == 0 || threads == 0 {
		return ""
	}
	thread := "threadIdx.x"
	if l.Block[2] > 1 {
		thread = "(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x"
	} else if l.Block[1] > 1 {
		thread = "threadIdx.y * blockDim.x + threadIdx.x"
	}
	return fmt.Sprintf(" Or%s keep it in %s memory with a column for each thread, as %s: put `[%s]` after the indexes in every use of %s, and set %s in a loop.",
		condition, l.worded("`__shared__`", "shared"), l.sharedArray(array, len(array.Indexes), strconv.Itoa(threads)), thread, quote(use.Array),
		l.worded("any first values", "its first values, zeros too,"))
}

// localArray returns the use of a thread's own array, on one of the lines, whose index varies most.
func localArray(lines []culprit) (at *Line, use code.Subscript, array code.Array, found bool) {
	worst := -1
	for _, c := range lines {
		for _, s := range c.tokens().Subscripts() {
			a, declared := c.Function.Declared(s.Array)
			spread := 2 * int(c.Function.SpreadOf(s.Index()))
			if c.Function.Uses(s.Index(), c.Function.ParameterNames()...) {
				spread++
			}
			if s.Stored { // a compiler may turn a load into a chain of choices
				spread *= 2
			}
			if declared && !a.Shared && a.Whole.String() != s.Whole.String() && spread > worst {
				worst, at, use, array = spread, c.Line, s, a
			}
		}
	}
	return at, use, array, worst >= 0
}
