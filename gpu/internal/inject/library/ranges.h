// NVTX's ranges. A record opens or closes one: by its number, or with none as a thread's innermost.

static WORD mark(WORD id, bool opens, const char *text) {
  struct thread *t = this_thread();
  if (!t || !file) return 0;
  WORD caller = opens ? stack(&t->callers) : 0;
  PUT(RANGE, text, id, opens, t->id, now(), caller);
  return id ?: opens ? t->ranges++ : --t->ranges;
}

static const char *text_of(const their_attributes *a) {
  return a && (a->messageType == GPU_NVTX_MESSAGE_TYPE_ASCII || a->messageType == GPU_NVTX_MESSAGE_TYPE_REGISTERED) ? a->message : NULL;
}

static int push(const char *text) { return mark(0, true, text); }
static int push_wide(const void *text) { return push(NULL); }
static int push_with(const their_attributes *a) { return push(text_of(a)); }
static int push_in(void *domain, const their_attributes *a) { return push(text_of(a)); }
static int pop(void) { return mark(0, false, NULL); }
static WORD begin(const char *text) { return mark(fresh(), true, text); }
static WORD begin_with(const their_attributes *a) { return begin(text_of(a)); }
static WORD begin_in(void *domain, const their_attributes *a) { return begin(text_of(a)); }
static void end(WORD id) { if (id) mark(id, false, NULL); }
static void end_in(void *domain, WORD id) { end(id); }
static char *register_text(void *domain, const char *text) { return text ? strdup(text) : NULL; }

static int follow_ranges(const their_exports *exports) {
  static const struct { unsigned module, id; void *function; } ours[] = {
#define CORE(name, function) {GPU_NVTX_CB_MODULE_CORE, GPU_NVTX_CBID_CORE_##name, function}
#define DOMAIN(name, function) {GPU_NVTX_CB_MODULE_CORE2, GPU_NVTX_CBID_CORE2_Domain##name, function}
    CORE(RangePushA, push), CORE(RangePushW, push_wide), CORE(RangePushEx, push_with), CORE(RangePop, pop),
    CORE(RangeStartA, begin), CORE(RangeStartEx, begin_with), CORE(RangeEnd, end),
    DOMAIN(RangePushEx, push_in), DOMAIN(RangePop, pop), DOMAIN(RangeStartEx, begin_in), DOMAIN(RangeEnd, end_in), DOMAIN(RegisterStringA, register_text)};
  if (!exports) return 0;
  int (*table_of)(unsigned module, void ****table, unsigned *size) = exports->GetModuleFunctionTable;
  for (size_t i = 0; i < sizeof ours / sizeof *ours; i++) {
    void ***table;
    unsigned size;
    if (table_of(ours[i].module, &table, &size) && ours[i].id < size && table[ours[i].id]) *table[ours[i].id] = ours[i].function;
  }
  return 1;
}
