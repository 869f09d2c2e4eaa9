package simt

import "sync"

// Integer is a type of integer that has atomics.
type Integer interface {
	~int | ~int32 | ~int64 | ~uint | ~uint32 | ~uint64
}

// Word is a type of number that has atomics.
type Word interface {
	Integer | ~float32 | ~float64
}

var hostAtomics sync.Mutex

// update is every atomic, on the host.
func update[T Word](p *T, next func(old T) T) T {
	hostAtomics.Lock()
	defer hostAtomics.Unlock()
	old := *p
	*p = next(old)
	return old
}

// AtomicAdd adds v to *p in one step. Like the other atomics, and unlike package sync/atomic, it
// returns the old value. In a kernel, p must point into a buffer or into shared memory.
func AtomicAdd[T Word](p *T, v T) T { return update(p, func(old T) T { return old + v }) }

// AtomicSub subtracts v from *p, and returns the old value.
func AtomicSub[T Word](p *T, v T) T { return update(p, func(old T) T { return old - v }) }

// AtomicMin sets *p to min(*p, v), and returns the old value.
func AtomicMin[T Word](p *T, v T) T { return update(p, func(old T) T { return min(old, v) }) }

// AtomicMax sets *p to max(*p, v), and returns the old value.
func AtomicMax[T Word](p *T, v T) T { return update(p, func(old T) T { return max(old, v) }) }

// AtomicAnd sets *p to *p & v, and returns the old value.
func AtomicAnd[T Integer](p *T, v T) T { return update(p, func(old T) T { return old & v }) }

// AtomicOr sets *p to *p | v, and returns the old value.
func AtomicOr[T Integer](p *T, v T) T { return update(p, func(old T) T { return old | v }) }

// AtomicXor sets *p to *p ^ v, and returns the old value.
func AtomicXor[T Integer](p *T, v T) T { return update(p, func(old T) T { return old ^ v }) }

// AtomicExch sets *p to v, and returns the old value.
func AtomicExch[T Word](p *T, v T) T { return update(p, func(T) T { return v }) }

// AtomicCAS sets *p to v if it equals expected, and returns the old value.
func AtomicCAS[T Integer](p *T, expected, v T) T {
	return update(p, func(old T) T {
		if old == expected {
			return v
		}
		return old
	})
}

// Fence makes the thread's earlier writes visible to all threads before its later ones, as __threadfence does.
func Fence() { update(new(0), func(int) int { return 0 }) }
