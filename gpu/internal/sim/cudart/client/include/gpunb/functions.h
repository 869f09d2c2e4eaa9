// The runtime's functions. A test holds them against NVIDIA's.
#pragma once

#ifdef __cplusplus
#define __GPUNB_OR(value) = value
extern "C" {
#else
#define __GPUNB_OR(value)
#endif

const char *cudaGetErrorName(cudaError_t);
const char *cudaGetErrorString(cudaError_t);
cudaError_t cudaGetLastError();
cudaError_t cudaPeekAtLastError();

// The compiler's warnings of unused results tell the simulator which errors a program cannot have read.
#define __GPUNB_API __attribute__((warn_unused_result)) cudaError_t

__GPUNB_API cudaGetDeviceCount(int *);
__GPUNB_API cudaGetDevice(int *);
__GPUNB_API cudaSetDevice(int);
__GPUNB_API cudaChooseDevice(int *, const struct cudaDeviceProp *);
__GPUNB_API cudaGetDeviceProperties(struct cudaDeviceProp *, int device);
__GPUNB_API cudaDeviceGetAttribute(int *, enum cudaDeviceAttr, int device);
__GPUNB_API cudaDeviceGetPCIBusId(char *, int length, int device);
__GPUNB_API cudaDriverGetVersion(int *);
__GPUNB_API cudaRuntimeGetVersion(int *);
__GPUNB_API cudaSetDeviceFlags(unsigned);
__GPUNB_API cudaGetDeviceFlags(unsigned *);
__GPUNB_API cudaDeviceSetLimit(enum cudaLimit, size_t);
__GPUNB_API cudaDeviceGetLimit(size_t *, enum cudaLimit);
__GPUNB_API cudaDeviceSetCacheConfig(enum cudaFuncCache);
__GPUNB_API cudaDeviceGetCacheConfig(enum cudaFuncCache *);
__GPUNB_API cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig);
__GPUNB_API cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *);
__GPUNB_API cudaDeviceGetStreamPriorityRange(int *least, int *greatest);
__GPUNB_API cudaDeviceCanAccessPeer(int *, int device, int peer);
__GPUNB_API cudaDeviceEnablePeerAccess(int peer, unsigned flags);
__GPUNB_API cudaDeviceDisablePeerAccess(int peer);
__GPUNB_API cudaDeviceSynchronize();
__GPUNB_API cudaThreadSynchronize();
__GPUNB_API cudaDeviceReset();
__GPUNB_API cudaThreadExit();
__GPUNB_API cudaCtxResetPersistingL2Cache();
__GPUNB_API cudaProfilerStart();
__GPUNB_API cudaProfilerStop();

__GPUNB_API cudaMemGetInfo(size_t *free, size_t *total);
__GPUNB_API cudaMalloc(void **, size_t);
__GPUNB_API cudaMallocPitch(void **, size_t *pitch, size_t width, size_t height);
__GPUNB_API cudaMalloc3D(struct cudaPitchedPtr *, struct cudaExtent);
__GPUNB_API cudaMallocManaged(void **, size_t, unsigned flags __GPUNB_OR(cudaMemAttachGlobal));
__GPUNB_API cudaFree(void *);
__GPUNB_API cudaMallocHost(void **, size_t);
__GPUNB_API cudaHostAlloc(void **, size_t, unsigned flags);
__GPUNB_API cudaFreeHost(void *);
__GPUNB_API cudaHostRegister(void *, size_t, unsigned flags);
__GPUNB_API cudaHostUnregister(void *);
__GPUNB_API cudaHostGetDevicePointer(void **, void *host, unsigned flags);
__GPUNB_API cudaHostGetFlags(unsigned *, void *host);
__GPUNB_API cudaPointerGetAttributes(struct cudaPointerAttributes *, const void *);
__GPUNB_API cudaMemPrefetchAsync(const void *, size_t, int device, cudaStream_t __GPUNB_OR(0));
__GPUNB_API cudaMemAdvise(const void *, size_t, enum cudaMemoryAdvise, int device);
__GPUNB_API cudaStreamAttachMemAsync(cudaStream_t, void *, size_t __GPUNB_OR(0), unsigned flags __GPUNB_OR(cudaMemAttachSingle));

