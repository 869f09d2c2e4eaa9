#include "shape.h"
#ifndef MARGIN
#define MARGIN 1
#endif
__constant__ int scale;
__host__ __device__ int Shape::area() const { return side * side + MARGIN; }
template <class T> __global__ void twice(T *x) { *x *= 2 * scale; }
template __global__ void twice<int>(int *);
