// The process's file of records, which ../records.go reads. It is mapped, so that what has been
// written outlives a kill. Everything in it is 64-bit words.

enum { NAME = 1, OBJECT, STACK, CARD, CALL, WORK, RANGE, PROBLEM, BYTES, COUNT, INSTRUCTION, SKIPPED, UNCOUNTED };
enum { MOST_BYTES = 256 << 20, GROWTH = 1 << 20 };

static struct header {
  WORD magic, process;
  WORD flushed; // the device's records were collected at the end
  WORD full;    // when there was no more room, or 0
  WORD dropped; // records that CUPTI lost
} *file;
static int descriptor;
static ino_t inode;
static size_t used = sizeof *file, ready;
static pthread_mutex_t growing = PTHREAD_MUTEX_INITIALIZER;

static uint64_t now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000000000ULL + t.tv_nsec;
}

// grow reports whether the file has so many bytes. They are reserved, since a full disk would otherwise be a SIGBUS.
static bool grow(char *base, size_t bytes) {
  if (bytes <= __atomic_load_n(&ready, __ATOMIC_ACQUIRE)) return true;
  pthread_mutex_lock(&growing);
  struct stat info; // the program may have closed our descriptor, and opened another
  struct rlimit limit;
  while (ready < bytes && ready < MOST_BYTES && !fstat(descriptor, &info) && info.st_ino == inode &&
         !getrlimit(RLIMIT_FSIZE, &limit) && ready + GROWTH <= limit.rlim_cur && !posix_fallocate(descriptor, ready, GROWTH)) {
    for (size_t at = 0; at < GROWTH; at += 4096) ((volatile char *)base)[ready + at] = 0; // faults would show in the trace
    __atomic_store_n(&ready, ready + GROWTH, __ATOMIC_RELEASE);
  }
  bool enough = bytes <= ready;
  pthread_mutex_unlock(&growing);
  return enough;
}

static void forget_file(void) { file = NULL; }

static void open_file(void) {
  char path[PATH_MAX];
  const char *folder = getenv("GPUNB_WATCH_FOLDER");
  if (!folder || snprintf(path, sizeof path, "%s/XXXXXX", folder) >= (int)sizeof path) return;
  struct stat info;
  if ((descriptor = mkostemp(path, O_CLOEXEC)) < 0 || fstat(descriptor, &info)) return;
  inode = info.st_ino;
  void *base = mmap(NULL, MOST_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (base == MAP_FAILED || !grow(base, GROWTH)) return;
  file = base;
  memcpy(&file->magic, "gpunbrec", 8);
  file->process = getpid();
  pthread_atfork(NULL, NULL, forget_file);
}

static bool have_file(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, open_file);
  return file;
}

// put_with adds a record of some words and perhaps a text, and returns where the words are, or NULL.
// Its first word has its length and, last of all, its kind.
static void *put_with(uint32_t kind, const void *words, size_t bytes, const void *text, size_t length) {
  if (!file || file->full) return NULL;
  size_t size = 8 + bytes + (length + 7) / 8 * 8;
  size_t at = __atomic_fetch_add(&used, size, __ATOMIC_RELAXED);
  if (!grow((char *)file, at + size)) return file->full = now(), NULL;
  uint32_t *first = (uint32_t *)((char *)file + at);
  first[0] = size / 8;
  memcpy(first + 2, words, bytes);
  if (text) memcpy((char *)(first + 2) + bytes, text, length);
  __atomic_store_n(&first[1], kind, __ATOMIC_RELEASE);
  return first + 2;
}

static void *put(uint32_t kind, const void *words, size_t bytes, const char *text) { return put_with(kind, words, bytes, text, text ? strlen(text) : 0); }
#define PUT(kind, text, ...) put(kind, (WORD[]){__VA_ARGS__}, sizeof((WORD[]){__VA_ARGS__}), text)

// fresh returns a number that nothing else in the file has.
static WORD fresh(void) {
  static WORD last;
  return __atomic_add_fetch(&last, 1, __ATOMIC_RELAXED);
}

static WORD put_name(const char *text) {
  WORD id = fresh();
  PUT(NAME, text, id);
  return id;
}

static WORD put_bytes(const void *bytes, size_t length) {
  WORD words[] = {fresh(), length};
  put_with(BYTES, words, sizeof words, bytes, length);
  return words[0];
}
