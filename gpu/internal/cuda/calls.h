// The C functions that Go calls.
#ifndef GPUNB_CALLS_H
#define GPUNB_CALLS_H
#include <stdbool.h>
#include <stdlib.h>

#include "api.h"

// Goroutines change threads, so each driver call brings its context with it, and
// the tag that a trace should give to its work.
typedef struct {
  gpu_context context;
  uint64_t tag;
} gpu_scope;
extern __thread uint64_t gpu_tag;

// Each library function has a wrapper, which fails if the library lacks it.
#define GPU_SCOPED(name, args, ...) unsigned gpu_##name(gpu_scope scope, ##__VA_ARGS__);
#define GPU_PLAIN(name, args, ...) unsigned gpu_##name(__VA_ARGS__);
GPU_DRIVER(GPU_SCOPED)
GPU_CUBLAS(GPU_SCOPED)
GPU_NVRTC(GPU_PLAIN)
GPU_CUPTI(GPU_PLAIN)
GPU_NVML(GPU_PLAIN)
// These also fill in the struct's size.
#define GPU_SIZED(name, ...) unsigned gpu_##name(gpu_scope scope, name##_params *p);
GPU_PROFILER(GPU_SIZED, GPU_FIELD)

enum { GPU_LOAD_DRIVER, GPU_LOAD_NVRTC, GPU_LOAD_CUPTI, GPU_LOAD_NVML, GPU_LOAD_CUBLAS, GPU_LOAD_ONLY };
// gpu_load opens a library and points the wrappers at it. It writes the library's path, or why it failed, to text.
int gpu_load(int which, const char *file, char *text, size_t size);

// Addresses are numbers here, since cgo spends more on checking a pointer than on the call.
typedef struct {
  gpu_scope scope;
  uintptr_t function, stream, args;
  size_t size;
  uint32_t grid[3], block[3], shared;
} gpu_launch_call;
unsigned gpu_launch(gpu_launch_call l);
// gpu_poll queries the event, or else the stream, until it is done or the time is up.
unsigned gpu_poll(gpu_scope scope, gpu_stream s, gpu_event e, int64_t ns);
unsigned gpu_callback(gpu_scope scope, gpu_stream s, uintptr_t handle);
// Device printf goes through C's stdout, which holds output back when it is a pipe.
void gpu_unbuffer_stdout(void);
// Between these two, what C prints is held back; it is then printed or dropped. Go's output doesn't pass through C.
void gpu_hold_stdout(void);
void gpu_release_stdout(bool print);
bool gpu_has_profiler(void);

typedef struct {
  uint64_t start, end, node;
  uint32_t kind, correlation;
} gpu_activity;
typedef struct {
  uint64_t tag;
  uint32_t correlation;
} gpu_tagged;
typedef struct {
  gpu_activity *activities;
  gpu_tagged *calls;
  size_t activity_count, call_count, dropped;
} gpu_recording;
unsigned gpu_trace_start(void);
// The caller frees the recording's arrays.
gpu_recording gpu_trace_stop(void);

#endif
