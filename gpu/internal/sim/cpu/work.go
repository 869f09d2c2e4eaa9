package cpu

// Work is what a launch did, counted from the source program and the addresses
// that it used. It doesn't depend on the host's speed or its number of cores.
// Counts are totals over the grid unless they say otherwise.
//
// A "warp instruction" is one instruction issued for up to 32 threads: for each
// warp, the count of its busiest thread.
type Work struct {
	Blocks, Threads, Warps uint64

	Ops        uint64 // warp instructions of every kind, memory accesses included
	DoubleOps  uint64 // those of Ops that are double-precision arithmetic
	SpecialOps uint64 // those of Ops that use the special-function units: sin, exp, sqrt, division
	Shuffles   uint64 // those of Ops that are shuffles or votes
	Barriers   uint64 // block barriers passed, once for each block

	LongestOps      uint64 // most instructions run by one thread
	LongestLoads    uint64 // most reads of global or mapped memory by one thread
	LongestBarriers uint64 // most barriers passed by one block

	Global Traffic // device memory
	Mapped Traffic // host memory, reached over the link

	ConstantReads  uint64 // reads of __constant__ variables by single threads
	SharedAccesses uint64 // reads and writes of shared memory by single threads
	SharedRequests uint64 // shared-memory cycles: one for each warp's access, and one more for each bank conflict

	GlobalAtomics  uint64 // by single threads
	SharedAtomics  uint64 // by single threads
	HottestAtomics uint64 // most atomics on one 128-byte line of global memory; a warp's integer additions to one address are one

	// A thread waits when it sleeps, or spins on a clock. A block waits as long
	// as its longest thread. Both counts are in cycles of Config.ClockHz.
	WaitCycles        uint64 // sum over the blocks
	LongestWaitCycles uint64 // longest block
}

// Traffic is a launch's use of one kind of memory, from the threads outwards.
type Traffic struct {
	ReadBytes, WriteBytes uint64 // asked for by single threads
	Lines                 uint64 // 128-byte lines for each warp's access: one if coalesced, up to 32 if scattered
	ReadSectors           uint64 // 32-byte sectors read that the block had not read lately: what misses an L1 cache
	WriteSectors          uint64 // 32-byte sectors for each warp's write or atomic
	// The footprints estimate the distinct bytes read and written, in whole
	// sectors: what must cross to memory even behind a perfect L2 cache.
	ReadFootprint, WriteFootprint uint64
}
