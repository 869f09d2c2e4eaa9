package gpu

import (
	"fmt"

	"github.com/gpunb/gpunb/gpu/internal/calibrate"
	"github.com/gpunb/gpunb/gpu/internal/occupancy"
)

// Occupancy says how much of one multiprocessor a kernel's blocks can fill.
type Occupancy struct {
	Blocks          int // resident at once; 0 if such a block cannot be launched
	Warps, MaxWarps int // resident, and the most that the multiprocessor holds

	// Limiter is what allows no more blocks: "threads", "block slots", "registers",
	// "shared memory" or "launch bounds". In a tie it is the first of these.
	Limiter string
	// The blocks that each resource alone would allow, or -1 if the kernel uses none of it.
	ByThreads, BySlots, ByRegisters, ByShared int
}

// Fraction returns the share of the multiprocessor's warps that are resident, from 0 to 1.
func (o Occupancy) Fraction() float64 { return float64(o.Warps) / float64(max(o.MaxWarps, 1)) }

func (o Occupancy) String() string {
	return fmt.Sprintf("%.0f%% (%d of %d warps), limited by %s", 100*o.Fraction(), o.Warps, o.MaxWarps, o.Limiter)
}

// Occupancy returns the kernel's occupancy on the current device, for blocks of so
// many threads and bytes of dynamic shared memory. On the simulator it rests on an
// estimate of the kernel's registers.
func (k *Kernel) Occupancy(threads, sharedBytes int) Occupancy {
	if k == nil || k.module == nil {
		panic(invalid("Occupancy", "the kernel is nil; get one from %%%%kernel, %%%%cuda or gpu.Compile"))
	}
	d := Current()
	f := k.on(d)
	var c call
	defer c.end()
	c.begin(d, "Occupancy")
	c.object = k.name
	p := d.props
	if threads < 1 || threads > p.MaxThreadsPerBlock {
		c.invalid("a block has 1 to %d threads, not %d", p.MaxThreadsPerBlock, threads)
	}
	if most := p.SharedPerBlockOptIn - f.StaticShared; sharedBytes < 0 || sharedBytes > most {
		c.invalid("a block of this kernel can have 0 to %d bytes of dynamic shared memory, not %d", most, sharedBytes)
	}

	r := occupancy.Of(
		occupancy.Card{Major: p.Major, Minor: p.Minor, Limits: calibrate.Limits(p)},
		occupancy.Block{Threads: threads, Registers: f.Registers, Shared: f.StaticShared + sharedBytes})
	o := Occupancy{
		MaxWarps: r.MaxWarps, Limiter: string(r.Limiter),
		ByThreads: r.ByThreads, BySlots: r.BySlots, ByRegisters: r.ByRegisters, ByShared: r.ByShared,
	}
	if o.ByRegisters == occupancy.Unlimited {
		o.ByRegisters = -1
	}
	if f.StaticShared+sharedBytes == 0 {
		o.ByShared = -1
	}
	if threads > f.MaxThreads {
		if r.Blocks > 0 {
			o.Limiter = "launch bounds"
		}
		return o
	}
	// The count itself is the driver's, which also knows cards newer than this code.
	c.check(f.allowShared(sharedBytes))
	var err error
	o.Blocks, err = d.drv.Occupancy(f.Function, threads, sharedBytes)
	c.check(err)
	o.Warps = o.Blocks * blocksFor(threads, occupancy.WarpSize)
	return o
}
