#define _GNU_SOURCE
#include "calls.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <time.h>

#define POINTER(name, args, ...) static unsigned (*name)(__VA_ARGS__);
GPU_DRIVER(POINTER)
GPU_NVRTC(POINTER)
GPU_CUPTI(POINTER)
GPU_NVML(POINTER)
GPU_CUBLAS(POINTER)
#define SIZED_POINTER(name, ...) POINTER(name, , name##_params *)
GPU_PROFILER(SIZED_POINTER, GPU_FIELD)

__thread uint64_t gpu_tag;
static __thread gpu_context bound;

static inline unsigned enter(gpu_scope scope) {
  gpu_tag = scope.tag;
  if (scope.context == bound || !scope.context) return 0;
  unsigned result = cuCtxSetCurrent(scope.context);
  if (!result) bound = scope.context;
  return result;
}

#define SCOPED(name, args, ...)                            \
  unsigned gpu_##name(gpu_scope scope, ##__VA_ARGS__) {    \
    if (!name) return GPU_CUDA_ERROR_NOT_SUPPORTED;        \
    unsigned result = enter(scope);                        \
    if (!result) result = name args;                       \
    gpu_tag = 0; /* another library may call next */       \
    return result;                                         \
  }
#define PLAIN(name, args, ...) \
  unsigned gpu_##name(__VA_ARGS__) { return name ? name args : GPU_CUDA_ERROR_NOT_SUPPORTED; }
GPU_DRIVER(SCOPED)
GPU_CUBLAS(SCOPED)
GPU_NVRTC(PLAIN)
GPU_CUPTI(PLAIN)
GPU_NVML(PLAIN)
#define SIZED(name, ...) SCOPED(name, ((p->structSize = offsetof(name##_params, end), p)), name##_params *p)
GPU_PROFILER(SIZED, GPU_FIELD)

int gpu_load(int which, const char *file, char *text, size_t size) {
  void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    snprintf(text, size, "%s", dlerror());
    return 0;
  }
  struct link_map *map;
  snprintf(text, size, "%s", dlinfo(library, RTLD_DI_LINKMAP, &map) ? file : map->l_name);
#define FIND(name, ...) name = dlsym(library, #name);
  switch (which) {
    case GPU_LOAD_DRIVER: GPU_DRIVER(FIND) break;
    case GPU_LOAD_NVRTC: GPU_NVRTC(FIND) break;
    case GPU_LOAD_CUPTI: GPU_CUPTI(FIND) GPU_PROFILER(FIND, GPU_FIELD) break;
    case GPU_LOAD_NVML: GPU_NVML(FIND) break;
    case GPU_LOAD_CUBLAS: GPU_CUBLAS(FIND) break;
  }
  return 1;
}

unsigned gpu_launch(gpu_launch_call l) {
  void *extra[] = {(void *)GPU_CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, (void *)l.args,
                   (void *)GPU_CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, &l.size, (void *)GPU_CU_LAUNCH_PARAM_END_AS_INT};
  return gpu_cuLaunchKernel(l.scope, (gpu_function)l.function, l.grid[0], l.grid[1], l.grid[2], l.block[0], l.block[1],
                            l.block[2], l.shared, (gpu_stream)l.stream, NULL, l.size ? extra : NULL);
}

static int64_t now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000000000LL + t.tv_nsec;
}

unsigned gpu_poll(gpu_scope scope, gpu_stream s, gpu_event e, int64_t ns) {
  for (int64_t end = now() + ns;;) {
    unsigned result = e ? gpu_cuEventQuery(scope, e) : gpu_cuStreamQuery(scope, s);
    if (result != GPU_CUDA_ERROR_NOT_READY || now() >= end) return result;
  }
}

extern void gpunbCallback(uintptr_t handle);

static void run_callback(void *handle) { gpunbCallback((uintptr_t)handle); }

unsigned gpu_callback(gpu_scope scope, gpu_stream s, uintptr_t handle) {
  return gpu_cuLaunchHostFunc(scope, s, run_callback, (void *)handle);
}

void gpu_unbuffer_stdout(void) { setvbuf(stdout, NULL, _IONBF, 0); }

// The stand-by stream is never closed, since another thread may be printing to it.
static FILE *real_stdout, *held;
static char *held_text;
static size_t held_size;

void gpu_hold_stdout(void) {
  if (!held) held = open_memstream(&held_text, &held_size);
  real_stdout = stdout;
  if (held) stdout = held;
}

void gpu_release_stdout(bool print) {
  stdout = real_stdout;
  if (!held) return;
  if (fflush(held) == 0 && print) fwrite(held_text, 1, held_size, stdout);
  rewind(held);
}

bool gpu_has_profiler(void) { return cuptiRangeProfilerEnable != NULL; }
