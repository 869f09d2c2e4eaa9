// Package share lets a notebook's CUDA cell use what earlier ones define, and tells an editor what names there are.
//
// Nothing is linked. A cell borrows the text of the definitions that it needs, and is then one
// source like any other. One that needs nothing stays just as it is.
//
// # An example
//
//	In[1], with -DBY=2:  __device__ float cut(float x) { return x / BY; }
//	                     __device__ float twice(float x) { return cut(cut(x)); }
//	                     __device__ float unused() { return 0; }
//	In[2]:               __device__ float cut(float x) { return x - 1; }
//	                     __global__ void k(float *x) { *x = cut(twice(*x)); }
//
// A cell is read as a list of items (unit.go). A name in an item means the cell's own
// definition, or else CUDA's, or else that of the latest cell that has one (lookup.go). So k needs
// twice, which needs the cut and the BY of its own cell (borrow.go). Those go in front of In[2]
// (write.go). Macros last only for the piece that needs them, and a name that would clash gets another:
//
//	#ifndef BY                    so that a -D of the whole source wins
//	#define BY 2
//	#endif
//	#line 2 "In[1]"
//	__device__ float cut_earlier(float x) { return x / BY; }
//	__device__ float twice(float x) { return cut_earlier(cut_earlier(x)); }
//	#undef BY                     unless it came from such a -D
//	#line 2 "In[2]"
//	…
//
// No preprocessor and no compiler is asked, so `gpunb export` arrives at the same text.
package share
