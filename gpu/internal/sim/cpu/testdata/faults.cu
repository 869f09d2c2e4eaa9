// Each kernel runs as 2 blocks of 64 threads, with x and y of 100 ints, a freed buffer, and 256 bytes of dynamic
// shared memory. A comment on the line that must be blamed gives the block, the thread and parts of the message.
#include <cooperative_groups.h>
#define KERNEL(name) __global__ void name(int *x, int *y, int *freed)
#define T threadIdx.x
#define I (int)(blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(writeOnePast) { if (I <= 100) x[I] = 1; }  //! 1 36 out of bounds: wrote 4 bytes at offset 400 | index 100 of 100
KERNEL(readOneBefore) { x[0] = y[I - 1]; }        //! 0 0 read 4 bytes at offset -4, before the start of y
KERNEL(oneBytePast) { ((char *)x)[400] = 1; }     //! 0 0 wrote 1 byte at offset 400
KERNEL(farPast) { y[100000000] = 1; }             //! 0 0 offset 400000000, past the end of y
KERNEL(wrapped) { x[0] = y[T - 1]; }              //! 0 0 past the end of y | which is -1 as an unsigned int
KERNEL(readThenWrite) { x[I] += 1; }              //! 1 36 read 4 bytes
KERNEL(atomicPast) { atomicAdd(x + 100, 1); }     //! 0 0 atomically updated 4 bytes at offset 400
KERNEL(copyPast) { memcpy(x, y + 1, 400); }       //! 0 0 out of bounds: read
KERNEL(afterFree) { x[0] = freed[3]; }            //! 0 0 use after free: read 4 bytes at offset 12 of freed (old)
KERNEL(null) { *(int *)(long)x[0] = 1; }          //! 0 0 null pointer
KERNEL(wild) { *(int *)0x123456789a00 = 1; }      //! 0 0 in no device memory
KERNEL(misaligned) { *(int *)((char *)x + 2) = 1; }  //! 0 0 misaligned address: a value that must lie at a multiple of 4 bytes is at offset 2 of x
KERNEL(misalignedVector) { *(int4 *)(x + 2) = make_int4(1, 2, 3, 4); }  //! 0 0 misaligned address

__device__ int3 flip(int3 v) { return {v.z, v.y, v.x}; }
KERNEL(structByValue) { ((int3 *)y)[0] = flip(((int3 *)x)[T]); }  //! 0 33 out of bounds: read

template <class V> __device__ __noinline__ void store(V *p, int i) {
  p[i] = 1;  //! inHelper 1 36 out of bounds
}
KERNEL(inHelper) { store(x, I); }

__device__ int table[8];
__constant__ int fixed[8];
KERNEL(variablePast) { table[T] = 1; }             //! 0 8 past the end of the __device__ variable table
KERNEL(constantPast) { x[0] = fixed[T]; }          //! 0 8 past the end of the __constant__ variable fixed
KERNEL(constantWritten) { fixed[0] = 1; }          //! 0 0 kernels can only read

KERNEL(sharedPast) { __shared__ int a[63], b[63]; a[T % 63] = 1; b[T] = 1; }  //! 0 63 past the end of shared array b | index 63 of 63
KERNEL(sharedBefore) { __shared__ int a[64]; x[0] = a[(int)T - 1]; }          //! 0 0 offset -4, before the start of shared array a
KERNEL(sharedWrapped) { __shared__ int a[64]; x[0] = a[T - 1]; }              //! 0 0 shared array a
KERNEL(sharedRows) { __shared__ char a[4][15]; a[T / 15][T % 15] = 1; }       //! 0 60 wrote 1 byte at offset 60
KERNEL(dynamicPast) { extern __shared__ int d[]; d[T + 1] = 1; }              //! 0 63 the dynamic shared memory, which has 256 bytes

