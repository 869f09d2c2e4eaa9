#include <gpunb/go.h>

namespace cell {
using namespace go::types;
struct Dim { int64 X; int64 Y; int64 Z; };
struct Thread { cell::Dim Index; cell::Dim Block; cell::Dim BlockDim; cell::Dim GridDim; cell::Dim Global; };
struct pair { int32 a; int32 b; };


#line 2 "In[1]"
GO_FUNC int32 double_(int32 v) { return int32(2 * wrap(v)); }

#line 2 "In[2]"
GO_FUNC void twice(Thread t, Slice<pair> ps) {
  { int64 i = t.Global.X;
#if GO_HOIST
#line 3 "In[2]"
    if (go::Trip trip = go::trip<true, int64>(i, int64(wrap(ps.len) + 1), 1, t.BlockDim.X); trip.sure & go::within<int64>(trip, i, int64(wrap(i) + 1), ps.len)) for (; trip.turns > 0; trip.turns--, i = int64(wrap(i) + t.BlockDim.X)) {
      ps.data[i].b = double_(ps.data[i].a);
    } else
#pragma unroll 1
#endif
#line 3 "In[2]"
    for (; i < int64(wrap(ps.len) + 1); i = int64(wrap(i) + t.BlockDim.X)) {
      ps[i].b = double_(ps[i].a);
    } }
}

#line 2 "In[2]"
namespace kernel { __global__ void twice(pair *ps, int64 ps_len) { cell::twice(go::thread<Thread>(), {ps, ps_len, ps_len}); } }
}
