package gpu

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gpunb/gpunb/gpu/internal/bridge"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/signature"
)

// Kernel is a __global__ function, or a kernel of a %%kernel cell. It works on any device:
// its first use on another one compiles it there.
type Kernel struct {
	module   *Module
	name     string
	params   []string // their names, where known
	template bool
	inGo     *bridge.GoKernel // if it was written in Go
	last     atomic.Pointer[function]

	watch  atomic.Pointer[watch]
	parked atomic.Pointer[function] // what last was, before a watch emptied it
}

// A function is a kernel as loaded on one device.
type function struct {
	guard // retired once its module has been replaced
	driver.Kernel
	launched atomic.Bool // tellOfUnfilled has looked
	d        *Device
	name     string
	loaded   *loaded
	params   []*parameter
	argBytes int

	mu        sync.Mutex
	shared    atomic.Int64   // the dynamic shared memory that launches may use so far
	occupancy map[[2]int]int // by threads and dynamic shared memory
}

func newFunction(d *Device, k *Kernel, compiled driver.Kernel, l *loaded) *function {
	f := &function{Kernel: compiled, d: d, name: k.name, loaded: l, occupancy: map[[2]int]int{}}
	f.shared.Store(int64(max(d.props.SharedPerBlock-f.StaticShared, 0)))
	var offsets []int
	offsets, f.argBytes = signature.Offsets(f.Params)
	for i := range f.Params {
		name := ""
		if len(k.params) == len(f.Params) {
			name = k.params[i]
		}
		f.params = append(f.params, newParameter(&f.Params[i], i, name, offsets[i]))
	}
	if k.inGo != nil {
		f.takeGoParameters(k.inGo)
	}
	return f
}

// on returns the kernel as loaded on d, compiling it if need be. It is called outside any call.
func (k *Kernel) on(d *Device) *function {
	if f := k.last.Load(); f != nil && f.d == d && !f.retired() {
		return f
	}
	k.noteUse()
	if k.template && k.inGo != nil {
		panic(invalid("Kernel "+k.name, "it is generic; choose its types first, as in %s.Of(%q)", k.name, strings.TrimSuffix(k.inGo.Instances[0].Name[len(k.name)+1:], "]")))
	} else if k.template {
		panic(invalid("Kernel "+k.name, `it is a template; choose its arguments first, as in %s.Of("float")`, k.name))
	}
	f := k.module.loadOn(d, k.name).functions[k.name]
	if f == nil {
		panic(newError("Kernel "+k.name, driver.NotFound, "the source leaves it out when compiled for %s", d.name))
	}
	k.last.Store(f)
	return f
}

// Name returns the kernel's C++ name.
func (k *Kernel) Name() string { return k.name }

// Module returns the source that the kernel is part of.
func (k *Kernel) Module() *Module { return k.module }

// Of returns an instance of a kernel template, and compiles it the first time. An
// argument is C++ text, such as "float", or a number or a bool. If the source has
// device variables that are not const, that waits for the device, and graphs that
// use the source's kernels or variables must be captured again.
//
// For a generic kernel in Go, the arguments are the names of types, such as "float32".
func (k *Kernel) Of(args ...any) *Kernel {
	if !k.template {
		panic(invalid("Of", "%s is not a template; launch it as it is", k.name))
	}
	k.noteUse()
	if k.inGo != nil {
		return k.goInstance(spelt(args))
	}
	return k.module.Kernel(instanceName(k.name, spelt(args)))
}

func spelt(args []any) []string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = fmt.Sprint(arg)
	}
	return words
}

func instanceName(template string, args []string) string {
	return template + "<" + strings.Join(args, ", ") + ">"
}

// Symbol is short for k.Module().Symbol(name).
func (k *Kernel) Symbol(name string) *Symbol { return k.module.Symbol(name) }

// Attributes is what a kernel needs of the card, as cudaFuncGetAttributes reports it.
type Attributes struct {
	Registers    int // for each thread
	StaticShared int // bytes for each block
	Local        int // bytes of stack and spilled registers for each thread
	MaxThreads   int // the largest block that can be launched
}

// Attributes returns what the kernel needs on the current device.
func (k *Kernel) Attributes() Attributes {
	f := k.on(Current())
	return Attributes{Registers: f.Registers, StaticShared: f.StaticShared, Local: f.Local, MaxThreads: f.MaxThreads}
}

// PTX returns the code that NVRTC generates for the kernel's module. On the
// simulator that needs NVRTC too, but no card.
func (k *Kernel) PTX() string { return k.module.ptx(k.on(Current())) }

// String returns the kernel's prototype.
func (k *Kernel) String() string {
	switch {
	case k == nil:
		return "nil kernel"
	case k.inGo != nil:
		return "kernel " + goPrototype(k.inGo)
	case k.template:
		return "template __global__ void " + k.name + "<…>"
	}
	if f := cmp.Or(k.last.Load(), k.parked.Load()); f != nil {
		return "__global__ void " + f.prototype()
	}
	return "__global__ void " + k.name
}

func (f *function) prototype() string {
	params := make([]string, len(f.params))
	for i, p := range f.params {
		params[i] = p.String()
	}
	return f.name + "(" + strings.Join(params, ", ") + ")"
}

// allowShared opts in to so much dynamic shared memory, the first time that it is needed.
func (f *function) allowShared(bytes int) error {
	if int64(bytes) <= f.shared.Load() {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if int64(bytes) <= f.shared.Load() {
		return nil
	}
	err := f.d.drv.AllowShared(f.Function, bytes)
	if err == nil {
		f.shared.Store(int64(bytes))
	}
	return err
}

// blocksPerMultiprocessor is for traces, where 0 means unknown.
func (f *function) blocksPerMultiprocessor(threads, shared int) int {
	key := [2]int{threads, shared}
	f.mu.Lock()
	defer f.mu.Unlock()
	blocks, ok := f.occupancy[key]
	if !ok && !f.d.closed.Load() {
		blocks, _ = f.d.drv.Occupancy(f.Function, key[0], key[1])
		f.occupancy[key] = blocks
	}
	return blocks
}
