package driver

import "github.com/gpunb/gpunb/gpu/internal/signature"

// Kernels compiles and launches device code.
type Kernels interface {
	// Compile builds the source and loads all its kernels, so that no launch has
	// to. Faults in the source are a *CompileError. Modules last until Close.
	Compile(src Source, c Cancel) (*Module, error)
	// AllowShared raises a kernel's limit on dynamic shared memory, which starts at
	// SharedPerBlock less its static use, up to SharedPerBlockOptIn less the same.
	AllowShared(f Function, bytes int) error
	// Occupancy returns how many such blocks fit on one multiprocessor at once.
	Occupancy(f Function, threads, dynamicShared int) (blocks int, err error)
	// Launch queues a kernel. The caller reuses l and its slices once Launch
	// returns. A fault in the kernel is returned by a later call that waits or queries.
	Launch(s Stream, l *Launch, t Tag) error
}

// Source is one translation unit of CUDA C++.
type Source struct {
	// Name is the file name in diagnostics, such as "In[3]", and Line is the number
	// that Text's first line has there. Back ends compile Numbered, not Text.
	Name string
	Line int
	Text string
	// Options are in NVRTC's spelling, one to an element: "-DN=4", "-I/abs/dir",
	// "--use_fast_math", "-std=c++20", "--maxrregcount=32". The working directory is among the -I.
	Options []string
	// Headers holds clean text for those included files, by the name in the #include, that
	// NVRTC would not read right: one with a byte order mark, or with a stand-in's name.
	Headers map[string]string
	// Libraries are the well-known headers that Text and its own files include. Where one
	// doesn't compile, a back end tries again with it among Omitted, which count as empty.
	Libraries, Omitted []string
	// Kernels and Symbols are C++ names, such as "scale", "ns::sum<float, 256>" or "table".
	Kernels, Symbols []string
	// GoNames is set if Text was translated from Go. It has the name that each of Kernels has there.
	GoNames []string
}

// Numbered returns Text behind a #line directive for Name and Line.
func (s Source) Numbered() string { return signature.LineDirective(s.Name, s.Line) + s.Text + "\n" }

// Module is compiled and loaded code.
type Module struct {
	Kernels []Kernel // in the order of Source.Kernels
	Symbols []Symbol // in the order of Source.Symbols
	Log     string   // the compiler's warnings
	PTX     string   // empty in the simulator
}

// Kernel is a loaded __global__ function.
type Kernel struct {
	Function     Function
	Params       []signature.Type
	Registers    int // for each thread
	StaticShared int // bytes for each block
	Local        int // bytes of stack and spills for each thread
	MaxThreads   int // the largest block that can be launched
}

// Symbol is a __device__ or __constant__ variable. Copy and Memset accept its
// address, and so does a kernel's pointer parameter.
type Symbol struct {
	Ptr  Ptr
	Type signature.Type
}

// Launch is one run of a kernel.
type Launch struct {
	Function    Function
	Grid, Block [3]uint32
	Shared      uint32 // bytes of dynamic shared memory
	// Args holds the arguments as the members of a C struct, at the places that
	// signature.Offsets gives. A pointer is a Ptr, or zero for null.
	Args []byte
	// Buffers has an entry for each pointer argument that is not null, for a back
	// end that checks the kernel's accesses.
	Buffers []Extent
}

// Extent is the memory that a pointer argument refers to. It may be part of an
// allocation, and may be empty.
type Extent struct {
	Param int // index of the parameter
	Ptr   Ptr
	Bytes int64
}
