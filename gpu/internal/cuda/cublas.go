package cuda

// #include "calls.h"
import "C"

import (
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

var cublas struct {
	sync.Mutex
	chosen Library
}

// CuBLAS finds the first cuBLAS that suits the driver and the first card.
func CuBLAS() Library { return loadCuBLAS(firstCard()) }

// loadCuBLAS chooses once, since handles belong to the library. A failure is not remembered, so that installing one needs no restart.
func loadCuBLAS(n needs) Library {
	cublas.Lock()
	defer cublas.Unlock()
	if cublas.chosen.Path != "" {
		return cublas.chosen
	}
	var refusals []string
	for _, file := range cublasPart.candidates() {
		var major, minor C.int
		path, err := load(C.GPU_LOAD_CUBLAS, file)
		if err == nil && (C.gpu_cublasGetProperty(global, C.GPU_MAJOR_VERSION, &major) != 0 || major < 12) {
			err = fmt.Errorf("%s is not cuBLAS 12 or later", path)
		} else if err == nil {
			err = n.refuse(path, int(major))
		}
		if err == nil {
			C.gpu_cublasGetProperty(global, C.GPU_MINOR_VERSION, &minor)
			cublas.chosen = Library{Name: cublasPart.name, Path: path, Version: fmt.Sprintf("%d.%d", major, minor)}
			return cublas.chosen
		}
		refusals = cublasPart.refuse(refusals, file, err)
	}
	return Library{Name: cublasPart.name, Problem: cublasPart.missing(n, refusals)}
}

// A multiplier is a device's cuBLAS handle. That holds a stream, so calls take turns.
type multiplier struct {
	sync.Mutex
	handle C.gpu_blas
	ready  atomic.Bool
}

func (d *device) PrepareProducts(cancel driver.Cancel) error {
	m := &d.multiplier
	if m.ready.Load() {
		return nil
	}
	return aside(cancel, func() error {
		m.Lock()
		defer m.Unlock()
		if m.ready.Load() {
			return nil
		}
		if problem := loadCuBLAS(d.needs()).Problem; problem != "" {
			return &driver.Error{Message: problem}
		}
		var handle C.gpu_blas
		err := d.checkCuBLAS(C.gpu_cublasCreate_v2(d.scope, &handle))
		m.handle = handle
		m.ready.Store(err == nil)
		return err
	})
}

func (m *multiplier) close(scope C.gpu_scope) {
	m.Lock()
	defer m.Unlock()
	if m.ready.Swap(false) {
		C.gpu_cublasDestroy_v2(scope, m.handle)
	}
}

var (
	dataTypes = [...]C.unsigned{
		driver.Float32: C.GPU_CUDA_R_32F, driver.Float64: C.GPU_CUDA_R_64F, driver.Half: C.GPU_CUDA_R_16F, driver.BFloat16: C.GPU_CUDA_R_16BF,
	}
	singleFactors, doubleFactors = [2]float32{1, 0}, [2]float64{1, 0} // of the product, and of what C held
)

func (d *device) Multiply(h driver.Stream, p driver.Product, tag driver.Tag) (nodes int, err error) {
	s, m, data := d.stream(h), &d.multiplier, dataTypes[p.Of]
	compute, alpha, beta := C.unsigned(C.GPU_CUBLAS_COMPUTE_32F), unsafe.Pointer(&singleFactors[0]), unsafe.Pointer(&singleFactors[1])
	if p.Of == driver.Float64 {
		compute, alpha, beta = C.GPU_CUBLAS_COMPUTE_64F, unsafe.Pointer(&doubleFactors[0]), unsafe.Pointer(&doubleFactors[1])
	}
	at := func(address driver.Ptr) unsafe.Pointer { return pointer[unsafe.Pointer](uintptr(address)) }
	m.Lock()
	defer m.Unlock()
	before := len(d.capturedNodes(s))
	b := d.bracket(s, tag, driver.KernelActivity)
	status := C.gpu_cublasSetStream_v2(d.scope, m.handle, s.handle)
	if status == 0 {
		// cuBLAS takes matrices by columns, and so sees each transposed: Cᵀ = Bᵀ·Aᵀ.
		status = C.gpu_cublasGemmEx(d.tagged(tag), m.handle, C.GPU_CUBLAS_OP_N, C.GPU_CUBLAS_OP_N, C.int(p.N), C.int(p.M), C.int(p.K),
			alpha, at(p.B), data, C.int(p.N), at(p.A), data, C.int(p.K), beta, at(p.C), data, C.int(p.N), compute, C.GPU_CUBLAS_GEMM_DEFAULT)
	}
	b.end()
	s.issued.Add(1)
	if all := d.capturedNodes(s); len(all) > before {
		nodes = d.countWork(all[before:])
	}
	return nodes, d.checkCuBLAS(status)
}

// checkCuBLAS gives the card's own error, if an earlier kernel's fault is what cuBLAS met.
func (d *device) checkCuBLAS(status C.unsigned) error {
	if status == 0 {
		return nil
	}
	if _, err := d.Idle(); err != nil {
		return err
	}
	switch status {
	case C.GPU_CUBLAS_STATUS_NOT_INITIALIZED, C.GPU_CUBLAS_STATUS_ALLOC_FAILED:
		return &driver.Error{Code: driver.OutOfMemory, Message: "cuBLAS could not start or get its working memory; free some device memory, as %mem lists it"}
	case C.GPU_CUBLAS_STATUS_ARCH_MISMATCH, C.GPU_CUBLAS_STATUS_NOT_SUPPORTED:
		return &driver.Error{Code: driver.NotSupported, Message: "cuBLAS has no such product for this card; use float32, or smaller matrices"}
	}
	return &driver.Error{Message: fmt.Sprintf("%s failed with status %d; set CUBLAS_LOGINFO_DBG=1 and CUBLAS_LOGDEST_DBG=stderr to see why", cublas.chosen.Path, status)}
}
