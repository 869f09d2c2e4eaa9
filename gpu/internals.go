package gpu

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/hook"
	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/gpu/internal/bridge"
	"github.com/gpunb/gpunb/gpu/internal/sim"
)

// Internals is for gpunb's own packages bench, blas, plot and host: no other code can call it.
func Internals(bridge.Key) internals { return internals{} } //nolint:revive // the type is unexported to keep its methods out of the API

// internals has what package bench needs to take a measurement (see also gate.go),
// and what package host passes on to the kernel, and documents.
type internals struct{}

// Throttled reports whether heat or power is holding the current card's clock down.
func (internals) Throttled() bool {
	_, throttled := Current().drv.Speed()
	return throttled
}

// Modelled returns all the time that has passed on the simulators that are open.
func (internals) Modelled() (total time.Duration) {
	for _, d := range openDevices() {
		if d.Simulated() {
			total += d.drv.Now() - d.origin
		}
	}
	return total
}

// Measuring keeps garbage from being released until done is called.
func (internals) Measuring() (done func()) {
	d := Current()
	d.measuring.Add(1)
	return func() { d.measuring.Add(-1) }
}

// Tidy releases garbage if enough has piled up and the device is idle. Call it outside Measuring.
func (internals) Tidy() { Current().collectIfDue(0) }

func (internals) Alloc(elem reflect.Type, n int) *Buffer[struct{}] {
	return &Buffer[struct{}]{allocate("Alloc", nil, elem, n)}
}

func (internals) AllocAsync(s *Stream, elem reflect.Type, n int) *Buffer[struct{}] {
	return &Buffer[struct{}]{allocateAsync(s, elem, n)}
}

func (internals) Pinned(elem reflect.Type, n int) unsafe.Pointer {
	return pin("Pinned", elem, n, false)
}

func (internals) Mapped(elem reflect.Type, n int) unsafe.Pointer { return pin("Mapped", elem, n, true) }

func (internals) PinnedAt(p unsafe.Pointer) (base unsafe.Pointer, bytes int, mapped, ok bool) {
	r := regionAt(uintptr(p))
	if r == nil {
		return nil, 0, false, false
	}
	return unsafe.Add(p, -int(uintptr(p)-r.base)), int(r.size), r.mapped, true
}

func (internals) Limits() (device, pinned int64) {
	return deviceQuota.limit.Load(), pinnedQuota.limit.Load()
}

func (internals) Fault() error {
	for _, d := range openDevices() {
		if !d.Simulated() {
			d.look(func() { d.idle() }) // a fault that no call has met yet
		}
		if e := d.fault.Load(); e != nil {
			return e
		}
	}
	return nil
}

func (internals) Busy() bool { return slices.ContainsFunc(openDevices(), (*Device).busy) }

func (internals) Pass(duration time.Duration) {
	for _, d := range openDevices() {
		if d.Simulated() && (d == Opened() || d.busy()) {
			d.work(duration)
		}
	}
}

func (internals) EndCell(pause time.Duration) error {
	defer cellsEnded.Add(1)
	var faults []error
	for _, d := range openDevices() {
		simulator, ok := d.drv.(*sim.Device)
		if !ok {
			continue
		}
		if d.busy() && !interrupt.Raised() {
			d.work(pause)
		}
		unheard, err := simulator.EndCell()
		if unheard > 0 && !interrupt.Raised() {
			notice.Printf("A kernel from this cell is still queued behind other work. What it prints will appear under a later cell; end this one with gpu.Sync() to see it here.")
		}
		if err != nil {
			faults = append(faults, convert("Launch", err))
		}
		if late := d.late.Swap(nil); late != nil {
			faults = append(faults, late)
		}
	}
	return errors.Join(faults...)
}

func (internals) InFlight() (launches []bridge.Launch) {
	for _, d := range openDevices() {
		d.look(func() { launches = append(launches, d.unfinished(true)...) })
		for _, c := range d.callbacks.running() {
			launches = append(launches, bridge.Launch{Kernel: "a callback that has not returned", Site: hook.Site(c.site)})
		}
	}
	return launches
}

func (internals) Allocations() []bridge.Allocation {
	var all []bridge.Allocation
	for _, d := range openDevices() {
		if !d.collect() {
			d.findGarbage()
		}
		d.mu.Lock()
		for _, b := range d.allocations {
			all = append(all, bridge.Allocation{Kind: "device", Device: d.name, Type: b.elem.name, Len: int(b.size) / b.elem.size, Bytes: b.size, Site: hook.Site(b.site), Key: b.id})
		}
		d.mu.Unlock()
	}
	for _, r := range pinnedRegions() {
		a := bridge.Allocation{Kind: "pinned", Device: r.d.name, Type: r.elem.name, Len: int(r.size) / r.elem.size, Bytes: r.size, Site: hook.Site(r.site), Key: uint64(r.base)}
		switch {
		case r.owner.Value() == nil:
			continue
		case r.staging:
			a.Kind = "staging"
		case r.mapped:
			a.Kind = "mapped"
		}
		all = append(all, a)
	}
	slices.SortFunc(all, func(a, b bridge.Allocation) int {
		return cmp.Or(cmp.Compare(a.Site.Cell, b.Site.Cell), cmp.Compare(a.Site.Line, b.Site.Line), cmp.Compare(a.Key, b.Key))
	})
	return all
}

func (internals) KeyOf(value any) uint64 {
	if m, ok := value.(deviceMemory); ok && m.memory() != nil && m.memory().alloc != nil {
		return m.memory().alloc.id
	}
	if v := reflect.ValueOf(value); v.Kind() == reflect.Slice {
		if r := regionAt(v.Pointer()); r != nil {
			return uint64(r.base)
		}
	}
	return 0
}
