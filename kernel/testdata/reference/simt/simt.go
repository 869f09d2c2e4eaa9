// Package simt stands in for the device. A block's threads are coroutines, which take turns at each barrier.
package simt

import (
	"iter"
	"runtime"
	"slices"
	"unsafe"
)

const WarpSize = 32

type Number interface {
	Word | ~int8 | ~uint8 | ~int16 | ~uint16
}

type Dim struct{ X, Y, Z int }

type Thread struct{ Index, Block, BlockDim, GridDim, Global Dim }

// The state of the block that is running.
var (
	rank     int
	yields   []func(struct{}) bool
	arrivals map[int]int // at each warp's barrier, and at -1 the block's
	shared   map[uintptr]any
	offered  [1024]any
)

func place(i int, size [3]int) Dim {
	return Dim{i % size[0], i / size[0] % size[1], i / size[0] / size[1]}
}

func Launch(grid, block [3]int, kernel func(Thread)) {
	for b := range grid[0] * grid[1] * grid[2] {
		yields, arrivals, shared = make([]func(struct{}) bool, block[0]*block[1]*block[2]), map[int]int{}, map[uintptr]any{}
		threads := make([]func() (struct{}, bool), len(yields))
		for i := range threads {
			t := Thread{Index: place(i, block), Block: place(b, grid), BlockDim: Dim{block[0], block[1], block[2]}, GridDim: Dim{grid[0], grid[1], grid[2]}}
			t.Global = Dim{t.Block.X*block[0] + t.Index.X, t.Block.Y*block[1] + t.Index.Y, t.Block.Z*block[2] + t.Index.Z}
			threads[i], _ = iter.Pull(func(yield func(struct{}) bool) { yields[i] = yield; kernel(t) })
		}
		for running := true; running; {
			running = false
			for rank = range threads {
				_, more := threads[rank]()
				running = running || more
			}
		}
	}
}

func wait(barrier, size int) {
	all := (arrivals[barrier]/size + 1) * size
	for arrivals[barrier]++; arrivals[barrier] < all; {
		yields[rank](struct{}{})
	}
}

func (Thread) Lane() int { return rank % WarpSize }
func (Thread) Warp() int { return rank / WarpSize }
func (Thread) Sync()     { wait(-1, len(yields)) }
func (Thread) SyncWarp() { wait(rank/WarpSize, WarpSize) }

func Shared[T any]() *T {
	site, _, _, _ := runtime.Caller(1)
	if shared[site] == nil {
		shared[site] = new(T)
	}
	return shared[site].(*T)
}

func DynamicShared[T any]() []T {
	if shared[0] == nil {
		shared[0] = make([]T, 516/unsafe.Sizeof(*new(T)))
	}
	return shared[0].([]T)
}

// exchange returns each lane's v.
func exchange(v any) []any {
	offered[rank] = v
	Thread{}.SyncWarp()
	defer Thread{}.SyncWarp()
	return slices.Clone(offered[rank&^31:][:32])
}

func from[T any](v T, lane int) T {
	if all := exchange(v); lane >= 0 && lane < 32 {
		return all[lane].(T)
	}
	return v
}

func Shuffle[T Number](v T, lane int) T    { return from(v, lane&31) }
func ShuffleDown[T Number](v T, d int) T   { return from(v, rank&31+d&31) }
func ShuffleUp[T Number](v T, d int) T     { return from(v, rank&31-d&31) }
func ShuffleXor[T Number](v T, mask int) T { return from(v, (rank^mask)&31) }

func Ballot(vote bool) (votes uint32) {
	for lane, v := range exchange(vote) {
		if v.(bool) {
			votes |= 1 << lane
		}
	}
	return votes
}

func Any(vote bool) bool { return Ballot(vote) != 0 }
func All(vote bool) bool { return Ballot(!vote) == 0 }
