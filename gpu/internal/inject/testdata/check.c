// Compiles only if ../library/declarations.h agrees with NVIDIA's headers.
#include <cuda.h>
#include <cupti.h>

#define GPUNB_THEIR_STRUCTS
#include "declarations.h"

#define VALUE(name, value) _Static_assert((size_t)(name) == (value), #name);
#define PROTOTYPE(name, args, ...) _Static_assert(__builtin_types_compatible_p(__typeof__(name), unsigned(__VA_ARGS__)), #name);
MORE_CONSTANTS(VALUE)
MORE_DRIVER(PROTOTYPE)
MORE_CUPTI(PROTOTYPE)

#define SAME(field) \
  _Static_assert(offsetof(theirs, field) == offsetof(ours, field) && sizeof(((theirs *)0)->field) == sizeof(((ours *)0)->field), #field);
#define FIELD(type, name, offset) SAME(name)
#define STRUCT(name, type, fields) void check_##name(void) { typedef their_##name ours; typedef type theirs; fields }
STRUCTS(STRUCT, FIELD)

#define GIVEN(function, fields) struct given_##function { fields };
#define ARGUMENT(type, ours, theirs) SAME(theirs)
#define FUNCTION(function, fields) void check_##function(void) { typedef struct given_##function ours; typedef function##_params theirs; fields }
#undef cuMemcpy
ARGUMENTS(GIVEN, THEIR_ARGUMENT)
ARGUMENTS(FUNCTION, ARGUMENT)

#include <nvtx3/nvToolsExt.h>
NVTX_CONSTANTS(VALUE)
NVTX_STRUCTS(STRUCT, FIELD)
