package cuda

// #include "calls.h"
import "C"

import (
	"cmp"
	"errors"
	"sync"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/internal/cuda/cubin"
)

// sassIDs holds the ID of each SASS metric, for each card that has been configured. CUPTI 13.0 refuses
// a card's second configuration, even if the first was unset, so one serves the whole process.
// Its patches die with the card's context, and would crash a kernel in the next, so closing leaves nil.
var (
	sassIDs = map[int]map[string]C.uint64_t{}
	sassMu  sync.Mutex
)

func (p *profiler) retireSASS() {
	sassMu.Lock()
	defer sassMu.Unlock()
	if card := p.d.props.Ordinal; sassIDs[card] != nil {
		sassIDs[card] = nil
	}
}

func (p *profiler) configureSASS() (map[string]C.uint64_t, error) {
	sassMu.Lock()
	defer sassMu.Unlock()
	scope, card := p.d.scope, p.d.props.Ordinal
	if ids, ok := sassIDs[card]; ok && ids == nil {
		return nil, errors.New("it cannot once the card has been closed; restart to have them again")
	} else if ok {
		return ids, nil
	}
	var memory cMemory
	defer memory.free()
	names := sassMetrics()
	configs, ids := array[C.gpu_sass_config](&memory, C.size_t(len(names))), map[string]C.uint64_t{}
	for i, name := range names {
		found := C.cuptiSassMetricsGetProperties_params{pChipName: p.chip, pMetricName: memory.text("smsp__sass_" + name)}
		if result := C.gpu_cuptiSassMetricsGetProperties(scope, &found); result != 0 {
			return nil, cuptiError(result)
		}
		configs[i].metricId, ids[name] = found.metric.metricId, found.metric.metricId
	}
	if result := C.gpu_cuptiSassMetricsSetConfig(scope, &C.cuptiSassMetricsSetConfig_params{
		numOfMetricConfig: C.size_t(len(configs)), pConfigs: &configs[0], deviceIndex: C.uint32_t(card),
	}); result != 0 {
		return nil, cuptiError(result)
	}
	sassIDs[card] = ids
	return ids, nil
}

// instructions counts each instruction in one run. CUPTI's SASS metrics do that by patching the
// kernel, until they are disabled.
func (p *profiler) instructions(r *rehearsal) ([]instruction, error) {
	ids, err := p.configureSASS()
	if err != nil {
		return nil, err
	}
	scope := p.d.scope
	if result := C.gpu_cuptiSassMetricsEnable(scope, &C.cuptiSassMetricsEnable_params{ctx: scope.context, enableLazyPatching: 1}); result != 0 {
		return nil, cuptiError(result)
	}
	defer C.gpu_cuptiSassMetricsDisable(scope, &C.cuptiSassMetricsDisable_params{ctx: scope.context})
	if err := cmp.Or(r.start(), r.d.Sync(nil)); err != nil {
		return nil, err
	}

	var memory cMemory
	defer memory.free()
	size := C.cuptiSassMetricsGetDataProperties_params{ctx: scope.context}
	if result := C.gpu_cuptiSassMetricsGetDataProperties(scope, &size); result != 0 {
		return nil, cuptiError(result)
	}
	records := array[C.gpu_sass_record](&memory, size.numOfPatchedInstructionRecords)
	for i := range records {
		records[i].structSize = C.sizeof_gpu_sass_record
		records[i].pInstanceValues = unsafe.SliceData(array[C.gpu_sass_value](&memory, size.numOfInstances))
	}
	if result := C.gpu_cuptiSassMetricsFlushData(scope, &C.cuptiSassMetricsFlushData_params{
		ctx: scope.context, numOfPatchedInstructionRecords: C.size_t(len(records)), numOfInstances: size.numOfInstances, pMetricsData: unsafe.SliceData(records),
	}); result != 0 {
		return nil, cuptiError(result)
	}

	var values []InstructionValue
	for _, record := range records {
		at := cubin.Address{Function: C.GoString(record.functionName), Offset: uint64(record.pcOffset)}
		for _, v := range unsafe.Slice(record.pInstanceValues, size.numOfInstances) {
			if v.value != 0 {
				values = append(values, InstructionValue{at, uint64(v.metricId), int64(v.value)})
			}
		}
	}
	return gather(values, r.code, ids)
}

// An InstructionValue is a part of one SASS metric of one instruction.
type InstructionValue struct {
	At     cubin.Address
	Metric uint64
	Value  int64
}

func gather(values []InstructionValue, code *cubin.Cubin, ids map[string]C.uint64_t) (all []instruction, err error) {
	sums := map[cubin.Address]map[C.uint64_t]int64{}
	for _, v := range values {
		if sums[v.At] == nil {
			sums[v.At] = map[C.uint64_t]int64{}
		}
		sums[v.At][C.uint64_t(v.Metric)] += v.Value
	}
	if len(sums) == 0 {
		return nil, errors.New("it recorded none")
	}
	for at, sum := range sums {
		all = append(all, instructionFrom(code.Place(at), code.Operation(at), func(name string) int64 { return sum[ids[name]] }))
	}
	return all, nil
}
