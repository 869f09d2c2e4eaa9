package cuda

// #include "calls.h"
import "C"

import (
	"cmp"
	"runtime"
	"sync"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

func (d *device) Compile(src driver.Source, cancel driver.Cancel) (*driver.Module, error) {
	src, err := d.withReport(src)
	if err != nil {
		return nil, err
	}
	var m *driver.Module
	err = aside(cancel, func() error {
		return withCompiler(d.needs(), func(c *compiler) error {
			p, err := c.compile(src, d.needs().arch)
			if err == nil {
				m, err = d.loadProgram(p)
			}
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

// loadProgram asks for each kernel's attributes, which also makes a lazy driver load it.
func (d *device) loadProgram(p *program) (*driver.Module, error) {
	var loaded C.gpu_module
	if result := C.gpu_cuModuleLoadData(d.scope, &loaded, unsafe.Pointer(&p.image[0])); result != 0 {
		return nil, explain(result, "the driver could not load the compiled code")
	}
	m := &driver.Module{Log: p.log, PTX: p.ptx}
	code := &module{loaded, sync.OnceValues(p.read)}
	for i, name := range p.kernels {
		k, err := d.findKernel(loaded, name)
		if err != nil {
			return nil, err
		}
		k.Params = p.params[i]
		m.Kernels = append(m.Kernels, k)
		d.modules.Store(k.Function, code)
	}
	for i, name := range p.symbols {
		var ptr C.gpu_ptr
		if result := C.gpu_cuModuleGetGlobal_v2(d.scope, &ptr, nil, loaded, cString(name)); result != 0 {
			return nil, explain(result, "finding the variable "+name)
		}
		m.Symbols = append(m.Symbols, driver.Symbol{Ptr: driver.Ptr(ptr), Type: p.types[i]})
	}
	if d.empty.Load() == 0 && len(p.probes) > 0 {
		if k, err := d.findKernel(loaded, p.probes[0]); err == nil {
			d.empty.Store(uintptr(k.Function))
		}
	}
	return m, nil
}

// cString returns s in Go's memory, for one call.
func cString(s string) *C.char { return (*C.char)(unsafe.Pointer(&append([]byte(s), 0)[0])) }

func (d *device) findKernel(module C.gpu_module, name string) (driver.Kernel, error) {
	var f C.gpu_function
	result := C.gpu_cuModuleGetFunction(d.scope, &f, module, cString(name))
	attribute := func(which C.unsigned) int {
		var value C.int
		result = cmp.Or(result, C.gpu_cuFuncGetAttribute(d.scope, &value, which, f))
		return int(value)
	}
	k := driver.Kernel{
		Function:     driver.Function(handle(f)),
		Registers:    attribute(C.GPU_CU_FUNC_ATTRIBUTE_NUM_REGS),
		StaticShared: attribute(C.GPU_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
		Local:        attribute(C.GPU_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
		MaxThreads:   attribute(C.GPU_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
	}
	if result != 0 {
		return k, explain(result, "loading the kernel "+name)
	}
	return k, nil
}

func (d *device) AllowShared(f driver.Function, bytes int) error {
	return check(C.gpu_cuFuncSetAttribute(d.scope, pointer[C.gpu_function](f), C.GPU_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, C.int(bytes)))
}

func (d *device) Occupancy(f driver.Function, threads, dynamicShared int) (int, error) {
	var blocks C.int
	err := check(C.gpu_cuOccupancyMaxActiveBlocksPerMultiprocessor(d.scope, &blocks, pointer[C.gpu_function](f), C.int(threads), C.size_t(dynamicShared)))
	return int(blocks), err
}

func (d *device) Launch(h driver.Stream, l *driver.Launch, tag driver.Tag) error {
	s := d.stream(h)
	b := d.bracket(s, tag, driver.KernelActivity)
	// The arguments are in the heap, since they came through an interface, and so don't move.
	result := C.gpu_launch(C.gpu_launch_call{
		scope: d.tagged(tag), function: C.uintptr_t(l.Function), stream: C.uintptr_t(handle(s.handle)),
		args: C.uintptr_t(handle(unsafe.SliceData(l.Args))), size: C.size_t(len(l.Args)),
		grid: *(*[3]C.uint32_t)(unsafe.Pointer(&l.Grid)), block: *(*[3]C.uint32_t)(unsafe.Pointer(&l.Block)), shared: C.uint32_t(l.Shared),
	})
	runtime.KeepAlive(l)
	b.end()
	return s.queued(result)
}
