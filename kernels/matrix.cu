// Matrices in row-major order. Blocks are numbered along x alone, which has room for any size.

// A block of 32 by 8 threads moves a 32 by 32 tile through shared memory, so that
// both its reads and its writes are coalesced. The extra column avoids bank conflicts.
__global__ void transpose(float *dst, const float *src, int rows, int columns) {
  __shared__ float tile[32][33];
  size_t across = (columns + 31u) / 32, top = blockIdx.x / across * 32, left = blockIdx.x % across * 32;
  for (int y = threadIdx.y; y < 32; y += 8)
    if (top + y < rows && left + threadIdx.x < columns) tile[y][threadIdx.x] = src[(top + y) * columns + left + threadIdx.x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8)
    if (left + y < columns && top + threadIdx.x < rows) dst[(left + y) * rows + top + threadIdx.x] = tile[threadIdx.x][y];
}

// A block of 16 by 16 threads makes one tile of c, from tiles of a and b that it shares.
__global__ void matmul(float *c, const float *a, const float *b, int m, int k, int n) {
  __shared__ float a_tile[16][16], b_tile[16][16];
  int x = threadIdx.x, y = threadIdx.y;
  size_t across = (n + 15u) / 16, row = blockIdx.x / across * 16 + y, column = blockIdx.x % across * 16 + x;
  float v = 0;
  for (size_t at = 0; at < k; at += 16) {
    a_tile[y][x] = row < m && at + x < k ? a[row * k + at + x] : 0;
    b_tile[y][x] = at + y < k && column < n ? b[(at + y) * n + column] : 0;
    __syncthreads();
    for (int i = 0; i < 16; i++) v += a_tile[y][i] * b_tile[i][x];
    __syncthreads();
  }
  if (row < m && column < n) c[row * n + column] = v;
}
