#pragma once

extern "C" void count_up(void *memory, int n);
int *upload(const int *host, int n);
void finish(int *dev, int n);
#ifdef __CUDACC__
__global__ void scale(int *x, int by);
#endif
