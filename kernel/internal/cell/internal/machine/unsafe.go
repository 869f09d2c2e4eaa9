package machine

import "unsafe"

// UnsafeAdd is unsafe.Add.
func UnsafeAdd(dst, p, n Reg) Step {
	return func(f *Frame) { *at[unsafe.Pointer](f, dst) = unsafe.Add(*at[unsafe.Pointer](f, p), *at[int](f, n)) }
}

// UnsafeSlice is unsafe.Slice.
func UnsafeSlice(dst, p, n Reg) Step {
	return func(f *Frame) {
		data := *at[unsafe.Pointer](f, p)
		length := len(unsafe.Slice((*struct{})(data), *at[int](f, n)))
		*at[sliceHeader](f, dst) = sliceHeader{data, length, length}
	}
}

// UnsafeString is unsafe.String.
func UnsafeString(dst, p, n Reg) Step {
	return func(f *Frame) { *at[string](f, dst) = unsafe.String(*at[*byte](f, p), *at[int](f, n)) }
}
