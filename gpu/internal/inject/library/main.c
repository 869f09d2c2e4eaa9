// The library that the driver and NVTX load into a watched process. Its variables are
//   GPUNB_WATCH_FOLDER  where its file goes
//   GPUNB_WATCH_CUPTI   the CUPTI to load, unless the process has one
//   GPUNB_WATCH         some of "trace", "errors" and "count"
//   GPUNB_WATCH_PLAN    the file that says how to count
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

#include "declarations.h"

#define POINTER(name, args, ...) static unsigned (*name)(__VA_ARGS__);
GPU_DRIVER(POINTER) MORE_DRIVER(POINTER) GPU_CUPTI(POINTER) MORE_CUPTI(POINTER)
#define SIZED_POINTER(name, ...) POINTER(name, , name##_params *)
GPU_PROFILER(SIZED_POINTER, GPU_FIELD)

#include "file.h"
#include "stack.h"
#include "calls.h"
#include "work.h"
#include "ending.h"
#include "ranges.h"
#include "counters.h"

#define EXPORTED __attribute__((visibility("default")))
#define FIND(name, ...) name = dlsym(library, #name);

static __attribute__((constructor)) void on_load(void) {
  const char *wanted = getenv("GPUNB_WATCH") ?: "";
  if (!pthread_key_create(&thread_key, free)) tracing = strstr(wanted, "trace"), checking = strstr(wanted, "errors"), counting = strstr(wanted, "count");
}

// A second CUPTI in one process would fight with the first, as with PyTorch's.
static bool load_cupti(void) {
  void *library = dlopen("libcupti.so.13", RTLD_NOW | RTLD_NOLOAD) ?: dlopen("libcupti.so.12", RTLD_NOW | RTLD_NOLOAD) ?: dlopen(getenv("GPUNB_WATCH_CUPTI") ?: "?", RTLD_NOW);
  if (!library) return PUT(PROBLEM, dlerror(), 0), false;
  GPU_CUPTI(FIND) MORE_CUPTI(FIND) GPU_PROFILER(FIND, GPU_FIELD)
  // CUPTI asks the loader for these by name, which may fail in a folder that the loader doesn't search.
  char folder[PATH_MAX], path[PATH_MAX + 32];
  for (int i = 0; i < 2 && counting && !dlinfo(library, RTLD_DI_ORIGIN, folder); i++)
    snprintf(path, sizeof path, "%s/libnvperf_%s.so", folder, i ? "target" : "host"), dlopen(path, RTLD_NOW);
  if (!cuptiActivityRegisterTimestampCallback || !(library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD))) return PUT(PROBLEM, "it is not that of CUDA 12 or 13", 0), false;
  GPU_DRIVER(FIND) MORE_DRIVER(FIND)
  return true;
}

static void start(void) {
  if (!(tracing || checking || counting) || !have_file() || !load_cupti()) return;
  if (counting && !(counting = cuptiRangeProfilerEnable && read_plan())) PUT(UNCOUNTED, "the program has a CUPTI of its own that is too old to count", 0);
  gpu_subscriber subscriber;
  unsigned result = cuptiSubscribe(&subscriber, on_call, NULL);
  if (!result && (result = follow_calls(subscriber) ?: tracing ? follow_work() : 0)) cuptiUnsubscribe(subscriber);
  const char *text = NULL;
  if (result) cuptiGetResultString(result, &text), PUT(PROBLEM, text, result);
  else if (tracing) prepare_for_end();
  dl_iterate_phdr(on_object, &(bool){true});
  _Unwind_Backtrace(on_frame, &(struct walk){0}); // its first use is slow
}

EXPORTED int InitializeInjection(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start);
  return 1;
}

EXPORTED int InitializeInjectionNvtx2(const void *(*exports)(uint32_t id)) {
  return tracing && have_file() && follow_ranges(exports(GPU_NVTX_ETID_CALLBACKS));
}
