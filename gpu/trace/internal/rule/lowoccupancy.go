package rule

import (
	"fmt"
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/text/units"
	"github.com/gpunb/gpunb/gpu/trace/internal/memory"
	"github.com/gpunb/gpunb/gpu/trace/internal/quote"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

// elementBytes is the size assumed of what one thread could work on.
const elementBytes = 4

// lowOccupancy blames kernels that kept few threads resident, though their data
// had work for many more. A kernel with a thread for each element and few of both
// is small, not at fault.
func lowOccupancy(r *replay.Run) []proposal {
	l := r.Log
	var kernels tally
	faster := map[int]widened{}
	for op := range l.Ops {
		if o := &l.Ops[op]; o.Kind == record.Kernel && o.Grid[0] > 0 && o.Call != record.None && !memory.Blind(o) {
			if w := widen(r, op); w.duration < r.Alone[op]*2/3 {
				faster[op] = w
				kernels.add(l.Place(op), op, r.Alone[op]-w.duration)
			}
		}
	}
	var proposals []proposal
	for _, chosen := range kernels.choices() {
		why, fix := explainOccupancy(r, &l.Ops[kernels.index[chosen.site].members[0]])
		proposals = append(proposals, proposal{
			Finding: Finding{
				Site: chosen.site, Ops: chosen.members, Count: len(chosen.members),
				Cause: why + kernels.elsewhere(chosen) + ".", Fix: fix,
			},
			inPipeline: fix,
			apply: func(p *replay.Program) bool {
				p.EachOp(func(op int, c *model.Call) {
					if chosen.has(op) {
						c.Grid, c.Duration = faster[op].grid, faster[op].duration
						c.Load = replay.Load(p.Card, c.Grid)
					}
				})
				return true
			},
		})
	}
	return proposals
}

type widened struct {
	grid     model.Grid
	duration time.Duration
}

// widen estimates a kernel's time with as many threads resident as its data and the card allow.
func widen(r *replay.Run, op int) widened {
	o, card, took := new(r.Log.Ops[op]), r.Card, r.Alone[op]
	if r.Log.Language != record.Go { // its pointers have no lengths
		o.Memory = r.Flow().Memory(op)
	}
	var largest, traffic float64
	for _, a := range o.Memory {
		largest, traffic = max(largest, float64(a.Bytes)), traffic+float64(a.Bytes)
	}
	if len(o.Memory) == 1 && o.Memory[0].Write { // its only buffer is input as well as output
		traffic *= 2
	}
	capacity := float64(card.Multiprocessors * card.Limits.ThreadsPerSM)
	launched := float64(o.Blocks()) * float64(o.Threads())
	items := max(largest/elementBytes, launched)
	if hasOutputFor(o, launched, float64(o.Threads())) || quote.Covers(r.Log, r.Log.Site(op)) { // more threads would have nothing to do
		items = launched
	}
	possible := min(items, capacity)
	if possible < 2*float64(o.Threads()) || took < 4*card.Delays.Kernel {
		return widened{duration: took}
	}
	resident := float64(min(o.Blocks(), blocksPerSM(r, o)*card.Multiprocessors)) * float64(o.Threads())
	// A thread that spent less than a sliver of the memory's latency on each of its
	// items has not been through them all, so the buffer's size says nothing.
	perItem := float64(took) * resident / items
	if resident > possible/2 || perItem < float64(card.Memory.Latency)/16 {
		return widened{duration: took}
	}

	// Arithmetic speeds up until every lane is busy, and a block's threads share one
	// multiprocessor. Waiting for memory goes on shrinking until the bus is full.
	lanes := replay.Saturation(card)
	used := min(resident, lanes, float64(o.Blocks())*lanes/float64(card.Multiprocessors))
	speedUp := min(possible, lanes) / used
	if perItem < 4*float64(card.Memory.Latency) {
		speedUp = possible / resident
	}
	const block = 256
	grid := model.Grid{Blocks: int64(items-1)/block + 1, Threads: block}
	floor := max(
		card.Delays.Kernel+model.Nanoseconds(traffic*1e9/model.Bandwidth(card, int64(traffic))),
		model.Alone(card, model.Call{Kind: model.Launch, Grid: grid}))
	return widened{grid, max(card.Delays.Kernel+model.Nanoseconds(float64(took-card.Delays.Kernel)/speedUp), floor)}
}

// hasOutputFor reports whether a kernel may write a buffer with an element, of 4 or 8 bytes,
// for each of n threads or blocks. Fewer than spare of those may be left over.
func hasOutputFor(o *record.Op, n, spare float64) bool {
	return slices.ContainsFunc(o.Memory, func(a record.Access) bool {
		fits := func(elements float64) bool { return elements > max(n/2, 1) && elements <= n && n-elements < spare }
		return a.Write && (fits(float64(a.Bytes/elementBytes)) || fits(float64(a.Bytes/(2*elementBytes))))
	})
}

func blocksPerSM(r *replay.Run, o *record.Op) int {
	if o.BlocksPerSM > 0 {
		return o.BlocksPerSM
	}
	return int(model.Resident(r.Card, replay.GridOf(o)))
}

// explainOccupancy names what kept a kernel's threads few.
func explainOccupancy(r *replay.Run, o *record.Op) (why, fix string) {
	card, fit := r.Card, blocksPerSM(r, o)
	if o.Blocks() < fit*card.Multiprocessors {
		fix = "Launch a thread for each of the n elements, with " + cover.in(r.Log) +
			". The kernel must work with any grid, as one does whose loop steps by " + gridStride.in(r.Log) + "."
		if hasOutputFor(o, float64(o.Blocks()), 1) {
			fix += " Its buffer with a result for each block must grow with the grid."
		}
		return fmt.Sprintf("%s ran as %s of %s, on a card with %d multiprocessors and room for %s threads",
			shortName(o.Label()), count(o.Blocks(), "block", "blocks"), count(o.Threads(), "thread", "threads"),
			card.Multiprocessors, units.Count(card.Multiprocessors*card.Limits.ThreadsPerSM)), fix
	}
	limit, fix := "registers", "Use fewer registers in each thread, with a simpler kernel or, in CUDA C++, `__launch_bounds__`."
	withoutShared := replay.GridOf(o)
	withoutShared.Shared = 0
	switch {
	case fit >= card.Limits.BlocksPerSM:
		limit, fix = "small blocks", "If the kernel works with any size of block, launch it with "+cover.in(r.Log)+"."
	case int(model.Resident(card, withoutShared)) > fit:
		limit = units.Bytes(o.Shared) + " of shared memory for each block"
		fix = "Ask for less shared memory, or put more threads in each block."
	}
	return fmt.Sprintf("%s kept only %d of a multiprocessor's %s threads resident, because of its %s",
			shortName(o.Label()), fit*o.Threads(), units.Count(card.Limits.ThreadsPerSM), limit),
		fix + " " + whatFits.in(r.Log)
}
