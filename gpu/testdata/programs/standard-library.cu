// The whole C++ library beside device code, with its names in scope.
#include <bits/stdc++.h>
#include <cuda_fp16.h>
using namespace std;

__host__ __device__ float shape(float x) { return max(0.f, min(sqrt(abs(x)), 3.f)) + pow(x, 2) * isnan(x) + floor(exp(0.f)); }
__global__ void reshape(float *x, int n) {
  int i = min(blockIdx.x * blockDim.x + threadIdx.x, n);
  if (i < n) x[i] = __half2float(__float2half(shape(x[i])));
}

struct Free { void operator()(float *p) const { cudaFree(p); } };

unique_ptr<float, Free> allocate(size_t n) {
  float *p;
  if (cudaError_t e = cudaMalloc(&p, n * sizeof(float))) throw runtime_error(cudaGetErrorString(e));
  return unique_ptr<float, Free>(p);
}

int main() {
  vector<float> x(6);
  iota(x.begin(), x.end(), -1);
  transform(x.begin(), x.end(), x.begin(), [](float v) { return v * v; });
  auto dev = allocate(x.size());
  cudaMemcpy(dev.get(), x.data(), x.size() * sizeof(float), cudaMemcpyHostToDevice);
  reshape<<<2, 4>>>(dev.get(), x.size());
  cudaMemcpy(x.data(), dev.get(), x.size() * sizeof(float), cudaMemcpyDeviceToHost);
  map<float, int> counts;
  for (float v : x) counts[v]++;
  for (auto [v, n] : counts) cout << fixed << setprecision(1) << v << " x" << n << '\n';
  cout << shape(4) << ' ' << max(string("a"), string("b")) << ' ' << max(1, 2) << ' ' << min(2u, 1) << ' ' << rsqrtf(4) << ' '
       << __half2float(__float2half(2049)) << ' ' << norm(complex<double>(3, 4)) << endl;
  try {
    allocate(1ull << 40);
  } catch (const exception &e) {
    cout << "caught: " << e.what() << endl;
  }
}
