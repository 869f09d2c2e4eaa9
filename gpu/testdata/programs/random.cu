// cuRAND's device functions give the same sequences everywhere. Normal numbers agree within rounding.
#include <curand_kernel.h>
#include "show.h"

template <class State> __global__ void seed(State *states, unsigned long long seed) {
  curand_init(seed, blockIdx.x * blockDim.x + threadIdx.x, 0, states + blockIdx.x * blockDim.x + threadIdx.x);
}

template <class State> __global__ void darts(State *states, int *hits) {
  State *s = states + blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = 0; i < 100; i++) {
    float x = curand_uniform(s), y = curand_uniform(s);
    if (x + y < 1) atomicAdd(hits, 1);
  }
}

template <class State> __global__ void draw(unsigned long long seed, unsigned long long sequence, unsigned long long offset) {
  State s;
  curand_init(seed, sequence, offset, &s);
  for (int i = 0; i < 5; i++) printf("%u ", curand(&s));
  printf("%.9g ", curand_uniform(&s));
  printf("%.17g\n", curand_uniform_double(&s));
  for (int i = 0; i < 3; i++) printf("%.3f ", curand_normal(&s));
  for (int i = 0; i < 3; i++) printf("%.3f ", curand_log_normal(&s, 0.5f, 0.25f));
  for (int i = 0; i < 3; i++) printf("%.10f ", curand_normal_double(&s));
  printf("%.10f\n", curand_log_normal_double(&s, 0.5, 0.25));
  skipahead(1234567, &s), skipahead_sequence(89, &s);
  float2 pair = curand_normal2(&s);
  double2 wide = curand_normal2_double(&s);
  printf("%.3f %.3f %.10f %.10f %u\n", pair.x, pair.y, wide.x, wide.y, curand(&s));
}

__global__ void fours(int offset) {
  curandStatePhilox4_32_10_t s;
  curand_init(7, 8, offset, &s);
  uint4 bits = curand4(&s);
  float4 uniform = curand_uniform4(&s), normal = curand_normal4(&s);
  double2 wide = curand_uniform2_double(&s);
  printf("%u %u %u %u %.9g %.9g %.3f %.3f %.17g %.17g\n", bits.x, bits.y, bits.z, bits.w, uniform.x, uniform.w, normal.x, normal.w, wide.x, wide.y);
}

template <class State> void tryOut() {
  State *states;
  int *hits;
  VALUE(sizeof(State));
  cudaMalloc(&states, 512 * sizeof(State)), cudaMalloc(&hits, 4), cudaMemset(hits, 0, 4);
  seed<<<4, 128>>>(states, 1234);
  darts<<<4, 128>>>(states, hits);
  list("hits", hits, 1);
  draw<State><<<1, 1>>>(0, 0, 0);
  draw<State><<<1, 1>>>(42, 1, 3);
  draw<State><<<1, 1>>>(0xfedcba9876543210, 0xf123456789abcdef, 0xeeddccbbaa998877);
  SHOW(cudaDeviceSynchronize());
}

int main() {
  tryOut<curandState>();
  tryOut<curandStatePhilox4_32_10_t>();
  for (int offset = 0; offset < 4; offset++) fours<<<1, 1>>>(offset);
  SHOW(cudaDeviceSynchronize());
}
