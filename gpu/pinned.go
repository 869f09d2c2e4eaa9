package gpu

import (
	"cmp"
	"os"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"unsafe"
	"weak"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// Pinned returns n zeroed elements of page-locked host memory, as cudaMallocHost
// does. Only copies to and from such memory are really asynchronous.
//
// The result is an ordinary slice, and slices of it are pinned too. What append
// moves elsewhere is not. It is unpinned some time after it becomes unreachable.
func Pinned[T any](n int) []T {
	return unsafe.Slice((*T)(pin("Pinned", reflect.TypeFor[T](), n, false)), n)
}

// PinnedCopy returns a copy of xs in memory from [Pinned].
func PinnedCopy[T any](xs []T) []T { return internals{}.PinnedCopy(xs).([]T) }

func (internals) PinnedCopy(xs any) any {
	const op = "PinnedCopy"
	src := reflect.ValueOf(xs)
	dst := reflect.SliceAt(src.Type().Elem(), pin(op, src.Type().Elem(), src.Len(), false), src.Len())
	to, from := bytesOf(dst), bytesOf(src)
	defer hostWork(op, access(to, true), access(from, false))()
	inParallel(len(to), func(lo, hi int) { copy(to[lo:hi], from[lo:hi]) })
	return dst.Interface()
}

// Mapped is like [Pinned], and the slice may also be a kernel's argument. The
// kernel then reads and writes it across the bus, with no copy.
func Mapped[T any](n int) []T {
	return unsafe.Slice((*T)(pin("Mapped", reflect.TypeFor[T](), n, true)), n)
}

// IsPinned reports whether a slice is part of one from [Pinned] or [Mapped].
func IsPinned(slice any) bool {
	v := reflect.ValueOf(slice)
	return v.Kind() == reflect.Slice && regionAt(v.Pointer()) != nil
}

// FreePinned unpins a slice from [Pinned] or [Mapped] now, as cudaFreeHost does: it
// first waits for all work on the device. The slice keeps its values, as pageable memory.
func FreePinned(slice any) {
	const op = "FreePinned"
	v := reflect.ValueOf(slice)
	if v.Kind() != reflect.Slice {
		panic(invalid(op, "the argument is %s, not a slice", typeName(slice)))
	}
	if v.Cap() == 0 {
		return
	}
	r := regionAt(v.Pointer())
	if r == nil {
		panic(invalid(op, "the slice is not pinned, or has been unpinned already"))
	}
	if r.base != v.Pointer() || r.size != int64(v.Len())*int64(v.Type().Elem().Size()) {
		panic(invalid(op, "this is a part of a pinned slice; pass the whole slice"))
	}
	var c call
	defer c.end()
	c.begin(r.d, op)
	c.refuseDuringCapture()
	c.waits(record.AllStreams)
	c.check(c.d.drv.Sync(interrupt.Done()))
	c.check(r.release())
	c.note(record.Call{Kind: record.Free})
	runtime.KeepAlive(slice)
}

// A region is pinned Go memory. It holds no pointer to that memory, so that the
// collector can find it unreachable. A finalizer then keeps it from being reused
// until it has been unregistered: a pinned slice never dangles, and the device
// never writes to memory that Go has given to something else.
type region struct {
	guard
	d         *Device
	base      uintptr
	size      int64 // as asked for
	locked    int64 // in whole pages
	mapped    bool
	staging   bool       // it serves Upload and Download
	ptr       driver.Ptr // where kernels find mapped memory
	elem      *element
	site      callsite.Site
	count     int // of the cell that was running when it was made
	owner     weak.Pointer[byte]
	finalized chan struct{}
	borrowers sync.Map // other cards that have copied to or from it
}

func (r *region) lend(d *Device) {
	if !d.Simulated() { // the simulator keeps what it has yet to copy reachable
		r.borrowers.Store(d, nil)
	}
}

var pinned struct {
	sync.RWMutex
	regions []*region // by address
}

func pinnedRegions() []*region {
	pinned.RLock()
	defer pinned.RUnlock()
	return slices.Clone(pinned.regions)
}

func searchRegions(address uintptr) (int, bool) {
	return slices.BinarySearchFunc(pinned.regions, address, func(r *region, a uintptr) int { return cmp.Compare(r.base, a) })
}

// regionAt returns the region that holds an address, or nil.
func regionAt(address uintptr) *region {
	pinned.RLock()
	defer pinned.RUnlock()
	i, exact := searchRegions(address)
	if !exact {
		i--
	}
	if i < 0 || address >= pinned.regions[i].base+uintptr(pinned.regions[i].size) {
		return nil
	}
	return pinned.regions[i]
}

func pin(op string, t reflect.Type, n int, mapped bool) unsafe.Pointer {
	elem := storable(op, t)
	size, d := sizeOf(op, elem, n), Current()
	if size == 0 {
		return unsafe.Pointer(new([2]uint64))
	}
	if mapped && !d.props.MapHostMemory {
		panic(newError(op, driver.NotSupported, "%s cannot map host memory; use gpu.Pinned and copy", d.props.Name))
	}
	r := &region{d: d, size: size, mapped: mapped, elem: elem, site: callsite.Here(), count: int(cellCount.Load())}
	d.collectIfDue(size)
	p, _ := r.obtain(op)
	var refused bool
	if p == nil {
		d.reclaim(op)
		runtime.GC() // what was just unpinned can be reused
		p, refused = r.obtain(op)
	}
	if refused {
		panic(pinRefused(op, size))
	}
	if p == nil {
		panic(cmp.Or(pinnedQuota.exceeded(op, r.locked, "Drop a pinned slice (%mem lists them), or work in smaller pieces"), outOfHostMemory(op, size)))
	}
	return p
}

// pinRefused is for memory that the host had, and the driver would not lock.
func pinRefused(op string, bytes int64) *Error {
	return newError(op, driver.OutOfMemory, "the driver refused to pin %s beside the %s that are pinned already, though the host has the memory. "+
		"Pinned memory has a cap of its own, which is low under WSL 2: drop a pinned slice (%%mem lists them), or work in smaller pieces",
		units.Bytes(bytes), units.Bytes(pinnedQuota.used.Load()))
}

// obtain returns nil if there is no room, and whether it is the driver that says so.
func (r *region) obtain(op string) (p unsafe.Pointer, refused bool) {
	var c call
	defer c.end()
	c.begin(r.d, op)
	p, err := r.register()
	if refused = hasCode(err, driver.OutOfMemory); !refused {
		c.check(err)
	}
	if p != nil {
		c.note(record.Call{})
	}
	return p, refused
}

// register allocates and pins the region's memory. It returns nil if there is no room.
func (r *region) register() (unsafe.Pointer, error) {
	page := int64(os.Getpagesize())
	r.locked = (r.size + page - 1) / page * page
	if !hostHasRoom(r.locked) || !pinnedQuota.take(r.locked) {
		return nil, nil
	}
	raw := make([]byte, r.locked+page)
	skip := int64(-uintptr(unsafe.Pointer(&raw[0])) & uintptr(page-1))
	mem := raw[skip : skip+r.locked : skip+r.locked]
	var err error
	if r.ptr, err = r.d.drv.Register(mem, r.mapped); err != nil {
		pinnedQuota.give(r.locked)
		return nil, err
	}
	r.base, r.owner, r.finalized = uintptr(unsafe.Pointer(&mem[0])), weak.Make(&raw[0]), make(chan struct{})
	runtime.SetFinalizer(&raw[0], func(first *byte) {
		defer close(r.finalized)
		if !r.retired() {
			r.d.discard(func() error {
				defer runtime.KeepAlive(first)
				return r.release()
			})
		}
	})
	pinned.Lock()
	defer pinned.Unlock()
	i, _ := searchRegions(r.base)
	pinned.regions = slices.Insert(pinned.regions, i, r)
	return unsafe.Pointer(&mem[0]), nil
}

// release unpins the region. Its memory is still allocated: either it is reachable,
// or the finalizer holds it.
func (r *region) release() error {
	mem := unsafe.Slice(*(**byte)(unsafe.Pointer(&r.base)), r.locked)
	if !r.retire() {
		return nil
	}
	pinned.Lock()
	if i, ok := searchRegions(r.base); ok {
		pinned.regions = slices.Delete(pinned.regions, i, i+1)
	}
	pinned.Unlock()
	pinnedQuota.give(r.locked)
	for key := range r.borrowers.Range {
		d := key.(*Device)
		d.look(func() { d.keep(d.drv.Sync(nil)) })
	}
	return r.d.drv.Unregister(mem)
}

// claimPinned returns the region that holds host, kept for the call, or nil if the
// call's device sees host as pageable.
func (c *call) claimPinned(host []byte) *region {
	r := regionAt(uintptr(unsafe.Pointer(unsafe.SliceData(host))))
	if r != nil && r.d.Simulated() && !c.d.Simulated() {
		if c.d == Opened() {
			r.d.tell("This slice is pageable for %s, so its copies block", object{"pinned slice", r.site, r.count})
		}
		return nil
	}
	if r == nil || !c.hold(&r.guard) {
		return nil
	}
	if r.d != c.d {
		r.lend(c.d)
	}
	return r
}

func hostUse(host []byte, r *region, write bool) use {
	address := uint64(uintptr(unsafe.Pointer(unsafe.SliceData(host))))
	return use{region: r, host: host, Access: record.Access{Buffer: record.Host, Offset: address, Bytes: uint64(len(host)), Write: write}}
}

// bytesOf returns the memory of a slice.
func bytesOf(v reflect.Value) []byte {
	return unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size()))
}
