// What CUDA C++ has without any #include. This file is read for completion and help, and never
// compiled. A comment describes each declaration below it, as far as the next blank line.

// The thread's position in its block. Each of x, y and z counts from 0.
const uint3 threadIdx;

// The block's position in the grid. A thread's place in a 1-D grid is blockIdx.x * blockDim.x + threadIdx.x.
const uint3 blockIdx;

// How many threads a block has along x, y and z.
const dim3 blockDim;

// How many blocks the grid has along x, y and z.
const dim3 gridDim;

// The number of threads in a warp, which is 32. It is not a constant expression.
const int warpSize;

// The size of a block or a grid. A dimension that is not given is 1.
struct dim3 { unsigned x, y, z; };

// Marks a kernel: a function that the host launches, and that returns void.
#define __global__

// Marks a function that device code calls, or a variable in global memory.
#define __device__

// Marks a function for the CPU. Together with __device__, it is compiled for both.
#define __host__

// Marks a variable in shared memory: each block has one copy, with no first value.
// An extern __shared__ array gets its size from the launch.
#define __shared__

// Marks a variable that the host fills and kernels only read. It is quickest when a whole warp reads one address.
#define __constant__

// Marks a variable that both the host and the device can use.
#define __managed__

// Promises that no other pointer reaches the same memory, which lets the compiler reuse and reorder loads.
#define __restrict__

// Makes the compiler inline a function, or keeps it from doing so.
#define __forceinline__
#define __noinline__

// Promises the most threads in a block, and may ask that so many blocks fit on a multiprocessor.
// The compiler limits the kernel's registers to suit.
#define __launch_bounds__(threads, blocks)

// Aligns a type or a variable to a number of bytes.
#define __align__(bytes)

// The compute capability that device code is compiled for, such as 900. Host code lacks it.
#define __CUDA_ARCH__

// Waits until all of the block's threads have come here. Each then sees what the others have written.
// Under a condition, all of the block must go the same way.
void __syncthreads();

// A __syncthreads that also returns how many of the block's threads gave a predicate other than 0.
int __syncthreads_count(int predicate);

// A __syncthreads that also returns whether all (and) or any (or) of the block's predicates hold.
int __syncthreads_and(int predicate);
int __syncthreads_or(int predicate);

// Waits for the lanes of the warp that the mask names, and orders their memory accesses.
void __syncwarp(unsigned mask = 0xffffffff);

// Other threads see this thread's earlier writes before its later ones: those of the device, of the
// block (_block), or of the host too (_system). It waits for no other thread.
void __threadfence();
void __threadfence_block();
void __threadfence_system();

// Returns the value that another lane of the warp gives. Every lane in the mask must call it.
T __shfl_sync(unsigned mask, T value, int lane, int width = warpSize);

// Returns the value of the lane that is delta higher (down) or lower (up), or the caller's own if there is none.
// Every lane in the mask must call it.
T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize);
T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize);

// Returns the value of the lane whose number is the caller's XOR laneMask. Every lane in the mask must call it.
T __shfl_xor_sync(unsigned mask, T value, int laneMask, int width = warpSize);

// Returns a bit for each lane in the mask whose predicate is not 0.
unsigned __ballot_sync(unsigned mask, int predicate);

// Returns whether the predicate holds in all, or in any, of the lanes in the mask.
int __all_sync(unsigned mask, int predicate);
int __any_sync(unsigned mask, int predicate);

// Returns a bit for each lane of the warp that is running this instruction now.
unsigned __activemask();

// Returns a bit for each lane in the mask that gives the same value as the caller.
unsigned __match_any_sync(unsigned mask, T value);

// Returns the mask if all its lanes give one value, and otherwise 0. It sets *same likewise.
unsigned __match_all_sync(unsigned mask, T value, int *same);

// Combines the 32-bit integers of the lanes in the mask, and gives each the result. It needs compute capability 8.0.
T __reduce_add_sync(unsigned mask, T value);
T __reduce_min_sync(unsigned mask, T value);
T __reduce_max_sync(unsigned mask, T value);
unsigned __reduce_and_sync(unsigned mask, unsigned value);
unsigned __reduce_or_sync(unsigned mask, unsigned value);
unsigned __reduce_xor_sync(unsigned mask, unsigned value);

// Adds to *address in one indivisible step, and returns the old value.
// T is int, unsigned, unsigned long long, float, double or __half.
T atomicAdd(T *address, T value);

