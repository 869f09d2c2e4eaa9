// What gpunb uses of the CUDA driver, NVRTC, CUPTI, NVML and cuBLAS, declared here so that
// it builds with no toolkit. testdata/check.c compares all of it with NVIDIA's
// headers. Struct tags are theirs, so that the types are compatible; an enum is unsigned.
#ifndef GPUNB_API_H
#define GPUNB_API_H
#include <stddef.h>
#include <stdint.h>

typedef unsigned long long gpu_ptr;
typedef struct CUctx_st *gpu_context;
typedef struct CUstream_st *gpu_stream;
typedef struct CUevent_st *gpu_event;
typedef struct CUmod_st *gpu_module;
typedef struct CUfunc_st *gpu_function;
typedef struct CUgraph_st *gpu_graph;
typedef struct CUgraphNode_st *gpu_node;
typedef struct CUgraphExec_st *gpu_exec;
typedef struct CUmemPoolHandle_st *gpu_pool;
typedef struct _nvrtcProgram *gpu_program;
typedef struct CUpti_Subscriber_st *gpu_subscriber;
typedef struct CUpti_Profiler_Host_Object *gpu_evaluator;
typedef struct CUpti_RangeProfiler_Object *gpu_profiler;
typedef struct nvmlDevice_st *gpu_board;
typedef struct cublasContext *gpu_blas;

// CUDA_MEMCPY2D is two of these, source first, and then the size.
struct gpu_side {
  size_t x, y;
  unsigned memory;
  uintptr_t host;
  gpu_ptr device;
  uintptr_t array;
  size_t pitch;
};
struct gpu_rectangle {
  struct gpu_side src, dst;
  size_t width, height;
};
#ifndef GPUNB_THEIR_STRUCTS
typedef struct gpu_rectangle gpu_copy2d;
typedef struct { unsigned kind; } gpu_record;
#endif

typedef void (*gpu_host_function)(void *data);
typedef void (*gpu_api_callback)(void *data, unsigned domain, uint32_t id, const void *call);
typedef void (*gpu_buffer_wanted)(uint8_t **buffer, size_t *size, size_t *max_records);
typedef void (*gpu_buffer_full)(gpu_context context, uint32_t stream, uint8_t *buffer, size_t size, size_t valid);

// Where the fields that we read lie in CUPTI's records. The records grow from one
// version to the next, but these stay in place in CUDA 12 and 13.
enum {
  GPU_RECORD_START = 16, GPU_RECORD_END = 24,
  GPU_KERNEL_CORRELATION = 92, GPU_KERNEL_NODE = 144,
  GPU_TRANSFER_CORRELATION = 44, GPU_TRANSFER_NODE = 64, // copies and memsets
  GPU_CALLBACK_SITE = 0, GPU_CALLBACK_CORRELATION = 64,
};

