package rule

import (
	"fmt"
	"slices"

	"github.com/gpunb/gpunb/gpu/counters/internal/code"
	"github.com/gpunb/gpunb/gpu/text/units"
)

const (
	// A grid is small with blocks for this share of the multiprocessors. One whose threads
	// could be more is also small with warps for that share of the card's room.
	fewBlocks, fewWarps = 1. / 4, 1. / 16
	// A thread is long from so many instructions, if it loops over elements that others could
	// take, and otherwise from very long. A grid of short threads is a small job, not a fault.
	longThread, veryLongThread = 100, 1000
	// shortestThread is the instructions that a thread with one element still runs.
	shortestThread = 16
	// leastOverheads is how many times as long as an empty kernel the launch must take.
	leastOverheads = 2.5
	// gridWorth is the share of the working time that a larger grid must save.
	gridWorth = 0.35
)

// smallGrid blames a launch that keeps a corner of the card busy for long.
func smallGrid(l *Launch) []Finding {
	sms := float64(l.Card.Multiprocessors)
	room := sms * float64(l.Card.Limits.ThreadsPerSM) / lanes
	length := float64(l.Instructions) / l.warps()
	fn := l.Head.Function
	loop := slices.IndexFunc(fn.Branches, func(b code.Branch) bool { return b.IsLoop() && fn.StepsBy(b, "gridDim") })
	elementwise := loop >= 0 || float64(l.Store.Ideal) >= 4*lanes*l.warps() ||
		l.Blocks() == 1 && float64(l.Load.Requests) >= longThread/4*l.warps()
	few := float64(l.Blocks()) <= fewBlocks*sms || loop >= 0 && l.warps() <= fewWarps*room
	if !few || float64(l.Time) < leastOverheads*float64(l.overhead) || length < longThread || !elementwise && length < veryLongThread {
		return nil
	}
	wider := sms / float64(l.Blocks())
	if elementwise {
		wider = min(room/l.warps(), length/shortestThread)
	}
	share := max(1/wider, l.cardWide().busiest())
	if share > 1-gridWorth {
		return nil
	}
	cause := fmt.Sprintf("The grid has %s of %s, on a card with %d multiprocessors and room for %s threads, and each warp runs %s instructions.",
		Count(l.Blocks(), "block"), Count(l.Threads(), "thread"), l.Card.Multiprocessors, units.Count(int(room*lanes)), units.Count(int(length)))
	at, fix := l.Head.Place, fmt.Sprintf("Give each thread less to do, and launch at least %d blocks: split its loop among threads, make the blocks or tiles smaller, or put several jobs in one launch.", l.Card.Multiprocessors)
	threads, carry := 256, fn.Carried()
	if fn.Body.Has("__shared__", "__syncthreads", "__shfl_down_sync", "__shfl_xor_sync") { // its code may count on the block's size
		threads = l.Threads()
	}
	grid := fmt.Sprintf("a grid of %d blocks of %d threads", int(room*lanes)/threads, threads)
	independent := "If no turn of the loop needs another's result"
	if carry.Name != "" {
		independent += ", but for gathering " + quote(carry.Name)
	}
	switch {
	case carry.Running && carry.Barrier:
		fix = "Each turn of the loop needs what other threads left in " + quote(carry.Name) + ", and `__syncthreads()` doesn't wait for other blocks, so a larger grid alone would change the results. " +
			"Make each turn a launch of its own, on " + grid + "; or for a running total, " + scan
	case carry.Running:
		fix = "Each turn of the loop needs " + quote(carry.Name) + " from the turn before, so a larger grid alone would change the results. For a running total, " + scan
	case loop >= 0:
		fix = independent + ", launch more blocks: " + grid + " fills the card. A buffer with a result for each block must grow with it." + combine(fn, carry)
	case elementwise:
		fix = independent + ", share the elements among more threads: start at `blockIdx.x * blockDim.x + threadIdx.x`, " +
			"step by `gridDim.x * blockDim.x`, and launch " + grid + "." + combine(fn, carry)
	default:
		fix += combine(fn, carry)
	}
	if loop >= 0 {
		at.Line = fn.Branches[loop].Line
	}
	return l.finding(at, l.scaled(share), cause, fix)
}

const scan = "use a parallel scan: each block scans its own part and stores the part's total, a second launch scans the totals, and a third adds them to the parts."

// combine says what else a kernel needs whose threads or blocks would each be left with a part of the result.
func combine(fn *code.Function, carry code.Carry) string {
	const how = "for a sum, zero the result before the launch and use `atomicAdd` in place of the plain store; or store each part by itself, and combine them in a second launch."
	inBlock := fn.Body.Has("__syncthreads", "__shfl_down_sync", "__shfl_xor_sync")
	switch {
	case carry.Name != "" && inBlock:
		return " Each block then has only a part of the result. Unless the kernel already combines those: " + how
	case carry.Name != "":
		return " Each thread then has only a part of " + quote(carry.Name) + ". Unless the kernel already combines those: " + how
	case inBlock:
		return " Threads can wait for each other and share memory only within a block, so if a block's result is a part of the whole: " + how
	}
	return ""
}