// Subtracts from *address in one indivisible step, and returns the old value. T is int or unsigned.
T atomicSub(T *address, T value);

// Stores a value in one indivisible step, and returns the old one. T is int, unsigned, unsigned long long or float.
T atomicExch(T *address, T value);

// Keeps the lesser or the greater of *address and value in one indivisible step, and returns the old value.
// T is an integer of 32 or 64 bits.
T atomicMin(T *address, T value);
T atomicMax(T *address, T value);

// Applies a bitwise operation to *address in one indivisible step, and returns the old value.
// T is int, unsigned or unsigned long long.
T atomicAnd(T *address, T value);
T atomicOr(T *address, T value);
T atomicXor(T *address, T value);

// Counts up or down in one indivisible step, wrapping round between 0 and limit, and returns the old value.
unsigned atomicInc(unsigned *address, unsigned limit);
unsigned atomicDec(unsigned *address, unsigned limit);

// Stores value if *address equals expected, in one indivisible step. It returns the old value either way.
// T is int, unsigned, unsigned long long or unsigned short.
T atomicCAS(T *address, T expected, T value);

// Loads through the read-only cache. Nothing may write to the address while the kernel runs.
T __ldg(const T *address);

// Counts the bits that are set.
int __popc(unsigned x);
int __popcll(unsigned long long x);

// Counts the zeros above the highest bit that is set.
int __clz(int x);
int __clzll(long long x);

// Returns the place of the lowest bit that is set, counting from 1, or 0 if none is.
int __ffs(int x);
int __ffsll(long long x);

// Reverses the order of the bits.
unsigned __brev(unsigned x);
unsigned long long __brevll(unsigned long long x);

// Picks four of the eight bytes of x and y. Each of the selector's lowest four hex digits names one.
unsigned __byte_perm(unsigned x, unsigned y, unsigned selector);

// Returns the upper half of the full product.
int __mulhi(int x, int y);
unsigned __umulhi(unsigned x, unsigned y);
unsigned long long __umul64hi(unsigned long long x, unsigned long long y);

// Multiplies the lowest 24 bits of each factor.
int __mul24(int x, int y);
unsigned __umul24(unsigned x, unsigned y);

// Returns the same bits as another type.
int __float_as_int(float x);
unsigned __float_as_uint(float x);
float __int_as_float(int x);
float __uint_as_float(unsigned x);
long long __double_as_longlong(double x);
double __longlong_as_double(long long x);

// Converts to an integer, rounding to the nearest (rn), towards zero (rz), up (ru) or down (rd).
int __float2int_rn(float x);
int __float2int_rz(float x);
int __float2int_ru(float x);
int __float2int_rd(float x);

// A quicker and less exact form of the function without the underscores. --use_fast_math chooses these everywhere.
float __sinf(float x);
float __cosf(float x);
float __tanf(float x);
void __sincosf(float x, float *sine, float *cosine);
float __expf(float x);
float __exp10f(float x);
float __logf(float x);
float __log2f(float x);
float __log10f(float x);
float __powf(float x, float y);

// A quicker and less exact x / y.
float __fdividef(float x, float y);

// Limits x to the range from 0 to 1.
float __saturatef(float x);

// One operation, rounded to the nearest, which the compiler never fuses with another.
float __fadd_rn(float x, float y);
float __fsub_rn(float x, float y);
float __fmul_rn(float x, float y);
float __fdiv_rn(float x, float y);
float __fmaf_rn(float x, float y, float z);

// Returns the lesser or the greater of two numbers.
T min(T x, T y);
T max(T x, T y);

// Returns the lesser or the greater of two numbers. If one is NaN, it returns the other.
float fminf(float x, float y); double fmin(double x, double y);
float fmaxf(float x, float y); double fmax(double x, double y);

// Returns the absolute value.
int abs(int x); long long llabs(long long x); float fabsf(float x); double fabs(double x);

// Returns the square root.
float sqrtf(float x); double sqrt(double x);

// Returns 1 over the square root.
float rsqrtf(float x); double rsqrt(double x);

// Returns the cube root.
float cbrtf(float x); double cbrt(double x);

// Returns the square root of x*x + y*y, with no overflow on the way.
float hypotf(float x, float y); double hypot(double x, double y);

// Returns x*y + z, rounded once.
float fmaf(float x, float y, float z); double fma(double x, double y, double z);

