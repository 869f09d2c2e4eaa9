package rule

import (
	"fmt"
	"slices"

	"github.com/gpunb/gpunb/gpu/counters/internal/code"
	"github.com/gpunb/gpunb/gpu/internal/counts"
	"github.com/gpunb/gpunb/gpu/internal/occupancy"
	"github.com/gpunb/gpunb/gpu/text/units"
)

const (
	// Occupancy is low up to these shares, by what limits it. Near the first, or where a kernel keeps
	// much in registers, that is usually on purpose, so the busiest unit must be below idle too.
	lowByShared, veryLowByShared, lowByRegisters = 0.5, 0.4, 0.25
	idle                                         = 0.45
	// usualBlock is the size of block that the advice names.
	usualBlock = 256
	// occupancyWorth is the share of the working time that more resident warps must save.
	occupancyWorth = 0.25
	// reachable is the share of its peak that a unit gives when it never waits for work.
	reachable = 0.85
)

// lowOccupancy blames a launch whose blocks queue for room while the units wait for warps.
func lowOccupancy(l *Launch) []Finding {
	card, sms := occupancy.CardOf(l.Card), float64(l.Card.Multiprocessors)
	fit := occupancy.Of(card, occupancy.Block{Threads: l.Threads(), Registers: l.Registers, Shared: l.Shared})
	if l.BlocksPerSM > 0 {
		fit.Warps = l.BlocksPerSM * l.warpsPerBlock()
	}
	resident := float64(fit.Warps) / float64(max(fit.MaxWarps, 1))
	// What is left of the time when as many warps are resident as the grid and the card allow.
	share := min(float64(fit.Warps)*sms/min(l.warps(), float64(fit.MaxWarps)*sms), 1)
	demand, at := l.cardWide(), l.Head.Place
	room := fmt.Sprintf("only %d of a multiprocessor's %d warps (%s) fit at once", fit.Warps, fit.MaxWarps, Percent(resident))
	var cause, fix string
	switch {
	case fit.Limiter == occupancy.Shared && (resident <= veryLowByShared || resident <= lowByShared && demand.busiest() < idle):
		cause = fmt.Sprintf("Each block takes %s of shared memory, so %s, too few to hide the waits for memory.", units.Bytes(l.Shared), room)
		enough := l.Card.Limits.SharedPerSM*l.warpsPerBlock()/fit.MaxWarps - l.Card.Limits.SharedReserved
		fix = fmt.Sprintf("Ask only for what a block uses: %s lets the multiprocessor fill up.", units.Bytes(max(enough, 0)/256*256))
		if l.Threads() < usualBlock && l.starts() > share {
			fix += " Put 256 threads in each block too, or starting the blocks becomes the limit."
		} else {
			fix, share = fix+" Or put more threads in each block.", max(share, l.starts())
		}
		arrays := l.Head.Function.Arrays()
		if i := slices.IndexFunc(arrays, func(a code.Array) bool { return a.Shared }); i >= 0 {
			at.Line = arrays[i].Line
		}
	case l.Threads() <= lanes && float64(l.Blocks()) >= 2*sms:
		filled := float64(l.Threads()) / lanes
		share = min(share, 1-l.starts()*(1-float64(l.Threads())/usualBlock)) * filled
		for _, u := range []counts.Unit{counts.Issue, counts.Double, counts.Special, counts.L1, counts.L2} {
			demand[u] *= filled
		}
		cause = fmt.Sprintf("Blocks have %s, so %s, and the card has %s to start.", Count(l.Threads(), "thread"), room, Count(l.Blocks(), "block"))
		if filled < 1 {
			cause += fmt.Sprintf(" Each warp leaves %d of its 32 lanes empty.", lanes-l.Threads())
		}
		fix = "If the kernel works with any size of block, cover its data with blocks of 256 threads, or of 32 by 8."
	case fit.Limiter == occupancy.Registers && resident <= lowByRegisters && demand.busiest() < idle:
		cause = fmt.Sprintf("Each thread takes %d registers, so %s, too few to hide the waits for memory.", l.Registers, room)
		fix = "Keep fewer values in each thread" + l.worded(
			fmt.Sprintf(", or cap the registers with `__launch_bounds__(%d, %d)`, and look for spills afterwards.", l.Threads(), 2*max(fit.Blocks, 1)), ".")
		share = max(share, 0.5)
	default:
		return nil
	}
	if share = max(share, demand.busiest()/reachable); share > 1-occupancyWorth {
		return nil
	}
	return l.finding(at, l.scaled(share), cause, fix+" `%occupancy` shows what fits"+l.worded(", as does `cudaOccupancyMaxPotentialBlockSize` in C++.", "."))
}
