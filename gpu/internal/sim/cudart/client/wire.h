// How a thread of the program talks to its goroutine. wire.go has the other side.
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#else
#define __libc_single_threaded false
#endif

#include "calls.h"

typedef uint64_t u64;

enum { MainFd = 3, DoorFd, MemoryFd, RegisteredFd, ProgramFd };
enum { Arguments = 8, Frames = 12 };

struct Request {
  u64 call, alone, spent, arguments[Arguments], frames[Frames];
};

// A reply is any number of orders, and then Done.
enum Kind : u64 { Done, Get, Put, Print, Protect, Alias, Share, Unshare };
struct Order {
  u64 kind, a, b, c, d;
};

static thread_local int channel;  // 0 until the thread's first call
static bool forked;
static u64 latest;  // the modelled time at which any thread's call last returned

struct Moment {
  u64 real, computed, modelled;
};

// What a thread has of the clock. timers.h has the rules.
static thread_local struct {
  u64 spent, shown;
  Moment lastRead, lastRecord;  // zero if it has made a call since
} own;

static void begin();
[[noreturn]] static void crash(int signal, u64 address, u64 bytes);

// transfer moves all of n bytes, and reports false if their memory doesn't exist.
static bool transfer(void *at, u64 n, bool sending) {
  for (char *p = (char *)at; n > 0;) {
    long done = sending ? send(channel, p, n, MSG_NOSIGNAL) : recv(channel, p, n, 0);
    if (done > 0) p += done, n -= done;
    else if (done < 0 && errno == EFAULT) return false;
    else if (done == 0 || errno != EINTR) _exit(1);
  }
  return true;
}

static pthread_key_t leaving;

// connect gives a new thread a socket, whose other end goes through the door.
static void connect() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) perror("gpunb: connecting a thread to the simulator"), abort();
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {}, byte = 0;
  iovec data = {&byte, 1};
  msghdr message = {};
  message.msg_iov = &data, message.msg_iovlen = 1, message.msg_control = control, message.msg_controllen = sizeof control;
  cmsghdr *header = CMSG_FIRSTHDR(&message);
  header->cmsg_level = SOL_SOCKET, header->cmsg_type = SCM_RIGHTS, header->cmsg_len = CMSG_LEN(sizeof(int));
  memcpy(CMSG_DATA(header), &ends[1], sizeof(int));
  while (sendmsg(DoorFd, &message, MSG_NOSIGNAL) < 0)
    if (errno != EINTR) _exit(1);
  close(ends[1]);
  channel = ends[0];
  pthread_setspecific(leaving, &channel);
}

// remap replaces pages with shared or private ones that hold the same bytes. They may be part of the stack, so it works far below them.
static __attribute__((noinline)) void remap(const Order &o) {
  void *at = (void *)o.a;
  bool sharing = o.kind == Share;
  void *pages = mmap(nullptr, o.b, PROT_READ | PROT_WRITE, sharing ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, sharing ? RegisteredFd : -1, sharing ? o.a : 0);
  if (pages == MAP_FAILED || mremap(memcpy(pages, at, o.b), o.b, o.b, MREMAP_MAYMOVE | MREMAP_FIXED, at) != at) perror("gpunb: registering host memory"), abort();
}

static __attribute__((noinline)) void remapFromAfar(const Order &o) {
  volatile char distance[1 << 17];
  distance[0] = 0;
  remap(o);
  (void)distance[0];
}

static void obey(const Order &o) {
  switch (o.kind) {
    case Get:
    case Put:  // c rows of b bytes at a, d apart
      for (u64 row = 0; row < o.c; row++)
        if (!transfer((char *)o.a + row * o.d, o.b, o.kind == Get)) crash(SIGSEGV, o.a, o.b);
      break;
    case Print:
      for (u64 left = o.b, n; left > 0; left -= n) {
        char text[4096];
        transfer(text, n = left < sizeof text ? left : sizeof text, false);
        fwrite(text, 1, n, stdout);
      }
      break;
    case Protect:
      if (mprotect((void *)o.a, o.b, o.c)) perror("gpunb: the simulator holds about 30,000 pieces of pinned and managed memory"), abort();
      break;
    case Alias:
      if (mmap((void *)o.a, o.b, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, MemoryFd, o.c) == MAP_FAILED) perror("gpunb: mapping a __managed__ variable"), abort();
      break;
    default:
      remapFromAfar(o);
  }
}

// call makes a request, and returns its result.
static u64 call(Request &r) {
  begin();
  if (forked) {
    fputs("gpunb: the simulator doesn't support calling CUDA in a process that fork made\n", stderr);
    _exit(1);
  }
  int saved = errno;
  if (!channel) connect();
  struct Walk { u64 *next, *end; } walk = {r.frames, r.frames + Frames};
  _Unwind_Backtrace([](_Unwind_Context *frame, void *p) {
    Walk &w = *(Walk *)p;
    int exact = 0;
    u64 at = _Unwind_GetIPInfo(frame, &exact);
    *w.next++ = at + !!exact;  // as if it were a return address
    return w.next < w.end ? _URC_NO_REASON : _URC_END_OF_STACK;
  }, &walk);
  r.alone = __libc_single_threaded, r.spent = own.spent;
  own.spent = 0, own.lastRead = own.lastRecord = {};
  transfer(&r, sizeof r, true);
  for (Order o;; obey(o)) {
    transfer(&o, sizeof o, false);
    if (o.kind != Done) continue;
    for (u64 seen = __atomic_load_n(&latest, __ATOMIC_RELAXED); seen < o.b && !__atomic_compare_exchange_n(&latest, &seen, o.b, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED);) {}
    return errno = saved, o.a;
  }
}

template <class... A> static u64 call(Call which, A... arguments) {
  Request r = {which, 0, 0, {(u64)arguments...}};
  return call(r);
}