// X(name, value)
#define GPU_CONSTANTS(X) \
  X(CUDA_ERROR_NOT_READY, 600) \
  X(CUDA_ERROR_NOT_SUPPORTED, 801) \
  X(CUDA_ERROR_ECC_UNCORRECTABLE, 214) \
  X(CUDA_ERROR_HARDWARE_STACK_ERROR, 714) \
  X(CUDA_ERROR_INVALID_ADDRESS_SPACE, 717) \
  X(CUDA_ERROR_INVALID_PC, 718) \
  X(CU_STREAM_NON_BLOCKING, 1) \
  X(CU_STREAM_CAPTURE_MODE_RELAXED, 2) \
  X(CU_STREAM_CAPTURE_STATUS_NONE, 0) \
  X(CU_GRAPH_NODE_TYPE_MEMSET, 2) /* after those of kernels and copies */ \
  X(CU_STREAM_WAIT_VALUE_GEQ, 0) \
  X(CU_MEMHOSTALLOC_DEVICEMAP, 2) \
  X(CU_MEMHOSTREGISTER_PORTABLE, 1) \
  X(CU_MEMHOSTREGISTER_DEVICEMAP, 2) \
  X(CU_MEMORYTYPE_HOST, 1) \
  X(CU_MEMORYTYPE_DEVICE, 2) \
  X(CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 4) \
  X(CU_LAUNCH_PARAM_END_AS_INT, 0) \
  X(CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, 1) \
  X(CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, 2) \
  X(CU_COMPUTEMODE_PROHIBITED, 2) \
  X(CU_COMPUTEMODE_EXCLUSIVE_PROCESS, 3) \
  X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0) \
  X(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1) \
  X(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3) \
  X(CU_FUNC_ATTRIBUTE_NUM_REGS, 4) \
  X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8) \
  X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1) \
  X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 2) \
  X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 3) \
  X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 4) \
  X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5) \
  X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 6) \
  X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 7) \
  X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 8) \
  X(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, 9) \
  X(CU_DEVICE_ATTRIBUTE_WARP_SIZE, 10) \
  X(CU_DEVICE_ATTRIBUTE_MAX_PITCH, 11) \
  X(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 12) \
  X(CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 13) \
  X(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT, 14) \
  X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
  X(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, 17) \
  X(CU_DEVICE_ATTRIBUTE_INTEGRATED, 18) \
  X(CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, 19) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, 20) \
  X(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH, 21) \
  X(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH, 22) \
  X(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT, 23) \
  X(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH, 24) \
  X(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT, 25) \
  X(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH, 26) \
  X(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH, 27) \
  X(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT, 28) \
  X(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS, 29) \
  X(CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT, 30) \
  X(CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS, 31) \
  X(CU_DEVICE_ATTRIBUTE_ECC_ENABLED, 32) \
  X(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 36) \
  X(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 37) \
  X(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38) \
  X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39) \
  X(CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT, 40) \
  X(CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 41) \
  X(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH, 42) \
  X(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS, 43) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
  X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 81) \
  X(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 82) \
  X(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 83) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_PREEMPTION_SUPPORTED, 90) \
  X(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, 95) \
  X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97) \
  X(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 106) \
  X(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, 111) \
  X(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 115) \
  X(NVRTC_ERROR_INVALID_OPTION, 5) \
  X(NVRTC_ERROR_COMPILATION, 6) \
  X(CUPTI_ERROR_MAX_LIMIT_REACHED, 12) \
  X(CUPTI_ERROR_HARDWARE_BUSY, 26) \
  X(CUPTI_ERROR_INSUFFICIENT_PRIVILEGES, 35) \
  X(CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED, 39) \
  X(CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES, 40) \
  X(CUPTI_AutoRange, 1) \
  X(CUPTI_UserReplay, 3) \
  X(CUPTI_CB_DOMAIN_DRIVER_API, 1) \
  X(CUPTI_API_ENTER, 0) \
  X(CUPTI_ACTIVITY_KIND_MEMCPY, 1) \
  X(CUPTI_ACTIVITY_KIND_MEMSET, 2) \
  X(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, 10) \
  X(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED, 1)

#define GPU_NVML_CONSTANTS(X) \
  X(NVML_CLOCK_SM, 1) \
  X(nvmlClocksThrottleReasonSwPowerCap, 4) \
  X(nvmlClocksThrottleReasonHwSlowdown, 8) \
  X(nvmlClocksThrottleReasonSwThermalSlowdown, 32)

#define GPU_CUBLAS_CONSTANTS(X) \
  X(MAJOR_VERSION, 0) \
  X(MINOR_VERSION, 1) \
  X(CUDA_R_32F, 0) \
  X(CUDA_R_64F, 1) \
  X(CUDA_R_16F, 2) \
  X(CUDA_R_16BF, 14) \
  X(CUBLAS_OP_N, 0) \
  X(CUBLAS_COMPUTE_32F, 68) \
  X(CUBLAS_COMPUTE_64F, 70) \
  X(CUBLAS_GEMM_DEFAULT, -1) \
  X(CUBLAS_STATUS_NOT_INITIALIZED, 1) \
  X(CUBLAS_STATUS_ALLOC_FAILED, 3) \
  X(CUBLAS_STATUS_ARCH_MISMATCH, 8) \
  X(CUBLAS_STATUS_NOT_SUPPORTED, 15)

#define GPU_ENUMERATOR(name, value) GPU_##name = value,
enum { GPU_CONSTANTS(GPU_ENUMERATOR) GPU_NVML_CONSTANTS(GPU_ENUMERATOR) GPU_CUBLAS_CONSTANTS(GPU_ENUMERATOR) };

