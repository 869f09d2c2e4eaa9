// Kernels that are templates, overloaded, in namespaces, static or extern "C".
#include "show.h"

template <class T> __global__ void scale(T *x, T by) { x[threadIdx.x] *= by; }
template <> __global__ void scale<unsigned>(unsigned *x, unsigned by) { x[threadIdx.x] <<= by; }
template <int N, class T = int> __global__ void total(T *x) {
  __shared__ T part[N];
  part[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  if (threadIdx.x == 0)
    for (int i = 1; i < N; i++) x[0] += part[i];
}
template <class... T> __global__ void each(int *x, T... values) { int i = 0; ((x[i++] = (int)values), ...); }
template <class T> struct Box { T value; };
template <class B> __global__ void unbox(int *x, B box) { x[0] = box.value.value; }
template <bool Up> __global__ void nudge(int *x) { if constexpr (Up) ++*x; else --*x; }

__global__ void set(int *x, int v) { x[threadIdx.x] = v; }
__global__ void set(int *x, float v) { x[threadIdx.x] = 100 * v; }
__global__ void offset(int *x, int by = 7, int = 0) { x[threadIdx.x] += by; }
static __global__ void negate(int *x) { x[threadIdx.x] *= -1; }
extern "C" __global__ void plain(int *x) { x[threadIdx.x] = threadIdx.x; }
namespace outer::inner { __global__ void set(int *x) { x[3] = 33; } }
namespace { __global__ void hidden(int *x) { x[2] = 22; } }
__global__ void later(int *);

template <class T> void viaTemplate(T *x) { scale<T><<<1, 4>>>(x, 2); }

int main() {
  int *x;
  cudaMalloc(&x, 16);
  set<<<1, 4>>>(x, 2), list("int", x, 4);
  set<<<1, 2>>>(x, 0.5f), list("float", x, 4);
  scale<<<1, 4>>>(x, 3), list("deduced", x, 4);
  scale<int><<<1, 4>>>(x, 2.9), list("converted", x, 4);
  scale<<<1, 4>>>((unsigned *)x, 1u), list("specialised", x, 4);
  total<4><<<1, 4>>>(x), list("total", x, 4);
  each<<<1, 1>>>(x, 'a', 2.5, 3ll, true), list("variadic", x, 4);
  unbox<Box<Box<short>>><<<1, 1>>>(x, {{12}}), list("nested", x, 4);
  nudge<(2 > 1)><<<1, 1>>>(x), nudge<false><<<1, 1>>>(x + 1), list("nudged", x, 4);
  offset<<<1, 4>>>(x), offset<<<1, 2>>>(x, 100), list("defaults", x, 4);
  plain<<<1, 4>>>(x), negate<<<1, 4>>>(x), list("plain", x, 4);
  outer::inner::set<<<1, 1>>>(x), hidden<<<1, 1>>>(x), ::later<<<1, 1>>>(x), list("namespaces", x, 4);
  viaTemplate(x), list("from a template", x, 4);
  SHOW(cudaDeviceSynchronize());
}

__global__ void later(int *x) { x[1] = 11; }
