// The host's calls. A record is the outermost call of a thread, with a step for each call of the driver
// that it was or made: the runtime's call has the name and the times, and the driver's the arguments.

enum { MOST_IDS = 2000, MOST_PARAMETERS = 64, LARGEST_PARAMETER = 64, MOST_VALUES = 64, MOST_WORDS = 1024, KERNELS = 256, MOST_CONTEXTS = 1024 };

struct call { WORD name, thread, start, end, result, stack, context, correlation; };
// A step is followed by its values: words of a kernel's arguments, each with its parameter's number in the top byte.
#define STEP WORD name, correlation, stream, event, to, from, bytes, rows, to_pitch, from_pitch, flags, priority, kernel, values;
struct step { STEP };
struct arguments {
  STEP
  WORD made, made_pitch, rectangle, config, function, parameters, extra, unused;
};

struct kernel {
  WORD function, epoch, name;
  size_t count;
  struct { uint32_t offset, size; } parameters[MOST_PARAMETERS];
};
static WORD epoch; // changes when kernels are unloaded, and their handles may be used again

struct thread {
  WORD id;
  int depth;     // of calls
  int ranges;    // that are open
  bool inside;   // a call of our own is under way
  size_t length; // of the steps, in words
  struct call *poll; // the latest record, if it was of a query that said "not yet"
  struct call call;
  WORD steps[MOST_WORDS];
  struct kernel kernels[KERNELS];
  struct callers callers;
};
static pthread_key_t thread_key;

static struct thread *this_thread(void) {
  struct thread *t = pthread_getspecific(thread_key);
  if (!t && (t = calloc(1, sizeof *t))) {
    t->id = syscall(SYS_gettid);
    pthread_setspecific(thread_key, t);
  }
  return t;
}

#define TAKE(type, ours, theirs) a->ours = p->theirs;
#define READER(function, fields) \
  static void read_##function(const void *given, struct arguments *a) { const struct function##_given *p = given; fields }
#define GIVEN(function, fields) struct function##_given { fields };
ARGUMENTS(GIVEN, THEIR_ARGUMENT)
ARGUMENTS(READER, TAKE)

static struct function {
  const char *text;
  WORD name; // once it has been called
  void (*read)(const void *given, struct arguments *);
  bool unloads, tells_error;
} functions[2][MOST_IDS];

static bool tracing, checking, counting, failed;

// describe_card records which card the current context is on, once for each context.
static void describe_card(uint32_t context) {
  static bool described[MOST_CONTEXTS];
  int card;
  if (context >= MOST_CONTEXTS || described[context] || cuCtxGetDevice(&card)) return;
  described[context] = true;
  static const unsigned which[] = {
    GPU_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, GPU_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, GPU_CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT,
    GPU_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, GPU_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR};
  int is[5] = {0};
  for (int i = 0; i < 5; i++) cuDeviceGetAttribute(&is[i], which[i], card);
  char bus[32] = "", name[256] = "", both[300];
  cuDeviceGetPCIBusId(bus, sizeof bus, card);
  cuDeviceGetName(name, sizeof name, card);
  snprintf(both, sizeof both, "%s %s", bus, name);
  PUT(CARD, both, context, card, is[0], is[1], is[2], is[3], is[4]);
}

// kernel_of returns a launched kernel's name and parameters. Its handle is of one of two kinds.
static struct kernel *kernel_of(struct thread *t, WORD function, const char *name) {
  struct kernel *k = &t->kernels[function * 0x9e3779b97f4a7c15 >> 32 & (KERNELS - 1)];
  WORD current = __atomic_load_n(&epoch, __ATOMIC_RELAXED);
  if (k->function == function && k->epoch == current) return k;
  k->function = function, k->epoch = current, k->name = put_name(name);
  size_t offset, size;
  for (k->count = 0; k->count < MOST_PARAMETERS && cuKernelGetParamInfo; k->count++) {
    if (cuKernelGetParamInfo((void *)function, k->count, &offset, &size) && cuFuncGetParamInfo((void *)function, k->count, &offset, &size)) break;
    if (size > LARGEST_PARAMETER) return k->count = 0, k; // it may have parts that were never set, with addresses of other work
    k->parameters[k->count].offset = offset, k->parameters[k->count].size = size;
  }
  return k;
}