// X(name, (arguments), parameters...). Each function returns an enum, 0 for success.
#define GPU_DRIVER(X) \
  X(cuInit, (flags), unsigned flags) \
  X(cuDriverGetVersion, (version), int *version) \
  X(cuGetErrorName, (code, name), unsigned code, const char **name) \
  X(cuGetErrorString, (code, text), unsigned code, const char **text) \
  X(cuDeviceGetCount, (count), int *count) \
  X(cuDeviceGet, (device, ordinal), int *device, int ordinal) \
  X(cuDeviceGetName, (name, size, device), char *name, int size, int device) \
  X(cuDeviceGetPCIBusId, (id, size, device), char *id, int size, int device) \
  X(cuDeviceTotalMem_v2, (bytes, device), size_t *bytes, int device) \
  X(cuDeviceGetAttribute, (value, which, device), int *value, unsigned which, int device) \
  X(cuDeviceGetDefaultMemPool, (pool, device), gpu_pool *pool, int device) \
  X(cuDevicePrimaryCtxRetain, (context, device), gpu_context *context, int device) \
  X(cuDevicePrimaryCtxRelease_v2, (device), int device) \
  X(cuCtxSetCurrent, (context), gpu_context context) \
  X(cuCtxSynchronize, ()) \
  X(cuCtxGetStreamPriorityRange, (least, greatest), int *least, int *greatest) \
  X(cuMemGetInfo_v2, (available, total), size_t *available, size_t *total) \
  X(cuMemAlloc_v2, (p, bytes), gpu_ptr *p, size_t bytes) \
  X(cuMemFree_v2, (p), gpu_ptr p) \
  X(cuMemAllocAsync, (p, bytes, s), gpu_ptr *p, size_t bytes, gpu_stream s) \
  X(cuMemFreeAsync, (p, s), gpu_ptr p, gpu_stream s) \
  X(cuMemPoolSetAttribute, (pool, which, value), gpu_pool pool, unsigned which, void *value) \
  X(cuMemPoolTrimTo, (pool, keep), gpu_pool pool, size_t keep) \
  X(cuMemHostAlloc, (host, bytes, flags), void **host, size_t bytes, unsigned flags) \
  X(cuMemFreeHost, (host), void *host) \
  X(cuMemHostRegister_v2, (host, bytes, flags), void *host, size_t bytes, unsigned flags) \
  X(cuMemHostUnregister, (host), void *host) \
  X(cuMemHostGetDevicePointer_v2, (p, host, flags), gpu_ptr *p, void *host, unsigned flags) \
  X(cuMemcpyHtoD_v2, (dst, src, bytes), gpu_ptr dst, const void *src, size_t bytes) \
  X(cuMemcpyDtoH_v2, (dst, src, bytes), void *dst, gpu_ptr src, size_t bytes) \
  X(cuMemcpyDtoD_v2, (dst, src, bytes), gpu_ptr dst, gpu_ptr src, size_t bytes) \
  X(cuMemcpyHtoDAsync_v2, (dst, src, bytes, s), gpu_ptr dst, const void *src, size_t bytes, gpu_stream s) \
  X(cuMemcpyDtoHAsync_v2, (dst, src, bytes, s), void *dst, gpu_ptr src, size_t bytes, gpu_stream s) \
  X(cuMemcpyDtoDAsync_v2, (dst, src, bytes, s), gpu_ptr dst, gpu_ptr src, size_t bytes, gpu_stream s) \
  X(cuMemcpy2DUnaligned_v2, (copy), const gpu_copy2d *copy) \
  X(cuMemcpy2DAsync_v2, (copy, s), const gpu_copy2d *copy, gpu_stream s) \
  X(cuMemsetD8Async, (p, value, count, s), gpu_ptr p, unsigned char value, size_t count, gpu_stream s) \
  X(cuMemsetD16Async, (p, value, count, s), gpu_ptr p, unsigned short value, size_t count, gpu_stream s) \
  X(cuMemsetD32Async, (p, value, count, s), gpu_ptr p, unsigned value, size_t count, gpu_stream s) \
  X(cuStreamCreateWithPriority, (s, flags, priority), gpu_stream *s, unsigned flags, int priority) \
  X(cuStreamDestroy_v2, (s), gpu_stream s) \
  X(cuStreamSynchronize, (s), gpu_stream s) \
  X(cuStreamQuery, (s), gpu_stream s) \
  X(cuStreamWaitEvent, (s, e, flags), gpu_stream s, gpu_event e, unsigned flags) \
  X(cuStreamWaitValue32_v2, (s, p, value, flags), gpu_stream s, gpu_ptr p, uint32_t value, unsigned flags) \
  X(cuStreamBeginCapture_v2, (s, mode), gpu_stream s, unsigned mode) \
  X(cuStreamIsCapturing, (s, status), gpu_stream s, unsigned *status) \
  X(cuStreamGetCaptureInfo_v2, (s, status, id, graph, tail, count), gpu_stream s, unsigned *status, uint64_t *id, gpu_graph *graph, const gpu_node **tail, size_t *count) \
  X(cuStreamEndCapture, (s, graph), gpu_stream s, gpu_graph *graph) \
  X(cuLaunchHostFunc, (s, f, data), gpu_stream s, gpu_host_function f, void *data) \
  X(cuEventCreate, (e, flags), gpu_event *e, unsigned flags) \
  X(cuEventDestroy_v2, (e), gpu_event e) \
  X(cuEventRecord, (e, s), gpu_event e, gpu_stream s) \
  X(cuEventSynchronize, (e), gpu_event e) \
  X(cuEventQuery, (e), gpu_event e) \
  X(cuEventElapsedTime, (ms, start, end), float *ms, gpu_event start, gpu_event end) \
  X(cuGraphInstantiateWithFlags, (exec, graph, flags), gpu_exec *exec, gpu_graph graph, unsigned long long flags) \
  X(cuGraphGetNodes, (graph, nodes, count), gpu_graph graph, gpu_node *nodes, size_t *count) \
  X(cuGraphNodeGetType, (node, type), gpu_node node, unsigned *type) \
  X(cuGraphLaunch, (exec, s), gpu_exec exec, gpu_stream s) \
  X(cuGraphDestroy, (graph), gpu_graph graph) \
  X(cuGraphExecDestroy, (exec), gpu_exec exec) \
  X(cuModuleLoadData, (module, image), gpu_module *module, const void *image) \
  X(cuModuleGetFunction, (f, module, name), gpu_function *f, gpu_module module, const char *name) \
  X(cuModuleGetGlobal_v2, (p, bytes, module, name), gpu_ptr *p, size_t *bytes, gpu_module module, const char *name) \
  X(cuFuncGetAttribute, (value, which, f), int *value, unsigned which, gpu_function f) \
  X(cuFuncSetAttribute, (f, which, value), gpu_function f, unsigned which, int value) \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor, (blocks, f, threads, shared), int *blocks, gpu_function f, int threads, size_t shared) \
  X(cuLaunchKernel, (f, gx, gy, gz, bx, by, bz, shared, s, params, extra), gpu_function f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned shared, gpu_stream s, void **params, void **extra)

