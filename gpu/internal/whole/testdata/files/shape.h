#pragma once
struct Shape {
  int side;
  __host__ __device__ int area() const;
};
extern __constant__ int scale;
template <class T> __global__ void twice(T *);
#ifdef OWN_COUNT
static __device__ int count;
#endif
