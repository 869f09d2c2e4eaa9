package host

import "github.com/gpunb/gpunb/gpu/internal/signature"

// KernelNames returns the names of the kernels that CUDA C++ spells out, without compiling it.
func KernelNames(text string) (names []string) {
	kernels, _ := signature.Scan(text)
	for _, k := range kernels {
		names = append(names, k.Name)
	}
	return names
}
