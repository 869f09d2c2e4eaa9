// What the host code of a whole program calls most. It is laid out as device.h is.

// What a runtime call returns: cudaSuccess, or why it failed.
enum cudaError_t { cudaSuccess, cudaErrorInvalidValue, cudaErrorMemoryAllocation, cudaErrorNotReady };

// The direction of a copy. With cudaMemcpyDefault, the addresses decide.
enum cudaMemcpyKind { cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault };

// A queue of work that runs in order. Different streams may overlap.
typedef void *cudaStream_t;

// A point in a stream, which can be waited for and timed.
typedef void *cudaEvent_t;

// Captured work, and that work made ready to launch.
typedef void *cudaGraph_t, *cudaGraphExec_t;

// What cudaGetDeviceProperties says of a card.
struct cudaDeviceProp {
  char name[256];
  int major, minor, multiProcessorCount, warpSize, maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxThreadsDim[3], maxGridSize[3];
  int regsPerBlock, l2CacheSize, memoryBusWidth, asyncEngineCount, concurrentKernels;
  size_t totalGlobalMem, totalConstMem, sharedMemPerBlock, sharedMemPerMultiprocessor;
};

// Allocates device memory, which is not cleared, and stores its address in *p.
cudaError_t cudaMalloc(void **p, size_t bytes);

// Frees what cudaMalloc or cudaMallocManaged gave. It may wait for the device.
cudaError_t cudaFree(void *p);

// Allocates memory that both the host and the device can use. It moves to whichever touches it.
cudaError_t cudaMallocManaged(void **p, size_t bytes, unsigned flags = cudaMemAttachGlobal);

// Allocates pinned host memory, which a copy needs in order to overlap other work.
cudaError_t cudaMallocHost(void **p, size_t bytes);
cudaError_t cudaHostAlloc(void **p, size_t bytes, unsigned flags);

// Frees pinned host memory.
cudaError_t cudaFreeHost(void *p);

// Allocates or frees device memory as a step of a stream, with no wait.
cudaError_t cudaMallocAsync(void **p, size_t bytes, cudaStream_t stream);
cudaError_t cudaFreeAsync(void *p, cudaStream_t stream);

// Copies bytes in the default stream. When it returns, the host's memory is ready to read or to reuse.
cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind);

// Queues a copy in a stream. Unless the host's memory is pinned, the call may wait.
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream = 0);

// Copies to or from a __device__ or __constant__ variable.
cudaError_t cudaMemcpyToSymbol(const T &symbol, const void *from, size_t bytes, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice);
cudaError_t cudaMemcpyFromSymbol(void *to, const T &symbol, size_t bytes, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyDeviceToHost);

// Sets each byte of some device memory to one value.
cudaError_t cudaMemset(void *p, int byte, size_t bytes);
cudaError_t cudaMemsetAsync(void *p, int byte, size_t bytes, cudaStream_t stream = 0);

// Stores how many bytes of the device's memory are free, and how many it has.
cudaError_t cudaMemGetInfo(size_t *free, size_t *total);

// Waits for all of the device's work, and returns any fault in it.
cudaError_t cudaDeviceSynchronize();

// Ends all of this process's use of the device, and frees its memory.
cudaError_t cudaDeviceReset();

// Returns the thread's last error, such as that of a bad launch. cudaGetLastError also clears it.
cudaError_t cudaGetLastError();
cudaError_t cudaPeekAtLastError();

// Returns an error's description, or its name.
const char *cudaGetErrorString(cudaError_t error);
const char *cudaGetErrorName(cudaError_t error);

// Stores the number of cards.
cudaError_t cudaGetDeviceCount(int *count);

// Chooses the card that this thread uses, or stores which it is.
cudaError_t cudaSetDevice(int device);
cudaError_t cudaGetDevice(int *device);

// Describes a card.
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device);

// Makes a stream. With the flag cudaStreamNonBlocking, it and the default stream don't wait for each other.
cudaError_t cudaStreamCreate(cudaStream_t *stream);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags);
#define cudaStreamNonBlocking

// Releases a stream once its work is done.
cudaError_t cudaStreamDestroy(cudaStream_t stream);

// Waits for the work in one stream.
cudaError_t cudaStreamSynchronize(cudaStream_t stream);

// Returns cudaSuccess if the work is done, and cudaErrorNotReady if it is not. It never waits.
cudaError_t cudaStreamQuery(cudaStream_t stream);
cudaError_t cudaEventQuery(cudaEvent_t event);

// Makes a stream's later work wait for an event. The host goes on.
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags = 0);

// Makes an event. With the flag cudaEventDisableTiming, it is cheaper and only orders work.
cudaError_t cudaEventCreate(cudaEvent_t *event);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
#define cudaEventDisableTiming

// Releases an event.
cudaError_t cudaEventDestroy(cudaEvent_t event);

// Puts an event behind the work that a stream has so far.
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = 0);

// Waits until the device has reached an event.
cudaError_t cudaEventSynchronize(cudaEvent_t event);

// Stores the milliseconds between two events that the device has reached.
cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end);

// Between these two calls, a stream's work goes into a graph and does not run.
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode);
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph);

// Makes a graph ready to launch.
cudaError_t cudaGraphInstantiate(cudaGraphExec_t *ready, cudaGraph_t graph, unsigned long long flags = 0);

// Queues all of a graph's work in a stream.
cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream);

// Stores how many blocks of a kernel fit on one multiprocessor at once.
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T kernel, int threads, size_t sharedBytes);

// Sets a limit of a kernel's, such as cudaFuncAttributeMaxDynamicSharedMemorySize.
cudaError_t cudaFuncSetAttribute(T kernel, cudaFuncAttribute attribute, int value);
