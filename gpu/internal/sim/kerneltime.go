package sim

import (
	"math"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/occupancy"
	"github.com/gpunb/gpunb/gpu/internal/profile"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu"
)

// Costs in cycles that differ little between cards.
const (
	sectorBytes    = 32
	opLatency      = 2.5 // an instruction of a lone warp; some depend on the one before
	barrierLatency = 30
	atomicCycles   = 2 // between two atomics on one sector
	loadsInFlight  = 4 // of one thread
)

// kernelTime returns how long a kernel that did w takes alone, and the share of
// the card's throughput that it uses meanwhile.
//
// Each unit of the card needs some time for its part of the work, and they all
// work at once, so the slowest decides. With too few warps to keep any unit busy,
// the time is that of the longest thread, once for each wave of blocks.
func kernelTime(p *profile.Profile, g model.Grid, w *cpu.Work) (time.Duration, float64) {
	cycle := 1e9 / p.Clock
	sms, blocks := float64(p.Multiprocessors), float64(g.Blocks)
	warpCycles := func(ops uint64, lanes int) float64 { return float64(ops) * occupancy.WarpSize / float64(lanes) }
	at := func(bytes uint64, perSecond float64) float64 { return float64(bytes) * 1e9 / perSecond }

	// Nanoseconds that one multiprocessor would need for everything.
	inside := cycle * max(
		warpCycles(w.Ops, p.Cores),
		warpCycles(w.DoubleOps, p.DoubleCores),
		warpCycles(w.SpecialOps, max(p.Cores/8, 2)),
		float64(w.Global.Lines+w.Mapped.Lines+w.SharedRequests+w.Shuffles),
	)
	inside = max(inside, blocks*float64(p.Delays.Block))

	footprint := w.Global.ReadFootprint + w.Global.WriteFootprint
	sectors := (w.Global.ReadSectors + w.Global.WriteSectors) * sectorBytes
	memory := max(
		at(sectors, max(p.Memory.L2Bandwidth, p.Memory.Bandwidth)),
		at(footprint, model.Bandwidth(p, int64(footprint))),
	)
	// Mapped memory is cached nowhere beyond the multiprocessor.
	link := at(max(w.Mapped.ReadSectors, w.Mapped.WriteSectors)*sectorBytes, p.Link.Mapped)
	link = max(link, at((w.Mapped.ReadSectors+w.Mapped.WriteSectors)*sectorBytes, p.Link.Both))
	shared := max(memory, link, cycle*atomicCycles*float64(w.HottestAtomics))

	// Blocks are whole, so the multiprocessor that gets the most finishes last.
	throughput := max(inside/blocks*math.Ceil(blocks/sms), shared)

	latency := float64(p.Memory.Latency)
	if w.Mapped.ReadBytes > 0 {
		latency += float64(p.Delays.Fetch)
	}
	thread := float64(cycle*float64(float64(opLatency*float64(w.LongestOps))+float64(barrierLatency*w.LongestBarriers))) +
		float64(latency*math.Ceil(float64(w.LongestLoads)/loadsInFlight))
	waves := math.Ceil(blocks / (sms * float64(model.Resident(p, g))))
	// Blocks differ: the longest runs at least once, and the others take the mean.
	mean := thread * min(1, float64(w.Ops)/max(float64(w.Warps)*float64(w.LongestOps), 1))
	working := max(throughput, thread+float64((waves-1)*mean))
	waiting := cycle * (float64(w.LongestWaitCycles) + float64((waves-1)*float64(w.WaitCycles)/blocks))

	total := float64(p.Delays.Kernel) + working + float64(waiting)
	load := max(inside/sms, shared) / total
	if waiting > working {
		load = 0 // watching a clock takes as long however busy the card is
	}
	return model.Nanoseconds(total), load
}
