package machine

import (
	"reflect"
	"unsafe"
)

// directCall calls a compiled function of one signature.
type directCall func(f *Frame, fn unsafe.Pointer, args, results []Reg)

// The layouts that the signatures below are made of.
type (
	ref   = *byte
	list  = []byte
	shape = struct { // gpu.Shape
		F0, F1 [3]int
		F2     int
	}
)

// directCalls has the signatures that are called without package reflect, which
// takes longer than a kernel launch may: those of the calls that issue GPU work,
// and of the commonest in loops.
var directCalls = map[reflect.Type]directCall{}

func init() {
	do4[ref, ref, shape, list]() // Launch
	do3[ref, any, any]()         // CopyAsync
	do3[ref, any, byte]()        // Memset
	do2[any, any]()              // Copy
	do2[ref, ref]()              // Wait, Replay
	do1[ref]()                   // Sync, Lock
	do1[int64]()                 // Work
	do0()

	get3[ref, int, int, ref]() // Slice
	get2[int, int, shape]()    // Grid, Cover
	get2[shape, int, shape]()  // Shared
	get2[ref, ref, int64]()    // Since
	get2[ref, int, int]()
	get2[float64, float64, float64]()
	get1[ref, ref]() // Record
	get1[ref, bool]()
	get1[ref, int]()
	get1[ref, float64]()
	get1[int, int]()
	get1[int, string]()
	get1[float64, float64]()
	get0[ref]()
	get0[int64]()
	get0[float32]()
	get0[float64]()
}

func funcAs[F any](fn unsafe.Pointer) F { return *(*F)(unsafe.Pointer(&fn)) }

func setResult[R any](f *Frame, results []Reg, v R) {
	if results[0] != None {
		*at[R](f, results[0]) = v
	}
}

func do0() {
	directCalls[reflect.TypeFor[func()]()] = func(_ *Frame, fn unsafe.Pointer, _, _ []Reg) { funcAs[func()](fn)() }
}

func do1[A any]() {
	directCalls[reflect.TypeFor[func(A)]()] = func(f *Frame, fn unsafe.Pointer, in, _ []Reg) {
		funcAs[func(A)](fn)(*at[A](f, in[0]))
	}
}

func do2[A, B any]() {
	directCalls[reflect.TypeFor[func(A, B)]()] = func(f *Frame, fn unsafe.Pointer, in, _ []Reg) {
		funcAs[func(A, B)](fn)(*at[A](f, in[0]), *at[B](f, in[1]))
	}
}

func do3[A, B, C any]() {
	directCalls[reflect.TypeFor[func(A, B, C)]()] = func(f *Frame, fn unsafe.Pointer, in, _ []Reg) {
		funcAs[func(A, B, C)](fn)(*at[A](f, in[0]), *at[B](f, in[1]), *at[C](f, in[2]))
	}
}

func do4[A, B, C, D any]() {
	directCalls[reflect.TypeFor[func(A, B, C, D)]()] = func(f *Frame, fn unsafe.Pointer, in, _ []Reg) {
		funcAs[func(A, B, C, D)](fn)(*at[A](f, in[0]), *at[B](f, in[1]), *at[C](f, in[2]), *at[D](f, in[3]))
	}
}

func get0[R any]() {
	directCalls[reflect.TypeFor[func() R]()] = func(f *Frame, fn unsafe.Pointer, _, out []Reg) {
		setResult(f, out, funcAs[func() R](fn)())
	}
}

func get1[A, R any]() {
	directCalls[reflect.TypeFor[func(A) R]()] = func(f *Frame, fn unsafe.Pointer, in, out []Reg) {
		setResult(f, out, funcAs[func(A) R](fn)(*at[A](f, in[0])))
	}
}

func get2[A, B, R any]() {
	directCalls[reflect.TypeFor[func(A, B) R]()] = func(f *Frame, fn unsafe.Pointer, in, out []Reg) {
		setResult(f, out, funcAs[func(A, B) R](fn)(*at[A](f, in[0]), *at[B](f, in[1])))
	}
}

func get3[A, B, C, R any]() {
	directCalls[reflect.TypeFor[func(A, B, C) R]()] = func(f *Frame, fn unsafe.Pointer, in, out []Reg) {
		setResult(f, out, funcAs[func(A, B, C) R](fn)(*at[A](f, in[0]), *at[B](f, in[1]), *at[C](f, in[2])))
	}
}
