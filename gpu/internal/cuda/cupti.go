package cuda

// #include "calls.h"
import "C"

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

var cupti struct {
	sync.Mutex
	chosen  Library
	running atomic.Bool // it serves one trace in a process at a time
}

// loadCUPTI picks the first CUPTI that suits a driver, which may be 0 for any.
func loadCUPTI(driverVersion int) Library {
	const instead = ". Until then traces use events, which cost more and are less exact"
	if strings.EqualFold(strings.TrimSpace(os.Getenv(cuptiPart.variable)), "off") {
		return Library{Name: cuptiPart.name, Problem: "turned off; unset " + cuptiPart.variable + instead}
	}
	cupti.Lock()
	defer cupti.Unlock()
	if cupti.chosen.Path != "" {
		return cupti.chosen
	}
	var refusals []string
	for _, file := range cuptiPart.candidates() {
		found, err := tryCUPTI(file, driverVersion)
		if err == nil {
			cupti.chosen = found
			return found
		}
		refusals = cuptiPart.refuse(refusals, file, err)
	}
	return Library{Name: cuptiPart.name, Problem: cuptiPart.missing(driverVersion, refusals) + instead}
}

func tryCUPTI(file string, driverVersion int) (Library, error) {
	path, err := load(C.GPU_LOAD_CUPTI, file)
	if err != nil {
		return Library{}, err
	}
	// CUDA 12's versions count up from 18. From CUDA 13 on they spell the toolkit's.
	var version C.uint32_t
	if C.gpu_cuptiGetVersion(&version) != 0 || version < 18 || version >= 140000 {
		return Library{}, fmt.Errorf("%s is not the CUPTI of CUDA 12 or 13", path)
	}
	major := max(int(version)/10000, 12)
	if driverVersion != 0 && major > driverVersion/1000 {
		return Library{}, fmt.Errorf("%s is for CUDA %d, and the driver supports only %s", path, major, versionText(driverVersion))
	}
	return Library{Name: cuptiPart.name, Path: filepath.Clean(path), Version: fmt.Sprintf("%d (API %d)", major, version)}, nil
}

// startCUPTI reports false if CUPTI is missing or refuses, as it does under another profiler.
func (d *device) startCUPTI() bool {
	if loadCUPTI(d.version).Path == "" || cupti.running.Swap(true) {
		return false
	}
	if C.gpu_trace_start() != 0 {
		cupti.running.Store(false)
		return false
	}
	return true
}

// cuptiOrigin returns CUPTI's time at the device's origin, from the tightest of a few readings.
func (d *device) cuptiOrigin() (origin time.Duration) {
	best := time.Hour
	var ns C.uint64_t
	for range 8 {
		before := d.Now()
		C.gpu_cuptiGetTimestamp(&ns)
		if took := d.Now() - before; took < best {
			best, origin = took, time.Duration(ns)-before-took/2
		}
	}
	return origin
}

var activityKinds = map[C.uint32_t]driver.ActivityKind{
	C.GPU_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: driver.KernelActivity,
	C.GPU_CUPTI_ACTIVITY_KIND_MEMCPY:            driver.CopyActivity,
	C.GPU_CUPTI_ACTIVITY_KIND_MEMSET:            driver.MemsetActivity,
}

func (d *device) stopCUPTI(r *driver.Recording) {
	origin := d.cuptiOrigin()
	taken := C.gpu_trace_stop()
	cupti.running.Store(false)
	defer C.free(unsafe.Pointer(taken.activities))
	defer C.free(unsafe.Pointer(taken.calls))
	r.Dropped += int(taken.dropped)

	tags := make(map[C.uint32_t]driver.Tag, taken.call_count)
	for _, call := range unsafe.Slice(taken.calls, taken.call_count) {
		tags[call.correlation] = driver.Tag(call.tag)
	}
	// A graph's nodes are numbered in the order in which they were captured.
	records := unsafe.Slice(taken.activities, taken.activity_count)
	slices.SortFunc(records, func(a, b C.gpu_activity) int {
		return cmp.Or(cmp.Compare(a.correlation, b.correlation), cmp.Compare(a.node, b.node))
	})
	node := 0
	for i, record := range records {
		if i == 0 || record.correlation != records[i-1].correlation {
			node = 0
		}
		if record.node != 0 && (node == 0 || record.node != records[i-1].node) {
			node++
		}
		if tag := tags[record.correlation]; tag != 0 && record.start != 0 && record.end >= record.start {
			r.Activities = append(r.Activities, driver.Activity{
				Tag: tag, Kind: activityKinds[record.kind], Node: node,
				Start: time.Duration(record.start) - origin, End: time.Duration(record.end) - origin,
			})
		}
	}
}
