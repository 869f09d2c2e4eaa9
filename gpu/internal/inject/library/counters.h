// Counting, as package cuda does it for gpunb's own launches. Just before the program's launch, which is the one
// that takes effect, the kernel is rehearsed: once patched, and once for each set of hardware counters. Memory is
// put back after each run. The driver's calls take turns meanwhile, or that would undo other threads' work.

enum { MOST_COUNTED = 256, MOST_RUNS = 64 };

// The file that cuda.Plan makes. The numbers of the SASS metrics follow, then the configuration, and then texts:
// the card's place, and the metrics' names.
static struct plan { WORD sass_metrics, config_bytes, metrics, rest[]; } *plan;
static const char **metric_names, *planned_card;
static uint8_t *plan_config;

static pthread_mutex_t turn = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP, code_lock = PTHREAD_MUTEX_INITIALIZER;
static struct extent { struct extent *next; WORD start, bytes; bool host; } *allocations;
static struct code { struct code *next; WORD name; size_t bytes; char image[]; } *codes;
static int captures, counted;
static bool given_up, context_ended;

static bool read_plan(void) {
  FILE *f = fopen(getenv("GPUNB_WATCH_PLAN") ?: "", "re");
  struct stat info;
  bool read = f && !fstat(fileno(f), &info) && (plan = malloc(info.st_size)) && fread(plan, info.st_size, 1, f) == 1;
  if (f) fclose(f);
  if (!read || !(metric_names = calloc(plan->metrics, sizeof *metric_names))) return false;
  plan_config = (uint8_t *)(plan->rest + plan->sass_metrics);
  const char *text = planned_card = (char *)plan_config + plan->config_bytes;
  for (size_t i = 0; i < plan->metrics; i++) metric_names[i] = text += strlen(text) + 1;
  return true;
}

static void on_module(const their_resource *resource) {
  const their_module *m = resource->resourceDescriptor;
  struct code *c = malloc(sizeof *c + m->cubinSize);
  if (!c) return;
  memcpy(c->image, m->pCubin, m->cubinSize);
  pthread_mutex_lock(&code_lock);
  c->next = codes, c->name = 0, c->bytes = m->cubinSize, codes = c;
  pthread_mutex_unlock(&code_lock);
}

static void add_extent(struct extent **list, WORD start, WORD bytes, bool host) {
  struct extent *e = malloc(sizeof *e);
  if (e) *e = (struct extent){*list, start, bytes, host}, *list = e;
  else given_up = true;
}

// drop_extents removes the one that starts at an address, or with none all.
static void drop_extents(struct extent **list, WORD start) {
  for (struct extent *e; (e = *list);)
    if (!start || e->start == start) *list = e->next, free(e);
    else list = &e->next;
}

// keep_up follows what a call that has succeeded did to memory, captures and contexts.
static void keep_up(const char *name, const struct arguments *a) {
  if (has(name, "cuMemAllocHost cuMemHostAlloc cuMemHostRegister")) add_extent(&allocations, a->to, a->bytes, true);
  else if (has(name, "cuMemAlloc cuMemMap") && !captures) add_extent(&allocations, a->to, a->bytes, false);
  else if (has(name, "cuMemFree cuMemHostUnregister cuMemUnmap") && a->to) drop_extents(&allocations, a->to);
  else if (has(name, "cuCtxDestroy cuDevicePrimaryCtxReset")) drop_extents(&allocations, 0), context_ended = counted;
  else if (has(name, "cuStreamBeginCapture")) captures++;
  else if (has(name, "cuGraphLaunch")) PUT(SKIPPED, NULL, true);
}

struct rehearsal {
  const char *how, *name; // the driver's function, and the kernel
  struct arguments a;
  gpu_context context;
  their_config shape;
  WORD values[MOST_VALUES], value_count;
  struct extent *extents; // what the kernel may write
  gpu_ptr spare;          // their copies, end to end
  bool changed;
  const char *refusal;
};

#define TRY(call) do { unsigned failure = (call); if (failure) return failure; } while (0)
#define PARAMS(name, ...) (name##_params){offsetof(name##_params, end), NULL, __VA_ARGS__}
#define CUPTI(name, ...) name(&PARAMS(name, __VA_ARGS__))
enum { REFUSED = 1 << 20, NOT_LAUNCHED };

static WORD room(const struct extent *e) { return (e->bytes + 255) & ~(WORD)255; }

