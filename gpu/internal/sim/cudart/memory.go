package cudart

import (
	"cmp"
	"math/bits"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// A space is a cudaMemoryType.
type space int32

const (
	pageable space = iota
	pinned
	onDevice
	managed
)

// An allocation is memory that CUDA knows of.
type allocation struct {
	space space
	start address
	size  uint64
	ptr   driver.Ptr // where kernels find it
	id    uint64
	site  callsite.Site

	// Registered memory and managed variables have one address on the host and another
	// on the device. Each is listed, and the second is an alias of the first.
	alias *allocation

	isVariable bool
	flags      uint32 // of pinned memory
	shared     []byte // of registered memory, as the simulator sees it
	pool       *pool
	used       bool
}

func (a *allocation) reachesHost() bool { return a.space != onDevice }

func (a *allocation) String() string {
	switch {
	case a.isVariable:
		return "a device variable"
	case a.site.Line == 0:
		return "an allocation"
	}
	return "the allocation from " + a.site.String()
}

// ptrTo returns the device's address for one of the program's within a.
func (a *allocation) ptrTo(p address) driver.Ptr { return a.ptr + driver.Ptr(p-a.start) }

// access describes some bytes at p for a trace. Without an allocation they are pageable.
func (a *allocation) access(p address, bytes uint64, write bool) record.Access {
	if a != nil && a.space != pinned {
		return record.Access{Buffer: a.id, Offset: uint64(p - a.start), Bytes: bytes, Write: write}
	}
	if a != nil && a.alias != nil {
		p += a.alias.start - a.start
	}
	return record.Access{Buffer: record.Host, Offset: uint64(p), Bytes: bytes, Write: write}
}

// memory is all the allocations.
type memory struct {
	all      []*allocation // by address
	made     uint64
	used     uint64   // bytes of those that work has used
	mappings [][]byte // of registered memory, which a graph may refer to until the end
}

func (m *memory) search(p address) (int, bool) {
	return slices.BinarySearchFunc(m.all, p, func(a *allocation, p address) int { return cmp.Compare(a.start, p) })
}

// find returns the allocation that holds p, or nil.
func (m *memory) find(p address) *allocation {
	i, exact := m.search(p)
	if !exact {
		i--
	}
	if i < 0 || uint64(p-m.all[i].start) >= m.all[i].size {
		return nil
	}
	return m.all[i]
}

func (m *memory) add(a *allocation) *allocation {
	if a.id == 0 {
		m.made++
		a.id = m.made
	}
	i, _ := m.search(a.start)
	m.all = slices.Insert(m.all, i, a)
	return a
}

// addAlias lists a at another address too.
func (m *memory) addAlias(a *allocation, start address) {
	second := *a
	second.start, second.alias = start, a
	m.add(&second)
}

func (m *memory) remove(a *allocation) {
	if a.used {
		m.used -= a.size
	}
	m.all = slices.DeleteFunc(m.all, func(b *allocation) bool { return b == a || b.alias == a })
}

func inArena(p address) bool { return p-cpu.Arena < cpu.ArenaSize }

func sizeOf[N int64 | uint64](bytes N) string { return units.Bytes(int64(min(uint64(bytes), 1<<62))) }

// use notes that work needs a's bytes, which the simulator holds in the host's memory from then on.
func (t *thread) use(a *allocation) {
	if a = cmp.Or(a.alias, a); !a.used {
		a.used, t.memory.used = true, t.memory.used+a.size
		t.checkRoom(0)
	}
}

func (t *thread) checkRoom(more uint64) {
	if needed := t.memory.used + more; needed > uint64(t.HostMemory) {
		refuse("the program is too large for the simulator on this machine: it needs at least %s of memory, and %s is free. Use smaller sizes, or a card",
			sizeOf(needed), sizeOf(t.HostMemory))
	}
}

// allocate stores the address of n new bytes at p, or null if that fails or n is 0.
func (t *thread) allocate(p address, n uint64, s space, obtain func(int64) (driver.Ptr, error)) *allocation {
	t.put(p, address(0))
	if n == 0 {
		return &allocation{}
	}
	if n > cpu.ArenaSize {
		fail(outOfMemory, "%s is more than any card holds; a negative size looks like this", sizeOf(n))
	}
	a := &allocation{space: s, size: n, site: t.site}
	t.device(func() (err error) {
		a.ptr, err = obtain(int64(n))
		return err
	})
	a.start = address(a.ptr)
	if t.memory.add(a); a.reachesHost() {
		t.order(orderProtect, uint64(a.start), n, unix.PROT_READ|unix.PROT_WRITE)
		t.watchable.Store(true)
	}
	t.put(p, a.start)
	return a
}

func (t *thread) malloc(p address, n uint64) {
	t.refuseDuringCapture()
	t.allocate(p, n, onDevice, t.dev.Alloc)
}

const pitchAlignment = 512

func (t *thread) mallocPitch(p, pitchAt address, width, rows uint64) {
	pitch := (min(width, 1<<62) + pitchAlignment - 1) / pitchAlignment * pitchAlignment
	t.put(pitchAt, pitch)
	t.malloc(p, times(pitch, rows))
}

// times multiplies sizes. A product that overflows is just very large.
func times(a, b uint64) uint64 {
	if high, low := bits.Mul64(a, b); high == 0 && low < 1<<62 {
		return low
	}
	return 1 << 62
}

// owned returns the allocation that a call may free at p.
func (t *thread) owned(p address, by string, spaces ...space) *allocation {
	a := t.memory.find(p)
	check(a != nil, "%#x is not from %s, or has been freed already", p, by)
	check(slices.Contains(spaces, a.space) && !a.isVariable && a.shared == nil, "%v is not from %s", a, by)
	check(a.start == p, "the pointer is %d bytes into %v, not at its start", p-a.start, a)
	return a
}

func (t *thread) free(p address) {
	if p != 0 {
		t.waitAndRelease(t.owned(p, "cudaMalloc", onDevice, managed))
	}
}

func (t *thread) waitAndRelease(a *allocation) {
	t.refuseDuringCapture()
	t.drain()
	t.release(a)
	t.note(record.Call{Kind: record.Free}, nil)
}

// release frees memory while the device is idle.
func (t *thread) release(a *allocation) {
	t.memory.remove(a)
	a.pool.give(a.size)
	switch {
	case a.shared != nil:
		t.unshare(a)
		return
	case a.reachesHost():
		t.order(orderProtect, uint64(a.start), a.size, unix.PROT_NONE)
	}
	if a.space == managed {
		t.device(func() error { return t.dev.FreeManaged(a.ptr, int64(a.size)) })
	} else {
		t.device(func() error { return t.dev.Free(a.ptr, nil) })
	}
}

func (t *thread) getPointerAttributes(result, p address) {
	var attributes struct {
		Space               space
		Device              int32
		OnDevice, OnTheHost address
	}
	attributes.Device, attributes.OnTheHost = -2, p
	if a := t.memory.find(p); a != nil {
		attributes.Space, attributes.Device, attributes.OnDevice = a.space, 0, address(a.ptrTo(p))
		if !a.reachesHost() {
			attributes.OnTheHost = 0
		}
	}
	t.put(result, attributes)
}
