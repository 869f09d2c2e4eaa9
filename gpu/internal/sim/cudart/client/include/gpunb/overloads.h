// What C++ adds to the runtime's functions. Where CUDA 12 and 13 differ, both forms are here.
#pragma once

#define __GPUNB_ALSO inline __GPUNB_API

inline cudaPos make_cudaPos(size_t x, size_t y, size_t z) { return {x, y, z}; }
inline cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) { return {width, height, depth}; }
inline cudaPitchedPtr make_cudaPitchedPtr(void *p, size_t pitch, size_t width, size_t height) { return {p, pitch, width, height}; }

__GPUNB_ALSO cudaThreadSetLimit(cudaLimit limit, size_t n) { return cudaDeviceSetLimit(limit, n); }
__GPUNB_ALSO cudaThreadGetLimit(size_t *n, cudaLimit limit) { return cudaDeviceGetLimit(n, limit); }
__GPUNB_ALSO cudaThreadSetCacheConfig(cudaFuncCache c) { return cudaDeviceSetCacheConfig(c); }
__GPUNB_ALSO cudaThreadGetCacheConfig(cudaFuncCache *c) { return cudaDeviceGetCacheConfig(c); }
// With one device, no pair is valid.
__GPUNB_ALSO cudaDeviceGetP2PAttribute(int *value, cudaDeviceP2PAttr, int from, int to) { return cudaDeviceCanAccessPeer(value, from, from == to ? -1 : to); }

template <class T> __GPUNB_ALSO cudaMalloc(T **p, size_t n) { return cudaMalloc((void **)p, n); }
template <class T> __GPUNB_ALSO cudaMallocPitch(T **p, size_t *pitch, size_t width, size_t height) { return cudaMallocPitch((void **)p, pitch, width, height); }
template <class T> __GPUNB_ALSO cudaMallocManaged(T **p, size_t n, unsigned flags = cudaMemAttachGlobal) { return cudaMallocManaged((void **)p, n, flags); }
template <class T> __GPUNB_ALSO cudaMallocHost(T **p, size_t n) { return cudaMallocHost((void **)p, n); }
template <class T> __GPUNB_ALSO cudaMallocHost(T **p, size_t n, unsigned flags) { return cudaHostAlloc((void **)p, n, flags); }
template <class T> __GPUNB_ALSO cudaHostAlloc(T **p, size_t n, unsigned flags) { return cudaHostAlloc((void **)p, n, flags); }
template <class T> __GPUNB_ALSO cudaHostGetDevicePointer(T **p, void *host, unsigned flags) { return cudaHostGetDevicePointer((void **)p, host, flags); }
template <class T> __GPUNB_ALSO cudaMallocAsync(T **p, size_t n, cudaStream_t s) { return cudaMallocAsync((void **)p, n, s); }
template <class T> __GPUNB_ALSO cudaMallocAsync(T **p, size_t n, cudaMemPool_t pool, cudaStream_t s) { return cudaMallocFromPoolAsync((void **)p, n, pool, s); }
template <class T> __GPUNB_ALSO cudaMallocFromPoolAsync(T **p, size_t n, cudaMemPool_t pool, cudaStream_t s) { return cudaMallocFromPoolAsync((void **)p, n, pool, s); }
template <class T> __GPUNB_ALSO cudaStreamAttachMemAsync(cudaStream_t s, T *p, size_t n = 0, unsigned flags = cudaMemAttachSingle) {
  return cudaStreamAttachMemAsync(s, (void *)p, n, flags);
}

namespace __gpunb {
inline int __deviceAt(cudaMemLocation at) { return at.type == cudaMemLocationTypeDevice ? at.id : cudaCpuDeviceId; }
}
__GPUNB_ALSO cudaMemPrefetchAsync(const void *p, size_t n, cudaMemLocation to, unsigned, cudaStream_t s = 0) {
  return cudaMemPrefetchAsync(p, n, __gpunb::__deviceAt(to), s);
}
__GPUNB_ALSO cudaMemAdvise(const void *p, size_t n, cudaMemoryAdvise advice, cudaMemLocation at) { return cudaMemAdvise(p, n, advice, __gpunb::__deviceAt(at)); }
#define cudaMemPrefetchAsync_v2 cudaMemPrefetchAsync
#define cudaMemAdvise_v2 cudaMemAdvise

