// Kernels whose time tells one number of a profile.

// busy lasts a number of cycles in every block, and does nothing for zero.
__global__ void busy(long long cycles) {
  if (cycles == 0) return;
  long long start = clock64();
  while (clock64() - start < cycles) {}
}

// stream reads and writes each of n vectors once.
__global__ void stream(const float4 *in, float4 *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i];
}

// readOnly reads each of n vectors once. The data is never negative, so it writes nothing.
__global__ void readOnly(const float4 *in, float4 *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float4 v = in[i];
  if (v.x + v.y + v.z + v.w < 0) out[0] = v;
}
