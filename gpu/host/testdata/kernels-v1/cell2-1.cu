#include <gpunb/go.h>

namespace cell {
using namespace go::types;
struct Dim { int64 X; int64 Y; int64 Z; };
struct Thread { cell::Dim Index; cell::Dim Block; cell::Dim BlockDim; cell::Dim GridDim; cell::Dim Global; };


#line 7 "In[2]"
GO_FUNC void fill_float32(Thread t, Slice<float32> x, float32 v) { x[t.Global.X] = v; }

#line 7 "In[2]"
namespace kernel { __global__ void fill_float32(float32 *x, float32 v, int64 x_len) { cell::fill_float32(go::thread<Thread>(), {x, x_len, x_len}, v); } }
}
