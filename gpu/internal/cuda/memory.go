package cuda

// #include "calls.h"
import "C"

import (
	"math"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// openPool makes the pool keep what is freed. By default it gives that back at each
// wait, which would put a slow allocation into every timed run.
func (d *device) openPool() error {
	if !d.props.MemoryPools {
		return nil
	}
	var pool C.gpu_pool
	if err := check(C.gpu_cuDeviceGetDefaultMemPool(d.scope, &pool, d.card)); err != nil {
		return err
	}
	d.pool = pool
	keep := uint64(math.MaxUint64)
	return check(C.gpu_cuMemPoolSetAttribute(d.scope, pool, C.GPU_CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, unsafe.Pointer(&keep)))
}

func (d *device) trimPool() {
	if d.pool != nil {
		C.gpu_cuMemPoolTrimTo(d.scope, d.pool, 0)
	}
}

func (d *device) MemInfo() (free, total int64, err error) {
	var f, t C.size_t
	err = check(C.gpu_cuMemGetInfo_v2(d.scope, &f, &t))
	return int64(f), int64(t), err
}

func (d *device) Alloc(bytes int64) (driver.Ptr, error) {
	var p C.gpu_ptr
	result := C.gpu_cuMemAlloc_v2(d.scope, &p, C.size_t(bytes))
	if driver.Code(result) == driver.OutOfMemory {
		d.trimPool()
		result = C.gpu_cuMemAlloc_v2(d.scope, &p, C.size_t(bytes))
	}
	return driver.Ptr(p), check(result)
}

// Free leaves the waiting to CUDA, since that also stalls other threads' calls, as
// people come to see. Only for pooled memory does CUDA not wait.
func (d *device) Free(p driver.Ptr, cancel driver.Cancel) error {
	_, pooled := d.pooled.LoadAndDelete(p)
	return wait(cancel,
		func() (bool, error) { return d.pollStreams(true, 0) },
		func() error {
			if pooled {
				C.gpu_cuCtxSynchronize(d.scope) // a fault is reported below too
			}
			return check(C.gpu_cuMemFree_v2(d.scope, C.gpu_ptr(p)))
		})
}

var errNoPools = &driver.Error{Code: driver.NotSupported, Message: "the card has no memory pools; use gpu.Alloc"}

func (d *device) AllocAsync(h driver.Stream, bytes int64) (driver.Ptr, error) {
	if d.pool == nil {
		return 0, errNoPools
	}
	if bytes > d.props.Memory { // the pool would take all there is before it failed
		return 0, &driver.Error{Code: driver.OutOfMemory, Message: "out of memory"}
	}
	var p C.gpu_ptr
	s := d.stream(h)
	err := s.queued(C.gpu_cuMemAllocAsync(d.scope, &p, C.size_t(bytes), s.handle))
	if err == nil {
		d.pooled.Store(driver.Ptr(p), nil)
	}
	return driver.Ptr(p), err
}

func (d *device) FreeAsync(h driver.Stream, p driver.Ptr) error {
	s := d.stream(h)
	d.pooled.Delete(p)
	return s.queued(C.gpu_cuMemFreeAsync(d.scope, C.gpu_ptr(p), s.handle))
}

// Register relies on Go's heap not moving.
func (d *device) Register(mem []byte, mapped bool) (driver.Ptr, error) {
	host, flags := unsafe.Pointer(&mem[0]), C.unsigned(C.GPU_CU_MEMHOSTREGISTER_PORTABLE)
	if mapped {
		flags |= C.GPU_CU_MEMHOSTREGISTER_DEVICEMAP
	}
	if result := C.gpu_cuMemHostRegister_v2(d.scope, host, C.size_t(len(mem)), flags); result != 0 {
		return 0, explain(result, "the driver could not pin the memory")
	}
	var p C.gpu_ptr
	if mapped {
		if err := check(C.gpu_cuMemHostGetDevicePointer_v2(d.scope, &p, host, 0)); err != nil {
			C.gpu_cuMemHostUnregister(d.scope, host)
			return 0, err
		}
	}
	return driver.Ptr(p), nil
}

func (d *device) Unregister(mem []byte) error {
	C.gpu_cuCtxSynchronize(d.scope) // a fault is reported below too
	return check(C.gpu_cuMemHostUnregister(d.scope, unsafe.Pointer(&mem[0])))
}

func (d *device) Memset(h driver.Stream, p driver.Ptr, value uint32, elemSize int, count int64, tag driver.Tag) error {
	s, scope, ptr, n := d.stream(h), d.tagged(tag), C.gpu_ptr(p), C.size_t(count)
	defer d.bracket(s, tag, driver.MemsetActivity).end()
	switch elemSize {
	case 4:
		return s.queued(C.gpu_cuMemsetD32Async(scope, ptr, C.unsigned(value), n, s.handle))
	case 2:
		return s.queued(C.gpu_cuMemsetD16Async(scope, ptr, C.ushort(value), n, s.handle))
	}
	return s.queued(C.gpu_cuMemsetD8Async(scope, ptr, C.uchar(value), n, s.handle))
}
