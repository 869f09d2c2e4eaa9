package cpu

import (
	"errors"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/signature"
)

var errUnwritten = errors.New("the simulator cannot run kernels yet")

// Program is compiled source, ready to load on any Machine.
type Program struct {
	Log     string   // warnings
	Kernels []Kernel // in the order of Source.Kernels
}

// Kernel describes a __global__ function.
type Kernel struct {
	Name         string
	Params       []signature.Type
	StaticShared int // bytes
	Registers    int // for each thread, estimated from the source
	MaxThreads   int // from __launch_bounds__; 0 without
}

// Compile builds src with __CUDA_ARCH__ set to arch, such as 900.
func Compile(src driver.Source, arch int, cancel <-chan struct{}) (*Program, error) {
	return nil, errUnwritten
}

// Config describes the device that a Machine stands for.
type Config struct {
	ClockHz         float64
	Multiprocessors int
	Workers         int // host threads that run blocks; 0 for one on each core
}

// Machine is device memory and a process that runs kernels. Its methods may be
// called from any goroutine; launches run one at a time.
type Machine struct{}

// New returns a machine. It needs no compiler, and starts no process, until the first launch.
func New(cfg Config) (*Machine, error) { return nil, errUnwritten }

// Close ends the process and releases all memory.
func (m *Machine) Close() error { return nil }

// Alloc returns the device address of size zeroed bytes. Faults call them by
// label, such as "the float32 buffer from In[2]:3"; it may be empty.
func (m *Machine) Alloc(size int, label string) (uint64, error) { return 0, errUnwritten }

// Map returns a device address at which kernels see host, until Free. The parts
// that a launch uses are copied in as it runs, and what it wrote is copied back.
func (m *Machine) Map(host []byte, label string) (uint64, error) { return 0, errUnwritten }

// Free releases what Alloc or Map returned. A later use by a kernel is a Fault.
func (m *Machine) Free(addr uint64) error { return errUnwritten }

// Bytes returns the n bytes at addr themselves, which must lie within one allocation.
func (m *Machine) Bytes(addr uint64, n int) ([]byte, error) { return nil, errUnwritten }

// Module is a Program with its own __device__ and __constant__ variables.
type Module struct {
	*Program
	Symbols []driver.Symbol // in the order of Source.Symbols
}

// Load allocates and initialises p's variables.
func (m *Machine) Load(p *Program) (*Module, error) { return nil, errUnwritten }

// Launch is one run of a kernel. The caller has checked it against the device's limits.
type Launch struct {
	Module      *Module
	Kernel      int // index in Module.Kernels
	Grid, Block [3]int
	Shared      int    // bytes of dynamic shared memory
	Args        []byte // the parameters, each at the next multiple of its alignment
	StartNanos  uint64 // the device's clock when the kernel starts
}

// Result is what a launch leaves besides its writes to memory.
type Result struct {
	Output []byte // from printf
	Work   Work
}

// Run executes l to its end. The error is a *Fault, driver.ErrCancelled, or a failure of
// the host. After any of them memory is intact, the Result holds the output so
// far, and the next launch works.
func (m *Machine) Run(l Launch, cancel <-chan struct{}) (Result, error) {
	return Result{}, errUnwritten
}
