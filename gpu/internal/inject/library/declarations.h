// What the library uses of the driver, CUPTI and NVTX beyond package cuda's api.h.
// ../testdata/check.c compares all of it with NVIDIA's headers.
#include "api.h"

#define MORE_CONSTANTS(X) \
  X(CU_STREAM_PER_THREAD, 2) \
  X(CUPTI_CB_DOMAIN_RESOURCE, 3) \
  X(CUPTI_CBID_RESOURCE_MODULE_LOADED, 6) \
  X(CUPTI_CB_DOMAIN_RUNTIME_API, 2) \
  X(CUPTI_ACTIVITY_KIND_MEMCPY2, 22)
#define NVTX_CONSTANTS(X) \
  X(NVTX_ETID_CALLBACKS, 1) \
  X(NVTX_CB_MODULE_CORE, 1) \
  X(NVTX_CB_MODULE_CORE2, 5) \
  X(NVTX_CBID_CORE_RangeStartEx, 4) \
  X(NVTX_CBID_CORE_RangeStartA, 5) \
  X(NVTX_CBID_CORE_RangeEnd, 7) \
  X(NVTX_CBID_CORE_RangePushEx, 8) \
  X(NVTX_CBID_CORE_RangePushA, 9) \
  X(NVTX_CBID_CORE_RangePushW, 10) \
  X(NVTX_CBID_CORE_RangePop, 11) \
  X(NVTX_CBID_CORE2_DomainRangeStartEx, 2) \
  X(NVTX_CBID_CORE2_DomainRangeEnd, 3) \
  X(NVTX_CBID_CORE2_DomainRangePushEx, 4) \
  X(NVTX_CBID_CORE2_DomainRangePop, 5) \
  X(NVTX_CBID_CORE2_DomainRegisterStringA, 10) \
  X(NVTX_MESSAGE_TYPE_ASCII, 1) \
  X(NVTX_MESSAGE_TYPE_REGISTERED, 3)
enum { MORE_CONSTANTS(GPU_ENUMERATOR) NVTX_CONSTANTS(GPU_ENUMERATOR) };

struct CUkern_st;
struct CUlaunchConfig_st;
// The two that tell of parameters came with CUDA 12.4.
#define MORE_DRIVER(X) \
  X(cuCtxGetDevice, , int *device) \
  X(cuKernelGetFunction, , gpu_function *f, struct CUkern_st *k) \
  X(cuFuncGetModule, , gpu_module *module, gpu_function f) \
  X(cuLaunchKernelEx, , const struct CUlaunchConfig_st *config, gpu_function f, void **params, void **extra) \
  X(cuLaunchCooperativeKernel, , gpu_function f, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, gpu_stream s, void **params) \
  X(cuFuncGetParamInfo, , gpu_function f, size_t index, size_t *offset, size_t *size) \
  X(cuKernelGetParamInfo, , struct CUkern_st *k, size_t index, size_t *offset, size_t *size)
#define MORE_CUPTI(X) X(cuptiActivityRegisterTimestampCallback, , uint64_t (*now)(void))

