package bridge

import "github.com/gpunb/gpunb/gpu/internal/counted"

// GoProgram is the kernels of a Go cell, translated. An exported notebook holds it as JSON, and its units as files.
type GoProgram struct {
	Version int
	Name    string // of the cell, such as "In[3]"
	Line    int
	Kernels []GoKernel
	Sources []GoSource
	Units   []string `json:"-"` // CUDA C. The first has all the kernels that are not generic
}

// GoVersion is the Version of a GoProgram, and of what its units ask of gpunb/go.h.
const GoVersion = 1

// GoSource has the Go functions that a program takes from one cell, on their own lines.
type GoSource = counted.File

// GoKernel is a kernel, or an instance of a generic one, which is named as in "sum[float32]".
type GoKernel struct {
	Name          string
	Params        []GoParam // less the thread. In C, the length of each slice follows them
	Symbol        string    `json:",omitempty"`
	Unit          int       `json:",omitempty"`
	DynamicShared bool      `json:",omitempty"` // it calls simt.DynamicShared
	// Instances is set if the kernel is generic. It has no Symbol then.
	Instances []GoKernel `json:",omitempty"`
}

// GoParam is a parameter of a GoKernel.
type GoParam struct {
	Text  string // such as "x []float32"
	Slice bool   `json:",omitempty"`
	// Like is how package reflect spells its type or, for a slice or a pointer, its element's.
	Like string
}