__GPUNB_API cudaMallocAsync(void **, size_t, cudaStream_t);
__GPUNB_API cudaMallocFromPoolAsync(void **, size_t, cudaMemPool_t, cudaStream_t);
__GPUNB_API cudaFreeAsync(void *, cudaStream_t);
__GPUNB_API cudaDeviceGetDefaultMemPool(cudaMemPool_t *, int device);
__GPUNB_API cudaDeviceGetMemPool(cudaMemPool_t *, int device);
__GPUNB_API cudaDeviceSetMemPool(int device, cudaMemPool_t);
__GPUNB_API cudaMemPoolCreate(cudaMemPool_t *, const struct cudaMemPoolProps *);
__GPUNB_API cudaMemPoolDestroy(cudaMemPool_t);
__GPUNB_API cudaMemPoolSetAttribute(cudaMemPool_t, enum cudaMemPoolAttr, void *);
__GPUNB_API cudaMemPoolGetAttribute(cudaMemPool_t, enum cudaMemPoolAttr, void *);
__GPUNB_API cudaMemPoolTrimTo(cudaMemPool_t, size_t);

__GPUNB_API cudaMemcpy(void *to, const void *from, size_t, enum cudaMemcpyKind);
__GPUNB_API cudaMemcpyAsync(void *to, const void *from, size_t, enum cudaMemcpyKind, cudaStream_t __GPUNB_OR(0));
__GPUNB_API cudaMemcpyPeer(void *to, int toDevice, const void *from, int fromDevice, size_t);
__GPUNB_API cudaMemcpyPeerAsync(void *to, int toDevice, const void *from, int fromDevice, size_t, cudaStream_t __GPUNB_OR(0));
__GPUNB_API cudaMemcpy2D(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t width, size_t height, enum cudaMemcpyKind);
__GPUNB_API cudaMemcpy2DAsync(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t width, size_t height, enum cudaMemcpyKind, cudaStream_t __GPUNB_OR(0));
__GPUNB_API cudaMemcpy3D(const struct cudaMemcpy3DParms *);
__GPUNB_API cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *, cudaStream_t __GPUNB_OR(0));
__GPUNB_API cudaMemcpyToSymbol(const void *symbol, const void *from, size_t, size_t offset __GPUNB_OR(0), enum cudaMemcpyKind __GPUNB_OR(cudaMemcpyHostToDevice));
__GPUNB_API cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t, size_t offset, enum cudaMemcpyKind, cudaStream_t __GPUNB_OR(0));
__GPUNB_API cudaMemcpyFromSymbol(void *to, const void *symbol, size_t, size_t offset __GPUNB_OR(0), enum cudaMemcpyKind __GPUNB_OR(cudaMemcpyDeviceToHost));
__GPUNB_API cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t, size_t offset, enum cudaMemcpyKind, cudaStream_t __GPUNB_OR(0));
__GPUNB_API cudaGetSymbolAddress(void **, const void *symbol);
__GPUNB_API cudaGetSymbolSize(size_t *, const void *symbol);
__GPUNB_API cudaMemset(void *, int value, size_t);
__GPUNB_API cudaMemsetAsync(void *, int value, size_t, cudaStream_t __GPUNB_OR(0));
__GPUNB_API cudaMemset2D(void *, size_t pitch, int value, size_t width, size_t height);
__GPUNB_API cudaMemset2DAsync(void *, size_t pitch, int value, size_t width, size_t height, cudaStream_t __GPUNB_OR(0));
__GPUNB_API cudaMemset3D(struct cudaPitchedPtr, int value, struct cudaExtent);
__GPUNB_API cudaMemset3DAsync(struct cudaPitchedPtr, int value, struct cudaExtent, cudaStream_t __GPUNB_OR(0));

__GPUNB_API cudaStreamCreate(cudaStream_t *);
__GPUNB_API cudaStreamCreateWithFlags(cudaStream_t *, unsigned flags);
__GPUNB_API cudaStreamCreateWithPriority(cudaStream_t *, unsigned flags, int priority);
__GPUNB_API cudaStreamDestroy(cudaStream_t);
__GPUNB_API cudaStreamGetFlags(cudaStream_t, unsigned *);
__GPUNB_API cudaStreamGetPriority(cudaStream_t, int *);
__GPUNB_API cudaStreamSetAttribute(cudaStream_t, enum cudaStreamAttrID, const union cudaStreamAttrValue *);
__GPUNB_API cudaStreamSynchronize(cudaStream_t);
__GPUNB_API cudaStreamQuery(cudaStream_t);
__GPUNB_API cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned flags __GPUNB_OR(0));
__GPUNB_API cudaStreamAddCallback(cudaStream_t, cudaStreamCallback_t, void *, unsigned flags);
__GPUNB_API cudaLaunchHostFunc(cudaStream_t, cudaHostFn_t, void *);

