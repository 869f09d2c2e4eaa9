#pragma once

template <class T> __device__ T doubled(T x) { return x + x; }
template <class T> __global__ void twice(T *x) { x[threadIdx.x] = doubled(x[threadIdx.x]); }
