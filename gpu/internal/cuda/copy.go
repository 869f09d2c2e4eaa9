package cuda

// #include "calls.h"
import "C"

import (
	"cmp"
	"runtime"
	"time"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// inlineBytes is the largest pageable upload that CUDA takes without waiting for the stream.
const inlineBytes = 64 << 10

func (d *device) Copy(h driver.Stream, c driver.Copy, tag driver.Tag, cancel driver.Cancel) error {
	s := d.stream(h)
	upload := c.Direction == driver.HostToDevice
	switch {
	case cancel == nil, c.Host == nil, c.Pinned && !c.Blocking, upload && !c.Pinned && c.Bytes() <= inlineBytes:
	case upload && !c.Blocking:
		return d.pageableUpload(s, c, tag, cancel)
	default:
		// The copy would wait for earlier work. Doing that here lets an interrupt end the
		// wait, and leaves no copy behind to touch the slice later.
		if done, err := d.pollBefore(s, patience); !done && err == nil {
			if err := aside(cancel, func() error { return d.syncStream(s) }); err != nil {
				return err
			}
		}
	}
	if c.Direction == driver.DeviceToHost && (c.Blocking || !c.Pinned) {
		return d.waited(d.copy(s, &c, tag))
	}
	return d.copy(s, &c, tag)
}

// pageableUpload leaves it to CUDA whether the call waits for the stream's earlier work.
func (d *device) pageableUpload(s *stream, c driver.Copy, tag driver.Tag, cancel driver.Cancel) error {
	return wait(cancel,
		func() (bool, error) { return d.pollBefore(s, 0) },
		func() error { return d.copy(s, &c, tag) })
}

func (d *device) copy(s *stream, c *driver.Copy, tag driver.Tag) error {
	defer d.bracket(s, tag, driver.CopyActivity).end()
	scope := d.tagged(tag)
	if c.Direction == driver.HostToDevice && c.Blocking {
		d.lastUpload.Store(s.issued.Load() + 1)
	}
	if c.Rows > 1 {
		return s.queued(copyRows(scope, s, c))
	}
	host, dst, src, n := unsafe.Pointer(unsafe.SliceData(c.Host)), C.gpu_ptr(c.Dst), C.gpu_ptr(c.Src), C.size_t(c.Width)
	switch {
	case c.Direction == driver.HostToDevice && c.Blocking:
		return s.queued(C.gpu_cuMemcpyHtoD_v2(scope, dst, host, n))
	case c.Direction == driver.HostToDevice:
		return s.queued(C.gpu_cuMemcpyHtoDAsync_v2(scope, dst, host, n, s.handle))
	case c.Direction == driver.DeviceToHost && c.Blocking:
		return s.queued(C.gpu_cuMemcpyDtoH_v2(scope, host, src, n))
	case c.Direction == driver.DeviceToHost:
		return s.queued(C.gpu_cuMemcpyDtoHAsync_v2(scope, host, src, n, s.handle))
	case c.Blocking:
		return s.queued(C.gpu_cuMemcpyDtoD_v2(scope, dst, src, n))
	}
	return s.queued(C.gpu_cuMemcpyDtoDAsync_v2(scope, dst, src, n, s.handle))
}

// landingTime is ample for the last piece of a pageable upload, which is still on the bus when the call returns.
const landingTime = 500 * time.Microsecond

func (d *device) Peek(p driver.Ptr, bytes int) ([]byte, []bool, error) {
	if null := d.stream(driver.DefaultStream); null.mayBeBusy() && null.issued.Load() == d.lastUpload.Load() {
		_, _ = d.pollStream(null, landingTime) // the next poll meets any fault again
	}
	if idle, err := d.pollStreams(true, 0); !idle {
		return nil, nil, cmp.Or(err, driver.ErrBusy)
	}
	data := make([]byte, bytes)
	return data, nil, check(C.gpu_cuMemcpyDtoH_v2(d.scope, unsafe.Pointer(&data[0]), C.gpu_ptr(p), C.size_t(bytes)))
}

func copyRows(scope C.gpu_scope, s *stream, c *driver.Copy) C.unsigned {
	defer runtime.KeepAlive(c.Host)
	side := func(onHost bool, p driver.Ptr, pitch int64) C.struct_gpu_side {
		if onHost {
			return C.struct_gpu_side{memory: C.GPU_CU_MEMORYTYPE_HOST, host: C.uintptr_t(uintptr(unsafe.Pointer(&c.Host[0]))), pitch: C.size_t(pitch)}
		}
		return C.struct_gpu_side{memory: C.GPU_CU_MEMORYTYPE_DEVICE, device: C.gpu_ptr(p), pitch: C.size_t(pitch)}
	}
	r := C.gpu_copy2d{
		src:   side(c.Direction == driver.HostToDevice, c.Src, c.SrcPitch),
		dst:   side(c.Direction == driver.DeviceToHost, c.Dst, c.DstPitch),
		width: C.size_t(c.Width), height: C.size_t(c.Rows),
	}
	if c.Blocking {
		return C.gpu_cuMemcpy2DUnaligned_v2(scope, &r)
	}
	return C.gpu_cuMemcpy2DAsync_v2(scope, &r, s.handle)
}