__GPUNB_API cudaEventCreate(cudaEvent_t *);
__GPUNB_API cudaEventCreateWithFlags(cudaEvent_t *, unsigned flags);
__GPUNB_API cudaEventDestroy(cudaEvent_t);
__GPUNB_API cudaEventRecord(cudaEvent_t, cudaStream_t __GPUNB_OR(0));
__GPUNB_API cudaEventRecordWithFlags(cudaEvent_t, cudaStream_t __GPUNB_OR(0), unsigned flags __GPUNB_OR(0));
__GPUNB_API cudaEventSynchronize(cudaEvent_t);
__GPUNB_API cudaEventQuery(cudaEvent_t);
__GPUNB_API cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end);

__GPUNB_API cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared, cudaStream_t);
__GPUNB_API cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared, cudaStream_t);
__GPUNB_API cudaLaunchKernelExC(const cudaLaunchConfig_t *, const void *kernel, void **arguments);
__GPUNB_API cudaFuncGetAttributes(struct cudaFuncAttributes *, const void *kernel);
__GPUNB_API cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute, int);
__GPUNB_API cudaFuncSetCacheConfig(const void *kernel, enum cudaFuncCache);
__GPUNB_API cudaFuncSetSharedMemConfig(const void *kernel, enum cudaSharedMemConfig);
__GPUNB_API cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *, const void *kernel, int threads, size_t shared);
__GPUNB_API cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *, const void *kernel, int threads, size_t shared, unsigned flags);

__GPUNB_API cudaStreamBeginCapture(cudaStream_t, enum cudaStreamCaptureMode);
__GPUNB_API cudaStreamEndCapture(cudaStream_t, cudaGraph_t *);
__GPUNB_API cudaStreamIsCapturing(cudaStream_t, enum cudaStreamCaptureStatus *);
__GPUNB_API cudaGraphCreate(cudaGraph_t *, unsigned flags);
__GPUNB_API cudaGraphClone(cudaGraph_t *, cudaGraph_t);
__GPUNB_API cudaGraphDestroy(cudaGraph_t);
__GPUNB_API cudaGraphGetNodes(cudaGraph_t, cudaGraphNode_t *, size_t *);
__GPUNB_API cudaGraphGetRootNodes(cudaGraph_t, cudaGraphNode_t *, size_t *);
__GPUNB_API cudaGraphNodeGetType(cudaGraphNode_t, enum cudaGraphNodeType *);
__GPUNB_API cudaGraphAddEmptyNode(cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *after, size_t);
__GPUNB_API cudaGraphAddKernelNode(cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *after, size_t, const struct cudaKernelNodeParams *);
__GPUNB_API cudaGraphAddMemcpyNode(cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *after, size_t, const struct cudaMemcpy3DParms *);
__GPUNB_API cudaGraphAddMemcpyNode1D(cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *after, size_t, void *to, const void *from, size_t, enum cudaMemcpyKind);
__GPUNB_API cudaGraphAddMemsetNode(cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *after, size_t, const struct cudaMemsetParams *);
__GPUNB_API cudaGraphAddHostNode(cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *after, size_t, const struct cudaHostNodeParams *);
__GPUNB_API cudaGraphAddDependencies(cudaGraph_t, const cudaGraphNode_t *from, const cudaGraphNode_t *to, size_t);
__GPUNB_API cudaGraphKernelNodeSetParams(cudaGraphNode_t, const struct cudaKernelNodeParams *);
__GPUNB_API cudaGraphInstantiate(cudaGraphExec_t *, cudaGraph_t, unsigned long long flags __GPUNB_OR(0));
__GPUNB_API cudaGraphInstantiateWithFlags(cudaGraphExec_t *, cudaGraph_t, unsigned long long flags __GPUNB_OR(0));
__GPUNB_API cudaGraphExecKernelNodeSetParams(cudaGraphExec_t, cudaGraphNode_t, const struct cudaKernelNodeParams *);
__GPUNB_API cudaGraphExecUpdate(cudaGraphExec_t, cudaGraph_t, cudaGraphExecUpdateResultInfo *);
__GPUNB_API cudaGraphUpload(cudaGraphExec_t, cudaStream_t);
__GPUNB_API cudaGraphLaunch(cudaGraphExec_t, cudaStream_t);
__GPUNB_API cudaGraphExecDestroy(cudaGraphExec_t);

#ifdef __cplusplus
}
#endif
