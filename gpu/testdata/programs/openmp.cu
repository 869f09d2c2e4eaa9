// options: -Xcompiler -fopenmp
#include <omp.h>
#include "show.h"

__global__ void fill(int *x, int owner) { x[threadIdx.x] = 10 * owner + threadIdx.x; }

int main() {
  int *x, failures = 0;
  cudaMalloc(&x, 12 * sizeof(int));
#pragma omp parallel num_threads(4) reduction(+ : failures)
  {
    int t = omp_get_thread_num();
    cudaStream_t s;
    cudaSetDevice(0), cudaStreamCreate(&s);
    fill<<<1, 3, 0, s>>>(x + 3 * t, t);
    failures += cudaStreamSynchronize(s) != cudaSuccess;
#pragma omp barrier
#pragma omp single
    list("x", x, 12);
    cudaStreamDestroy(s);
  }
  VALUE(failures);
}
