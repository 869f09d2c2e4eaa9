package gpu

import (
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/hook"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/suspect"
)

// Number is any integer or floating-point type.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Fill sets every element of xs to v. Like the other functions on host data it is
// compiled and parallel, where an interpreted loop takes about 100 ns an element.
func Fill[T any](xs []T, v T) {
	defer hostWork("Fill", access(xs, true))()
	inParallel(len(xs), func(lo, hi int) {
		part := xs[lo:hi]
		part[0] = v
		for n := 1; n < len(part); {
			n += copy(part[n:], part[:min(n, 2048)])
		}
	})
}

// Iota sets each element of xs to its index.
func Iota[T Number | Half | BFloat16](xs []T) {
	defer hostWork("Iota", access(xs, true))()
	loops := loopsFor(reflect.TypeFor[T]())
	inParallel(len(xs), func(lo, hi int) { loops.count(partOf(xs[lo:hi]), lo) })
}

var lastSeed atomic.Uint64

// Random fills xs with uniform random values: from 0 up to 1 for floats, and over
// the type's whole range for integers. A seed gives the same values on every
// machine. Calls without one use 1, 2, 3 and so on, so a whole run repeats too.
func Random[T Number | Half | BFloat16](xs []T, seed ...uint64) {
	if len(seed) > 1 {
		panic(invalid("Random", "it takes one seed, not %d", len(seed)))
	}
	if len(seed) == 0 {
		seed = []uint64{lastSeed.Add(1)}
	}
	hook.Notify().Seeded(seed[0])
	defer hostWork("Random", access(xs, true))()
	key, loops := mix(seed[0]), loopsFor(reflect.TypeFor[T]())
	inParallel(len(xs), func(lo, hi int) { loops.random(partOf(xs[lo:hi]), key+uint64(lo)*gamma) })
}

// MaxDiff returns the largest absolute difference between elements of a and b,
// which must be of one length. A NaN on one side only differs by +Inf, so that no
// tolerance hides it. Package check refuses the result wherever it would refuse a or b.
func MaxDiff[T Number | Half | BFloat16](a, b []T) float64 {
	if len(a) != len(b) {
		panic(invalid("MaxDiff", "the slices have %d and %d elements; they must have the same length", len(a), len(b)))
	}
	defer hostWork("MaxDiff", access(a, false), access(b, false))()
	var mu sync.Mutex
	var all float64
	loops := loopsFor(reflect.TypeFor[T]())
	inParallel(len(a), func(lo, hi int) {
		worst := loops.maxDiff(partOf(a[lo:hi]), partOf(b[lo:hi]))
		mu.Lock()
		defer mu.Unlock()
		all = max(all, worst)
	})
	suspect.Compared(a, b)
	return all
}

// inParallel calls f on parts of the range from 0 to n, none of them empty.
func inParallel(n int, f func(lo, hi int)) {
	const minPart = 1 << 16
	parts := min(runtime.GOMAXPROCS(0), (n+minPart-1)/minPart)
	var wg sync.WaitGroup
	for p := 1; p < parts; p++ {
		wg.Go(func() { f(n*p/parts, n*(p+1)/parts) })
	}
	if parts > 0 {
		f(0, n/parts)
	}
	wg.Wait()
}

func access[T any](xs []T, write bool) record.Access {
	var zero T
	return record.Access{
		Buffer: record.Host, Offset: uint64(uintptr(unsafe.Pointer(unsafe.SliceData(xs)))),
		Bytes: uint64(len(xs)) * uint64(unsafe.Sizeof(zero)), Write: write,
	}
}

// hostWork starts a piece of host work for a running trace, and returns the function that ends it.
func hostWork(name string, memory ...record.Access) (done func()) {
	if memory[0].Write {
		suspect.Overwritten(uintptr(memory[0].Offset), int(memory[0].Bytes))
	}
	d := Opened()
	if d == nil || d.recorder.Load() == nil {
		return func() {}
	}
	start := d.drv.Now()
	kept := slices.Clone(memory)
	return func() { d.noteWork(name, start, kept) }
}