KERNEL(readAfterWrite) {
  __shared__ int s[64];
  s[T] = T;
  if (T > 0) x[T] = s[T - 1];  //! 0 1 race on shared memory: read offset 0 of shared array s, which thread (0,0,0) wrote at In[3]:44
}
KERNEL(writeAfterRead) {
  __shared__ int s[64];
  s[T] = 5;
  __syncthreads();
  if (T < 32) x[T] = s[63 - T];
  else s[T] = 5;  //! 0 32 race on shared memory | __syncthreads() between
}
KERNEL(sumOfZeros) {
  __shared__ int s[64];
  s[T] = 0;
  __syncthreads();
  for (int d = 32; d; d /= 2)
    if (T < d) s[T] += s[T + d];  //! 0 1 race on shared memory
}
KERNEL(twoWriters) { __shared__ int s; s = T; }  //! 0 1 wrote offset 0 of shared array s, which thread (0,0,0) wrote
KERNEL(lostUpdates) { __shared__ int s; if (!T) s = 0; __syncthreads(); s++; }  //! 0 1 race on shared memory
KERNEL(atomicsBeforeZeroing) { __shared__ int s[64]; s[T] = 0; atomicAdd(&s[63 - T], 1); }  //! 0 32 race on shared memory
KERNEL(readBeforeAtomics) { __shared__ int s; if (!T) s = 0; __syncthreads(); atomicAdd(&s, 1); x[T] = s; }  //! 0 1 race on shared memory
KERNEL(warpBarrierOnly) { __shared__ int s[64]; s[T] = T; __syncwarp(); x[T] = s[T ^ 32]; }  //! 0 32 race on shared memory
KERNEL(fenceOnly) { __shared__ int s[64]; s[T] = T; __threadfence_block(); x[T] = s[T ^ 32]; }  //! 0 32 race on shared memory
KERNEL(bytesRace) { extern __shared__ char c[]; c[T] = T; x[T] = c[T ^ 1]; }  //! 0 1 race on shared memory | dynamic

KERNEL(halfBarrier) { if (T < 16) __syncthreads(); }  //! 0 0 divergent barrier | thread (16,0,0) went past it
KERNEL(halfBarrierThenReturn) { if (T >= 32) { __syncthreads(); } return; }  //! 0 32 divergent barrier
KERNEL(twoBarriers) { if (T % 2) __syncthreads(); else __syncthreads(); }  //! 0 0 thread (1,0,0) waits at another
KERNEL(unevenLoop) { for (int i = 0; i < T / 32 + blockIdx.x; i++) cooperative_groups::this_thread_block().sync(); }  //! 0 32 divergent barrier
KERNEL(missingLanes) { if (T < 16) x[T] = __shfl_down_sync(~0u, T, 1); __syncthreads(); }  //! 0 0 divergent warp | thread (16,0,0)

KERNEL(asserts) { assert(I != 70); }           //! 1 6 assertion failed: I != 70
KERNEL(traps) { if (I == 3) __trap(); }        //! 0 3 trapped
KERNEL(doubleFree) { void *p = malloc(1); free(p); free(p); }  //! 0 0 already free
KERNEL(localAtomic) { int v; atomicAdd(&v, 1); }  //! 0 0 local variable
KERNEL(badString) { printf("%s", (char *)(x + 100)); }  //! 0 0 out of bounds
KERNEL(waitsForLaterBlock) { if (I == 64) atomicExch(x, 1); if (I == 0) while (!*(volatile int *)x) {} }  //! 0 0 never comes
__device__ int deep(int n) { int pad[64]; pad[n & 63] = n; return deep(n + 1) + pad[n & 31]; }  //! recursion 0 0 stack overflow
KERNEL(recursion) { x[0] = deep(0); }
KERNEL(localPast) { int a[4]; for (int i = 0; i < 12 + x[0]; i++) a[i] = i; y[0] = a[T % 4]; }  //! 0 0 local array
KERNEL(byZero) { x[1] = 7 / x[0]; }  //! 0 0 division by zero
__device__ int sign(int v) { if (v) return 1; }  //! noReturn 0 0 should return a value
KERNEL(noReturn) { x[1] = sign(x[0]); }
KERNEL(scanInStep) { __shared__ int s[64]; s[T] = 1; __syncwarp(); if (T % 32) s[T] += s[T - 1]; }  //! 0 2 race on shared memory | __syncwarp()