#define GPU_NVRTC(X) \
  X(nvrtcVersion, (major, minor), int *major, int *minor) \
  X(nvrtcGetNumSupportedArchs, (count), int *count) \
  X(nvrtcGetSupportedArchs, (archs), int *archs) \
  X(nvrtcCreateProgram, (p, src, name, count, headers, names), gpu_program *p, const char *src, const char *name, int count, const char *const *headers, const char *const *names) \
  X(nvrtcDestroyProgram, (p), gpu_program *p) \
  X(nvrtcAddNameExpression, (p, expression), gpu_program p, const char *expression) \
  X(nvrtcCompileProgram, (p, count, options), gpu_program p, int count, const char *const *options) \
  X(nvrtcGetLoweredName, (p, expression, name), gpu_program p, const char *expression, const char **name) \
  X(nvrtcGetProgramLogSize, (p, size), gpu_program p, size_t *size) \
  X(nvrtcGetProgramLog, (p, log), gpu_program p, char *log) \
  X(nvrtcGetPTXSize, (p, size), gpu_program p, size_t *size) \
  X(nvrtcGetPTX, (p, ptx), gpu_program p, char *ptx) \
  X(nvrtcGetCUBINSize, (p, size), gpu_program p, size_t *size) \
  X(nvrtcGetCUBIN, (p, cubin), gpu_program p, char *cubin)

