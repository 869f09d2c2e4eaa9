// The device's work, from CUPTI's activity records.

enum { BUFFER_BYTES = 128 << 10, SPARE_BUFFERS = 16, KNOWN_NAMES = 1024 };

struct work { WORD kind, correlation, context, stream, start, end, bytes, from, to, name, grid, block, shared, registers; };

// CUPTI asks for a buffer inside a traced call, and clears it. So buffers are small, and kept with their pages in place.
static uint8_t *spare[SPARE_BUFFERS];
static int spare_count;
static pthread_mutex_t spare_lock = PTHREAD_MUTEX_INITIALIZER, names_lock = PTHREAD_MUTEX_INITIALIZER;

static void keep(uint8_t *buffer) {
  pthread_mutex_lock(&spare_lock);
  if (spare_count < SPARE_BUFFERS) spare[spare_count++] = buffer;
  else free(buffer);
  pthread_mutex_unlock(&spare_lock);
}

static void on_buffer_wanted(uint8_t **buffer, size_t *size, size_t *max_records) {
  pthread_mutex_lock(&spare_lock);
  *buffer = spare_count ? spare[--spare_count] : malloc(BUFFER_BYTES);
  pthread_mutex_unlock(&spare_lock);
  *size = *buffer ? BUFFER_BYTES : 0;
  *max_records = 0;
}

// All the records of a kernel share one text.
static WORD kernel_name(const char *text) {
  static struct { const char *text; WORD name; } known[KNOWN_NAMES];
  size_t i = (uintptr_t)text * 0x9e3779b97f4a7c15 >> 32 & (KNOWN_NAMES - 1);
  pthread_mutex_lock(&names_lock);
  if (known[i].text != text) known[i].text = text, known[i].name = put_name(text);
  WORD name = known[i].name;
  pthread_mutex_unlock(&names_lock);
  return name;
}

#define COMMON(r) {kind, r->correlationId, r->contextId, r->streamId, r->start, r->end
#define TRIPLE(r, what) r->what##X | (WORD)r->what##Y << 32 | (WORD)r->what##Z << 48

static void put_work(unsigned kind, const void *record) {
  const their_kernel *k = record;
  const their_copy *copy = record;
  const their_peer *peer = record;
  const their_fill *fill = record;
  struct work w;
  switch (kind) {
    case GPU_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      w = (struct work)COMMON(k), .name = kernel_name(k->name), TRIPLE(k, grid), TRIPLE(k, block), k->staticSharedMemory + k->dynamicSharedMemory, k->registersPerThread};
      break;
    case GPU_CUPTI_ACTIVITY_KIND_MEMCPY: w = (struct work)COMMON(copy), copy->bytes, copy->srcKind, copy->dstKind}; break;
    case GPU_CUPTI_ACTIVITY_KIND_MEMCPY2: w = (struct work)COMMON(peer), peer->bytes}; break;
    case GPU_CUPTI_ACTIVITY_KIND_MEMSET: w = (struct work)COMMON(fill), fill->bytes}; break;
    default: return;
  }
  put(WORK, &w, sizeof w, NULL);
}

static void on_buffer_full(gpu_context context, uint32_t stream, uint8_t *buffer, size_t size, size_t valid) {
  for (gpu_record *r = NULL; valid && !cuptiActivityGetNextRecord(buffer, valid, &r);) put_work(r->kind, r);
  size_t dropped;
  if (file && !cuptiActivityGetNumDroppedRecords(context, stream, &dropped)) __atomic_add_fetch(&file->dropped, dropped, __ATOMIC_RELAXED);
  keep(buffer);
}

static unsigned follow_work(void) {
  for (int i = 0; i < SPARE_BUFFERS; i++) {
    uint8_t *buffer = malloc(BUFFER_BYTES);
    if (buffer) keep(memset(buffer, 1, BUFFER_BYTES));
  }
  unsigned result = cuptiActivityRegisterTimestampCallback(now) ?: cuptiActivityRegisterCallbacks(on_buffer_wanted, on_buffer_full);
  static const unsigned kinds[] = {GPU_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, GPU_CUPTI_ACTIVITY_KIND_MEMCPY, GPU_CUPTI_ACTIVITY_KIND_MEMCPY2, GPU_CUPTI_ACTIVITY_KIND_MEMSET};
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds && !result; i++) result = cuptiActivityEnable(kinds[i]);
  return result;
}
