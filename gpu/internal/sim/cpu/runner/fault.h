// Stopping a launch. The parent turns a Report into words, and replaces the process.
#pragma once

#include "pipe.h"
#include "speculate.h"

static Report report;

static bool inModule(u64 pc) { return pc >= launch.module->base && pc < launch.module->end; }

// A return address belongs to the instruction after the call, so offsets are one less. Its low half is enough.
static u32 offsetOf(u64 pc) { return pc - launch.module->base - 1; }

// blame starts a report. Blocks that run side by side are first undone and run
// again in order, so that the same fault is always the one reported.
COLD Report &blame(Cause cause, u64 address = 0, u64 size = 0, Kind kind = Read) {
  if (!w.thread) die("loading the kernels", "a variable's initialiser ran code, which CUDA does not allow");
  inTurn();
  if (sample.waited || launch.request.sampling == OnStaleIndices) inOrder();  // the sample may be to blame
  report.cause = cause, report.block = w.block, report.thread = w.id;
  report.address = address, report.size = size, report.kind = kind;
  return report;
}

// stop sends the report, placed at pc and, if that is where the thread is now, at its callers.
[[noreturn]] COLD void stop(u64 pc, bool here = true) {
  static u32 depth;
  if (inModule(pc)) report.pcs[depth++] = offsetOf(pc);
  auto frame = [](_Unwind_Context *context, void *) {
    u64 at = _Unwind_GetIP(context);
    if (inModule(at)) report.pcs[depth++] = offsetOf(at);
    return depth < 16 ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  if (here) _Unwind_Backtrace(frame, nullptr);
  send(Faulted, &report, sizeof report);
  _exit(0);
}

[[noreturn]] COLD void fail(Cause cause, u64 pc, u64 address = 0, u64 size = 0, Kind kind = Read) {
  blame(cause, address, size, kind);
  stop(pc);
}

static void onSignal(int number, siginfo_t *info, void *context) {
  if (report.cause) {  // the stack was too damaged to walk
    send(Faulted, &report, sizeof report);
    _exit(0);
  }
  u64 address = (u64)info->si_addr;
  Cause cause = number == SIGFPE ? DividedByZero : number == SIGILL || number == SIGTRAP ? Trapped : Crashed;
  if (number == SIGSEGV && onStack(address)) cause = StackOverflow;
  if (number == SIGSEGV && info->si_code == SI_KERNEL) address = ~0ul;
  fail(cause, interruptedAt(context) + 1, address);
}

static void catchSignals() {
  stack_t stack = {reserve<char>(256 << 10), 0, 256 << 10};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
  for (int number : numbers) sigaction(number, &action, nullptr);
}

HOOK void __gpunb_trap() { fail(Trapped, CALLER); }

HOOK void __ubsan_handle_missing_return() { fail(NoReturn, CALLER); }

[[noreturn]] COLD void failAssertion(const char *condition, u64 pc) {
  snprintf(blame(AssertFailed).text, sizeof report.text, "%s", condition);
  stop(pc);
}

HOOK void __gpunb_assert(const char *condition) { failAssertion(condition, CALLER); }

HOOK void __gpunb_panic(const char *message, u64 value, u64 number, u32 kind) {
  snprintf(blame(Panicked, value, number, (Kind)kind).text, sizeof report.text, "%s", message);
  stop(CALLER);
}

HOOK void __stack_chk_fail() {
  blame(StackSmashed);
  stop(CALLER, false);
}