static unsigned copy_extents(struct rehearsal *r, bool back) {
  gpu_ptr at = r->spare;
  unsigned failure = 0;
  for (struct extent *e = r->extents; e; at += room(e), e = e->next)
    failure |= cuMemcpyDtoDAsync_v2(back ? e->start : at, back ? at : e->start, e->bytes, NULL);
  return (failure | cuCtxSynchronize()) ? NOT_LAUNCHED : 0;
}

static unsigned undo(struct rehearsal *r) { return r->changed ? (r->changed = false, copy_extents(r, true)) : 0; }

static unsigned launch(struct rehearsal *r) {
  const their_config *s = &r->shape;
  void *f = (void *)r->a.function, **parameters = (void **)r->a.parameters, **extra = (void **)r->a.extra;
#define SHAPE s->gridDimX, s->gridDimY, s->gridDimZ, s->blockDimX, s->blockDimY, s->blockDimZ, s->sharedMemBytes, NULL
  r->changed = true;
  unsigned failure = r->a.config                         ? cuLaunchKernelEx((void *)s, f, parameters, extra)
                     : has(r->how, "cuLaunchCooperative") ? cuLaunchCooperativeKernel(f, SHAPE, parameters)
                                                          : cuLaunchKernel(f, SHAPE, parameters, extra);
  return failure ? NOT_LAUNCHED : 0;
}

// code_of returns the latest module that defines a kernel, and adds that module's variables to what is saved.
static struct code *code_of(struct rehearsal *r, gpu_module module) {
  pthread_mutex_lock(&code_lock);
  struct code *c = codes;
  pthread_mutex_unlock(&code_lock);
  while (c && (memcmp(c->image, ELFMAG, SELFMAG) || !memmem(c->image, c->bytes, r->name, strlen(r->name) + 1))) c = c->next;
  if (!c) return NULL;
  const Elf64_Ehdr *head = (void *)c->image;
  const Elf64_Shdr *sections = (void *)(c->image + head->e_shoff);
  for (const Elf64_Shdr *s = sections; s < sections + head->e_shnum; s++)
    for (size_t i = 0; s->sh_type == SHT_SYMTAB && i < s->sh_size / sizeof(Elf64_Sym); i++) {
      const Elf64_Sym *symbol = (Elf64_Sym *)(c->image + s->sh_offset) + i;
      const char *name = c->image + sections[s->sh_link].sh_offset + symbol->st_name;
      gpu_ptr p;
      size_t bytes;
      if (symbol->st_shndx == SHN_UNDEF && (!strcmp(name, "malloc") || !strcmp(name, "free")))
        r->refusal = "a card runs a counted kernel many times, and cannot undo the use of malloc or new in device code; pass the kernel a buffer instead";
      if (symbol->st_size && *name != '$' && symbol->st_shndx < head->e_shnum &&
          has(c->image + sections[head->e_shstrndx].sh_offset + sections[symbol->st_shndx].sh_name, ".nv.global") && !cuModuleGetGlobal_v2(&p, &bytes, module, name))
        add_extent(&r->extents, p, bytes, false);
    }
  return c;
}

// save copies all device memory, since a kernel may find pointers there, and the pinned memory that it is given.
// The arguments come last, so that restoring leaves them in the L2 cache.
static unsigned save(struct rehearsal *r) {
  WORD total = 1;
  for (int given = 1; given >= 0; given--)
    for (struct extent *e = allocations; e; e = e->next) {
      bool holds = false;
      for (size_t i = 0; i < r->value_count; i++) holds |= (r->values[i] << 8 >> 8) - e->start < e->bytes;
      if (holds == given && (holds || !e->host)) add_extent(&r->extents, e->start, e->bytes, e->host);
    }
  for (struct extent *e = r->extents; e; e = e->next) total += room(e);
  if (given_up || cuMemAlloc_v2(&r->spare, total))
    return r->refusal = "a card runs a counted kernel many times, and has no room to keep a copy of the program's memory meanwhile; count a smaller problem", REFUSED;
  return copy_extents(r, false);
}

