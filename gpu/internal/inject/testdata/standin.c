// A stand-in for the runtime, the driver and CUPTI, which calls the library as they do. It serves to test how
// the library lives and dies in a process, and says nothing of how a card behaves. A kernel takes a microsecond
// for each block. STANDIN_SUBSCRIBE is CUPTI's error at the start, and STANDIN_CARD the card's place.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "declarations.h"

#define GIVE(to, value) { return *(to) = (value), 0; }
enum { DRIVER = 1, RUNTIME = 2, MOST_KERNELS = 1 << 16 };
static const char *names[][4] = {
  [DRIVER] = {0, "cuMemAlloc_v2", "cuLaunchKernel", "cuCtxSynchronize"},
  [RUNTIME] = {0, "cudaMalloc_v3020", "cudaLaunchKernel_v7000", "cudaGetLastError_v3020"}};
static char enabled[3][4];
static gpu_api_callback subscriber;
static gpu_buffer_wanted wanted;
static gpu_buffer_full full;
static uint64_t (*now)(void);
static their_kernel kernels[MOST_KERNELS];
static unsigned launched, flushed;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

unsigned cuptiSubscribe(gpu_subscriber *s, gpu_api_callback f) { return getenv("STANDIN_SUBSCRIBE") ? atoi(getenv("STANDIN_SUBSCRIBE")) : (subscriber = f, 0); }
unsigned cuptiGetResultString(unsigned code, const char **text) GIVE(text, "CUPTI_ERROR_STANDIN")
unsigned cuptiGetCallbackName(unsigned domain, uint32_t id, const char **name) { return id > 3 || !(*name = names[domain][id]); }
unsigned cuptiEnableCallback(uint32_t on, gpu_subscriber s, unsigned domain, uint32_t id) GIVE(&enabled[domain][id], on)
unsigned cuptiActivityRegisterTimestampCallback(uint64_t (*f)(void)) GIVE(&now, f)
unsigned cuptiActivityRegisterCallbacks(gpu_buffer_wanted w, gpu_buffer_full f) { return wanted = w, full = f, 0; }
unsigned cuptiActivityEnable(unsigned kind) { return 0; }
unsigned cuptiActivityGetNumDroppedRecords(gpu_context context, uint32_t stream, size_t *dropped) GIVE(dropped, 0)
unsigned cuptiActivityGetNextRecord(uint8_t *buffer, size_t valid, void **record) { return *record ? 1 : (*record = buffer, 0); }
// Only a forced flush gives anything, so that tests depend on no timing.
unsigned cuptiActivityFlushAll(uint32_t forced) {
  pthread_mutex_lock(&lock);
  for (; forced && flushed < launched; flushed++) {
    uint8_t *buffer;
    size_t size, most;
    wanted(&buffer, &size, &most);
    full(NULL, 0, memcpy(buffer, &kernels[flushed], sizeof *kernels), size, sizeof *kernels);
  }
  return pthread_mutex_unlock(&lock);
}

unsigned cuCtxGetDevice(int *card) GIVE(card, 0)
unsigned cuDeviceGetAttribute(int *value, unsigned which, int card) GIVE(value, 8)
unsigned cuDeviceGetName(char *name, int size, int card) { return !strcpy(name, "Stand-in card"); }
unsigned cuDeviceGetPCIBusId(char *id, int size, int card) { return !strcpy(id, getenv("STANDIN_CARD") ?: "0:0"); }
unsigned cuKernelGetParamInfo(void *f, size_t i, size_t *offset, size_t *size) { return 1; }
unsigned cuFuncGetParamInfo(void *f, size_t i, size_t *offset, size_t *size) { return *offset = 8 * i, *size = 8, i >= 2; }

static void inject(void) { ((int (*)(void))dlsym(dlopen(getenv("CUDA_INJECTION64_PATH"), RTLD_NOW), "InitializeInjection"))(); }

static void tell(unsigned domain, uint32_t id, unsigned site, const void *params, unsigned result, uint32_t correlation) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, inject);
  their_callback c;
  c.callbackSite = site, c.functionParams = params, c.functionReturnValue = &result, c.symbolName = "_Z5scalePKfPf";
  c.context = (gpu_context)1, c.contextUid = 1, c.correlationId = correlation;
  if (enabled[domain][id]) subscriber(NULL, domain, id, &c);
}

// call makes a call of the runtime, which makes the driver's unless it fails.
static unsigned call(uint32_t id, const void *params, unsigned result, uint32_t correlation) {
  tell(RUNTIME, id, 0, NULL, 0, correlation);
  for (unsigned site = 0; site < 2 && params && !result; site++) tell(DRIVER, id, site, params, 0, correlation);
  tell(RUNTIME, id, 1, NULL, result, correlation);
  return result;
}

#define GIVEN(function, fields) struct function##_given { fields };
ARGUMENTS(GIVEN, THEIR_ARGUMENT)

unsigned cudaMalloc(float **p, size_t bytes) {
  *p = malloc(bytes);
  return call(1, &(struct cuMemAlloc_v2_given){(WORD)p, bytes}, 0, 0);
}

unsigned cudaLaunchKernel(unsigned blocks, const float *in, float *out) {
  pthread_mutex_lock(&lock);
  their_kernel *k = &kernels[launched];
  void *arguments[] = {&in, &out};
  unsigned result = call(2, &(struct cuLaunchKernel_given){.f = 8, .kernelParams = (WORD)arguments}, blocks ? 0 : 9, launched + 1);
  if (!result && now) {
    *(unsigned *)k = GPU_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    k->start = now(), k->end = k->start + 1000 * blocks, k->contextId = 1, k->correlationId = ++launched, k->gridX = blocks, k->name = "_Z5scalePKfPf";
  }
  pthread_mutex_unlock(&lock);
  return result;
}

unsigned cudaGetLastError(void) { return call(3, NULL, 0, 0); }
