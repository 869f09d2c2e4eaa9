package rule

import (
	"fmt"
	"slices"

	"github.com/gpunb/gpunb/gpu/counters/internal/code"
	"github.com/gpunb/gpunb/gpu/internal/counts"
)

const (
	// spareSectors is how many sectors above the ideal a request must take. An access that is
	// offset by an element, or that reads one value for each of a block's rows, takes fewer.
	spareSectors = 3.5
	// spareShare is the least share of the kernel's sectors that those must be.
	spareShare = 0.3
)

// uncoalesced blames lines whose warps fetch many more sectors than they use.
func uncoalesced(l *Launch) []Finding {
	lines, spare := l.culprits(func(c *Line) float64 { return excess(c.Load, spareSectors) + excess(c.Store, spareSectors) })
	if spare == 0 || spare < spareShare*float64(l.sectors()) {
		return nil
	}
	after := l.demand()
	after.less(counts.L1, spare, l.cacheCycles())
	l.withSectors(&after, float64(l.sectors()+l.Atomic.Cost+4*l.LocalRequests)-spare)
	predicted, pays := l.predict(after, worthFor(lines[0].badAccess(false).Traffic))
	if !pays {
		return nil
	}
	return l.blame(lines, predicted, func(c *Line) Finding {
		a := c.badAccess(false)
		return Finding{
			Cause: fmt.Sprintf("%v is scattered%s. %s", a, a.apart(), a.cost("sectors")),
			Fix:   l.coalesce(c, a), Access: a.request,
		}
	})
}

// coalesce words the change from the shape of the index.
func (l *Launch) coalesce(c *Line, a badAccess) string {
	const general = "Let neighbouring threads touch neighbouring elements: the index should grow by 1 with `threadIdx.x`."
	const fields = "Keep each field of the struct in an array of its own, so that a warp's values lie side by side."
	if a.written == nil {
		if c.tokens().Has(".", "->") {
			return fields
		}
		return general
	}
	fn, index, array := c.Function, a.written.Index(), quote(a.written.Array)
	across, down := fn.AlongAxis(index, "x", "y"), fn.AlongAxis(index, "y", "x")
	looped, ownStart := false, false // the index follows a loop's variable; that starts elsewhere in each thread
	for _, b := range fn.Around(c.Line) {
		if b.Keyword == "for" && len(b.Condition.Tokens) > 0 && fn.Uses(index, b.Condition.Tokens[0].Text) {
			looped, ownStart = true, ownStart || fn.Uses(code.Expr{Tokens: b.Condition.Tokens[:1]}, "threadIdx")
		}
	}
	switch {
	case slices.ContainsFunc(a.written.Indexes, func(e code.Expr) bool { return e.Has("[") }) || fn.SpreadOf(index) == code.FromData && !looped:
		return "The index comes from data. Sort or group the indexes so that neighbouring threads get nearby ones, or reorder " + array + " once if it is used often."
	case a.written.Member():
		return fields
	case fn.UsesAxis(index, "y") && !fn.Stretched(index) && l.Block[0] < lanes/4:
		return fmt.Sprintf("A block is only %s wide, so a warp spans many rows. Make it 32 wide, such as 32 by 8 threads.", Count(l.Block[0], "thread"))
	case fn.UsesAxis(index, "y") && fn.Stretched(index) && l.alsoWalksRows(a) && (!looped || ownStart):
		return "Swapping the indexes would only move the stride to the other array. Go through a tile, `__shared__ float tile[32][33]`: " +
			"read rows into it, call `__syncthreads()`, and write rows from its columns."
	case across != "" && across != fn.Dialect.Say("threadIdx.x") && (down != "" || fn.Stretched(index) && l.Block[1] > 1):
		other := "the column"
		if down != "" {
			other = quote(down)
		}
		return fmt.Sprintf("%s follows %s, and swap the grid's width and height to match.", quote(across), l.worded(
			fmt.Sprintf("`threadIdx.x` and picks the row. Swap the roles: work %s out from the x of `blockIdx`, `blockDim` and `threadIdx`, and %s from their y", other, quote(across)),
			"the thread's `X` and picks the row. Swap the roles: work the column out from `X` and the row from `Y`"))
	case ownStart && index.Has("*"):
		return "A warp's threads go down a column of " + array + ". Let `threadIdx.x` pick the column, and the loop or the block the row."
	case looped && fn.SpreadOf(index) != code.FromData && (ownStart || float64(l.Store.Requests) > 2*l.warps() && fn.Carried().Name == ""):
		return "Each thread walks a stretch of " + array + " by itself. If the elements don't depend on each other, interleave the threads: " +
			"start at the thread's own index, and step by `gridDim.x * blockDim.x`."
	case looped && fn.Carried().Running:
		return "Each thread walks its own row of " + array + ", and each step needs the one before. Store it transposed, so that each step reads a row across the threads."
	case looped:
		return "Each thread walks its own row of " + array + ". Store it transposed, so that each step reads a row across the threads; " +
			"or give a row to a warp: launch 32 threads for each row, let lanes start at `threadIdx.x % 32` and step by 32, " +
			"and after a loop that makes a sum or a maximum, combine the lanes' with `__shfl_xor_sync`, which leaves it in all of them."
	case fn.Stretched(index):
		return general + " Lay " + array + " out so that the elements that are used together lie side by side."
	}
	return general
}

// alsoWalksRows reports whether the kernel moves about as much data the other way in good order, as a transpose does.
func (l *Launch) alsoWalksRows(a badAccess) bool {
	good := l.Store
	if a.store {
		good = l.Load
	}
	return 2*good.Requests >= a.Requests && good.Requests <= 2*a.Requests && excess(good, spareSectors) == 0
}