// Their structs, as far as we read them. X(ours, theirs, fields as F(type, their name, offset))
#define STRUCTS(X, F) \
  X(callback, CUpti_CallbackData, F(unsigned, callbackSite, 0) F(const void *, functionParams, 16) F(const unsigned *, functionReturnValue, 24) \
    F(const char *, symbolName, 32) F(gpu_context, context, 40) F(uint32_t, contextUid, 48) F(uint32_t, correlationId, 64)) \
  X(kernel, CUpti_ActivityKernel9, F(uint16_t, registersPerThread, 6) F(uint64_t, start, 16) F(uint64_t, end, 24) F(uint32_t, contextId, 44) \
    F(uint32_t, streamId, 48) F(uint32_t, gridX, 52) F(uint32_t, gridY, 56) F(uint32_t, gridZ, 60) F(uint32_t, blockX, 64) F(uint32_t, blockY, 68) \
    F(uint32_t, blockZ, 72) F(uint32_t, staticSharedMemory, 76) F(uint32_t, dynamicSharedMemory, 80) F(uint32_t, correlationId, 92) F(const char *, name, 104)) \
  X(copy, CUpti_ActivityMemcpy5, F(uint8_t, srcKind, 5) F(uint8_t, dstKind, 6) TRANSFER(F) F(uint32_t, correlationId, 44)) \
  X(peer, CUpti_ActivityMemcpyPtoP4, TRANSFER(F) F(uint32_t, correlationId, 60)) \
  X(fill, CUpti_ActivityMemset4, TRANSFER(F) F(uint32_t, correlationId, 44)) \
  X(resource, CUpti_ResourceData, F(const void *, resourceDescriptor, 16)) \
  X(module, CUpti_ModuleResourceData, F(size_t, cubinSize, 8) F(const char *, pCubin, 16)) \
  X(config, CUlaunchConfig, F(unsigned, gridDimX, 0) F(unsigned, gridDimY, 4) F(unsigned, gridDimZ, 8) F(unsigned, blockDimX, 12) F(unsigned, blockDimY, 16) \
    F(unsigned, blockDimZ, 20) F(unsigned, sharedMemBytes, 24) F(uint64_t, hStream, 32) F(unsigned, numAttrs, 48))
#define TRANSFER(F) F(uint64_t, bytes, 8) F(uint64_t, start, 16) F(uint64_t, end, 24) F(uint32_t, contextId, 36) F(uint32_t, streamId, 40)
#define NVTX_STRUCTS(X, F) \
  X(attributes, nvtxEventAttributes_t, F(int32_t, messageType, 32) F(const char *, message, 40)) \
  X(exports, NvtxExportTableCallbacks, F(void *, GetModuleFunctionTable, 8))

#define AT_OFFSET(type, name, offset) struct __attribute__((packed)) { char before_##name[offset]; type name; };
#define OVERLAY(ours, theirs, fields) typedef union { fields } their_##ours;
STRUCTS(OVERLAY, AT_OFFSET)
NVTX_STRUCTS(OVERLAY, AT_OFFSET)