// take_values writes the arguments' words that may be addresses, and returns how many.
static size_t take_values(const struct kernel *k, const char *const *each, const uintptr_t *extra, WORD *out) {
  const char *all = NULL;
  for (; !each && extra && extra[0] != GPU_CU_LAUNCH_PARAM_END_AS_INT; extra += 2)
    if (extra[0] == GPU_CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) all = (char *)extra[1];
  size_t n = 0;
  for (size_t i = 0; i < k->count && (each || all); i++) {
    const char *bytes = each ? each[i] : all + k->parameters[i].offset;
    for (size_t at = 0; bytes && at + 8 <= k->parameters[i].size && n < MOST_VALUES; at += 8) {
      WORD value;
      memcpy(&value, bytes + at, 8);
      if (value >> 16 && !(value >> 56)) out[n++] = (WORD)i << 56 | value;
    }
  }
  return n;
}

static WORD corner(const struct gpu_side *s) { return (s->memory == GPU_CU_MEMORYTYPE_HOST ? s->host : s->device) + s->y * s->pitch + s->x; }

static WORD name_of(struct function *f) {
  WORD name = __atomic_load_n(&f->name, __ATOMIC_RELAXED);
  if (!name) __atomic_store_n(&f->name, name = put_name(f->text), __ATOMIC_RELAXED);
  return name;
}

static void read_arguments(const struct function *f, const their_callback *c, struct arguments *a) {
  if (f->read) f->read(c->functionParams, a);
  if (a->made) a->to = *(WORD *)a->made;
  if (a->made_pitch) a->bytes = *(WORD *)a->made_pitch * a->rows;
  if (a->config) a->stream = ((their_config *)a->config)->hStream;
  const gpu_copy2d *r = (void *)a->rectangle;
  if (r) a->to = corner(&r->dst), a->from = corner(&r->src), a->bytes = r->width, a->rows = r->height, a->to_pitch = r->dst.pitch, a->from_pitch = r->src.pitch;
}

// add_step notes a call of the driver that has succeeded.
static void add_step(struct thread *t, struct function *f, const their_callback *c) {
  if (t->length + sizeof(struct step) / 8 + MOST_VALUES > MOST_WORDS) return;
  struct arguments a = {.name = name_of(f), .correlation = c->correlationId};
  read_arguments(f, c, &a);
  WORD *step = t->steps + t->length, *values = step + sizeof(struct step) / 8;
  if (a.function) {
    struct kernel *k = kernel_of(t, a.function, c->symbolName);
    a.kernel = k->name, a.values = take_values(k, (void *)a.parameters, (void *)a.extra, values);
  }
  memcpy(step, &a, sizeof(struct step));
  t->length = values + a.values - t->steps;
}

static void end_call(struct thread *t, struct function *f, const their_callback *c, unsigned result) {
  struct call *call = &t->call;
  bool waiting = result == GPU_CUDA_ERROR_NOT_READY;
  if (result && !waiting) __atomic_store_n(&failed, true, __ATOMIC_RELAXED);
  else if (f->tells_error ? !__atomic_exchange_n(&failed, false, __ATOMIC_RELAXED) : !tracing) return;
  call->stack = stack(&t->callers), call->end = now();
  if (waiting && t->poll && t->poll->stack == call->stack) {
    t->poll->end = call->end;
    return;
  }
  call->name = name_of(f), call->thread = t->id, call->result = result, call->correlation = c->correlationId;
  if (c->context && tracing) describe_card(call->context = c->contextUid);
  t->poll = put(CALL, call, sizeof *call + 8 * t->length, NULL);
  if (!waiting) t->poll = NULL;
}

static void on_module(const their_resource *);
static void count_call(struct thread *, const struct function *, const their_callback *);

