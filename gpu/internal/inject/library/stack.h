// Who made a call. Unwinding takes many times as long as a launch, so a thread remembers where on its
// stack each return address lay. From the same stack pointer, the same words there mean the same callers.

enum { MOST_FRAMES = 64, MOST_NODES = 1 << 15 };

// A tree of the stacks that a thread has had, innermost frames first. Node 0 is its root, and the root's children are stack pointers.
struct callers {
  uint32_t count;
  struct node {
    const uintptr_t *slot;
    uintptr_t value;
    uint32_t child, sibling;
    WORD stack; // its record, if a stack ends here
  } nodes[MOST_NODES];
};

struct walk {
  size_t depth;
  const uintptr_t *below, *slots[MOST_FRAMES];
  WORD record[1 + MOST_FRAMES];
};

static _Unwind_Reason_Code on_frame(struct _Unwind_Context *frame, void *data) {
  struct walk *w = data;
  uintptr_t address = _Unwind_GetIP(frame);
  const uintptr_t *top = (uintptr_t *)_Unwind_GetCFA(frame), *slot = top - 1; // of the frame that returns there
  if (!address || w->depth == MOST_FRAMES) return _URC_END_OF_STACK;
  if (w->below) {
    if (top <= w->below || top - w->below > 1 << 20) return _URC_END_OF_STACK; // on another stack
    while (slot >= w->below && *slot != address) slot--;
    w->slots[w->depth] = slot >= w->below ? slot : NULL;
    w->record[++w->depth] = address;
  }
  w->below = top;
  return _URC_NO_REASON;
}

// on_object records the program and its libraries, unless none has been loaded since the last time.
static int on_object(struct dl_phdr_info *object, size_t size, void *first) {
  static unsigned long long loads; // under the loader's lock
  if (*(bool *)first && loads == object->dlpi_adds) return 1;
  char program[PATH_MAX] = "";
  if (*(bool *)first && readlink("/proc/self/exe", program, sizeof program - 1) < 0) program[0] = 0;
  *(bool *)first = false, loads = object->dlpi_adds;
  for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++)
    if (part->p_type == PT_LOAD && part->p_flags & PF_X) {
      const char *name = object->dlpi_name;
      PUT(OBJECT, *name == '/' ? name : *name ? realpath(name, program) : program, object->dlpi_addr, part->p_vaddr, part->p_memsz);
    }
  return 0;
}

static struct node *child_of(struct callers *c, struct node *parent, const uintptr_t *slot, uintptr_t value) {
  for (uint32_t i = parent->child; i; i = c->nodes[i].sibling)
    if (c->nodes[i].slot == slot && c->nodes[i].value == value) return &c->nodes[i];
  c->nodes[++c->count] = (struct node){slot, value, .sibling = parent->child};
  return &c->nodes[parent->child = c->count];
}

// stack returns the record of the caller's stack.
static __attribute__((noinline)) WORD stack(struct callers *c) {
  struct walk w;
  if (c->count + MOST_FRAMES + 2 > MOST_NODES) c->count = c->nodes[0].child = 0;
  struct node *start = child_of(c, c->nodes, NULL, (uintptr_t)&w);
  for (uint32_t i = start->child; i;) {
    struct node *n = &c->nodes[i];
    if (*n->slot != n->value) i = n->sibling;
    else if (n->stack) return n->stack;
    else i = n->child;
  }

  w.depth = 0, w.below = NULL, w.record[0] = fresh();
  _Unwind_Backtrace(on_frame, &w);
  dl_iterate_phdr(on_object, &(bool){true});
  put(STACK, w.record, 8 * (1 + w.depth), NULL);
  for (size_t i = 0; i < w.depth; i++) {
    if (!w.slots[i]) return w.record[0];
    start = child_of(c, start, w.slots[i], w.record[1 + i]);
  }
  return start->stack = w.record[0];
}
