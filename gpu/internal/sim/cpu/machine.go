package cpu

import (
	"cmp"
	"errors"
	"os"
	"runtime"
	"sync"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/suspect"
)

// HeapSize is what malloc in a kernel draws on at first, as on a card.
const HeapSize = 8 << 20

// Config describes the device that a Machine stands for.
type Config struct {
	ClockHz         float64
	Multiprocessors int
	Workers         int // host threads that run blocks; 0 for one on each core, up to 16
}

// Machine is device memory and a process that runs kernels. Its methods may be
// called from any goroutine; launches run one at a time.
type Machine struct {
	config Config
	memory *memory
	eager  bool // for tests: blocks run side by side even in the shortest launch

	closing   chan struct{}
	closeOnce sync.Once

	running  sync.Mutex // guards the rest
	process  *process
	heap     uint64
	heapSize int
	warnings []string // of the running launch, as are the next two
	touched  []Piece
	flaws    suspect.Flaws
	counted  []byte // its Counted message
}

// New returns a machine. It needs no compiler, and starts no process, until the first launch.
func New(config Config) (*Machine, error) {
	memory, err := newMemory()
	if err != nil {
		return nil, err
	}
	config.Workers = cmp.Or(config.Workers, runtime.GOMAXPROCS(0))
	config.ClockHz, config.Multiprocessors = cmp.Or(config.ClockHz, 1e9), max(config.Multiprocessors, 1)
	return &Machine{config: config, memory: memory, heapSize: HeapSize, closing: make(chan struct{})}, nil
}

// Close stops any launch, ends the process and releases all memory. What Bytes returned must not be used again.
func (m *Machine) Close() error {
	m.closeOnce.Do(func() { close(m.closing) })
	m.running.Lock()
	defer m.running.Unlock()
	m.stopProcess()
	return m.memory.close()
}

func (m *Machine) stopProcess() (how string) {
	if m.process != nil {
		how = m.process.stop()
		m.process = nil
	}
	return how
}

// Alloc returns the device address of size zeroed bytes, which count as never written. Faults call them by
// label, such as "the buffer from In[2]:3"; it may be empty.
func (m *Machine) Alloc(size int, label string) (uint64, error) {
	return m.memory.alloc(size, label, nil, 0)
}

// Map returns a device address at which kernels see host, until Free. The parts
// that a launch uses are copied in as it runs, and what it wrote is copied back.
// The caller keeps host, which must be on the heap, alive until then: Map doesn't.
func (m *Machine) Map(host []byte, label string) (uint64, error) {
	return m.memory.alloc(len(host), label, host, onHost|filled)
}

// AllocOpen is Alloc for memory that another process uses too, by mapping File at Arena. All of it
// counts as written. If onTheHost is set, kernels reach it across the link, as they do mapped memory.
func (m *Machine) AllocOpen(size int, label string, onTheHost bool) (uint64, error) {
	flags := uint32(filled)
	if onTheHost {
		flags |= onHost
	}
	return m.memory.alloc(size, label, nil, flags)
}

// File returns the file that holds device memory.
func (m *Machine) File() *os.File { return m.memory.file }

// ResetHeap drops what kernels have allocated, and gives the heap a new size.
func (m *Machine) ResetHeap(size int) (err error) {
	m.running.Lock()
	defer m.running.Unlock()
	if m.heap != 0 {
		err = m.Free(m.heap)
	}
	m.heap, m.heapSize = 0, size
	return err
}

// Free releases what Alloc or Map returned. A later use by a kernel is a Fault.
func (m *Machine) Free(addr uint64) error { return m.memory.free(addr) }

// Bytes returns the n bytes at addr themselves, which must lie within one allocation.
func (m *Machine) Bytes(addr uint64, n int) ([]byte, error) { return m.memory.view(addr, n) }

// Module is a Program with its own __device__ and __constant__ variables.
type Module struct {
	*Program
	Symbols []driver.Symbol // in the order of Source.Symbols

	globals []uint64 // the address of each of image.Globals
	started bool     // its variables have been patched once
	warned  []int    // the kernels whose barriers have been warned of
	flaws   map[flawKey]*suspect.Flaw

	readOnly map[int][]bool // by kernel, what onlyReads has found of its parameters
}

// Load allocates and initialises p's variables.
func (m *Machine) Load(p *Program) (*Module, error) {
	module := &Module{Program: p}
	for _, g := range p.image.Globals {
		label, flags := "the __device__ variable "+g.Name, uint32(filled)
		if g.Constant {
			label, flags = "the __constant__ variable "+g.Name, readOnly|filled
		}
		addr, err := m.memory.alloc(g.Size, label, nil, flags)
		if err != nil {
			for _, addr := range module.globals {
				err = errors.Join(err, m.Free(addr))
			}
			return nil, err
		}
		copy(m.memory.bytes[addr-Arena:], g.Initial)
		module.globals = append(module.globals, addr)
	}
	for i, g := range p.image.Symbols {
		module.Symbols = append(module.Symbols, driver.Symbol{Ptr: driver.Ptr(module.globals[g]), Type: p.symbols[i]})
	}
	return module, nil
}

// address returns a device address, or an offset in the library.
func (m *Module) address(p place) uint64 {
	if p.Global < 0 {
		return p.Offset
	}
	return m.globals[p.Global] + p.Offset
}
