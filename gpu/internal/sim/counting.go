package sim

import (
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/counted"
	"github.com/gpunb/gpunb/gpu/internal/counts"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu"
)

// StartCounting keeps the counts of later launches, which costs no modelled time.
func (d *Device) StartCounting() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.counting, d.counted = true, nil
	return nil
}

// StopCounting returns the counts of the launches that have run since StartCounting.
func (d *Device) StopCounting() ([]counts.Kernel, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var kernels []counts.Kernel
	for _, k := range d.counted {
		if k.Time == 0 { // it faulted or was stopped, and what follows would be taken for it
			break
		}
		kernels = append(kernels, *k)
	}
	d.counting, d.counted = false, nil
	return kernels, nil
}

// nextCounts returns where a launch's counts go, or nil if nobody wants them. The caller holds d.mu.
func (d *Device) nextCounts() *counts.Kernel {
	if !d.counting || len(d.counted) == counted.MaxLaunches && d.guest != nil {
		return nil
	}
	d.counted = append(d.counted, &counts.Kernel{})
	return d.counted[len(d.counted)-1]
}

func (d *Device) count(into *counts.Kernel, l *cpu.Launch, w *cpu.Work, t timing, sampled int64) {
	k := counts.Kernel{
		Time: t.duration, Lines: d.machine.Lines(l, w), Busy: t.busy, Occupancy: t.occupancy,
		L2Bytes: int64(t.l2Bytes), DRAMBytes: int64(t.dramBytes), Sampled: sampled,
	}
	for _, line := range k.Lines {
		k.Add(line.Tally)
	}
	k.Lines = slices.DeleteFunc(k.Lines, func(line counts.Line) bool { return line.Line == 0 })
	d.mu.Lock()
	defer d.mu.Unlock()
	*into = k
}
