// Structs, classes and pointers to pointers as arguments, and code that runs on both sides.
#include "show.h"

struct Matrix {
  char tag;
  int rows, columns;
  int *cells;
  __host__ __device__ int size() const { return rows * columns; }
  __device__ int &at(int r, int c) { return cells[r * columns + c]; }
};
struct Table { short values[100]; };
struct Node { int value; Node *next; };
struct Affine {
  int a, b;
  __device__ int operator()(int x) const { return a * x + b; }
};
enum class Sign : char { minus = -1, plus = 1 };

__host__ __device__ int side() {
#ifdef __CUDA_ARCH__
  return __CUDA_ARCH__;
#else
  return 0;
#endif
}

__global__ void number(Matrix m) { m.at(threadIdx.y, threadIdx.x) = m.tag + m.size() * threadIdx.y + threadIdx.x; }
__global__ void pick(int *x, Table t) { t.values[99 - threadIdx.x]++, x[threadIdx.x] = t.values[99 - threadIdx.x]; }
__global__ void rows(int **r) { r[blockIdx.x][threadIdx.x] = 10 * blockIdx.x + threadIdx.x; }
__global__ void walk(int *x, const Node *n) { for (*x = 0; n; n = n->next) *x = *x * 10 + n->value; }
template <class F> __global__ void apply(int *x, F f) { x[threadIdx.x] = f(x[threadIdx.x]); }
__global__ void mixed(int *x, bool b, double d, Sign s, float4 v, size_t n, const int *__restrict__ none) {
  x[0] = b, x[1] = d * (int)s, x[2] = v.w, x[3] = n >> 32, x[4] = !none, x[5] = side();
}

int main() {
  int *x, **pointers;
  cudaMalloc(&x, 24);
  number<<<1, dim3(3, 2)>>>(Matrix{100, 2, 3, x}), list("matrix", x, 6);
  Table t;
  for (int i = 0; i < 100; i++) t.values[i] = i;
  pick<<<1, 6>>>(x, t), list("table", x, 6), VALUE(t.values[99]);
  int *halves[] = {x + 3, x};
  cudaMalloc(&pointers, sizeof halves), cudaMemcpy(pointers, halves, sizeof halves, cudaMemcpyHostToDevice);
  rows<<<2, 3>>>(pointers), list("rows", x, 6);
  apply<<<1, 6>>>(x, Affine{2, 1}), list("functor", x, 6);
  Node *head = nullptr;
  for (int i = 1; i <= 3; i++) {
    Node n = {i, head};
    cudaMalloc(&head, sizeof n), cudaMemcpy(head, &n, sizeof n, cudaMemcpyHostToDevice);
  }
  walk<<<1, 1>>>(x, head), list("linked", x, 1);
  mixed<<<1, 1>>>(x, 5, 8, Sign::minus, make_float4(1, 2, 3, 4), 6ull << 32, NULL), list("mixed", x, 6);
  VALUE(side());
  SHOW(cudaDeviceSynchronize());
}