// The first arguments of the driver's functions, as CUPTI shows them: X(function, arguments as F(type, ours, theirs)).
// Ours is a field of struct arguments.
#define WORD uint64_t
#define ON(F) F(WORD, stream, hStream)
#define ARGUMENTS(X, F) \
  X(cuLaunchKernel, LAUNCH(F) F(WORD, extra, extra)) \
  X(cuLaunchCooperativeKernel, LAUNCH(F)) \
  X(cuLaunchKernelEx, F(WORD, config, config) F(WORD, function, f) F(WORD, parameters, kernelParams) F(WORD, extra, extra)) \
  X(cuLaunchHostFunc, ON(F)) \
  X(cuStreamAddCallback, ON(F)) \
  X(cuGraphLaunch, F(WORD, unused, hGraph) ON(F)) \
  COPIES(X, F, cuMemcpy, cuMemcpyAsync, dst, src) \
  COPIES(X, F, cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, dstDevice, srcHost) \
  COPIES(X, F, cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, dstHost, srcDevice) \
  COPIES(X, F, cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, dstDevice, srcDevice) \
  X(cuMemcpy2D_v2, F(WORD, rectangle, pCopy)) \
  X(cuMemcpy2DUnaligned_v2, F(WORD, rectangle, pCopy)) \
  X(cuMemcpy2DAsync_v2, F(WORD, rectangle, pCopy) ON(F)) \
  X(cuMemcpy3DAsync_v2, F(WORD, unused, pCopy) ON(F)) \
  FILLS(X, F, 8, uint8_t, uc) FILLS(X, F, 16, uint16_t, us) FILLS(X, F, 32, uint32_t, ui) \
  X(cuMemAlloc_v2, F(WORD, made, dptr) F(WORD, bytes, bytesize)) \
  X(cuMemAllocManaged, F(WORD, made, dptr) F(WORD, bytes, bytesize)) \
  X(cuMemAllocAsync, F(WORD, made, dptr) F(WORD, bytes, bytesize)) \
  X(cuMemAllocFromPoolAsync, F(WORD, made, dptr) F(WORD, bytes, bytesize)) \
  X(cuMemAllocPitch_v2, F(WORD, made, dptr) F(WORD, made_pitch, pPitch) F(WORD, unused, WidthInBytes) F(WORD, rows, Height)) \
  X(cuMemMap, F(WORD, to, ptr) F(WORD, bytes, size)) \
  X(cuMemAllocHost_v2, F(WORD, made, pp) F(WORD, bytes, bytesize)) \
  X(cuMemHostAlloc, F(WORD, made, pp) F(WORD, bytes, bytesize)) \
  X(cuMemHostRegister_v2, F(WORD, to, p) F(WORD, bytes, bytesize)) \
  X(cuMemFree_v2, F(WORD, to, dptr)) \
  X(cuMemFreeAsync, F(WORD, to, dptr)) \
  X(cuMemUnmap, F(WORD, to, ptr)) \
  X(cuMemFreeHost, F(WORD, to, p)) \
  X(cuMemHostUnregister, F(WORD, to, p)) \
  X(cuStreamCreate, F(WORD, made, phStream) F(unsigned, flags, Flags)) \
  X(cuStreamCreateWithPriority, F(WORD, made, phStream) F(unsigned, flags, flags) F(int, priority, priority)) \
  X(cuStreamSynchronize, ON(F)) \
  X(cuStreamQuery, ON(F)) \
  X(cuStreamWaitEvent, ON(F) F(WORD, event, hEvent)) \
  X(cuStreamBeginCapture_v2, ON(F)) \
  X(cuStreamBeginCaptureToGraph, ON(F)) \
  X(cuStreamEndCapture, ON(F)) \
  X(cuEventCreate, F(WORD, made, phEvent)) \
  X(cuEventRecord, F(WORD, event, hEvent) ON(F)) \
  X(cuEventRecordWithFlags, F(WORD, event, hEvent) ON(F)) \
  X(cuEventSynchronize, F(WORD, event, hEvent)) \
  X(cuEventQuery, F(WORD, event, hEvent))
#define LAUNCH(F) \
  F(WORD, function, f) F(unsigned, unused, gridDimX) F(unsigned, unused, gridDimY) F(unsigned, unused, gridDimZ) F(unsigned, unused, blockDimX) \
  F(unsigned, unused, blockDimY) F(unsigned, unused, blockDimZ) F(unsigned, unused, sharedMemBytes) ON(F) F(WORD, parameters, kernelParams)
#define COPIES(X, F, blocking, async, dst, src) \
  X(blocking, F(WORD, to, dst) F(WORD, from, src) F(WORD, bytes, ByteCount)) \
  X(async, F(WORD, to, dst) F(WORD, from, src) F(WORD, bytes, ByteCount) ON(F))
#define FILLS(X, F, bits, type, value) \
  X(cuMemsetD##bits##_v2, F(WORD, to, dstDevice) F(type, unused, value)) \
  X(cuMemsetD##bits##Async, F(WORD, to, dstDevice) F(type, unused, value) F(WORD, unused, N) ON(F)) \
  X(cuMemsetD2D##bits##_v2, FILL_ROWS(F, type, value)) \
  X(cuMemsetD2D##bits##Async, FILL_ROWS(F, type, value) ON(F))
#define FILL_ROWS(F, type, value) F(WORD, to, dstDevice) F(WORD, to_pitch, dstPitch) F(type, unused, value) F(WORD, unused, Width) F(WORD, rows, Height)
#define THEIR_ARGUMENT(type, ours, theirs) type theirs;
