package cudart

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// mapped is cudaHostAllocMapped. With one address space for host and device, all pinned memory is.
const mapped uint32 = 2

func (t *thread) hostAlloc(p address, n uint64, flags uint32) {
	check(flags < 8, "the flags %#x are unknown", flags)
	t.refuseDuringCapture()
	t.allocate(p, n, pinned, t.dev.AllocPinned).flags = flags
}

func (t *thread) freeHost(p address) {
	if p != 0 {
		t.waitAndRelease(t.owned(p, "cudaMallocHost", pinned))
	}
}

func (t *thread) pinnedAt(p address) *allocation {
	a := t.memory.find(p)
	check(a != nil && a.reachesHost(), "the host memory is not pinned; allocate it with cudaHostAlloc, or give it to cudaHostRegister")
	return a
}

func (t *thread) getDevicePointer(result, p address, flags uint32) {
	check(flags == 0, "the flags must be 0")
	t.put(result, t.pinnedAt(p).ptrTo(p))
}

// pagesOf returns the whole pages that hold some bytes.
func pagesOf(p address, n uint64) (from, to address) {
	page := address(os.Getpagesize())
	return p / page * page, (p + address(n) + page - 1) / page * page
}

// ownPages returns those of a's pages that no other registered memory lies in.
func (t *thread) ownPages(a *allocation) (from, to address) {
	from, to = pagesOf(a.start, a.size)
	for _, other := range t.memory.all {
		if first, last := pagesOf(other.start, other.size); other.shared != nil && other.start < a.start {
			from = max(from, last)
		} else if other.shared != nil && other.start > a.start {
			to = min(to, first)
		}
	}
	return from, max(from, to)
}

// register has the program move some of its pages to a file, in which the simulator finds them at their address.
func (t *thread) register(p address, n uint64, flags uint32) {
	check(p != 0 && n != 0 && n < 1<<46 && flags < 16, "the pointer is null, the size is 0 or negative, or the flags are unknown")
	check(!inArena(p), "the memory came from CUDA; register only the program's own")
	t.refuseDuringCapture()
	if slices.ContainsFunc(t.memory.all, func(a *allocation) bool { return a.start < p+address(n) && p < a.start+address(a.size) }) {
		fail(alreadyRegistered, "some of the memory is registered already")
	}
	a := &allocation{space: pinned, start: p, size: n, site: t.site, flags: flags}
	from, to := pagesOf(p, n)
	var mapping []byte
	info, err := t.registered.Stat()
	if err == nil {
		err = t.registered.Truncate(max(info.Size(), int64(to)))
	}
	if err == nil {
		mapping, err = unix.Mmap(int(t.registered.Fd()), int64(from), int(to-from), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err != nil {
		refuse("the simulator cannot register host memory here: %v", err)
	}
	a.shared, t.memory.mappings = mapping[p-from:][:n], append(t.memory.mappings, mapping)
	if from, to := t.ownPages(a); from < to {
		t.order(orderShare, uint64(from), uint64(to-from))
		t.getRows(make([]byte, 1), p, 1, 0) // returns once that is done
	}
	t.device(func() (err error) {
		a.ptr, err = t.dev.Register(a.shared, true)
		return err
	})
	t.memory.addAlias(t.memory.add(a), address(a.ptr))
	t.watchable.Store(true)
}

func (t *thread) unregister(p address) {
	a := t.memory.find(p)
	if a == nil {
		fail(notRegistered, "the memory is not registered")
	}
	check(a.shared != nil && a.start == p, "the pointer is not one that cudaHostRegister was given")
	t.waitAndRelease(a)
}

func (t *thread) unshare(a *allocation) {
	t.device(func() error { return t.dev.Unregister(a.shared) })
	if from, to := t.ownPages(a); from < to {
		t.order(orderUnshare, uint64(from), uint64(to-from))
		t.getRows(make([]byte, 1), from, 1, 0)
		_ = unix.Fallocate(int(t.registered.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, int64(from), int64(to-from)) // only saves memory
	}
}

// bytes returns pinned or managed memory itself.
func (t *thread) bytes(p driver.Ptr, n uint64) []byte {
	data, err := t.dev.Bytes(p, int64(n))
	check(err == nil, "%v", err)
	return data
}