#define GPU_CUPTI(X) \
  X(cuptiGetVersion, (version), uint32_t *version) \
  X(cuptiGetResultString, (code, text), unsigned code, const char **text) \
  X(cuptiGetTimestamp, (ns), uint64_t *ns) \
  X(cuptiSubscribe, (s, f, data), gpu_subscriber *s, gpu_api_callback f, void *data) \
  X(cuptiUnsubscribe, (s), gpu_subscriber s) \
  X(cuptiGetCallbackName, (domain, id, name), unsigned domain, uint32_t id, const char **name) \
  X(cuptiEnableCallback, (enable, s, domain, id), uint32_t enable, gpu_subscriber s, unsigned domain, uint32_t id) \
  X(cuptiActivityRegisterCallbacks, (wanted, full), gpu_buffer_wanted wanted, gpu_buffer_full full) \
  X(cuptiActivityEnable, (kind), unsigned kind) \
  X(cuptiActivityDisable, (kind), unsigned kind) \
  X(cuptiActivityFlushAll, (flags), uint32_t flags) \
  X(cuptiActivityGetNextRecord, (buffer, valid, record), uint8_t *buffer, size_t valid, gpu_record **record) \
  X(cuptiActivityGetNumDroppedRecords, (context, stream, dropped), gpu_context context, uint32_t stream, size_t *dropped)

// Each function of CUPTI's profilers takes one struct, which starts with its own size and a null pointer.
// X(name, their struct, its other fields as F(type, name), any fields that the size leaves out)
#define GPU_PROFILER(X, F) \
  X(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params, ) \
  X(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params, F(size_t, deviceIndex) F(const char *, pChipName)) \
  X(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability_Params, \
    F(gpu_context, ctx) F(size_t, counterAvailabilityImageSize) F(uint8_t *, pCounterAvailabilityImage)) \
  X(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params, \
    F(unsigned, profilerType) F(const char *, pChipName) F(const uint8_t *, pCounterAvailabilityImage) F(gpu_evaluator, pHostObject)) \
  X(cuptiProfilerHostDeinitialize, CUpti_Profiler_Host_Deinitialize_Params, F(gpu_evaluator, pHostObject)) \
  X(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params, \
    F(gpu_evaluator, pHostObject) F(const char **, ppMetricNames) F(size_t, numMetrics)) \
  X(cuptiProfilerHostGetConfigImageSize, CUpti_Profiler_Host_GetConfigImageSize_Params, F(gpu_evaluator, pHostObject) F(size_t, configImageSize)) \
  X(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params, \
    F(gpu_evaluator, pHostObject) F(size_t, configImageSize) F(uint8_t *, pConfigImage)) \
  X(cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues_Params, \
    F(gpu_evaluator, pHostObject) F(const uint8_t *, pCounterDataImage) F(size_t, counterDataImageSize) F(size_t, rangeIndex) \
    F(const char **, ppMetricNames) F(size_t, numMetrics) F(double *, pMetricValues)) \
  X(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params, F(gpu_context, ctx) F(gpu_profiler, pRangeProfilerObject)) \
  X(cuptiRangeProfilerDisable, CUpti_RangeProfiler_Disable_Params, F(gpu_profiler, pRangeProfilerObject)) \
  X(cuptiRangeProfilerGetCounterDataSize, CUpti_RangeProfiler_GetCounterDataSize_Params, \
    F(gpu_profiler, pRangeProfilerObject) F(const char **, pMetricNames) F(size_t, numMetrics) F(size_t, maxNumOfRanges) \
    F(uint32_t, maxNumRangeTreeNodes) F(size_t, counterDataSize)) \
  X(cuptiRangeProfilerCounterDataImageInitialize, CUpti_RangeProfiler_CounterDataImage_Initialize_Params, \
    F(gpu_profiler, pRangeProfilerObject) F(size_t, counterDataSize) F(uint8_t *, pCounterData)) \
  X(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params, \
    F(gpu_profiler, pRangeProfilerObject) F(size_t, configSize) F(const uint8_t *, pConfig) F(size_t, counterDataImageSize) \
    F(uint8_t *, pCounterDataImage) F(unsigned, range) F(unsigned, replayMode) F(size_t, maxRangesPerPass) \
    F(uint16_t, numNestingLevels) F(uint16_t, minNestingLevel) F(size_t, passIndex) F(uint16_t, targetNestingLevel)) \
  X(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params, F(gpu_profiler, pRangeProfilerObject)) \
  X(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params, \
    F(gpu_profiler, pRangeProfilerObject) F(size_t, passIndex) F(size_t, targetNestingLevel) F(uint8_t, isAllPassSubmitted)) \
  X(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params, F(gpu_profiler, pRangeProfilerObject) F(size_t, numOfRangeDropped)) \
  X(cuptiSassMetricsGetProperties, CUpti_SassMetrics_GetProperties_Params, \
    F(const char *, pChipName) F(const char *, pMetricName) F(gpu_sass_metric, metric)) \
  X(cuptiSassMetricsSetConfig, CUpti_SassMetricsSetConfig_Params, \
    F(size_t, numOfMetricConfig) F(gpu_sass_config *, pConfigs) F(uint32_t, deviceIndex)) \
  X(cuptiSassMetricsEnable, CUpti_SassMetricsEnable_Params, F(gpu_context, ctx) F(uint8_t, enableLazyPatching)) \
  X(cuptiSassMetricsDisable, CUpti_SassMetricsDisable_Params, F(gpu_context, ctx) F(size_t, numOfDroppedRecords)) \
  X(cuptiSassMetricsGetDataProperties, CUpti_SassMetricsGetDataProperties_Params, \
    F(gpu_context, ctx) F(size_t, numOfPatchedInstructionRecords) F(size_t, numOfInstances)) \
  X(cuptiSassMetricsFlushData, CUpti_SassMetricsFlushData_Params, \
    F(gpu_context, ctx) F(size_t, numOfPatchedInstructionRecords) F(size_t, numOfInstances), F(gpu_sass_record *, pMetricsData))

