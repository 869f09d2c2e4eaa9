// CUPTI keeps the device's records in the process, and they would die with it. So a thread collects
// them often, and once more when the process exits or meets a signal that it has no handler for.

enum { PERIOD_MS = 50, LAST_WAIT_MS = 250 };

static sem_t dying;

static void flush_all(void) {
  if (file && !cuptiActivityFlushAll(GPU_CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)) __atomic_store_n(&file->flushed, 1, __ATOMIC_RELEASE);
}

static pthread_mutex_t collecting = PTHREAD_MUTEX_INITIALIZER;
static bool exited;

static void on_exiting(void) {
  if (!file) return;
  pthread_mutex_lock(&collecting);
  exited = true; // CUPTI is about to be taken apart
  flush_all();
  pthread_mutex_unlock(&collecting);
}

static void *collect(void *unused) {
  for (bool last = false; !last;) {
    grow((char *)file, __atomic_load_n(&used, __ATOMIC_RELAXED) + 8 * GROWTH);
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += PERIOD_MS * 1000000;
    until.tv_sec += until.tv_nsec / 1000000000, until.tv_nsec %= 1000000000;
    last = !sem_timedwait(&dying, &until);
    pthread_mutex_lock(&collecting);
    if (exited) last = true;
    else if (last) flush_all();
    else cuptiActivityFlushAll(0);
    pthread_mutex_unlock(&collecting);
  }
  return NULL;
}

// The interrupted thread may hold one of CUPTI's locks, so it waits for the other only a while.
static void on_signal(int number) {
  struct sigaction current;
  bool request = number == SIGINT || number == SIGTERM || number == SIGHUP;
  if (request && !sigaction(number, NULL, &current) && current.sa_handler != on_signal) return; // a later handler has called the one before it
  sem_post(&dying);
  for (int ms = 0; ms < LAST_WAIT_MS && file && !__atomic_load_n(&file->flushed, __ATOMIC_ACQUIRE); ms++) nanosleep(&(struct timespec){0, 1000000}, NULL);
  signal(number, SIG_DFL);
  raise(number);
}

static void prepare_for_end(void) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_t thread;
  sem_init(&dying, 0, 0);
  atexit(on_exiting);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int failure = pthread_create(&thread, NULL, collect, NULL);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL};
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal && !failure; i++) {
    struct sigaction old;
    if (!sigaction(fatal[i], NULL, &old) && old.sa_handler == SIG_DFL) sigaction(fatal[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
  }
}