static void on_call(void *data, unsigned domain, uint32_t id, const void *given) {
  const their_callback *c = given;
  bool driver = domain == GPU_CUPTI_CB_DOMAIN_DRIVER_API;
  if (domain == GPU_CUPTI_CB_DOMAIN_RESOURCE) on_module(given);
  if (!file || id >= MOST_IDS || (!driver && domain != GPU_CUPTI_CB_DOMAIN_RUNTIME_API)) return;
  struct function *f = &functions[driver][id];
  struct thread *t = this_thread();
  if (!t || t->inside || !f->text) return;
  if (counting && driver && (t->depth || c->callbackSite == GPU_CUPTI_API_ENTER)) t->inside = true, count_call(t, f, c), t->inside = false;
  if (c->callbackSite == GPU_CUPTI_API_ENTER) {
    if (f->unloads) __atomic_add_fetch(&epoch, 1, __ATOMIC_RELAXED);
    if (t->depth++ == 0) t->call = (struct call){.start = now()}, t->length = 0;
    return;
  }
  if (t->depth == 0) return; // it began before we did
  int error = errno;
  t->inside = true;
  unsigned result = f->tells_error ? 0 : *c->functionReturnValue;
  if (driver && tracing && (!result || result == GPU_CUDA_ERROR_NOT_READY)) add_step(t, f, c);
  if (--t->depth == 0) end_call(t, f, c, result);
  t->inside = false, errno = error;
}

// has reports whether a name starts with one of some words.
static bool has(const char *name, const char *words) {
  for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] == ' '))
    if (!strncmp(name, words, length)) return true;
  return false;
}

// choose fills in a function, and reports whether to follow it.
static bool choose(struct function *f, const char *name) {
  static const struct function readers[] = {
#define ENTRY(function, fields) {#function, .read = read_##function},
    ARGUMENTS(ENTRY, TAKE) {"cuLaunchHostFunc_v2", .read = read_cuLaunchHostFunc}};
  for (const struct function *r = readers; r < readers + sizeof readers / sizeof *r; r++) {
    size_t length = strlen(r->text); // what may follow marks the per-thread default stream
    if (!strncmp(name, r->text, length) && (!name[length] || !strncmp(name + length, "_pt", 3))) f->read = r->read;
  }
  f->unloads = has(name, "cuModuleUnload cuLibraryUnload cuCtxDestroy cuDevicePrimaryCtxRelease cuDevicePrimaryCtxReset");
  f->tells_error = has(name, "cudaGetLastError cudaPeekAtLastError cudaGetErrorString cudaGetErrorName");
  f->text = name;
  // The runtime's half of a launch would add half again to tracing's cost, and tells only of errors.
  if (f->tells_error || has(name, "cudaLaunchKernel __cudaLaunchKernel")) return checking;
  return f->read || f->unloads ||
         has(name, "cuMemcpy cuMemset cuLaunch cuCtxSynchronize cuGraphInstantiate cuStreamWaitValue cuStreamBatchMemOp "
                   "cuWaitExternalSemaphores cuCtxWaitEvent cuIpcOpenEventHandle "
                   "cudaLaunch cudaMemcpy cudaMemset cudaMemPrefetch cudaMalloc cudaFree cudaHostAlloc cudaHostRegister cudaHostUnregister "
                   "cudaStreamCreate cudaStreamDestroy cudaStreamSynchronize cudaStreamQuery cudaStreamWaitEvent cudaStreamAddCallback "
                   "cudaStreamBeginCapture cudaStreamEndCapture cudaEvent cudaGraphInstantiate cudaGraphLaunch cudaDeviceSynchronize cudaDeviceReset");
}

static unsigned follow_calls(gpu_subscriber subscriber) {
  for (int driver = 0; driver <= (tracing || counting); driver++) {
    unsigned domain = driver ? GPU_CUPTI_CB_DOMAIN_DRIVER_API : GPU_CUPTI_CB_DOMAIN_RUNTIME_API, result;
    const char *name;
    for (uint32_t id = 1; id < MOST_IDS; id++)
      if (!cuptiGetCallbackName(domain, id, &name) && name && choose(&functions[driver][id], name) && (result = cuptiEnableCallback(1, subscriber, domain, id)))
        return result;
  }
  return counting ? cuptiEnableCallback(1, subscriber, GPU_CUPTI_CB_DOMAIN_RESOURCE, GPU_CUPTI_CBID_RESOURCE_MODULE_LOADED) : 0;
}