// X(our struct, theirs, the fields)
#define GPU_PROFILER_PARTS(X, F) \
  X(gpu_sass_metric, CUpti_SassMetrics_MetricDetails, F(uint64_t, metricId) F(const char *, pMetricName) F(const char *, pMetricDescription)) \
  X(gpu_sass_config, CUpti_SassMetrics_Config, F(uint64_t, metricId) F(uint8_t, outputGranularity)) \
  X(gpu_sass_value, CUpti_SassMetrics_InstanceValue, F(uint64_t, metricId) F(uint64_t, value)) \
  X(gpu_sass_record, CUpti_SassMetrics_Data, \
    F(size_t, structSize) F(void *, pPriv) F(uint32_t, cubinCrc) F(uint32_t, functionIndex) F(const char *, functionName) \
    F(uint32_t, pcOffset) F(gpu_sass_value *, pInstanceValues))

#define GPU_FIELD(type, name) type name;
#define GPU_PART(name, theirs, fields) typedef struct { fields } name;
#define GPU_PARAMS(name, theirs, fields, ...) typedef struct { size_t structSize; void *pPriv; fields char end[0]; __VA_ARGS__ } name##_params;
GPU_PROFILER_PARTS(GPU_PART, GPU_FIELD)
GPU_PROFILER(GPU_PARAMS, GPU_FIELD)

#define GPU_CUBLAS(X) \
  X(cublasGetProperty, (which, value), unsigned which, int *value) \
  X(cublasCreate_v2, (h), gpu_blas *h) \
  X(cublasDestroy_v2, (h), gpu_blas h) \
  X(cublasSetStream_v2, (h, s), gpu_blas h, gpu_stream s) \
  X(cublasGemmEx, (h, opA, opB, m, n, k, alpha, a, aType, aPitch, b, bType, bPitch, beta, c, cType, cPitch, compute, algorithm), \
    gpu_blas h, unsigned opA, unsigned opB, int m, int n, int k, const void *alpha, const void *a, unsigned aType, int aPitch, \
    const void *b, unsigned bType, int bPitch, const void *beta, void *c, unsigned cType, int cPitch, unsigned compute, int algorithm)

#define GPU_NVML(X) \
  X(nvmlInit_v2, ()) \
  X(nvmlDeviceGetHandleByPciBusId_v2, (id, board), const char *id, gpu_board *board) \
  X(nvmlDeviceGetMaxPcieLinkGeneration, (board, generation), gpu_board board, unsigned *generation) \
  X(nvmlDeviceGetCurrPcieLinkWidth, (board, lanes), gpu_board board, unsigned *lanes) \
  X(nvmlDeviceGetClockInfo, (board, which, mhz), gpu_board board, unsigned which, unsigned *mhz) \
  X(nvmlDeviceGetCurrentClocksThrottleReasons, (board, reasons), gpu_board board, unsigned long long *reasons)

#endif
