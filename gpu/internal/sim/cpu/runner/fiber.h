// Switching between stacks. A switch saves only what a call must preserve.
#pragma once

#include "worker.h"

extern "C" void gpunb_switch(void **save, void *to);
// gpunb_start saves as gpunb_switch does, then calls run on an empty stack.
extern "C" void gpunb_start(void **save, void *stack, void (*run)());

#if defined(__x86_64__)
#define SAVE "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15; mov %rsp, (%rdi); mov %rsi, %rsp\n"
asm(".text\n"
    "gpunb_switch:\n" SAVE
    "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n"
    "gpunb_start:\n"
    ".cfi_startproc\n.cfi_undefined rip\n" SAVE
    "call *%rdx; ud2\n"
    ".cfi_endproc\n");
static u64 interruptedAt(void *context) { return ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP]; }
#elif defined(__aarch64__)
#define PAIRS(op) \
  op " x19, x20, [sp]\n" op " x21, x22, [sp, 16]\n" op " x23, x24, [sp, 32]\n" op " x25, x26, [sp, 48]\n" \
  op " x27, x28, [sp, 64]\n" op " x29, x30, [sp, 80]\n" op " d8, d9, [sp, 96]\n" op " d10, d11, [sp, 112]\n" \
  op " d12, d13, [sp, 128]\n" op " d14, d15, [sp, 144]\n"
#define SAVE "sub sp, sp, 160\n" PAIRS("stp") "mov x9, sp\nstr x9, [x0]\nmov sp, x1\n"
asm(".text\n.balign 4\n"
    "gpunb_switch:\n" SAVE PAIRS("ldp") "add sp, sp, 160\nret\n"
    "gpunb_start:\n"
    ".cfi_startproc\n.cfi_undefined x30\n" SAVE
    "blr x2\nbrk 0\n"
    ".cfi_endproc\n");
static u64 interruptedAt(void *context) { return ((ucontext_t *)context)->uc_mcontext.pc; }
#else
#error "the simulator runs on x86-64 and arm64 only"
#endif

// stackTop returns the top of the stack that holds an address. The tops are staggered,
// since equal offsets would all compete for one set of the processor's cache.
INLINE char *stackTop(char *within) {
  u64 n = (within - w.stacks) / StackSize;
  return w.stacks + (n + 1) * StackSize - 4096 - n * 320 % 4096;
}

// takeStack returns the top of a free stack.
INLINE char *takeStack() {
  if (w.stacksFree > 0) return w.freeStacks[--w.stacksFree];
  char *bottom = w.stacks + w.stacksMade++ * StackSize;
  u64 page = getpagesize();
  mprotect((void *)(((u64)bottom + page - 1) & -page), PageGuard, PROT_NONE);
  return stackTop(bottom);
}

INLINE bool onStack(u64 address) { return address - (u64)w.stacks < MaxThreads * StackSize; }
