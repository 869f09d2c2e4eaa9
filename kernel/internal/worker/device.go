package worker

import (
	"unsafe"

	"github.com/gpunb/gpunb/kernel/display"
	"github.com/gpunb/gpunb/kernel/internal/carry"
	"github.com/gpunb/gpunb/kernel/internal/wire"
)

func deviceBusy() bool                        { return false }
func deviceFault() error                      { return nil }
func addLaunches(*wire.Failure)               {}
func classifyGPU(*wire.Failure, error)        {}
func memoryKind(unsafe.Pointer) carry.Memory  { return carry.Pageable }
func allocatePinned(carry.Memory, int) []byte { return nil }

type observer struct{}

func (observer) Progress(label string, total int) func(int) {
	return display.NewProgress(label, total).Set
}
func (observer) Compiled(string, string)            {}
func (observer) Seeded(uint64)                      {}
func (observer) Measured(string, string, []float64) {}
