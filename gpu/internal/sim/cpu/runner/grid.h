// Running a launch's blocks: in order on the main thread at first, then in rounds
// on all workers for as long as that proves safe (speculate.h).
#pragma once

#include "atomic.h"
#include "block.h"
#include "clock.h"
#include "cooperate.h"
#include "global.h"
#include "random.h"
#include "sample.h"
#include "speculate.h"
#include "touched.h"
#include "total.h"

// A launch is worth more workers once it has run this long, and has several times that to go.
constexpr u64 WarmUpNanos = 200000;

static struct Helper {
  Worker *worker;
  Tally *tally;
  sem_t start;
} helpers[MaxWorkers];  // the first is the main thread
static u32 helperCount;
static sem_t finished;
static u64 nextBlock, blocksAtOnce;
static bool roundFull;

static u64 now() {
  timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000000000ul + t.tv_nsec;
}

static void setUpWorker(Helper &helper) {
  helper.worker = &w, helper.tally = &tally;
  w.uses = reserve<Use>(Granules), w.used = reserve<u32>(Granules);
  setUpTally(catchUp);
  setUpRounds(), setUpStreaks();
  w.stacks = reserve<char>(MaxThreads * StackSize);
  madvise(w.stacks, MaxThreads * StackSize, MADV_NOHUGEPAGE);
  catchSignals();
}

static void joinLaunch() {
  const u64 *grid = launch.request.grid, *block = launch.request.block;
  __gpunb_gridDim = {(u32)grid[0], (u32)grid[1], (u32)grid[2]};
  __gpunb_blockDim = {(u32)block[0], (u32)block[1], (u32)block[2]};
  Thread *t = w.threads;
  for (u32 z = 0; z < block[2]; z++)
    for (u32 y = 0; y < block[1]; y++)
      for (u32 x = 0; x < block[0]; x++) t++->index = {x, y, z};
  w.moduleBase = launch.module->base, w.usedAtomics = false;
  layOutShared();
}

static void showFinished(u64 blocks) { __atomic_store_n((u64 *)(Arena + FinishedAt), blocks, __ATOMIC_RELAXED); }

static void speculate() {
  w.speculating = true;
  markIn(*w.round);
  auto abandoned = [] { return __atomic_load_n(&roundAbandoned, __ATOMIC_RELAXED); };
  while (!abandoned() && !__atomic_load_n(&roundFull, __ATOMIC_RELAXED)) {
    u64 block = __atomic_fetch_add(&nextBlock, blocksAtOnce, __ATOMIC_RELAXED);
    if (block >= launch.blocks) break;
    for (u64 end = least(block + blocksAtOnce, launch.blocks); block < end && !abandoned(); block++) runBlock(block);
    showFinished(block);
    if (bytesIn(w.round->pool) > RoundScratch) __atomic_store_n(&roundFull, true, __ATOMIC_RELAXED);
  }
  if (abandoned()) forgetBlock();
  markIn(launchShadow);
  w.speculating = false;
}

static void await(sem_t *semaphore) {
  while (sem_wait(semaphore) != 0) {}
}

static void *help(void *argument) {
  Helper &helper = *(Helper *)argument;
  setUpWorker(helper);
  for (;;) {
    await(&helper.start);
    joinLaunch();
    speculate();
    sem_post(&finished);
  }
}

static void endRound(Helper &helper, bool keep) {
  Worker &worker = *helper.worker;
  endTallies(*helper.tally, keep);
  endUses(worker, keep);
}

// runRound runs blocks side by side from first on, and returns the first that is still to run.
static u64 runRound(u64 first, u32 workers) {
  for (pthread_t thread; helperCount < workers; helperCount++) {
    sem_init(&helpers[helperCount].start, 0, 0);
    if (pthread_create(&thread, nullptr, help, &helpers[helperCount]) != 0) return first;
  }
  roundNumber++, nextBlock = first, roundAbandoned = roundFull = false;
  for (u32 i = 1; i < workers; i++) sem_post(&helpers[i].start);
  speculate();
  for (u32 i = 1; i < workers; i++) await(&finished);
  bool keep = !roundAbandoned;
  for (u32 a = 0; a < workers; a++)
    for (u32 b = 0; b <= a; b++) keep = keep && !collide(*helpers[a].worker->round, a == b ? launchShadow : *helpers[b].worker->round);
  for (u32 i = 0; i < workers; i++) {
    endShadow(*helpers[i].worker->round, keep);
    endRound(helpers[i], keep);
  }
  return keep ? least(nextBlock, launch.blocks) : first;
}

// runAll returns the count of blocks that ran side by side.
static u64 runAll() {
  u64 block = 0, start = now(), spent = 0, sideBySide = 0;
  while (block < launch.blocks && spent < WarmUpNanos && !launch.request.eager) {
    runBlock(block++), parkIfWaiting();
    spent = now() - start;
  }
  showFinished(block);
  u32 workers = least<u64>(least<u64>(launch.request.workers, MaxWorkers), launch.blocks - block);
  if (workers > 1 && !w.usedAtomics && launch.blocks - block >= block * least<u64>(4, 4 * WarmUpNanos / (spent + 1))) {
    endRound(helpers[0], true);
    blocksAtOnce = least(block * WarmUpNanos / (spent + 1), (launch.blocks - block) / workers / 4) + 1;
    for (u64 next; block < launch.blocks && (next = runRound(block, workers)) > block; block = next) sideBySide += next - block;
  }
  while (block < launch.blocks) runBlock(block++), parkIfWaiting(), showFinished(block);
  // All that came before a grid's barrier is ordered before all that follows, so the marks start again.
  while (parked.first) endRound(helpers[0], true), endMarks(true), beginMarks(), resumeParked();
  return sideBySide;
}

static u64 runGrid() {
  launchNumber++;
  memset(memos, 0, sizeof memos);
  joinLaunch();
  u64 blocks = launch.request.sampling == Whole ? runAll() : runSample();
  endRound(helpers[0], true);
  sendTotal();
  return blocks;
}
