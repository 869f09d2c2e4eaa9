// The last error outlasts calls that succeed, is replaced by a later failure, and is cleared only by cudaGetLastError.
#include "show.h"

__global__ void nothing() {}

int main() {
  void *p;
  VALUE(cudaPeekAtLastError()), VALUE(cudaGetLastError());
  VALUE(cudaSetDevice(9));
  VALUE(cudaPeekAtLastError()), VALUE(cudaPeekAtLastError());
  VALUE(cudaMalloc(&p, 16)), VALUE(cudaDeviceSynchronize());
  nothing<<<1, 1>>>();
  VALUE(cudaPeekAtLastError());
  VALUE(cudaGetLastError()), VALUE(cudaGetLastError());

  VALUE(cudaSetDevice(9)), VALUE(cudaMalloc(&p, 1ull << 50));
  VALUE(cudaGetLastError()), VALUE(cudaGetLastError());

  puts("a refused launch is not reported by a wait");
  nothing<<<1, 4096>>>();
  VALUE(cudaDeviceSynchronize()), VALUE(cudaStreamSynchronize(0));
  VALUE(cudaGetLastError()), VALUE(cudaGetLastError());

  puts("nor do the functions that name an error clear it");
  cudaSetDevice(9);
  puts(cudaGetErrorName(cudaPeekAtLastError()));
  puts(cudaGetErrorString(cudaPeekAtLastError()));
  VALUE(cudaGetLastError());
}