static unsigned put_instructions(struct rehearsal *r, WORD id) {
  TRY(launch(r) ?: cuCtxSynchronize() ? NOT_LAUNCHED : 0);
  cuptiSassMetricsGetDataProperties_params size = PARAMS(cuptiSassMetricsGetDataProperties, r->context);
  TRY(cuptiSassMetricsGetDataProperties(&size));
  size_t count = size.numOfPatchedInstructionRecords, each = size.numOfInstances;
  gpu_sass_record *records = calloc(count + 1, sizeof *records + each * sizeof(gpu_sass_value));
  if (!records) return REFUSED;
  for (size_t i = 0; i < count; i++) records[i] = (gpu_sass_record){sizeof *records, .pInstanceValues = (gpu_sass_value *)(records + count) + i * each};
  unsigned failure = CUPTI(cuptiSassMetricsFlushData, r->context, count, each, .pMetricsData = records);
  WORD name = 0;
  for (gpu_sass_record *in = records, *named = NULL; in < records + count && !failure; in++) { // each is one metric of one instruction
    WORD metric = 0, sum = 0;
    for (size_t i = 0; i < each; i++)
      if (in->pInstanceValues[i].value) metric = in->pInstanceValues[i].metricId, sum += in->pInstanceValues[i].value;
    if (sum && (!named || strcmp(named->functionName, in->functionName))) named = in, name = put_name(in->functionName);
    if (sum) PUT(INSTRUCTION, NULL, id, name, in->pcOffset, metric, sum);
  }
  free(records);
  return failure;
}

// CUPTI takes one configuration in a process's life. Its patches die with their context, and would crash a kernel in the next.
static void count_instructions(struct rehearsal *r, WORD id, int card) {
  static bool configured;
  gpu_sass_config configs[plan->sass_metrics + 1];
  for (size_t i = 0; i < plan->sass_metrics; i++) configs[i] = (gpu_sass_config){plan->rest[i]};
  if (!plan->sass_metrics || context_ended || !(configured = configured || !CUPTI(cuptiSassMetricsSetConfig, plan->sass_metrics, configs, card))) return;
  if (CUPTI(cuptiSassMetricsEnable, r->context, 1)) return;
  put_instructions(r, id); // without them a kernel still has its totals
  CUPTI(cuptiSassMetricsDisable, r->context);
}

static unsigned read_counters(struct rehearsal *r, gpu_profiler profiler, uint8_t **data, size_t *bytes) {
  cuptiRangeProfilerGetCounterDataSize_params size = PARAMS(cuptiRangeProfilerGetCounterDataSize, profiler, metric_names, plan->metrics, 1, 1);
  TRY(cuptiRangeProfilerGetCounterDataSize(&size));
  if (!(*data = calloc(1, *bytes = size.counterDataSize))) return REFUSED;
  TRY(CUPTI(cuptiRangeProfilerCounterDataImageInitialize, profiler, *bytes, *data));
  TRY(CUPTI(cuptiRangeProfilerSetConfig, profiler, plan->config_bytes, plan_config, *bytes, *data, GPU_CUPTI_AutoRange, GPU_CUPTI_UserReplay, 1, 1, 1, 0, 1));
  for (int run = 0; run < MOST_RUNS; run++) {
    cuptiRangeProfilerStop_params stop = PARAMS(cuptiRangeProfilerStop, profiler);
    TRY(undo(r));
    TRY(CUPTI(cuptiRangeProfilerStart, profiler));
    unsigned unlaunched = launch(r), unstopped = cuptiRangeProfilerStop(&stop);
    TRY(unlaunched ?: cuCtxSynchronize() ? NOT_LAUNCHED : unstopped);
    if (stop.isAllPassSubmitted) return CUPTI(cuptiRangeProfilerDecodeData, profiler);
  }
  return GPU_CUPTI_ERROR_MAX_LIMIT_REACHED;
}

