__global__ void scale(float *x, int n, float by) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= by;
}

extern "C" __global__ void add(float *sum, const float *__restrict__ a, const float *b, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}

enum Colour : unsigned char { red, green };
__global__ void scalars(double *out, bool b, char c, short s, unsigned u, long long l, size_t z, float f, double d, Colour e) {
  double all[] = {(double)b, (double)c, (double)s, (double)u, (double)l, (double)z, f, d, (double)e};
  for (int i = 0; i < 9; i++) out[i] = all[i];
}

__global__ void isNull(int *out, const void *p) { *out = p == nullptr; }

__global__ void places(int *out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;
  out[(z * gridDim.y * blockDim.y + y) * gridDim.x * blockDim.x + x] = 10000 * z + 100 * y + x;
}

__global__ void reverse(int *x, int n) {
  extern __shared__ int tile[];
  for (int i = threadIdx.x; i < n; i += blockDim.x) tile[i] = x[i];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) x[i] = tile[n - 1 - i];
}

__global__ void __launch_bounds__(64) narrow() {}

struct Particle { float x[3]; char tag; double mass; };
__global__ void push(Particle *ps, Particle by) {
  Particle &p = ps[threadIdx.x];
  for (int i = 0; i < 3; i++) p.x[i] += by.x[i];
  p.tag += by.tag;
  p.mass *= by.mass;
}

struct Matrix { int rows, cols; float *data; };
struct Handle { float *data; };
__global__ void corner(Matrix m, Handle out) { *out.data = m.data[m.rows * m.cols - 1]; }

__global__ void swizzle(float4 *x) { float4 v = x[threadIdx.x]; x[threadIdx.x] = make_float4(v.w, v.z, v.y, v.x); }

__constant__ float weights[2][2];
__device__ int calls = 5;
template <class T> __global__ void weigh(T *x) {
  x[threadIdx.x] *= weights[threadIdx.x / 2][threadIdx.x % 2];
  atomicAdd(&calls, 1);
}
template __global__ void weigh<float>(float *);
