// What all of the runner uses. The runner is built on first use, so it keeps to the
// C library, whose headers compile quickly.
#pragma once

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

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;

// A HOOK is a function that device code calls, and CALLER is where it did.
#define HOOK extern "C" __attribute__((visibility("default")))
#define CALLER ((u64)__builtin_return_address(0))
#define INLINE static inline __attribute__((always_inline))
#define COLD static __attribute__((noinline, cold))
#define unlikely(x) __builtin_expect(!!(x), 0)

template <class T> INLINE T least(T a, T b) { return a < b ? a : b; }
// lift raises a to b, if it is below.
template <class T> INLINE void lift(T &a, T b) { a = a < b ? b : a; }