static unsigned rehearse(struct rehearsal *r) {
  gpu_function f;
  gpu_module module;
  int card, uses[3] = {0}, blocks = 0;
  char bus[32] = "";
  if (cuCtxSetCurrent(r->context) || cuCtxSynchronize() || cuCtxGetDevice(&card) || cuDeviceGetPCIBusId(bus, sizeof bus, card)) return NOT_LAUNCHED;
  if (strcmp(bus, planned_card)) return r->refusal = "the program launched a kernel on another card than the current one; choose that with %device", REFUSED;
  if (cuKernelGetFunction(&f, (void *)r->a.function)) f = (void *)r->a.function; // this also loads it
  struct code *code = cuFuncGetModule(&module, f) ? NULL : code_of(r, module);
  if (!code) r->refusal = "CUPTI did not show a kernel's code; build it for this card, with no -arch option";
  if (r->refusal) return REFUSED;
  TRY(CUPTI(cuptiProfilerInitialize));
  TRY(save(r));
  WORD id = fresh();
  count_instructions(r, id, card);

  cuptiRangeProfilerEnable_params enable = PARAMS(cuptiRangeProfilerEnable, r->context);
  TRY(cuptiRangeProfilerEnable(&enable));
  uint8_t *data = NULL;
  size_t bytes = 0;
  unsigned failure = read_counters(r, enable.pRangeProfilerObject, &data, &bytes);
  CUPTI(cuptiRangeProfilerDisable, enable.pRangeProfilerObject);
  const their_config *s = &r->shape;
  static const unsigned which[] = {GPU_CU_FUNC_ATTRIBUTE_NUM_REGS, GPU_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, GPU_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES};
  for (int i = 0; i < 3; i++) cuFuncGetAttribute(&uses[i], which[i], f);
  cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, f, s->blockDimX * s->blockDimY * s->blockDimZ, s->sharedMemBytes);
  if (!failure) {
    code->name = code->name ?: put_bytes(code->image, code->bytes);
    PUT(COUNT, r->name, id, code->name, put_bytes(data, bytes), TRIPLE(s, gridDim), TRIPLE(s, blockDim), uses[0], uses[1] + s->sharedMemBytes, uses[2], blocks);
    counted++;
  }
  free(data);
  return failure;
}

// The driver prints for a kernel on the thread that waits for it. The other threads' output passes.
static FILE *real_stdout;
static __thread bool rehearsing;
static ssize_t print_unless_rehearsing(void *unused, const char *text, size_t bytes) { return rehearsing ? bytes : fwrite(text, 1, bytes, real_stdout); }

// CUPTI's profilers don't see what is launched within a callback, so this has a thread of its own.
static void *on_rehearsal(void *data) {
  static FILE *filter; // never closed, since another thread may be printing to it
  if (!filter && (filter = fopencookie(NULL, "w", (cookie_io_functions_t){.write = print_unless_rehearsing}))) setvbuf(filter, NULL, _IONBF, 0);
  struct rehearsal *r = data;
  struct thread *t = this_thread();
  if (!t || !filter) return NULL;
  t->inside = true;
  if (!cuCtxSetCurrent(r->context)) cuCtxSynchronize(); // earlier kernels print now
  rehearsing = true, real_stdout = stdout, stdout = filter;
  unsigned failure = rehearse(r);
  undo(r);
  stdout = real_stdout;
  if (r->spare) cuMemFree_v2(r->spare);
  drop_extents(&r->extents, 0);
  if (failure && failure != NOT_LAUNCHED) { // of that the program hears by its own launch
    given_up = true;
    PUT(UNCOUNTED, r->refusal, r->refusal ? 0 : failure);
  }
  return NULL;
}

static void count_launch(struct thread *t, const struct function *f, const their_callback *c) {
  struct rehearsal r = {f->text, c->symbolName, .context = c->context};
  f->read(c->functionParams, &r.a);
  if (!r.a.function || !r.name || !r.context || given_up) return;
  unsigned status = 0;
  if (r.a.config) r.shape = *(their_config *)r.a.config, r.a.stream = r.shape.hStream, r.shape.hStream = 0;
  else memcpy(&r.shape, (char *)c->functionParams + sizeof(WORD), 7 * sizeof(unsigned));
  if (captures && !cuStreamIsCapturing(r.a.stream || !strstr(f->text, "_pt") ? (void *)r.a.stream : (void *)GPU_CU_STREAM_PER_THREAD, &status) && status) return;
  if (captures || counted == MOST_COUNTED) return (void)PUT(SKIPPED, NULL, false);
  r.value_count = take_values(kernel_of(t, r.a.function, r.name), (void *)r.a.parameters, (void *)r.a.extra, r.values);
  pthread_t thread;
  if (!pthread_create(&thread, NULL, on_rehearsal, &r)) pthread_join(thread, NULL);
}

// count_call is told of the start and the end of each of the driver's calls that is followed.
static void count_call(struct thread *t, const struct function *f, const their_callback *c) {
  if (c->callbackSite == GPU_CUPTI_API_ENTER) {
    pthread_mutex_lock(&turn);
    if (f->read) count_launch(t, f, c);
    return;
  }
  if (!*c->functionReturnValue) {
    struct arguments a = {0};
    read_arguments(f, c, &a);
    keep_up(f->text, &a);
  }
  captures -= captures && has(f->text, "cuStreamEndCapture"); // even one that fails
  pthread_mutex_unlock(&turn);
}
