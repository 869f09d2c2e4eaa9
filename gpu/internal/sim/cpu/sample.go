package cpu

import (
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/internal/signature"
)

// Sampling says whether a launch runs only some of its blocks, for their counts. A sample changes no memory,
// and Result.Sampled is 0 if there could be none: runner/sample.h has the rules.
type Sampling uint64

// The values are those of runner/protocol.h.
const (
	Whole Sampling = iota
	// IfLarge samples a launch that would take seconds.
	IfLarge
	// OnStaleInput samples any launch, and gives no warnings. A small one runs all its blocks.
	OnStaleInput
	// OnStaleIndices is the same, but takes no fault for real either.
	OnStaleIndices
)

// finishedAt is where the runner keeps its count of a launch's finished blocks.
const finishedAt = 3 << 20

func (m *Machine) finished() *atomic.Int64 {
	return (*atomic.Int64)(unsafe.Pointer(&m.memory.bytes[finishedAt]))
}

// Finished returns about how many blocks of the running launch have ended. It must not be called after Close.
func (m *Machine) Finished() int64 { return m.finished().Load() }

// Blocks returns the size of the grid.
func (l *Launch) Blocks() int64 { return int64(l.Grid[0]) * int64(l.Grid[1]) * int64(l.Grid[2]) }

// An Allocation is what Alloc or Map returned, or a module's variable.
type Allocation struct {
	Address uint64
	Size    int
	Mapped  bool
}

// AllocationAt returns the allocation that an address points into, or just past.
func (m *Machine) AllocationAt(address uint64) Allocation {
	a, _ := m.memory.snapshot(address)
	return Allocation{a.addr, a.size, a.host != 0}
}

// A Use is what a launch may do with an allocation.
type Use struct {
	Writes  bool
	Indices bool // it holds something other than floating-point numbers
}

// Reach returns the allocations of a launch's arguments and variables.
func (m *Machine) Reach(l *Launch) map[Allocation]Use {
	reach := map[Allocation]Use{}
	if l.Product != nil {
		for _, e := range slices.Backward(l.Buffers) { // the output may share a factor's allocation
			reach[m.AllocationAt(uint64(e.Ptr))] = Use{Writes: e.Param == 0}
		}
		return reach
	}
	writable := l.writable()
	for _, e := range l.Buffers {
		a, t := m.AllocationAt(uint64(e.Ptr)), &l.Module.Kernels[l.Kernel].Params[e.Param]
		floats := t.Kind == signature.Pointer && t.Elem != nil && t.Elem.Kind == signature.Float
		reach[a] = Use{reach[a].Writes || slices.Contains(writable, e) && !l.Module.onlyReads(l.Kernel, e.Param), reach[a].Indices || !floats}
	}
	for i, address := range l.Module.globals {
		reach[m.AllocationAt(address)] = Use{!l.Module.image.Globals[i].Constant, true}
	}
	return reach
}

// NameOf returns the kernel's name for an allocation that it can reach.
func (m *Machine) NameOf(l *Launch, a Allocation) string {
	e := explainer{launch: l, memory: m.memory}
	names, pointers := e.arguments()
	for i, pointer := range pointers {
		if m.AllocationAt(pointer) == a {
			return "its argument " + strings.TrimPrefix(names[i], "argument ")
		}
	}
	return "a buffer or variable of its own"
}