// Returns e, 2 or 10 to the power of x.
float expf(float x); double exp(double x);
float exp2f(float x); double exp2(double x);
float exp10f(float x); double exp10(double x);

// Returns exp(x) - 1, or log(1 + x), and stays exact near 0.
float expm1f(float x); double expm1(double x);
float log1pf(float x); double log1p(double x);

// Returns the logarithm to base e, 2 or 10.
float logf(float x); double log(double x);
float log2f(float x); double log2(double x);
float log10f(float x); double log10(double x);

// Returns x to the power of y.
float powf(float x, float y); double pow(double x, double y);

// Returns the sine, the cosine or the tangent of an angle in radians.
float sinf(float x); double sin(double x);
float cosf(float x); double cos(double x);
float tanf(float x); double tan(double x);

// Stores both the sine and the cosine of an angle in radians.
void sincosf(float x, float *sine, float *cosine); void sincos(double x, double *sine, double *cosine);

// Returns the sine or the cosine of pi times x.
float sinpif(float x); double sinpi(double x);
float cospif(float x); double cospi(double x);

// Returns the angle, in radians, that has this sine, cosine or tangent.
float asinf(float x); double asin(double x);
float acosf(float x); double acos(double x);
float atanf(float x); double atan(double x);

// Returns the angle of the point (x, y), from -pi to pi.
float atan2f(float y, float x); double atan2(double y, double x);

// Returns the hyperbolic sine, cosine or tangent.
float sinhf(float x); double sinh(double x);
float coshf(float x); double cosh(double x);
float tanhf(float x); double tanh(double x);

// Returns the error function, or 1 less it (erfc).
float erff(float x); double erf(double x);
float erfcf(float x); double erfc(double x);

// Returns the gamma function, or the logarithm of its absolute value (lgamma).
float tgammaf(float x); double tgamma(double x);
float lgammaf(float x); double lgamma(double x);

// Rounds down (floor), up (ceil) or towards zero (trunc).
float floorf(float x); double floor(double x);
float ceilf(float x); double ceil(double x);
float truncf(float x); double trunc(double x);

// Rounds to the nearest whole number. A half goes away from zero (round) or to the even one (rint).
float roundf(float x); double round(double x);
float rintf(float x); double rint(double x);

// Returns the remainder of x / y, with the sign of x.
float fmodf(float x, float y); double fmod(double x, double y);

// Returns x with the sign of y.
float copysignf(float x, float y); double copysign(double x, double y);

// Returns x times 2 to the power of n.
float ldexpf(float x, int n); double ldexp(double x, int n);

// Reports whether x is NaN, infinite, or neither.
bool isnan(T x);
bool isinf(T x);
bool isfinite(T x);

// Prints as C's printf does. A kernel's text appears at the host's next wait.
int printf(const char *format, ...);

// Stops the kernel with an error if the condition is false.
void assert(bool condition);

// Stops the kernel with an error.
void __trap();

// Returns the multiprocessor's count of clock cycles.
long long clock64();
long clock();

// Puts the thread to sleep for about so many nanoseconds.
void __nanosleep(unsigned ns);

// Copies or fills bytes. In a kernel, the calling thread does it all by itself.
void *memcpy(void *to, const void *from, size_t bytes);
void *memset(void *to, int byte, size_t bytes);

// Takes memory from the heap, or gives it back. Device code has a small heap of its own.
void *malloc(size_t bytes);
void free(void *p);

// An integer for sizes, for differences of pointers, or for an address.
typedef unsigned long size_t, uintptr_t; typedef long ptrdiff_t;

// An integer of exactly so many bits.
typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long int64_t;
typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned uint32_t; typedef unsigned long uint64_t;

// A short name for an unsigned type.
typedef unsigned uint; typedef unsigned short ushort; typedef unsigned long ulong;

// The greatest or the least value of a type. FLT_MIN and DBL_MIN are the least normal ones above 0.
#define INT_MAX
#define INT_MIN
#define UINT_MAX
#define FLT_MAX
#define FLT_MIN
#define DBL_MAX
#define DBL_MIN

// The gap between 1 and the next number of the type.
#define FLT_EPSILON
#define DBL_EPSILON

// Infinity, and not a number, as floats.
#define INFINITY
#define NAN

// Pi, as a double: in arithmetic on floats, write (float)M_PI.
#define M_PI

// The null pointer.
#define NULL
