// What the programs in this folder share.
#pragma once
#include <stdio.h>

// SHOW prints a call with its result. It takes the last error, and prints that too where it differs.
#define SHOW(...) show(#__VA_ARGS__, __VA_ARGS__)
// LAUNCH prints a launch with the error that it left.
#define LAUNCH(...) do { __VA_ARGS__; describe(#__VA_ARGS__, cudaGetLastError()); puts(""); } while (0)
// VALUE prints an integer expression.
#define VALUE(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

inline void describe(const char *what, cudaError_t e) {
  printf("%s: %d", what, (int)e);
  if (e != cudaSuccess) printf(" %s (%s)", cudaGetErrorName(e), cudaGetErrorString(e));
}

inline void show(const char *what, cudaError_t e) {
  cudaError_t last = cudaGetLastError();
  describe(what, e);
  if (last != e) printf(", last error %d", (int)last);
  puts("");
}

// list prints n ints from the device.
inline void list(const char *name, const int *dev, int n) {
  int host[64];
  cudaError_t e = cudaMemcpy(host, dev, n * sizeof(int), cudaMemcpyDeviceToHost);
  printf("%s:", name);
  for (int i = 0; i < n && e == cudaSuccess; i++) printf(" %d", host[i]);
  puts(e == cudaSuccess ? "" : cudaGetErrorName(e));
}

// wait_cycles is for kernels that must outlast the host's next few calls. A card counts LONG in a quarter of a second.
const long long LONG = 500000000;
__device__ inline void wait_cycles(long long cycles) {
  long long start = clock64();
  while (clock64() - start < cycles) {}
}
