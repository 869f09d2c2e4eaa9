// Package occupancy works out how many blocks of a kernel fit on a multiprocessor,
// and which resource sets that number.
package occupancy

import (
	"math"

	"github.com/gpunb/gpunb/gpu/internal/profile"
)

// WarpSize is the number of threads in a warp.
const WarpSize = 32

// Card is what occupancy depends on in a card.
type Card struct {
	Major, Minor int // compute capability, which sets the units that resources come in
	Limits       profile.Limits
}

// CardOf returns the Card of a profile.
func CardOf(p *profile.Profile) Card { return Card{p.Major, p.Minor, p.Limits} }

// Block is what one block needs.
type Block struct {
	Threads   int
	Registers int // of a thread
	Shared    int // bytes, static and dynamic
}

// Resource is something that a multiprocessor runs out of.
type Resource string

// The resources.
const (
	Threads   Resource = "threads"
	Slots     Resource = "block slots"
	Registers Resource = "registers"
	Shared    Resource = "shared memory"
)

// Unlimited is the limit set by a resource that a block doesn't use.
const Unlimited = math.MaxInt32

// Result is the occupancy of one multiprocessor.
type Result struct {
	Blocks          int // resident at once; 0 if the block cannot be launched
	Warps, MaxWarps int
	// Limiter allows the fewest blocks. In a tie it is the first of threads, block
	// slots, registers and shared memory: the one that a kernel's author can't change.
	Limiter Resource
	// The blocks that each resource alone would allow.
	ByThreads, BySlots, ByRegisters, ByShared int
}

// Of returns the occupancy of blocks b on card c.
func Of(c Card, b Block) Result {
	warps := (max(b.Threads, 1) + WarpSize - 1) / WarpSize
	r := Result{
		MaxWarps:    c.Limits.ThreadsPerSM / WarpSize,
		BySlots:     c.Limits.BlocksPerSM,
		ByRegisters: c.byRegisters(warps, b.Registers),
		ByShared:    c.byShared(b.Shared),
	}
	if b.Threads <= c.Limits.ThreadsPerBlock {
		r.ByThreads = r.MaxWarps / warps
	}
	r.Blocks = min(r.ByThreads, r.BySlots, r.ByRegisters, r.ByShared)
	r.Warps = r.Blocks * warps
	switch r.Blocks {
	case r.ByThreads:
		r.Limiter = Threads
	case r.BySlots:
		r.Limiter = Slots
	case r.ByRegisters:
		r.Limiter = Registers
	default:
		r.Limiter = Shared
	}
	return r
}

// byRegisters hands out registers a warp at a time, from the register file of one
// of the multiprocessor's schedulers. Compute capability 1 does so a block at a time.
func (c Card) byRegisters(warps, registers int) int {
	if registers <= 0 {
		return Unlimited
	}
	unit, files := 256, 4
	switch {
	case c.Major == 1:
		return c.Limits.RegistersPerSM / roundUp(roundUp(warps, 2)*WarpSize*registers, 512)
	case c.Major == 2:
		unit, files = 64, 2
	case c.Major == 6 && c.Minor == 0:
		files = 2
	}
	perWarp := roundUp(registers*WarpSize, unit)
	// A block that the other Pascal cards can't run is refused on 6.0 too.
	checked := files
	if c.Major == 6 {
		checked = 4
	}
	if perWarp*roundUp(warps, checked) > c.Limits.RegistersPerBlock {
		return 0
	}
	return c.Limits.RegistersPerSM / files / perWarp * files / warps
}

func (c Card) byShared(bytes int) int {
	unit := 128
	switch {
	case c.Major == 1:
		unit = 512
	case c.Major >= 3 && c.Major <= 7:
		unit = 256
	}
	if bytes > max(c.Limits.SharedOptIn, c.Limits.SharedPerBlock) {
		return 0
	}
	taken := roundUp(max(bytes, 0)+c.Limits.SharedReserved, unit)
	if taken == 0 {
		return Unlimited
	}
	return c.Limits.SharedPerSM / taken
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }
