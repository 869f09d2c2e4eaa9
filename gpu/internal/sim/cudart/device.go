package cudart

import (
	"maps"
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu"
)

const (
	version       int32  = 12090 // as in cuda_runtime.h
	mapHost       uint32 = 8
	fourByteBanks int32  = 1
	heapLimit            = 2

	// Handles below the first are the default streams and the default pool.
	defaultPool, firstHandle handle = 8, 0x1000
)

// settings are what cudaDeviceReset restores.
type settings struct {
	flags, cache uint32
	limits       [7]uint64 // by cudaLimit
	pool         handle
}

// forget leaves the context with no objects.
func (c *context) forget() {
	maps.DeleteFunc(c.objects, func(_ handle, object any) bool { _, isRange := object.(*record.Range); return !isRange })
	if c.objects == nil {
		c.objects = map[handle]any{}
	}
	c.objects[defaultPool], c.captures, c.fault = &pool{}, nil, 0
	c.settings = settings{limits: [...]uint64{1024, 1 << 20, cpu.HeapSize, 2, 2048, 64, 0}, pool: defaultPool}
}

// create gives an object a handle, and stores that at p.
func (t *thread) create(p address, object any) handle {
	t.need(p)
	h := t.adopt(object)
	t.put(p, h)
	return h
}

func (c *context) adopt(object any) handle {
	c.lastHandle += 16
	c.objects[c.lastHandle] = object
	return c.lastHandle
}

func lookUp[T any](t *thread, h handle, c code, what string) T {
	object, ok := t.objects[h].(T)
	if !ok {
		fail(c, "the %s was never created, or has been destroyed", what)
	}
	return object
}

func checkDevice(n int32) {
	if n != 0 {
		fail(invalidDevice, "there is no device %d; the simulator has one, with the number 0", n)
	}
}

func truth(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

// getProperties fills in the first two fields, and leaves the attributes to the library.
func (t *thread) getProperties(p address, device int32) {
	t.need(p)
	checkDevice(device)
	start := struct {
		Name   [256]byte
		Memory int64
	}{Memory: t.props.Memory}
	copy(start.Name[:255], t.props.Name)
	t.put(p, start)
}

// lastAttribute is the greatest in client/include/gpunb/attributes.h.
const lastAttribute = 120

// attributes returns those that aren't 0, by their numbers in that header.
func attributes(p *driver.Properties) map[int32]int {
	persisting := p.L2Cache / 8 * 5 * int(truth(p.Major >= 8))
	return map[int32]int{
		1: p.MaxThreadsPerBlock, 2: p.MaxBlock[0], 3: p.MaxBlock[1], 4: p.MaxBlock[2], 5: p.MaxGrid[0], 6: p.MaxGrid[1], 7: p.MaxGrid[2],
		8: p.SharedPerBlock, 9: p.ConstantMemory, 10: p.WarpSize, 11: p.MaxPitch, 12: p.RegistersPerBlock, 13: p.ClockKHz, 14: pitchAlignment,
		15: min(p.CopyEngines, 1), 16: p.Multiprocessors, 19: 1, 30: pitchAlignment, 31: int(truth(p.ConcurrentKernels)),
		36: p.MemoryClockKHz, 37: p.MemoryBusBits, 38: p.L2Cache, 39: p.MaxThreadsPerMultiprocessor, 40: p.CopyEngines, 41: 1, 51: 32,
		75: p.Major, 76: p.Minor, 78: 1, 79: 1, 80: 1, 81: p.SharedPerMultiprocessor, 82: p.RegistersPerMultiprocessor, 83: 1, 87: 2, 89: 1,
		90: 1, 91: 1, 95: 1, 97: p.SharedPerBlockOptIn, 99: 1, 106: p.MaxBlocksPerMultiprocessor,
		108: persisting, 109: min(persisting, 1) * (128<<20 - 4096), 111: p.SharedReservedPerBlock, 115: 1,
		// The limits on textures and surfaces are those of compute capability 6.0 and later.
		21: 1 << 17, 22: 1 << 17, 23: 1 << 16, 24: 1 << 14, 25: 1 << 14, 26: 1 << 14, 27: 1 << 15, 28: 1 << 15, 29: 2048, 42: 1 << 15, 43: 2048,
		45: 1 << 15, 46: 1 << 15, 47: 1 << 13, 48: 1 << 13, 49: 1 << 15, 52: 1 << 15, 53: 1 << 15, 54: 2046, 55: 1 << 15, 56: 1 << 17, 57: 1 << 16,
		58: 1 << 14, 59: 1 << 14, 60: 1 << 14, 61: 1 << 15, 62: 2048, 63: 1 << 15, 64: 1 << 15, 65: 2048, 66: 1 << 15, 67: 1 << 15, 68: 2046,
		69: 1 << 28, 70: 1 << 17, 71: 65000, 72: 1<<21 - 32, 73: 1 << 15, 74: 1 << 15, 77: 1 << 15,
	}
}

func (t *thread) getAttribute(p address, attribute, device int32) {
	checkDevice(device)
	check(attribute > 0 && attribute <= lastAttribute, "there is no attribute %d", attribute)
	t.put(p, int32(attributes(t.props)[attribute]))
}

func (t *thread) getBusID(p address, length, device int32) {
	checkDevice(device)
	id := []byte("0000:00:00.0\x00")
	check(int(length) >= len(id), "the text needs %d bytes", len(id))
	t.put(p, id)
}

func (t *thread) setFlags(flags uint32) {
	check(flags < 32 && slices.Contains([]uint32{0, 1, 2, 4}, flags%8), "the flags %#x are unknown, or name two ways to wait", flags)
	t.settings.flags = flags
}

func (t *thread) limit(which uint32) *uint64 {
	if int(which) >= len(t.settings.limits) {
		fail(unsupportedLimit, "there is no limit %d", which)
	}
	return &t.settings.limits[which]
}

func (t *thread) setLimit(which uint32, value uint64) {
	if which == heapLimit {
		check(value <= uint64(t.props.Memory), "the heap cannot be larger than the card's memory")
		t.device(func() error { return t.dev.SetHeap(int64(max(value, cpu.HeapSize))) })
	}
	*t.limit(which) = value
}

func (t *thread) getPriorities(least, greatest address) {
	for p, value := range map[address]int{least: t.props.LeastPriority, greatest: t.props.GreatestPriority} {
		if p != 0 {
			t.put(p, int32(value))
		}
	}
}

func (t *thread) canAccessPeer(p address, device, peer int32) {
	checkDevice(device)
	checkDevice(peer)
	t.put(p, int32(0))
}

func (t *thread) synchronize() {
	t.spoil(t.captures, captureUnsupported, "it waits for the whole device, which cannot be done while a stream is captured")
	t.drain()
	t.note(record.Call{Kind: record.SyncDevice}, nil)
}

func (t *thread) drain() {
	t.waits(record.AllStreams)
	t.device(func() error { return t.dev.Sync(nil) })
}

// reset waits for the device, and gives the program a new context.
func (t *thread) reset() {
	func() {
		defer func() { // a fault ends with the old context
			if p := recover(); p != nil {
				if _, isFault := p.(*failure); !isFault {
					panic(p)
				}
			}
		}()
		t.drain()
	}()
	t.note(record.Call{Kind: record.Free}, nil)
	for _, a := range slices.Clone(t.memory.all) {
		if !a.isVariable && a.alias == nil {
			t.release(a)
		}
	}
	for _, v := range t.variables {
		clear(v.bytes[copy(v.bytes, v.initial):])
	}
	for _, other := range t.allThreads() {
		other.ownStream = nil
	}
	t.device(func() error { return t.dev.SetHeap(cpu.HeapSize) })
	t.forget()
}

func (t *thread) memGetInfo(free, total address) {
	f, all, _ := t.dev.MemInfo() // which never fails
	t.put(free, f)
	t.put(total, all)
}
