#include <assert.h>

struct Vec {
  float x, y, z;
  __host__ __device__ Vec() {}
  __host__ __device__ Vec(float x, float y, float z) : x{x}, y(y), z{z} {}
  __device__ Vec operator-(const Vec &o) const { return Vec(x - o.x, y - o.y, z - o.z); }
  __device__ Vec &operator+=(Vec o) { x += o.x, y += o.y, z += o.z; return *this; }
  __device__ float operator()(const Vec &o) const { return x * o.x + y * o.y + z * o.z; }
  __device__ bool operator<(const Vec &o) const { return x < o.x; }
  friend __device__ Vec operator*(float k, Vec v) { return {k * v.x, k * v.y, k * v.z}; }
};

// run physics::nbody 2 32 f192 F192 64
namespace physics {
constexpr float softening = 0.1f;
__global__ void nbody(const float *positions, float *forces, int n) {
  __shared__ Vec tile[32];
  const Vec *p = (const Vec *)positions;
  Vec mine = p[blockIdx.x * 32 + threadIdx.x], sum(0, 0, 0);
  for (int first = 0; first < n; first += 32) {
    tile[threadIdx.x] = p[first + threadIdx.x];
    __syncthreads();
    for (const Vec &other : tile) {
      Vec r = other - mine;
      float inverse = rsqrtf(r(r) + softening);
      sum += inverse * inverse * inverse * r;
    }
    __syncthreads();
  }
  ((Vec *)forces)[blockIdx.x * 32 + threadIdx.x] = sum;
}
}  // namespace physics

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__host__ __device__ constexpr int factorial(int n) {
  int f = 1;
  for (int i = 2; i <= n; i++) f *= i;
  return f;
}

// run recursion 1 12 I12
__global__ void recursion(int *out) {
  int table[factorial(3)] = {};
  table[threadIdx.x % 6] = factorial(threadIdx.x);
  assert(table[threadIdx.x % 6] > 0 && "a factorial is positive");
  out[threadIdx.x] = fibonacci(threadIdx.x) + table[2];
}

typedef int (*Operation)(int, int);
__device__ int plus(int a, int b) { return a + b; }
__device__ __noinline__ int times(int a, int b) { return a * b; }
__device__ Operation operations[] = {plus, times};
namespace {
__device__ int offsets[3] = {10, 20, 30};
}
static __device__ int *middle = offsets + 1;
__device__ const int primes[] = {2, 3, 5, 7};
static __constant__ struct Settings { int scale, shift; } settings = {3, 4};

// run pointers 1 16 I16
__global__ void pointers(int *out) {
  static const int squares[] = {0, 1, 4, 9};
  int t = threadIdx.x;
  out[t] = operations[t & 1](middle[t % 3 - 1], primes[t % 4]) * settings.scale + settings.shift + squares[t / 4];
}

struct Shape {
  __device__ virtual int area() const = 0;
  __device__ virtual ~Shape() {}
};
struct Square : public Shape {
  int side;
  __device__ explicit Square(int side) : side(side) {}
  __device__ int area() const override { return side * side; }
};

// run heap 2 16 I32
__global__ void heap(int *out) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, *scratch = (int *)malloc((t + 1) * sizeof(int));
  memset(scratch, 1, (t + 1) * sizeof(int));
  Shape *shape = new Square(t);
  out[t] = shape->area() + scratch[t];
  delete shape;
  free(scratch);
}

enum class Mode { Keep, Double, Negate };
template <typename T, typename F, typename = decltype(T() + 1)> __device__ auto apply(T v, F f) -> decltype(f(v)) { return f(v); }
template <int... N> __device__ int total() { return (N + ...); }

// run control 1 40 i40%1000
__global__ void control(int *x) {
  int &v = x[threadIdx.x], rounds = 0;
  union { float f; unsigned u; } pun = {1.0f};
  struct Pair { int a, b; __device__ int sum() { return a + b; } };
  auto [low, high] = Pair{v & 15, v >> 4};
  switch (Mode(v % 3)) {
    case Mode::Keep: break;
    case Mode::Double: { v *= 2; }
    default: v = v > 500 ? -v : v;
  }
again:
  if (v % 2 == 0 && v != 0)
    if (rounds++ < 5) { v /= 2; goto again; }
    else v = 1;
  do v += Pair{low, high}.sum(); while (--rounds > 0);
  for (;;) if (++rounds > 2) break;
  if constexpr (sizeof(long) == 8) v = apply(v, [=](int a) mutable { return a + rounds++; });
  v += total<1, 2, 3>() + (pun.u >> 23) + R"(a "{" b)"[2] + '}' + 1'000;
}

// run registers 2 64 U128
__global__ void registers(unsigned *out) {
  unsigned lane, below;
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(below));
  asm volatile("" ::: "memory");
  long long start = clock64();
  while (clock64() - start < 100000) {}
  out[blockIdx.x * 64 + threadIdx.x] = lane + below + (clock64() - start >= 100000);
}
