// Package signature learns what a CUDA C++ source declares: Scan finds the names
// of its kernels and device variables, and a Probe has the compiler itself report
// their types. It works alike under NVRTC and g++.
package signature

// Kind is the class of a C++ type.
type Kind uint8

// The kinds. Their numbers also stand in probe.h.
const (
	Opaque  Kind = iota // a union or class whose members are unknown, or an incomplete type of size 0
	Void                // only as a pointer's Elem
	Bool                //
	Int                 // signed, an enumeration included
	Uint                //
	Char                // plain char, whose sign depends on the platform
	Float               // float and double; __half is Opaque
	Pointer             //
	Array               //
	Struct              //
)

// Type is a C++ type with its layout.
type Type struct {
	Name        string // as C++ spells it, such as "float const*"
	Kind        Kind
	Size, Align int
	Const       bool
	Elem        *Type   // of a Pointer or an Array; nil for a pointer to a class, unless it is a parameter itself
	Fields      []Field // of a Struct, in order
}

// Field is a member of a struct.
type Field struct {
	Offset int
	Type   Type
}

// Offsets returns where each parameter lies in a launch's argument block, and the block's size.
func Offsets(params []Type) (offsets []int, size int) {
	offsets = make([]int, len(params))
	for i, p := range params {
		offsets[i] = roundUp(size, p.Align)
		size = offsets[i] + p.Size
	}
	return offsets, size
}

func roundUp(n, align int) int {
	align = max(align, 1)
	return (n + align - 1) / align * align
}
