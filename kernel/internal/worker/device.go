package worker

import (
	"cmp"
	"errors"
	"os"
	"reflect"
	"strings"
	"time"
	"unsafe"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/hook"
	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/kernel/display"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/snapshot"
	"github.com/gpunb/gpunb/kernel/internal/wire"
)

// betweenCells is the modelled time from one cell to the next.
const betweenCells = 100 * time.Millisecond

// letSimulatorRun gives queued work the time that it would have on a card while
// the user turns to the next cell. The simulator's clock moves only in calls.
func letSimulatorRun() error {
	if d := gpu.Opened(); d == nil || !d.Simulated() || interrupt.Raised() || !host.Busy() {
		return nil
	}
	return guard(func() error { gpu.Work(betweenCells); return nil })
}

// noteDevice records a device that a cell's Go has chosen, as %device would, so
// that a new worker never goes on with another device unnoticed.
func (w *worker) noteDevice(count int) {
	if d := gpu.Opened(); d != nil && d != w.device {
		w.device = d
		dir, _ := os.Getwd() // a profile's path may be relative to it
		w.link.send(wire.Event{Kind: wire.Declared, Entry: &wire.Entry{Magic: "device", Args: d.Name(), Dir: dir, Count: count, Setting: true}})
	}
}

// cardBusy leaves out the simulator, which stops its own kernels at an interrupt.
func cardBusy() bool {
	d := gpu.Opened()
	return d != nil && !d.Simulated() && host.Busy()
}

func launchesInFlight() string {
	var names []string
	for _, l := range host.InFlight() {
		names = append(names, l.Kernel+" at "+cmp.Or(l.Site.String(), "an unknown line"))
	}
	if len(names) == 0 {
		return ""
	}
	return "\nIn flight: " + strings.Join(names[:min(len(names), maxSites)], ", ")
}

func classifyGPU(f *wire.Failure, err error) {
	if e, ok := errors.AsType[*gpu.Error](err); ok && e.Log != "" {
		f.Name = wire.CompileError
		if !is[*front.Error](err) {
			f.Sites = nil // the log has the lines; the magic's own is of no interest
		}
	} else if ok {
		f.Name = wire.GPUError
	}
}

func memoryKind(p unsafe.Pointer) snapshot.Memory {
	switch _, _, mapped, pinned := host.PinnedAt(p); {
	case mapped:
		return snapshot.Mapped
	case pinned:
		return snapshot.Pinned
	}
	return snapshot.Pageable
}

func allocatePinned(kind snapshot.Memory, size int) (memory []byte) {
	allocate := host.Pinned
	if kind == snapshot.Mapped {
		allocate = host.Mapped
	}
	_ = gpu.Try(func() { // without the memory, its variables are reported as lost
		memory = unsafe.Slice((*byte)(allocate(reflect.TypeFor[byte](), size)), size)
	})
	return memory
}

// observer shows progress as a bar, and leaves the rest to the recorder of provenance.
type observer struct{ hook.Observer }

func (observer) Progress(label string, total int) func(int) {
	return display.NewProgress(label, total).Set
}
