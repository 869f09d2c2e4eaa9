package magics

import "github.com/gpunb/gpunb/gpu"

func ptxMagic() Magic {
	return Magic{
		Name:    "ptx",
		Usage:   "%ptx KERNEL",
		Summary: "show the PTX that NVRTC generates for a kernel's cell",
		Doc: `KERNEL is a Go expression, such as scale or sum.Of("float"). On the simulator this
needs NVRTC, but no card.`,
		GoBody: true,
	}.asLine(showingKernel("ptx", (*gpu.Kernel).PTX))
}
