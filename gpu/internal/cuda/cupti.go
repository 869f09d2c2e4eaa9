package cuda

// #include "calls.h"
import "C"

import (
	"cmp"
	"errors"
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
	running atomic.Bool // it serves one trace or count in a process at a time
}

const instead = ". Until then traces use events, which cost more and are less exact"

// loadCUPTI picks the first CUPTI that suits a driver and a card.
func loadCUPTI(n needs) Library {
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
		found, err := tryCUPTI(file, n)
		if err == nil {
			cupti.chosen = found
			return found
		}
		refusals = cuptiPart.refuse(refusals, file, err)
	}
	return Library{Name: cuptiPart.name, Problem: cuptiPart.missing(n, refusals) + instead}
}

// needCUPTI is loadCUPTI for a use in which nothing can take its place.
func needCUPTI(n needs, use string) (path string, err error) {
	found := loadCUPTI(n)
	if found.Path != "" {
		return found.Path, nil
	}
	problem := strings.TrimSuffix(found.Problem, instead)
	if !strings.HasPrefix(problem, found.Name) {
		problem = "CUPTI, which " + use + ", is " + problem
	}
	return "", errors.New(problem)
}

func tryCUPTI(file string, n needs) (Library, error) {
	path, err := load(C.GPU_LOAD_CUPTI, file)
	if err != nil {
		return Library{}, err
	}
	if n.driver == 0 { // any call of CUPTI 13.2 crashes where there is no driver
		return Library{Name: cuptiPart.name, Path: filepath.Clean(path)}, nil
	}
	// CUDA 12's versions count up from 18. From CUDA 13 on they spell the toolkit's.
	var version C.uint32_t
	if C.gpu_cuptiGetVersion(&version) != 0 || version < 18 || version >= 140000 {
		return Library{}, fmt.Errorf("%s is not the CUPTI of CUDA 12 or 13", path)
	}
	major := max(int(version)/10000, 12)
	if err := n.refuse(path, major); err != nil {
		return Library{}, err
	}
	return Library{Name: cuptiPart.name, Path: filepath.Clean(path), Version: fmt.Sprintf("%d (API %d)", major, version)}, nil
}

// startCUPTI starts CUPTI for t, or else says why it cannot be used.
func (t *tracer) startCUPTI() (problem string) {
	d := t.d
	found := loadCUPTI(d.needs())
	if found.Path == "" {
		return found.Problem
	}
	if cupti.running.Swap(true) {
		return "CUPTI is busy with another card; trace or count one at a time" + instead
	}
	// Some versions start without complaint on a card or driver that they don't support, and record nothing.
	result := C.gpu_trace_start()
	if result == 0 && !d.cuptiWorks.Load() {
		issued := d.exercise(1)
		_ = d.SyncStream(driver.DefaultStream, nil) // the traced calls will meet any error again
		if len(t.takeActivities(&driver.Recording{})) < issued {
			cupti.running.Store(false)
			return fmt.Sprintf("%s records nothing of this card. %s%s", found.Path, d.matchingCUPTI(), instead)
		}
		result = C.gpu_trace_start()
	}
	if result != 0 {
		cupti.running.Store(false)
		advice := d.matchingCUPTI()
		switch result {
		case C.GPU_CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED, C.GPU_CUPTI_ERROR_MAX_LIMIT_REACHED:
			advice = "Start gpunb outside Nsight and other profilers"
		case C.GPU_CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
			advice = "Have an administrator allow profiling, as NVIDIA's page on ERR_NVGPUCTRPERM describes"
		}
		return fmt.Sprintf("%s did not start: %v. %s%s", found.Path, cuptiError(result), advice, instead)
	}
	t.clock.first = d.readCUPTI()
	return ""
}

func (d *device) matchingCUPTI() string {
	return fmt.Sprintf("It may not suit the driver. %s, and set %s to that library", installing(d.needs().newest(), cuptiPart.pkg), cuptiPart.variable)
}

// readCUPTI returns the tightest of a few readings of CUPTI's clock.
func (d *device) readCUPTI() reading {
	best := reading{slack: time.Hour}
	var ns C.uint64_t
	for range 8 {
		before := d.Now()
		C.gpu_cuptiGetTimestamp(&ns)
		if slack := (d.Now() - before) / 2; slack < best.slack {
			best = reading{before + slack, time.Duration(ns), slack}
		}
	}
	return best
}

var activityKinds = map[C.uint32_t]driver.ActivityKind{
	C.GPU_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: driver.KernelActivity,
	C.GPU_CUPTI_ACTIVITY_KIND_MEMCPY:            driver.CopyActivity,
	C.GPU_CUPTI_ACTIVITY_KIND_MEMSET:            driver.MemsetActivity,
}

func (t *tracer) stopCUPTI(r *driver.Recording) {
	t.clock.last = t.d.readCUPTI()
	r.Activities = append(r.Activities, t.takeActivities(r)...)
	cupti.running.Store(false)
}

// takeActivities stops CUPTI and returns what it recorded. It counts the lost records in r.
func (t *tracer) takeActivities(r *driver.Recording) (activities []driver.Activity) {
	taken := C.gpu_trace_stop()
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
			activities = append(activities, driver.Activity{
				Tag: tag, Kind: activityKinds[record.kind], Node: node,
				Start: t.clock.host(time.Duration(record.start)), End: t.clock.host(time.Duration(record.end)),
			})
		}
	}
	t.d.cuptiWorks.Store(len(activities) > 0 && len(activities) >= len(tags))
	return activities
}
