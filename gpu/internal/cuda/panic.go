package cuda

// #include "calls.h"
import "C"

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// A report is what a thread of a Go kernel leaves when it panics. gpunb/go/panic.h knows its offsets.
type report struct {
	taken, ready  atomic.Uint32
	_             uint64
	value, number uint64
	block         [3]uint32
	kind          uint32
	thread        [3]uint32
	line          uint32
	texts         [4096 - 64]byte // the file's name and the message
}

// panics is a device's one report. It lies in mapped memory, so that looking at it costs a wait nothing.
type panics struct {
	report atomic.Pointer[report]
	mu     sync.Mutex
	ptr    C.gpu_ptr
}

const reportMacro = "-DGO_REPORT="

// reportingAt tells translated Go where to report, unless it has been told.
func reportingAt(src driver.Source, address uint64) driver.Source {
	if strings.Contains(src.Text, "<gpunb/go.h>") && !slices.ContainsFunc(src.Options, func(o string) bool { return strings.HasPrefix(o, reportMacro) }) {
		src.Options = append(slices.Clip(src.Options), fmt.Sprintf("%s%#xull", reportMacro, address))
	}
	return src
}

// withReport is reportingAt for this device's report, which it makes on first need.
func (d *device) withReport(src driver.Source) (driver.Source, error) {
	p := &d.panics
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.report.Load() == nil && len(reportingAt(src, 0).Options) > len(src.Options) {
		var host unsafe.Pointer
		result := C.gpu_cuMemHostAlloc(d.scope, &host, C.size_t(unsafe.Sizeof(report{})), C.GPU_CU_MEMHOSTALLOC_DEVICEMAP)
		if result == 0 {
			result = C.gpu_cuMemHostGetDevicePointer_v2(d.scope, &p.ptr, host, 0)
		}
		if result != 0 {
			return src, explain(result, "Go kernels need a page of mapped memory to report panics in")
		}
		clear(unsafe.Slice((*byte)(host), unsafe.Sizeof(report{})))
		p.report.Store((*report)(host))
	}
	return reportingAt(src, uint64(p.ptr)), nil
}

// waited takes the result of a wait, and gives in its place any panic that has not been reported.
func (d *device) waited(err error) error {
	r := d.panics.report.Load()
	if err != nil || r == nil || r.ready.Load() == 0 || r.ready.Swap(0) == 0 {
		return err
	}
	defer r.taken.Store(0)
	texts := strings.SplitN(string(r.texts[:]), "\x00", 3)
	return &driver.Error{Code: driver.Assert, Panic: true, Message: fmt.Sprintf("at %s:%d, block (%d,%d,%d), thread (%d,%d,%d): %s",
		texts[0], r.line, r.block[0], r.block[1], r.block[2], r.thread[0], r.thread[1], r.thread[2],
		driver.PanicMessage(texts[1], r.value, r.number, uint64(r.kind)))}
}

// asked is waited for a query.
func (d *device) asked(done bool, err error) (bool, error) {
	if done {
		err = d.waited(err)
	}
	return done && err == nil, err
}
