package host

import (
	"sync"

	"github.com/gpunb/gpunb/gpu/internal/sim/cpu"
)

// Compiler says which C++ compiler the simulator uses, or why it has none.
func Compiler() Library { return compiler() }

var compiler = sync.OnceValue(func() Library {
	path, version, err := cpu.Compiler()
	if err != nil {
		return Library{Name: "C++ compiler", Problem: err.Error()}
	}
	return Library{Name: "C++ compiler", Path: path, Version: version}
})
