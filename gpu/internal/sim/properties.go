package sim

import (
	"math"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/occupancy"
	"github.com/gpunb/gpunb/gpu/internal/profile"
)

// properties describes p's card. Every simulated card has pools, priorities and
// mapped memory, so that one notebook runs on all; none has textures.
func properties(p *profile.Profile) driver.Properties {
	l := p.Limits
	grid := [3]int{math.MaxInt32, 65535, 65535}
	if p.Major < 3 {
		grid[0] = 65535
	}
	if p.Major < 2 {
		grid[2] = 1
	}
	return driver.Properties{
		Name: p.Card, Simulated: true, Profile: p.Name, Major: p.Major, Minor: p.Minor,

		Multiprocessors:        p.Multiprocessors,
		CoresPerMultiprocessor: p.Cores,
		ClockKHz:               int(p.Clock / 1e3),
		WarpSize:               occupancy.WarpSize,

		Memory:         p.Memory.Size,
		MemoryClockKHz: int(p.Memory.Clock / 1e3),
		MemoryBusBits:  p.Memory.BusBits,
		L2Cache:        p.Memory.L2,
		ConstantMemory: 64 << 10,
		MaxPitch:       math.MaxInt32,

		MaxThreadsPerBlock:          l.ThreadsPerBlock,
		MaxThreadsPerMultiprocessor: l.ThreadsPerSM,
		MaxBlocksPerMultiprocessor:  l.BlocksPerSM,
		MaxBlock:                    [3]int{l.ThreadsPerBlock, l.ThreadsPerBlock, 64},
		MaxGrid:                     grid,
		RegistersPerBlock:           l.RegistersPerBlock,
		RegistersPerMultiprocessor:  l.RegistersPerSM,
		SharedPerBlock:              l.SharedPerBlock,
		SharedPerBlockOptIn:         l.SharedOptIn,
		SharedPerMultiprocessor:     l.SharedPerSM,
		SharedReservedPerBlock:      l.SharedReserved,

		CopyEngines:       p.Queues.CopyEngines,
		ConcurrentKernels: p.Queues.Kernels > 1,
		HardwareQueues:    p.Queues.Work,
		GreatestPriority:  -5,

		MapHostMemory:     true,
		UnifiedAddressing: p.Major >= 2,
		MemoryPools:       true,
		ComputeMode:       "default",
	}
}
