// The part of the CUDA runtime that is linked into a program. It passes each call on to package
// cudart as a list of words, and does what that orders to the program's memory.
#include <cuda_runtime.h>
#include <nvToolsExt.h>

#include "timers.h"

// crash reports a fatal signal, and then dies of it. A count of bytes says that a call was given the address.
static void crash(int number, u64 address, u64 bytes) {
  if (channel) close(channel), channel = 0;  // it may be in the middle of a call
  if (!forked) call(gpunbCrashCall, number, address, bytes);
  signal(number, SIG_DFL);
  raise(number);
  _exit(128 + number);
}

__attribute__((constructor(101))) static void begin() {
  static bool begun;
  if (begun) return;
  begun = true, channel = MainFd;
  calendarOrigin = realTime(CLOCK_REALTIME), monotonicOrigin = realTime();
  for (int fd = MainFd; fd <= ProgramFd; fd++) fcntl(fd, F_SETFD, FD_CLOEXEC);
  // Device memory is out of the host's reach. Pinned and managed memory lie in it, and are opened as they are allocated.
  if (mmap((void *)Arena, ArenaSize, PROT_NONE, MAP_SHARED | MAP_NORESERVE, MemoryFd, 0) != (void *)Arena) perror("gpunb: mapping device memory"), _exit(1);
  madvise((void *)Arena, ArenaSize, MADV_DONTDUMP);
  // As on a terminal, lines appear at once, and so does a prompt.
  setvbuf(stdout, nullptr, _IOLBF, 0), setvbuf(stdin, nullptr, _IOLBF, 0);
  pthread_key_create(&leaving, [](void *) { close(channel), channel = 0; });
  pthread_atfork(nullptr, nullptr, [] { forked = true, close(MainFd), close(DoorFd); });

  static char spare[1 << 18];
  stack_t stack = {spare, 0, sizeof spare};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_sigaction = [](int number, siginfo_t *info, void *) { crash(number, (u64)info->si_addr, 0); };
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESETHAND;
  for (int number : (const int[]){SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigaction(number, &action, nullptr);
  call(gpunbStartCall);
}

// Most functions take only integers and pointers, and need no more than their number. Reading arguments that weren't passed does no harm.
#define FORWARD(name) \
  u64 forward_##name(u64, u64, u64, u64, u64, u64, u64, u64) asm(#name); \
  u64 forward_##name(u64 a, u64 b, u64 c, u64 d, u64 e, u64 f, u64 g, u64 h) { return call(name##Call, a, b, c, d, e, f, g, h); }
FORWARDED(FORWARD)

#define CALL(name, ...) (cudaError_t) call(name##Call, __VA_ARGS__)

static const char *describe(cudaError_t e, bool byName) {
  switch (e) {
#define __GPUNB_ERROR(number, name, text) case number: return byName ? #name : text;
#include <gpunb/errors.h>
  }
  return "unrecognized error code";
}
const char *cudaGetErrorName(cudaError_t e) { return describe(e, true); }
const char *cudaGetErrorString(cudaError_t e) { return describe(e, false); }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *p, int device) {
  if (p) *p = {};
  if (cudaError_t e = CALL(cudaGetDeviceProperties, p, device)) return e;
  int value;
#define __GPUNB_ATTRIBUTE(number, name, field) p->field = cudaDeviceGetAttribute(&value, name, device) ? 0 : value;
#include <gpunb/attributes.h>
  return cudaSuccess;
}

cudaError_t cudaMalloc3D(cudaPitchedPtr *p, cudaExtent e) {
  if (p) *p = {nullptr, 0, e.width, e.height};
  return CALL(cudaMalloc3D, p, p ? &p->pitch : nullptr, e.width, e.height * e.depth);
}
cudaError_t cudaMemset3D(cudaPitchedPtr p, int value, cudaExtent e) { return CALL(cudaMemset3D, &p, value, &e, 0); }
cudaError_t cudaMemset3DAsync(cudaPitchedPtr p, int value, cudaExtent e, cudaStream_t s) { return CALL(cudaMemset3DAsync, &p, value, &e, s); }

cudaError_t cudaEventRecord(cudaEvent_t e, cudaStream_t s) {
  timeRecord();
  cudaError_t result = CALL(cudaEventRecord, e, s);
  return own.lastRecord = thisMoment(), result;
}

// A launch's arguments may hold other launches.
enum { MostNested = 16 };
static thread_local struct { alignas(8) char configs[MostNested][sizeof(cudaLaunchConfig_t)]; unsigned depth, top; } pending;

extern "C" void gpunbConfigure(const cudaLaunchConfig_t *config) {
  memcpy(pending.configs[++pending.top % MostNested], config, sizeof *config), pending.depth++;
}
extern "C" void gpunbLaunch(const void *arguments, size_t bytes) {
  const char *config = pending.depth ? (pending.depth--, pending.configs[pending.top-- % MostNested]) : nullptr;
  call(gpunbLaunchCall, config, __builtin_return_address(0), arguments, bytes);
}
cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared, cudaStream_t s) {
  cudaLaunchConfig_t config = {grid, block, shared, s};
  return CALL(cudaLaunchKernel, &config, kernel, arguments);
}
cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared, cudaStream_t s) {
  cudaLaunchConfig_t config = {grid, block, shared, s};
  return CALL(cudaLaunchCooperativeKernel, &config, kernel, arguments);
}

