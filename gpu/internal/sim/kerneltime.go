package sim

import (
	"math"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/occupancy"
	"github.com/gpunb/gpunb/gpu/internal/profile"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu"
)

// Figures that are taken to be the same on every card.
const (
	sectorBytes   = 32
	scatterCost   = 4 // a lone sector from memory takes as long as this many in a row
	loadsInFlight = 3 // of one thread

	// In cycles.
	opLatency      = 3.5 // an instruction of a lone warp; most depend on the one before
	cacheLatency   = 33
	barrierLatency = 30
	atomicLatency  = 3.5 // between two atomics on one line
)

// kernelTime returns how long a kernel that did w takes alone, and the share of
// the card's throughput that it uses meanwhile.
//
// Each unit of the card needs some time for its part of the work, and they all
// work at once, so the slowest sets the throughput. With too few warps to keep
// any unit busy, the latency of single threads decides instead.
//
// Products are converted to float64 before they are added, which keeps compilers
// from fusing the two and rounding differently on some processors.
func kernelTime(p *profile.Profile, g model.Grid, w *cpu.Work) (time.Duration, float64) {
	cycle := 1e9 / p.Clock
	sms, blocks := float64(p.Multiprocessors), float64(g.Blocks)
	waves := math.Ceil(blocks / (sms * float64(model.Resident(p, g))))

	inside := max(cycle*issueCycles(p, w), blocks*float64(p.Delays.Block))
	outside := max(memoryTime(p, &w.Global), linkTime(p, &w.Mapped), cycle*atomicLatency*float64(w.HottestAtomics))
	// Blocks are whole, so the multiprocessor that gets the most finishes last.
	throughput := max(inside/blocks*math.Ceil(blocks/sms), outside)

	// Blocks differ: the longest runs at least once, and the other waves take the mean.
	longest := threadTime(p, w)
	mean := longest * min(1, float64(w.Ops)/max(float64(w.Warps)*float64(w.LongestOps), 1))
	latency := longest + float64((waves-1)*mean)

	// Where the two limits are close, neither hides the other completely.
	working := math.Sqrt(float64(throughput*throughput) + float64(latency*latency))
	waiting := float64(cycle * (float64(w.LongestWaitCycles) + float64((waves-1)*float64(w.WaitCycles)/blocks)))
	total := float64(p.Delays.Kernel) + working + waiting
	if waiting > working {
		return model.Nanoseconds(total), 0 // watching a clock takes as long however busy the card is
	}
	return model.Nanoseconds(total), max(inside/sms, outside) / total
}

// issueCycles returns the cycles that one multiprocessor's busiest unit would need for the whole grid.
func issueCycles(p *profile.Profile, w *cpu.Work) float64 {
	onLanes := func(ops uint64, lanes int) float64 { return float64(ops) * occupancy.WarpSize / float64(lanes) }
	return max(
		onLanes(w.Ops, p.Cores),
		onLanes(w.DoubleOps, p.DoubleCores),
		onLanes(w.SpecialOps, max(p.Cores/8, 2)),
		float64(w.Global.Lines+w.Mapped.Lines+w.SharedRequests+w.Shuffles),
	)
}

// memoryTime returns the nanoseconds that the L2 cache or the memory behind it needs.
func memoryTime(p *profile.Profile, t *cpu.Traffic) float64 {
	read, written := float64(t.ReadSectors*sectorBytes), float64(t.WriteSectors*sectorBytes)
	footprint := float64(t.ReadFootprint + t.WriteFootprint)
	// Sectors that are read again and again, a little at a time, are scattered
	// reads. Those have no locality, and miss whenever the data outgrows the cache.
	scattered := max(read-float64(max(t.ReadFootprint, t.ReadBytes)), 0)
	misses := scattered * max(1-float64(p.Memory.L2/2)/max(footprint, 1), 0)
	return 1e9 * max(
		(read+written)/max(p.Memory.L2Bandwidth, p.Memory.Bandwidth),
		(footprint+float64(scatterCost*misses))/model.Bandwidth(p, int64(footprint)),
	)
}

// linkTime is memoryTime for mapped memory, which is cached nowhere beyond the multiprocessor.
func linkTime(p *profile.Profile, t *cpu.Traffic) float64 {
	read, written := float64(t.ReadSectors*sectorBytes), float64(t.WriteSectors*sectorBytes)
	return 1e9 * max(max(read, written)/p.Link.Mapped, (read+written)/max(p.Link.Both, p.Link.Mapped))
}

// threadTime returns the nanoseconds of the longest thread on an otherwise empty card.
func threadTime(p *profile.Profile, w *cpu.Work) float64 {
	cycle := 1e9 / p.Clock
	miss := float64(p.Memory.Latency)
	if w.Mapped.ReadBytes > 0 {
		miss += float64(p.Delays.Fetch)
	}
	missed := min(float64(w.Global.ReadSectors+w.Mapped.ReadSectors)/max(float64(w.Global.Lines+w.Mapped.Lines), 1), 1)
	load := max(missed*miss, cycle*cacheLatency)
	cycles := float64(opLatency*float64(w.LongestOps)) + float64(barrierLatency*w.LongestBarriers)
	return float64(cycle*cycles) + float64(load*math.Ceil(float64(w.LongestLoads)/loadsInFlight))
}
