package sim

import (
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu"
)

// Past these counts, a trace has only a launch's arguments to go by. The first keeps a launch within a line of a saved trace.
const (
	mostLaunchTouches = 1 << 15
	mostTraceTouches  = 1 << 20
)

// noteTouched tells a running trace what the launch did to the allocations of its arguments. A kernel that
// only waits on a clock stands in for work on its arguments, so nothing is told of it.
func (l *launching) noteTouched(result *cpu.Result) {
	pieces := result.Touched
	if l.activity.Tag == 0 || len(pieces) > mostLaunchTouches || len(pieces) == 0 && result.Work.WaitCycles > 0 {
		return
	}
	l.d.mu.Lock()
	l.d.touches += len(pieces)
	full := l.d.touches > mostTraceTouches
	l.d.mu.Unlock()
	if full {
		return
	}
	buffers := slices.DeleteFunc(slices.Clone(l.launch.Buffers), func(e driver.Extent) bool { return e.Bytes == 0 })
	touches := make([]driver.Touch, 0, len(pieces))
	for _, p := range pieces {
		if i := slices.IndexFunc(buffers, p.SharesAllocation); i >= 0 {
			touches = append(touches, driver.Touch{
				Buffer: i, Offset: int64(p.Address - uint64(buffers[i].Ptr)), Bytes: p.Bytes, Rows: p.Rows, Pitch: p.Pitch,
				Write: p.Write, Atomic: p.Atomic, Rough: p.Rough,
			})
		} else if l.d.guest != nil && !slices.ContainsFunc(l.launch.Module.Variables(), p.IsIn) {
			return // it followed a pointer that was stored in memory
		}
	}
	l.activity.Touched = touches
}
