// Package simt is what a kernel that is written in Go knows of the GPU: its thread's place,
// barriers, shared memory, atomics, warp operations and random numbers.
//
// In a %%kernel cell, a function with no results whose first parameter is a [Thread] becomes a kernel:
//
//	func scale(t simt.Thread, x []float32, by float32) {
//		if i := t.Global.X; i < len(x) {
//			x[i] *= by
//		}
//	}
//
// Atomics, [Rand] and [Rsqrt] also work on the host, so that one function can serve a kernel
// and its reference. What needs other threads panics there.
package simt

import "math"

// WarpSize is how many threads make a warp.
const WarpSize = 32

// Dim is a place or a size in three dimensions.
type Dim struct{ X, Y, Z int }

// Thread is one thread's place in a launch.
type Thread struct {
	Index    Dim // within its block, as CUDA's threadIdx
	Block    Dim // of its block within the grid, as blockIdx
	BlockDim Dim // threads in a block
	GridDim  Dim // blocks in the grid
	Global   Dim // within the grid: Block*BlockDim + Index
}

func (t Thread) rank() int { return (t.Index.Z*t.BlockDim.Y+t.Index.Y)*t.BlockDim.X + t.Index.X }

// Lane returns the thread's number within its warp.
func (t Thread) Lane() int { return t.rank() % WarpSize }

// Warp returns the number of the thread's warp within its block.
func (t Thread) Warp() int { return t.rank() / WarpSize }

// Sync is the block's barrier, as __syncthreads. It returns once all the block's threads have
// reached it, and what they wrote before is then visible to each other.
func (Thread) Sync() { panic(onlyInKernel("Thread.Sync")) }

// SyncWarp is Sync for the thread's warp.
func (Thread) SyncWarp() { panic(onlyInKernel("Thread.SyncWarp")) }

// Shared returns a variable that a block's threads share, as in simt.Shared[[16][16]float32]().
// Each call in the source has its own, and gives the same one each time that it runs. It starts
// each block with whatever was there before, not with zeros.
func Shared[T any]() *T { panic(onlyInKernel("Shared")) }

// DynamicShared returns the shared memory that the launch asked for with Shape.Shared, as whole
// elements. Like [Shared] it starts with no values. A kernel may call it in one place only.
func DynamicShared[T any]() []T { panic(onlyInKernel("DynamicShared")) }

// Rsqrt returns 1/√x. A card has an instruction for it, which may be off in the last two bits.
func Rsqrt[T ~float32 | ~float64](x T) T { return T(1 / math.Sqrt(float64(x))) }

func onlyInKernel(name string) string {
	return "simt." + name + " works only on the device: call it from a kernel of a %%kernel cell, and launch that"
}
