// A logic circuit in layers of equal width. A signal is a word: 32 test cases at once.

struct Gate {
  unsigned a, b;   // outputs of the layer before, modulo the width
  unsigned table;  // bit 2a+b is the output for inputs a and b
};

__device__ unsigned evaluate(Gate g, const unsigned *signals, unsigned width) {
  unsigned a = signals[g.a < width ? g.a : g.a % width], b = signals[g.b < width ? g.b : g.b % width];
  return (g.table & 1 ? ~a & ~b : 0) | (g.table & 2 ? ~a & b : 0) | (g.table & 4 ? a & ~b : 0) | (g.table & 8 ? a & b : 0);
}

__global__ void circuit_layer(unsigned *out, const unsigned *in, const Gate *gates, unsigned width, size_t n) {
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = evaluate(gates[i % width], in + (i - i % width), width);
}

// A block takes one row of signals through every layer, with a barrier where the other form ends a launch.
__global__ void circuit_fused(unsigned *out, const unsigned *in, const Gate *gates, unsigned width, int layers) {
  extern __shared__ unsigned rows[];
  unsigned *before = rows, *after = rows + width;
  size_t row = (size_t)blockIdx.x * width;
  for (unsigned i = threadIdx.x; i < width; i += blockDim.x) before[i] = in[row + i];
  for (int layer = 0; layer < layers; layer++, gates += width) {
    __syncthreads();
    for (unsigned i = threadIdx.x; i < width; i += blockDim.x) after[i] = evaluate(gates[i], before, width);
    unsigned *done = after;
    after = before, before = done;
  }
  for (unsigned i = threadIdx.x; i < width; i += blockDim.x) out[row + i] = before[i];
}
