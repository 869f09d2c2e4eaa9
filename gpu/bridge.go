package gpu

import (
	"cmp"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/hook"
	"github.com/gpunb/gpunb/gpu/internal/bridge"
	"github.com/gpunb/gpunb/gpu/internal/profile"
)

func init() {
	bridge.Watch = watch
	bridge.Hold = func(s any, timeout time.Duration) func() bool { return s.(*Stream).hold(timeout) }
	bridge.Throttled = func() bool {
		_, throttled := Current().drv.Speed()
		return throttled
	}
	bridge.Measuring = func() func() {
		d := Current()
		d.measuring.Add(1)
		return func() { d.measuring.Add(-1) }
	}
	bridge.Tidy = func() { Current().collectIfDue(0) }
	bridge.Alloc = func(s any, async bool, elem reflect.Type, n int) unsafe.Pointer {
		if async {
			return unsafe.Pointer(new(allocateAsync(s.(*Stream), elem, n)))
		}
		return unsafe.Pointer(new(allocate("Alloc", nil, elem, n)))
	}
	bridge.Pin = func(elem reflect.Type, n int, mapped bool) unsafe.Pointer {
		if mapped {
			return pin("Mapped", elem, n, true)
		}
		return pin("Pinned", elem, n, false)
	}
	bridge.PinnedAt = func(p unsafe.Pointer) (unsafe.Pointer, int, bool, bool) {
		r := regionAt(uintptr(p))
		if r == nil {
			return nil, 0, false, false
		}
		return unsafe.Add(p, -int(uintptr(p)-r.base)), int(r.size), r.mapped, true
	}
	bridge.Compile = func(name string, line int, text string, options []string) any {
		return compile(name, line, text, options)
	}
	bridge.CardCheck = cardCheck
	bridge.Fault, bridge.Busy, bridge.InFlight = firstFault, anyBusy, allInFlight
	bridge.Allocations, bridge.KeyOf = liveAllocations, keyOf
	bridge.Limits = func() (int64, int64) { return deviceQuota.limit.Load(), pinnedQuota.limit.Load() }
	bridge.Profiles = profile.Names
}

func firstFault() error {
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

func anyBusy() (busy bool) {
	for _, d := range openDevices() {
		d.look(func() { busy = busy || !d.idle() })
	}
	return busy
}

func allInFlight() (launches []bridge.Launch) {
	for _, d := range openDevices() {
		d.look(func() { launches = append(launches, d.unfinished(true)...) })
	}
	return launches
}

func liveAllocations() []bridge.Allocation {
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

func keyOf(value any) uint64 {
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
