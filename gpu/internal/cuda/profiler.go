package cuda

// #include "calls.h"
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"unsafe"
)

const (
	oldestCounted  = 70    // the first compute capability with these counters
	oldestProfiler = 12060 // the first CUDA with the range profiler
	maxRuns        = 64    // cards need from 8 to 20
)

// A profiler reads a card's hardware counters with CUPTI's range profiler.
type profiler struct {
	d         *device
	memory    cMemory
	chip      *C.char
	available *C.uint8_t     // the card's account of its counters, which lets CUPTI serve a chip newer than itself
	plans     map[bool]*plan // by whether they have FLOPs
}

// A plan is the host's half of a profiler, which needs no card.
type plan struct {
	memory    cMemory
	evaluator C.gpu_evaluator
	metrics   []string
	names     []*C.char
	config    []C.uint8_t // which counters each run reads
}

func (d *device) newProfiler() (*profiler, error) {
	if err := d.loadProfiler(); err != nil {
		return nil, err
	}
	p := &profiler{d: d, plans: map[bool]*plan{}}
	chip := C.cuptiDeviceGetChipName_params{deviceIndex: C.size_t(d.props.Ordinal)}
	available := C.cuptiProfilerGetCounterAvailability_params{ctx: d.scope.context}
	err := inOrder(
		func() C.unsigned { return C.gpu_cuptiProfilerInitialize(d.scope, &C.cuptiProfilerInitialize_params{}) },
		func() C.unsigned { return C.gpu_cuptiDeviceGetChipName(d.scope, &chip) },
		func() C.unsigned { return C.gpu_cuptiProfilerGetCounterAvailability(d.scope, &available) }, // its size
		func() C.unsigned {
			available.pCounterAvailabilityImage = unsafe.SliceData(array[C.uint8_t](&p.memory, available.counterAvailabilityImageSize))
			return C.gpu_cuptiProfilerGetCounterAvailability(d.scope, &available)
		})
	if err == nil {
		p.chip, p.available = p.memory.text(C.GoString(chip.pChipName)), available.pCounterAvailabilityImage
		_, err = p.plan(false)
	}
	if err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (p *profiler) plan(flops bool) (*plan, error) {
	if p.plans[flops] == nil {
		made, err := newPlan(C.GoString(p.chip), rangeMetrics(p.d.props.Integrated, flops), p.available)
		if err != nil {
			return nil, err
		}
		p.plans[flops] = made
	}
	return p.plans[flops], nil
}

func (p *profiler) close() {
	for _, plan := range p.plans {
		plan.close()
	}
	p.memory.free()
}

// loadProfiler says what is missing, if the card or CUPTI cannot count at all.
func (d *device) loadProfiler() error {
	if d.needs().arch < oldestCounted {
		return fmt.Errorf("counters need a card of compute capability 7.0 or later, and the %s has %d.%d", d.props.Name, d.props.Major, d.props.Minor)
	}
	path, err := needCUPTI(d.needs(), "reads counters")
	if err != nil {
		return err
	}
	if !C.gpu_has_profiler() {
		cure := installing(max(d.needs().newest(), oldestProfiler), cuptiPart.pkg)
		if d.version < oldestProfiler {
			cure = "Update the driver, which supports only CUDA " + versionText(d.version) + ". " + cure
		}
		return fmt.Errorf("counters need the CUPTI of CUDA 12.6 Update 2 or later, and %s is older. %s, set %s to that library, and restart", path, cure, cuptiPart.variable)
	}
	// CUPTI asks the loader for these by name, which may fail in a folder that the loader doesn't search.
	for _, name := range []string{"libnvperf_host.so", "libnvperf_target.so"} {
		_, _ = load(C.GPU_LOAD_ONLY, filepath.Join(filepath.Dir(path), name))
	}
	return nil
}

// inOrder makes CUPTI's calls until one fails.
func inOrder(calls ...func() C.unsigned) error {
	for _, call := range calls {
		if result := call(); result != 0 {
			return cuptiError(result)
		}
	}
	return nil
}

func newPlan(chip string, metrics []string, available *C.uint8_t) (*plan, error) {
	p := &plan{metrics: metrics}
	p.names = p.memory.texts(metrics)
	host := C.cuptiProfilerHostInitialize_params{pChipName: p.memory.text(chip), pCounterAvailabilityImage: available}
	if result := C.gpu_cuptiProfilerHostInitialize(global, &host); result != 0 {
		p.memory.free()
		return nil, cuptiError(result)
	}
	p.evaluator = host.pHostObject
	size := C.cuptiProfilerHostGetConfigImageSize_params{pHostObject: p.evaluator}
	err := inOrder(
		func() C.unsigned { // all at once, or they would not share runs
			return C.gpu_cuptiProfilerHostConfigAddMetrics(global, &C.cuptiProfilerHostConfigAddMetrics_params{
				pHostObject: p.evaluator, ppMetricNames: &p.names[0], numMetrics: C.size_t(len(p.names)),
			})
		},
		func() C.unsigned { return C.gpu_cuptiProfilerHostGetConfigImageSize(global, &size) },
		func() C.unsigned {
			p.config = array[C.uint8_t](&p.memory, size.configImageSize)
			return C.gpu_cuptiProfilerHostGetConfigImage(global, &C.cuptiProfilerHostGetConfigImage_params{
				pHostObject: p.evaluator, configImageSize: size.configImageSize, pConfigImage: unsafe.SliceData(p.config),
			})
		})
	if err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (p *plan) close() {
	C.gpu_cuptiProfilerHostDeinitialize(global, &C.cuptiProfilerHostDeinitialize_params{pHostObject: p.evaluator})
	p.memory.free()
}

// read runs a kernel once for each set of counters that the card can read together, and returns the metrics by name.
func (p *profiler) read(r *rehearsal, flops bool) (func(name string) float64, error) {
	plan, err := p.plan(flops)
	if err != nil {
		return nil, err
	}
	scope := p.d.scope
	enable := C.cuptiRangeProfilerEnable_params{ctx: scope.context}
	if result := C.gpu_cuptiRangeProfilerEnable(scope, &enable); result != 0 {
		return nil, cuptiError(result)
	}
	object := enable.pRangeProfilerObject
	var memory cMemory
	defer memory.free()
	defer C.gpu_cuptiRangeProfilerDisable(scope, &C.cuptiRangeProfilerDisable_params{pRangeProfilerObject: object})
	var data *C.uint8_t
	size := C.cuptiRangeProfilerGetCounterDataSize_params{
		pRangeProfilerObject: object, pMetricNames: &plan.names[0], numMetrics: C.size_t(len(plan.names)), maxNumOfRanges: 1, maxNumRangeTreeNodes: 1,
	}
	err = inOrder(
		func() C.unsigned { return C.gpu_cuptiRangeProfilerGetCounterDataSize(scope, &size) },
		func() C.unsigned {
			data = unsafe.SliceData(array[C.uint8_t](&memory, size.counterDataSize))
			return C.gpu_cuptiRangeProfilerCounterDataImageInitialize(scope, &C.cuptiRangeProfilerCounterDataImageInitialize_params{
				pRangeProfilerObject: object, counterDataSize: size.counterDataSize, pCounterData: data,
			})
		},
		func() C.unsigned {
			return C.gpu_cuptiRangeProfilerSetConfig(scope, &C.cuptiRangeProfilerSetConfig_params{
				pRangeProfilerObject: object, configSize: C.size_t(len(plan.config)), pConfig: unsafe.SliceData(plan.config),
				counterDataImageSize: size.counterDataSize, pCounterDataImage: data,
				_range: C.GPU_CUPTI_AutoRange, replayMode: C.GPU_CUPTI_UserReplay,
				maxRangesPerPass: 1, numNestingLevels: 1, minNestingLevel: 1, targetNestingLevel: 1,
			})
		})
	for done, runs := false, 0; !done && err == nil; runs++ {
		if runs == maxRuns {
			return nil, cuptiError(C.GPU_CUPTI_ERROR_MAX_LIMIT_REACHED)
		}
		done, err = p.pass(object, r)
	}
	if err != nil {
		return nil, err
	}
	if result := C.gpu_cuptiRangeProfilerDecodeData(scope, &C.cuptiRangeProfilerDecodeData_params{pRangeProfilerObject: object}); result != 0 {
		return nil, cuptiError(result)
	}
	return p.evaluate(plan, data, size.counterDataSize)
}

// evaluate returns the metrics in a kernel's counter data by name.
func (p *profiler) evaluate(plan *plan, data *C.uint8_t, size C.size_t) (func(name string) float64, error) {
	var memory cMemory
	defer memory.free()
	values := array[C.double](&memory, C.size_t(len(plan.names)))
	err := checkCUPTI(C.gpu_cuptiProfilerHostEvaluateToGpuValues(global, &C.cuptiProfilerHostEvaluateToGpuValues_params{
		pHostObject: plan.evaluator, pCounterDataImage: data, counterDataImageSize: size,
		ppMetricNames: &plan.names[0], numMetrics: C.size_t(len(values)), pMetricValues: &values[0],
	}))
	byName := map[string]float64{}
	for i, v := range values {
		if v > 0 { // and so a number
			byName[plan.metrics[i]] = float64(v)
		}
	}
	if err == nil && len(byName) == 0 {
		err = errors.New("CUPTI counted nothing of a kernel. " + p.d.matchingCUPTI())
	}
	return func(name string) float64 { return byName[name] }, err
}

// pass makes one run, and reports whether it was the last that the profiler needs.
func (p *profiler) pass(object C.gpu_profiler, r *rehearsal) (last bool, err error) {
	if err := r.undo(); err != nil {
		return false, err
	}
	if result := C.gpu_cuptiRangeProfilerStart(p.d.scope, &C.cuptiRangeProfilerStart_params{pRangeProfilerObject: object}); result != 0 {
		return false, cuptiError(result)
	}
	stop := C.cuptiRangeProfilerStop_params{pRangeProfilerObject: object}
	err = cmp.Or(r.start(), checkCUPTI(C.gpu_cuptiRangeProfilerStop(p.d.scope, &stop)), p.d.Sync(nil))
	return stop.isAllPassSubmitted != 0, err
}
