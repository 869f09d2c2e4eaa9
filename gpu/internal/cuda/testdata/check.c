// Compiles only if api.h agrees with NVIDIA's headers.
#include <cuda.h>
#include <cupti.h>
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_sass_metrics.h>
#include <cupti_target.h>
#include <nvrtc.h>

#define GPUNB_THEIR_STRUCTS
typedef CUDA_MEMCPY2D gpu_copy2d;
typedef CUpti_Activity gpu_record;
#include "api.h"

// Their headers may map a name to a later version of the function. We load the name as written.
#undef cuEventElapsedTime
#if CUDA_VERSION >= 13000
CUresult cuEventElapsedTime(float *, CUevent, CUevent);
CUresult cuStreamGetCaptureInfo_v2(CUstream, CUstreamCaptureStatus *, cuuint64_t *, CUgraph *, const CUgraphNode **, size_t *);
#endif

#define VALUE(name, value) _Static_assert((name) == (value), #name);
#define PROTOTYPE(name, args, ...) \
  _Static_assert(__builtin_types_compatible_p(__typeof__(name), unsigned(__VA_ARGS__)), #name);
GPU_CONSTANTS(VALUE)
GPU_DRIVER(PROTOTYPE)
GPU_NVRTC(PROTOTYPE)
GPU_CUPTI(PROTOTYPE)

#if __has_include(<nvml.h>)
#include <nvml.h>
GPU_NVML_CONSTANTS(VALUE)
GPU_NVML(PROTOTYPE)
#endif

#if __has_include(<cublas_v2.h>)
#include <cublas_v2.h>
GPU_CUBLAS_CONSTANTS(VALUE)
GPU_CUBLAS(PROTOTYPE)
#endif

#define FIELD(type, field, offset, size) \
  _Static_assert(offsetof(type, field) == (offset) && sizeof(((type *)0)->field) == (size), #type "." #field);
#define SAME(theirs, ours) \
  FIELD(CUDA_MEMCPY2D, theirs, offsetof(struct gpu_rectangle, ours), sizeof(((struct gpu_rectangle *)0)->ours))
#define SIDE(s) \
  SAME(s##XInBytes, s.x) SAME(s##Y, s.y) SAME(s##MemoryType, s.memory) SAME(s##Host, s.host) \
  SAME(s##Device, s.device) SAME(s##Array, s.array) SAME(s##Pitch, s.pitch)
SIDE(src) SIDE(dst) SAME(WidthInBytes, width) SAME(Height, height)
_Static_assert(sizeof(CUDA_MEMCPY2D) == sizeof(struct gpu_rectangle), "CUDA_MEMCPY2D");

#define RECORD(type, family)                                                                    \
  FIELD(type, kind, 0, 4) FIELD(type, start, GPU_RECORD_START, 8) FIELD(type, end, GPU_RECORD_END, 8) \
  FIELD(type, correlationId, GPU_##family##_CORRELATION, 4) FIELD(type, graphNodeId, GPU_##family##_NODE, 8)
RECORD(CUpti_ActivityKernel9, KERNEL)
RECORD(CUpti_ActivityMemcpy5, TRANSFER)
RECORD(CUpti_ActivityMemset4, TRANSFER)
#if CUDA_VERSION >= 12080
RECORD(CUpti_ActivityMemcpy6, TRANSFER)
#endif
#if CUDA_VERSION >= 13000
RECORD(CUpti_ActivityKernel10, KERNEL)
#endif
FIELD(CUpti_CallbackData, callbackSite, GPU_CALLBACK_SITE, 4)
FIELD(CUpti_CallbackData, correlationId, GPU_CALLBACK_CORRELATION, 4)

// The profilers' structs grow at their ends, and later releases take the sizes of earlier ones.
#define MEMBER(type, field) \
  _Static_assert(offsetof(theirs, field) == offsetof(ours, field) && sizeof(((theirs *)0)->field) == sizeof(type), #field);
#define PART(name, type, fields) \
  void check_##name(void) { typedef name ours; typedef type theirs; fields _Static_assert(sizeof(ours) == sizeof(theirs), #type); }
#define PARAMS(name, type, fields, ...)                                                         \
  PROTOTYPE(name, , type *)                                                                     \
  void check_##name(void) {                                                                     \
    typedef name##_params ours;                                                                 \
    typedef type theirs;                                                                        \
    MEMBER(size_t, structSize) MEMBER(void *, pPriv) fields __VA_ARGS__                         \
    _Static_assert(offsetof(ours, end) == type##_STRUCT_SIZE ||                                 \
                   CUPTI_API_VERSION >= 130000 && offsetof(ours, end) < type##_STRUCT_SIZE, #type); \
  }
GPU_PROFILER_PARTS(PART, MEMBER)
GPU_PROFILER(PARAMS, MEMBER)
