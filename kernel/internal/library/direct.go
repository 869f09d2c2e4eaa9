package library

import (
	"reflect"
	"strconv"
	"unsafe"

	"github.com/gpunb/gpunb/gpu"
)

type pointer = unsafe.Pointer

// DirectCall calls the function value fn without package reflect, which takes
// longer than a kernel launch may. The other parameters say where each argument
// is, and where the result goes; a nil out drops it.
type DirectCall = func(fn, out, a, b, c, d pointer)

// Direct returns the DirectCall for functions of the given type, or nil. Go passes
// arguments by their layouts alone, so any type that is stored alike finds it.
func Direct(signature reflect.Type) DirectCall { return directCalls[layoutOf(signature)] }

// directCalls has the signatures of the calls that issue GPU work, and of the commonest in loops.
var directCalls = byLayout(
	do4[*gpu.Stream, *gpu.Kernel, gpu.Shape, []any], // Launch
	do3[*gpu.Stream, any, any],                      // CopyAsync
	do3[*gpu.Stream, any, byte],                     // Memset
	do2[any, any],                                   // Copy
	do2[pointer, pointer],                           // Wait, Replay
	do1[pointer],                                    // Sync, Lock
	do1[int64],                                      // Work
	do0,

	get3[pointer, int, int, pointer], // Slice
	get2[int, int, gpu.Shape],        // Grid, Cover
	get2[gpu.Shape, int, gpu.Shape],  // Shared
	get2[pointer, pointer, int64],    // Since
	get2[pointer, int, int],
	get2[float64, float64, float64],
	get1[pointer, pointer], // Record
	get1[pointer, bool],
	get1[pointer, int],
	get1[pointer, float64],
	get1[int, int],
	get1[int, string],
	get1[float64, float64],
	get0[pointer],
	get0[int64],
	get0[float32],
	get0[float64],
)

func byLayout(entries ...func() (reflect.Type, DirectCall)) map[string]DirectCall {
	calls := map[string]DirectCall{}
	for _, entry := range entries {
		signature, call := entry()
		calls[layoutOf(signature)] = call
	}
	return calls
}

// layoutOf spells how a function's parameters and results are stored.
func layoutOf(signature reflect.Type) string {
	text := make([]byte, 0, 64)
	for i := range signature.NumIn() {
		text = appendLayout(text, signature.In(i))
	}
	for i := range signature.NumOut() {
		text = appendLayout(append(text, '='), signature.Out(i))
	}
	return string(text)
}

func appendLayout(text []byte, t reflect.Type) []byte {
	switch t.Kind() {
	case reflect.Pointer, reflect.UnsafePointer:
		text = append(text, '*')
	case reflect.Array:
		text = appendLayout(strconv.AppendInt(text, int64(t.Len()), 10), t.Elem())
	case reflect.Struct:
		text = append(text, '{')
		for i := range t.NumField() {
			text = appendLayout(text, t.Field(i).Type)
		}
		text = append(text, '}')
	default:
		text = append(text, t.Kind().String()...)
	}
	return append(text, ';')
}

func as[F any](fn pointer) F { return *(*F)(pointer(&fn)) }

func store[R any](out pointer, v R) {
	if out != nil {
		*(*R)(out) = v
	}
}

func do0() (reflect.Type, DirectCall) {
	return reflect.TypeFor[func()](), func(fn, _, _, _, _, _ pointer) { as[func()](fn)() }
}

func do1[A any]() (reflect.Type, DirectCall) {
	return reflect.TypeFor[func(A)](), func(fn, _, a, _, _, _ pointer) { as[func(A)](fn)(*(*A)(a)) }
}

func do2[A, B any]() (reflect.Type, DirectCall) {
	return reflect.TypeFor[func(A, B)](), func(fn, _, a, b, _, _ pointer) { as[func(A, B)](fn)(*(*A)(a), *(*B)(b)) }
}

func do3[A, B, C any]() (reflect.Type, DirectCall) {
	return reflect.TypeFor[func(A, B, C)](), func(fn, _, a, b, c, _ pointer) {
		as[func(A, B, C)](fn)(*(*A)(a), *(*B)(b), *(*C)(c))
	}
}

func do4[A, B, C, D any]() (reflect.Type, DirectCall) {
	return reflect.TypeFor[func(A, B, C, D)](), func(fn, _, a, b, c, d pointer) {
		as[func(A, B, C, D)](fn)(*(*A)(a), *(*B)(b), *(*C)(c), *(*D)(d))
	}
}

func get0[R any]() (reflect.Type, DirectCall) {
	return reflect.TypeFor[func() R](), func(fn, out, _, _, _, _ pointer) { store(out, as[func() R](fn)()) }
}

func get1[A, R any]() (reflect.Type, DirectCall) {
	return reflect.TypeFor[func(A) R](), func(fn, out, a, _, _, _ pointer) { store(out, as[func(A) R](fn)(*(*A)(a))) }
}

func get2[A, B, R any]() (reflect.Type, DirectCall) {
	return reflect.TypeFor[func(A, B) R](), func(fn, out, a, b, _, _ pointer) {
		store(out, as[func(A, B) R](fn)(*(*A)(a), *(*B)(b)))
	}
}

func get3[A, B, C, R any]() (reflect.Type, DirectCall) {
	return reflect.TypeFor[func(A, B, C) R](), func(fn, out, a, b, c, _ pointer) {
		store(out, as[func(A, B, C) R](fn)(*(*A)(a), *(*B)(b), *(*C)(c)))
	}
}