// As on a card, one thread of the runtime's runs all host functions. It starts when the first is queued.
static void startHostFunctions() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    pthread_t thread;
    pthread_create(&thread, nullptr, [](void *) -> void * {
      for (struct { void *function, *data; cudaStream_t stream; u64 takesStream; } next;;) {
        call(gpunbNextCall, &next);
        if (next.takesStream) ((cudaStreamCallback_t)next.function)(next.stream, cudaSuccess, next.data);
        else ((cudaHostFn_t)next.function)(next.data);
      }
    }, nullptr);
  });
}
cudaError_t cudaLaunchHostFunc(cudaStream_t s, cudaHostFn_t f, void *data) { return startHostFunctions(), CALL(cudaLaunchHostFunc, s, f, data); }
cudaError_t cudaStreamAddCallback(cudaStream_t s, cudaStreamCallback_t f, void *data, unsigned flags) {
  return startHostFunctions(), CALL(cudaStreamAddCallback, s, f, data, flags);
}
cudaError_t cudaGraphAddHostNode(cudaGraphNode_t *node, cudaGraph_t g, const cudaGraphNode_t *after, size_t n, const cudaHostNodeParams *p) {
  return startHostFunctions(), CALL(cudaGraphAddHostNode, node, g, after, n, p);
}

static const char *messageOf(const nvtxEventAttributes_t *a) { return a->messageType == NVTX_MESSAGE_TYPE_ASCII ? a->message.ascii : nullptr; }
static thread_local struct { nvtxRangeId_t ids[256]; int depth; } ranges;

nvtxRangeId_t nvtxRangeStartA(const char *name) {
  nvtxRangeId_t id = 0;
  if (!forked) call(gpunbRangeCall, &id, name, name ? strnlen(name, 200) : 0);
  return id;
}
void nvtxRangeEnd(nvtxRangeId_t id) { if (id && !forked) call(gpunbRangeEndCall, id); }
nvtxRangeId_t nvtxRangeStartEx(const nvtxEventAttributes_t *a) { return nvtxRangeStartA(messageOf(a)); }
int nvtxRangePushEx(const nvtxEventAttributes_t *a) { return nvtxRangePushA(messageOf(a)); }
int nvtxRangePushA(const char *name) {
  if (ranges.depth < 256) ranges.ids[ranges.depth] = nvtxRangeStartA(name);
  return ranges.depth++;
}
int nvtxRangePop() {
  if (ranges.depth == 0) return -1;
  if (--ranges.depth < 256) nvtxRangeEnd(ranges.ids[ranges.depth]);
  return ranges.depth;
}

// The host's side keeps device code that is virtual, or that it calls by mistake. Its calls of the runner lead here.
extern "C" {
void gpunbDeviceOnly() { call(gpunbDeviceOnlyCall); }
__thread uint3 __gpunb_threadIdx, __gpunb_blockIdx, __gpunb_blockDim, __gpunb_gridDim;
__thread u64 __gpunb_context;
__thread char __gpunb_dynamic_shared[16];
}

// This follows the last __managed__ variable, so that nothing else shares its pages.
__attribute__((used, retain, aligned(65536), section("gpunb_managed"))) static char afterManaged = 1;
