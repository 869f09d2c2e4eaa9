// The C library's clocks and sleeps, in modelled time. The C++ library and OpenMP call these too.
//
// Host code takes no modelled time, unless the program times it: the real time between two readings
// of a clock counts if the thread made no call of CUDA in between. So a loop on a clock ends, and
// a reference computation has a time to compare with.
#pragma once

#include <sys/time.h>
#include <time.h>

#include "wire.h"

constexpr u64 Second = 1000000000, Millisecond = 1000000;

static u64 nanoseconds(const timespec &t) { return t.tv_sec * Second + t.tv_nsec; }

static u64 realTime(clockid_t clock = CLOCK_MONOTONIC) {
  timespec t = {};
  syscall(SYS_clock_gettime, clock, &t);
  return nanoseconds(t);
}

static Moment thisMoment() { return {realTime(), realTime(CLOCK_THREAD_CPUTIME_ID), __atomic_load_n(&latest, __ATOMIC_RELAXED)}; }

// hostTime returns what host code has added to modelled time since a moment. If other threads have used CUDA, the
// real time is mostly the simulator's. Then only this thread's computing counts, and it overlaps their calls.
static u64 hostTime(const Moment &since) {
  if (!since.real) return 0;
  Moment now = thisMoment();
  u64 passed = now.modelled - since.modelled, computed = now.computed - since.computed;
  return !passed ? now.real - since.real : computed > passed ? computed - passed : 0;
}

// The real clocks when the program started.
static u64 calendarOrigin, monotonicOrigin;

static u64 modelledTime() {
  begin();
  if (forked) return realTime() - monotonicOrigin;
  static bool told;
  if (!__atomic_exchange_n(&told, true, __ATOMIC_RELAXED)) call(gpunbClockCall);
  own.spent += hostTime(own.lastRead);
  if (own.spent > Millisecond) call(gpunbWorkCall);  // which lets the device go on meanwhile
  own.lastRead = thisMoment();
  u64 now = __atomic_load_n(&latest, __ATOMIC_RELAXED) + own.spent;
  return own.shown = now > own.shown ? now : own.shown;
}

// timeRecord does the same for a long wait between two calls of cudaEventRecord.
static void timeRecord() {
  if (u64 gap = hostTime(own.lastRecord); gap > Millisecond && gap > own.spent) own.spent = gap;
}

static u64 timeOn(clockid_t clock) {
  u64 now = modelledTime();
  if (clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID) return now;  // a waiting thread spins
  return now + (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ? calendarOrigin : monotonicOrigin);
}

static int rest(u64 length) {
  if (!forked) return call(gpunbSleepCall, length);
  timespec t = {(time_t)(length / Second), (long)(length % Second)};
  return syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &t, nullptr);
}

// A program may have functions of its own by these names.
#define REPLACES extern "C" __attribute__((weak))

REPLACES int clock_gettime(clockid_t clock, timespec *t) noexcept {
  u64 now = timeOn(clock);
  return t->tv_sec = now / Second, t->tv_nsec = now % Second, 0;
}
REPLACES int timespec_get(timespec *t, int base) noexcept { return clock_gettime(CLOCK_REALTIME, t), base; }
REPLACES int gettimeofday(timeval *t, void *) noexcept {
  u64 now = timeOn(CLOCK_REALTIME);
  return t->tv_sec = now / Second, t->tv_usec = now % Second / 1000, 0;
}
REPLACES clock_t clock() noexcept { return modelledTime() / (Second / CLOCKS_PER_SEC); }

// Programs seed their random numbers with this one, so it starts no stopwatch.
REPLACES time_t time(time_t *result) noexcept {
  static thread_local unsigned long readings;
  time_t now = (readings++ ? timeOn(CLOCK_REALTIME) : (begin(), latest + calendarOrigin)) / Second;
  return result ? *result = now : now;
}

REPLACES int nanosleep(const timespec *t, timespec *) { return rest(nanoseconds(*t)); }
REPLACES int usleep(useconds_t micros) { return rest(micros * 1000ul); }
REPLACES unsigned sleep(unsigned seconds) { return rest(seconds * Second); }
REPLACES int clock_nanosleep(clockid_t clock, int flags, const timespec *t, timespec *) {
  u64 from = flags & TIMER_ABSTIME ? timeOn(clock) : 0;
  return rest(nanoseconds(*t) > from ? nanoseconds(*t) - from : 0);
}