template <class T> __GPUNB_ALSO cudaMemcpyToSymbol(const T &symbol, const void *from, size_t n, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return cudaMemcpyToSymbol((const void *)&symbol, from, n, offset, kind);
}
template <class T> __GPUNB_ALSO cudaMemcpyToSymbolAsync(const T &symbol, const void *from, size_t n, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t s = 0) {
  return cudaMemcpyToSymbolAsync((const void *)&symbol, from, n, offset, kind, s);
}
template <class T> __GPUNB_ALSO cudaMemcpyFromSymbol(void *to, const T &symbol, size_t n, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return cudaMemcpyFromSymbol(to, (const void *)&symbol, n, offset, kind);
}
template <class T> __GPUNB_ALSO cudaMemcpyFromSymbolAsync(void *to, const T &symbol, size_t n, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t s = 0) {
  return cudaMemcpyFromSymbolAsync(to, (const void *)&symbol, n, offset, kind, s);
}
template <class T> __GPUNB_ALSO cudaGetSymbolAddress(void **p, const T &symbol) { return cudaGetSymbolAddress(p, (const void *)&symbol); }
template <class T> __GPUNB_ALSO cudaGetSymbolSize(size_t *n, const T &symbol) { return cudaGetSymbolSize(n, (const void *)&symbol); }

__GPUNB_ALSO cudaEventCreate(cudaEvent_t *e, unsigned flags) { return cudaEventCreateWithFlags(e, flags); }

template <class F> __GPUNB_ALSO cudaLaunchKernel(F *kernel, dim3 grid, dim3 block, void **arguments, size_t shared = 0, cudaStream_t s = 0) {
  return cudaLaunchKernel((const void *)kernel, grid, block, arguments, shared, s);
}
template <class F> __GPUNB_ALSO cudaLaunchCooperativeKernel(F *kernel, dim3 grid, dim3 block, void **arguments, size_t shared = 0, cudaStream_t s = 0) {
  return cudaLaunchCooperativeKernel((const void *)kernel, grid, block, arguments, shared, s);
}
template <class... P, class... A> __GPUNB_ALSO cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(P...), A &&...given) {
  return [&](P... converted) {
    void *arguments[] = {(void *)&converted..., nullptr};
    return cudaLaunchKernelExC(config, (const void *)kernel, arguments);
  }(given...);
}
template <class F> __GPUNB_ALSO cudaFuncGetAttributes(cudaFuncAttributes *a, F *kernel) { return cudaFuncGetAttributes(a, (const void *)kernel); }
template <class F> __GPUNB_ALSO cudaFuncSetAttribute(F *kernel, cudaFuncAttribute a, int value) { return cudaFuncSetAttribute((const void *)kernel, a, value); }
template <class F> __GPUNB_ALSO cudaFuncSetCacheConfig(F *kernel, cudaFuncCache c) { return cudaFuncSetCacheConfig((const void *)kernel, c); }
template <class F> __GPUNB_ALSO cudaFuncSetSharedMemConfig(F *kernel, cudaSharedMemConfig c) { return cudaFuncSetSharedMemConfig((const void *)kernel, c); }
template <class K> __GPUNB_ALSO cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, K kernel, int threads, size_t shared) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, threads, shared);
}
template <class K> __GPUNB_ALSO cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, K kernel, int threads, size_t shared, unsigned) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared);
}

// The best size is the largest of those that keep the most threads on a multiprocessor.
template <class F, class K> __GPUNB_ALSO cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *grid, int *block, K kernel, F sharedFor, int limit = 0) {
  cudaFuncAttributes a;
  int multiprocessors, most = 0;
  cudaError_t e = cudaFuncGetAttributes(&a, (const void *)kernel);
  if (e != cudaSuccess || (e = cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0)) != cudaSuccess) return e;
  if (limit <= 0 || limit > a.maxThreadsPerBlock) limit = a.maxThreadsPerBlock;
  *grid = *block = 0;
  for (int threads = limit, blocks; threads > 0 && e == cudaSuccess; threads = (threads - 1) / 32 * 32) {
    e = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, sharedFor(threads));
    if (e == cudaSuccess && blocks * threads > most) most = blocks * threads, *block = threads, *grid = blocks * multiprocessors;
  }
  return e;
}
template <class K> __GPUNB_ALSO cudaOccupancyMaxPotentialBlockSize(int *grid, int *block, K kernel, size_t shared = 0, int limit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMem(grid, block, kernel, [shared](int) { return shared; }, limit);
}

__GPUNB_ALSO cudaGraphInstantiate(cudaGraphExec_t *e, cudaGraph_t g, cudaGraphNode_t *, char *, size_t) { return cudaGraphInstantiate(e, g); }
__GPUNB_ALSO cudaGraphAddDependencies(cudaGraph_t g, const cudaGraphNode_t *from, const cudaGraphNode_t *to, const struct cudaGraphEdgeData_st *, size_t n) {
  return cudaGraphAddDependencies(g, from, to, n);
}
__GPUNB_ALSO cudaGraphExecUpdate(cudaGraphExec_t e, cudaGraph_t g, cudaGraphNode_t *, cudaGraphExecUpdateResult *result) {
  cudaGraphExecUpdateResultInfo info = {};
  cudaError_t error = cudaGraphExecUpdate(e, g, &info);
  return *result = info.result, error;
}
