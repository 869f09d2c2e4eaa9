// The runner: the process in which the simulator executes device code. It loads
// modules and runs launches as its parent asks, and exports the functions that
// device code calls. It is built on first use, so it keeps to the C library,
// whose headers compile quickly.
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

// Each of these builds on those before it.
#include "protocol.h"
#include "pipe.h"
#include "worker.h"
#include "fiber.h"
#include "fault.h"
#include "speculate.h"
#include "global.h"
#include "shared.h"
#include "access.h"
#include "block.h"
#include "warp.h"
#include "atomic.h"
#include "clock.h"
#include "library.h"
#include "grid.h"

static Module modules[MaxModules];

static void *openImage(const char *image, u64 size) {
  // The descriptor stays open, since the loader takes equal paths for one library.
  int fd = memfd_create("kernels", 0);
  if (fd < 0 || write(fd, image, size) != (long)size) die("storing the kernels");
  char path[32];
  snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
  void *library = dlopen(path, RTLD_NOW);
  if (!library) die("loading the kernels", dlerror());
  return library;
}

static void load(const LoadRequest &request) {
  const Variable *variables = (const Variable *)(&request + 1);
  const Patch *patches = (const Patch *)(variables + request.variables);
  const char *image = (const char *)(patches + request.patches);
  void *library = openImage(image, request.imageBytes);
  link_map *map;
  dlinfo(library, RTLD_DI_LINKMAP, &map);

  Module &module = modules[request.module];
  module.base = map->l_addr;
  module.dynamicShared = (char *(*)())dlsym(library, "__gpunb_dynamic_shared_address");
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
  for (const Elf64_Phdr *p = (const Elf64_Phdr *)(image + header->e_phoff), *end = p + header->e_phnum; p < end; p++) {
    if (p->p_type != PT_LOAD) continue;
    lift(module.end, module.base + p->p_vaddr + p->p_memsz);
    if (p->p_flags & PF_W && !module.writable) module.writable = module.base + p->p_vaddr;
  }

  module.variableCount = request.variables;
  module.variables = (Variable *)memcpy(malloc(request.variables * sizeof *variables + 1), variables, request.variables * sizeof *variables);
  long low = 0, high = MaxDynamicShared;
  for (u64 i = 0; i < request.variables; i++) low = least(low, variables[i].offset), lift<long>(high, variables[i].offset + variables[i].size);
  module.firstSlot = low >> SlotShift, module.slotCount = ((high + Slot - 1) >> SlotShift) - module.firstSlot;

  auto address = [&](u64 a) { return a < Arena ? module.base + a : a; };
  for (u64 i = 0; i < request.patches; i++) *(u64 *)address(patches[i].where) = address(patches[i].value);
  send(Done, "", 0);
}

static void run(const RunRequest &request) {
  launch.request = request;
  launch.module = &modules[request.module];
  launch.entry = (void (*)(const char *))(launch.module->base + request.entry);
  launch.variables = (const u64 *)(&request + 1);
  launch.arguments = (const char *)(launch.variables + (request.variables + 1) / 2 * 2);
  launch.threads = request.block[0] * request.block[1] * request.block[2];
  launch.warps = (launch.threads + 31) / 32;
  launch.blocks = request.grid[0] * request.grid[1] * request.grid[2];

  static struct {
    Work work;
    u64 sideBySide, written[2 * Granules];
  } reply;
  reply.work = {};
  reply.sideBySide = runGrid(reply.work);
  send(Done, &reply, (char *)sumTraffic(reply.work, reply.written) - (char *)&reply);
}

int main() {
  prctl(PR_SET_NAME, "gpunb-sim");
  if (mmap((void *)Arena, ArenaSize, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, MemoryFd, 0) != (void *)Arena) die("mapping device memory");
  madvise((void *)Arena, ArenaSize, MADV_DONTDUMP);
  if (!dlopen("libm.so.6", RTLD_NOW | RTLD_GLOBAL)) die("loading the math library", dlerror());
  pthread_t watcher;
  if ((errno = pthread_create(&watcher, nullptr, watchParent, nullptr))) die("starting a thread");
  copiedIn = reserve<u32>(ArenaSize / Page), launchUses = reserve<Use>(Granules);
  sem_init(&finished, 0, 0);
  setUpWorker();
  helpers[helperCount++].worker = &w;
  for (;;) {
    u64 header[2];
    receive(header, sizeof header);
    void *body = malloc(header[1]);
    if (!body) die("reading a request");
    receive(body, header[1]);
    if (header[0] == Load) load(*(LoadRequest *)body);
    else run(*(RunRequest *)body);
    free(body);
  }
}
