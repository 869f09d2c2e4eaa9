// Collects CUPTI's activity records, and learns which tagged call caused each from
// a callback on the calls that queue work. Neither enters Go.
#include <pthread.h>
#include <string.h>

#include "calls.h"

enum { BUFFER_BYTES = 128 << 10, SPARE_BUFFERS = 40, MAX_RECORDS = 1 << 23, MAX_CALLBACK_ID = 2000 };
static const unsigned kinds[] = {GPU_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, GPU_CUPTI_ACTIVITY_KIND_MEMCPY,
                                 GPU_CUPTI_ACTIVITY_KIND_MEMSET};

static gpu_subscriber subscriber;
static gpu_recording recording;
static pthread_mutex_t calls_lock = PTHREAD_MUTEX_INITIALIZER, activities_lock = PTHREAD_MUTEX_INITIALIZER;

// grow makes room for one more item in an array whose capacity is a power of two.
static int grow(void **items, size_t count, size_t size) {
  if (count >= MAX_RECORDS) return 0;
  if (count != 0 && (count < 1024 || (count & (count - 1)) != 0)) return 1;
  void *larger = realloc(*items, (count ? 2 * count : 1024) * size);
  if (larger) *items = larger;
  return larger != NULL;
}

#define READ(to, record, offset) memcpy(&(to), (const char *)(record) + (offset), sizeof(to))

static void on_call(void *data, unsigned domain, uint32_t id, const void *call) {
  unsigned site;
  READ(site, call, GPU_CALLBACK_SITE);
  if (site != GPU_CUPTI_API_ENTER || !gpu_tag) return;
  gpu_tagged tagged = {.tag = gpu_tag};
  READ(tagged.correlation, call, GPU_CALLBACK_CORRELATION);
  pthread_mutex_lock(&calls_lock);
  if (grow((void **)&recording.calls, recording.call_count, sizeof tagged)) recording.calls[recording.call_count++] = tagged;
  pthread_mutex_unlock(&calls_lock);
}

// CUPTI asks for a buffer inside a traced call, one for each thread, and clears it.
// So buffers are small, and kept with their pages in place: faults would show in the trace.
static uint8_t *spare[SPARE_BUFFERS];
static int spare_count;
static pthread_mutex_t spare_lock = PTHREAD_MUTEX_INITIALIZER;

// keep reports whether there is room for more.
static int keep(uint8_t *buffer) {
  pthread_mutex_lock(&spare_lock);
  if (spare_count < SPARE_BUFFERS && buffer) {
    spare[spare_count++] = buffer;
  } else {
    free(buffer);
  }
  int room = spare_count < SPARE_BUFFERS;
  pthread_mutex_unlock(&spare_lock);
  return room;
}

static void stock_buffers(void) {
  for (int room = keep(NULL); room;) {
    uint8_t *buffer = malloc(BUFFER_BYTES);
    room = buffer && keep(memset(buffer, 1, BUFFER_BYTES));
  }
}

static void on_buffer_wanted(uint8_t **buffer, size_t *size, size_t *max_records) {
  pthread_mutex_lock(&spare_lock);
  *buffer = spare_count ? spare[--spare_count] : malloc(BUFFER_BYTES);
  pthread_mutex_unlock(&spare_lock);
  *size = *buffer ? BUFFER_BYTES : 0;
  *max_records = 0;
}

static void on_buffer_full(gpu_context context, uint32_t stream, uint8_t *buffer, size_t size, size_t valid) {
  pthread_mutex_lock(&activities_lock);
  for (gpu_record *r = NULL; valid && gpu_cuptiActivityGetNextRecord(buffer, valid, &r) == 0;) {
    int kernel = r->kind == kinds[0];
    if (!kernel && r->kind != kinds[1] && r->kind != kinds[2]) continue;
    gpu_activity a = {.kind = r->kind};
    READ(a.start, r, GPU_RECORD_START);
    READ(a.end, r, GPU_RECORD_END);
    READ(a.correlation, r, kernel ? GPU_KERNEL_CORRELATION : GPU_TRANSFER_CORRELATION);
    READ(a.node, r, kernel ? GPU_KERNEL_NODE : GPU_TRANSFER_NODE);
    if (grow((void **)&recording.activities, recording.activity_count, sizeof a)) {
      recording.activities[recording.activity_count++] = a;
    } else {
      recording.dropped++;
    }
  }
  size_t dropped;
  if (gpu_cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == 0) recording.dropped += dropped;
  pthread_mutex_unlock(&activities_lock);
  keep(buffer);
}

static int queues_work(const char *name) {
  static const char *const prefixes[] = {"cuLaunchKernel", "cuMemcpy", "cuMemset", "cuGraphLaunch"};
  for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
    if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0) return 1;
  return 0;
}

unsigned gpu_trace_start(void) {
  unsigned result = gpu_cuptiSubscribe(&subscriber, on_call, NULL);
  if (result) return result;
  stock_buffers();
  for (uint32_t id = 1; id < MAX_CALLBACK_ID && !result; id++) {
    const char *name = NULL;
    if (gpu_cuptiGetCallbackName(GPU_CUPTI_CB_DOMAIN_DRIVER_API, id, &name) == 0 && name && queues_work(name))
      result = gpu_cuptiEnableCallback(1, subscriber, GPU_CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
  if (!result) result = gpu_cuptiActivityRegisterCallbacks(on_buffer_wanted, on_buffer_full);
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds && !result; i++) result = gpu_cuptiActivityEnable(kinds[i]);
  if (result) {
    gpu_recording unused = gpu_trace_stop();
    free(unused.activities);
    free(unused.calls);
  }
  return result;
}

gpu_recording gpu_trace_stop(void) {
  gpu_cuptiActivityFlushAll(GPU_CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) gpu_cuptiActivityDisable(kinds[i]);
  gpu_cuptiUnsubscribe(subscriber);
  pthread_mutex_lock(&activities_lock);
  pthread_mutex_lock(&calls_lock);
  gpu_recording taken = recording;
  recording = (gpu_recording){0};
  pthread_mutex_unlock(&calls_lock);
  pthread_mutex_unlock(&activities_lock);
  return taken;
}
