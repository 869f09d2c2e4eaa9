// Rows and planes with a pitch, and pitches that are too small.
#include "show.h"

__global__ void number(cudaPitchedPtr p, int height) {
  int *row = (int *)((char *)p.ptr + (blockIdx.x * height + threadIdx.y) * p.pitch);
  row[threadIdx.x] = 100 * blockIdx.x + 10 * threadIdx.y + threadIdx.x;
}

void print(const int *x, int n) {
  for (int i = 0; i < n; i++) printf("%d%c", x[i], i + 1 < n ? ' ' : '\n');
}

int main() {
  int host[3][5], back[3][5] = {}, *dev, *flat;
  size_t pitch;
  for (int i = 0; i < 15; i++) host[i / 5][i % 5] = i;
  for (size_t width : {1, 512, 513, 4000}) cudaMallocPitch(&dev, &pitch, width, 2), VALUE(pitch), cudaFree(dev);
  SHOW(cudaMallocPitch(&dev, &pitch, 20, 3));
  SHOW(cudaMemcpy2D(dev, pitch, host, 20, 20, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemset2D(dev + 1, pitch, 0, 8, 2));
  SHOW(cudaMemset2DAsync(dev + 4, pitch, 255, 4, 1));
  SHOW(cudaMemcpy2D(back, 20, dev, pitch, 20, 3, cudaMemcpyDefault)), print(back[0], 15);
  cudaMalloc(&flat, 12);
  SHOW(cudaMemcpy2DAsync(flat, 4, dev + 3, pitch, 4, 3, cudaMemcpyDeviceToDevice)), list("column", flat, 3);
  SHOW(cudaMemcpy2D(back, 8, host, 20, 8, 3, cudaMemcpyHostToHost)), print(back[0], 6);

  SHOW(cudaMemcpy2D(dev, 16, host, 20, 20, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(dev, pitch, host, 16, 20, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(dev, 0, host, 0, 20, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(dev, pitch, host, 4, 4, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(dev, pitch, host, 20, 0, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(dev, pitch, host, 20, 20, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemset2D(dev, 16, 0, 20, 3));
  SHOW(cudaMemset2D(dev, pitch, 0, 20, 4));

  cudaPitchedPtr cube;
  int part[2][2][3] = {};
  SHOW(cudaMalloc3D(&cube, make_cudaExtent(16, 3, 4))), VALUE(cube.pitch), VALUE(cube.xsize), VALUE(cube.ysize);
  number<<<4, dim3(4, 3)>>>(cube, 3);
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = cube, copy.srcPos = make_cudaPos(4, 1, 2);
  copy.dstPtr = make_cudaPitchedPtr(part, 12, 3, 2);
  copy.extent = make_cudaExtent(12, 2, 2), copy.kind = cudaMemcpyDeviceToHost;
  SHOW(cudaMemcpy3D(&copy)), print(part[0][0], 12);
  SHOW(cudaMemset3D(cube, 0, make_cudaExtent(8, 3, 3)));
  SHOW(cudaMemcpy3DAsync(&copy)), cudaDeviceSynchronize(), print(part[0][0], 12);
  copy.srcPos.z = 3;
  SHOW(cudaMemcpy3D(&copy));
  copy.srcPos.z = 0, copy.extent.width = 16;
  SHOW(cudaMemcpy3D(&copy));
  SHOW(cudaFree(cube.ptr));
}
