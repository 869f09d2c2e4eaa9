#include <gpunb/go.h>

namespace cell {
using namespace go::types;
struct Dim { int64 X; int64 Y; int64 Z; };
struct Thread { cell::Dim Index; cell::Dim Block; cell::Dim BlockDim; cell::Dim GridDim; cell::Dim Global; };


#line 7 "In[2]"
GO_FUNC void fill_uint8(Thread t, Slice<uint8> x, uint8 v) { x[t.Global.X] = v; }

#line 7 "In[2]"
namespace kernel { __global__ void fill_uint8(uint8 *x, uint8 v, int64 x_len) { cell::fill_uint8(go::thread<Thread>(), {x, x_len, x_len}, v); } }
}
