// options: --extended-lambda
#include "show.h"

template <class F> __global__ void forEach(int n, F f) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) f(i);
}
template <class F> void parallel(int n, F f) { forEach<<<2, 2>>>(n, f); }

int main() {
  int *x, by = 3;
  cudaMalloc(&x, 24);
  forEach<<<1, 6>>>(6, [=] __device__(int i) { x[i] = by * i; });
  list("first", x, 6);
  auto square = [] __host__ __device__(int v) { return v * v; };
  parallel(6, [=] __device__(int i) { x[i] = square(x[i]) + threadIdx.x; });
  list("second", x, 6);
  VALUE(square(9));
  auto launch = [&](int n) { parallel(n, [x] __device__(int i) { x[i] = -1; }); };
  launch(2);
  list("third", x, 6);
}
