package host

import (
	"encoding/json"
	"fmt"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/internal/bridge"
)

type (
	// GoProgram is the kernels of a %%kernel cell, translated to CUDA C.
	GoProgram = bridge.GoProgram
	// GoKernel describes one of them.
	GoKernel = bridge.GoKernel
	// GoParam is a parameter of a GoKernel.
	GoParam = bridge.GoParam
	// GoSource is Go that went into a GoProgram.
	GoSource = bridge.GoSource
)

// GoVersion is the Version of the programs that this release makes, and the last that it can load.
const GoVersion = bridge.GoVersion

// CompileGo is Compile for translated kernels. If lazily is set, it leaves the work to their first use.
func CompileGo(p *GoProgram, lazily bool) *gpu.Module { return internals.CompileGo(p, lazily) }

// CompileExported is CompileGo for a program as JSON, and its units.
func CompileExported(program string, units ...string) *gpu.Module {
	p := &GoProgram{Units: units}
	err := json.Unmarshal([]byte(program), p)
	if err == nil && p.Version > GoVersion {
		err = fmt.Errorf("they have version %d, and this gpunb knows %d", p.Version, GoVersion)
	}
	if err != nil {
		panic(&gpu.Error{Op: "Compile", Message: fmt.Sprintf("cannot read the exported kernels (%v); export the notebook again", err)})
	}
	return CompileGo(p, false)
}

// CUDA returns the CUDA C that is compiled for a kernel.
func CUDA(k *gpu.Kernel) string { return internals.CUDA(k) }

// Load compiles a module for the current device, unless that has been done.
func Load(m *gpu.Module) { internals.Load(m) }
