package magics

import (
	"fmt"
	"strings"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/host"
)

func kernelMagic() Magic {
	return Magic{
		Name:    "kernel",
		Usage:   "%%kernel [-unchecked]",
		Summary: "compile the cell's Go kernels for the device",
		Doc: `A function with no results whose first parameter is a simt.Thread becomes a
*gpu.Kernel of the same name, for Stream.Launch. A slice parameter takes a buffer:

    %%kernel
    func scale(t simt.Thread, x []float32, by float32) {
        if i := t.Global.X; i < len(x) {
            x[i] *= by
        }
    }

The cell holds only declarations. Its kernels can use the constants, types and functions
of this cell and of earlier ones, and the packages math, math/bits and simt. They cannot
use maps, strings, interfaces, channels, append, recursion or the notebook's variables.

An index out of range, or another panic, is an error at the next wait. With -unchecked,
a card leaves out the checks of indexes and pointers. %cudac shows the CUDA C that is compiled.`,
		Restore: true,
		GoBody:  true,
	}.asCell(parseKernel)
}

// The kernel's Host and export's Program can also take a %%kernel cell, for which they have the front end.
type (
	goKernelHost interface {
		GoKernels(code string, line int, unchecked bool) error
	}
	goKernelProgram interface {
		GoKernels(code string, line int, unchecked bool) (string, error)
	}
)

func parseKernel(c Call) (command, error) {
	unchecked := strings.EqualFold(strings.TrimPrefix(strings.TrimPrefix(c.Args, "-"), "-"), "unchecked")
	if c.Args != "" && !unchecked {
		return command{}, usagef("%%%%kernel takes only -unchecked, not %q; the Go goes on the lines below", c.Args)
	}
	if strings.TrimSpace(c.Body) == "" {
		return command{}, usagef("%%%%kernel needs Go on the lines below it, such as func scale(t simt.Thread, x []float32) { … }")
	}
	if len(host.KernelNames(c.Body)) > 0 {
		return command{}, usagef("%%%%kernel takes Go, and this is CUDA C++; start the cell with %%%%cuda")
	}
	return command{
		run:    func(h Host) error { return h.(goKernelHost).GoKernels(c.Body, c.Line+1, unchecked) },
		export: func(p Program) (string, error) { return p.(goKernelProgram).GoKernels(c.Body, c.Line+1, unchecked) },
	}, nil
}

func cudacMagic() Magic {
	return Magic{
		Name:    "cudac",
		Usage:   "%cudac KERNEL",
		Summary: "show the CUDA C that a %%kernel cell was translated to",
		Doc: `KERNEL is a Go expression, such as scale or sum.Of("float32"). Each line of Go makes a
line of C. Arithmetic on wrap(x) overflows as Go's does, and a Slice checks its indexes.
A loop under #if GO_HOIST is a copy that a card runs once it has checked them beforehand.`,
		GoBody: true,
	}.asLine(showingKernel("cudac", host.CUDA))
}

// showingKernel returns the parser of a line magic that prints something of a kernel.
func showingKernel(name string, text func(*gpu.Kernel) string) argumentParser {
	return func(c Call) (command, error) {
		if c.Args == "" {
			return command{}, usagef("%%%s needs a kernel, as in %%%[1]s scale", name)
		}
		run := func(h Host) error {
			values, err := evaluate(h, c.Args, c.Line)
			if err != nil {
				return err
			}
			if len(values) == 1 {
				if k, ok := values[0].(*gpu.Kernel); ok && k != nil {
					fmt.Print(text(k))
					return nil
				}
			}
			return usagef("%%%s: %s is not a kernel; name one from a %%%%kernel or %%%%cuda cell", name, c.Args)
		}
		return command{run: run, export: rerunning(name, c, c.Args)}, nil
	}
}
