// args: 3 -x --name=sum
// stdin: 4 8 15 16 23 42
#include <stdio.h>
#include <stdlib.h>

__global__ void total(const int *x, int by, int *sum) { atomicAdd(sum, by * x[threadIdx.x]); }

int main(int argc, char **argv) {
  int values[32], n = 0, sum, *dev;
  for (int i = 1; i < argc; i++) printf("argument %d: %s\n", i, argv[i]);
  while (n < 32 && scanf("%d", values + n) == 1) n++;
  cudaMalloc(&dev, (n + 1) * sizeof(int));
  cudaMemcpy(dev, values, n * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemset(dev + n, 0, sizeof(int));
  total<<<1, n>>>(dev, atoi(argv[1]), dev + n);
  cudaMemcpy(&sum, dev + n, sizeof sum, cudaMemcpyDeviceToHost);
  printf("%d values make %d\n", n, sum);
  fprintf(stderr, "this is not standard output\n");
  return n;
}
