package gpu

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gpunb/gpunb/gpu/hook"
	"github.com/gpunb/gpunb/gpu/internal/bridge"
)

// launchLog remembers a few distinct launches of a stream since it was last seen
// idle. A fault or a hang shows up in a later call, and these are its suspects.
type launchLog struct {
	mu    sync.Mutex
	syncs uint64 // the device's count when the entries were made
	n     int
	seen  [6]bridge.Launch // the first five and the latest
}

func (l *launchLog) add(d *Device, kernel string) {
	launch := bridge.Launch{Kernel: kernel, Site: hook.Marked()}
	l.mu.Lock()
	defer l.mu.Unlock()
	if syncs := d.syncs.Load(); syncs != l.syncs {
		l.syncs, l.n = syncs, 0
	}
	if !slices.Contains(l.seen[:l.n], launch) {
		l.n = min(l.n+1, len(l.seen))
		l.seen[l.n-1] = launch
	}
}

func (l *launchLog) clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.n = 0
}

func (l *launchLog) list(d *Device) []bridge.Launch {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.syncs != d.syncs.Load() {
		return nil
	}
	return slices.Clone(l.seen[:l.n])
}

// unfinished lists launches that no wait has seen finish. With ask set, it leaves
// out those of streams that the device says are idle.
func (d *Device) unfinished(ask bool) []bridge.Launch {
	d.mu.Lock()
	streams := slices.SortedFunc(maps.Values(d.streams), func(a, b *stream) int { return a.id - b.id })
	d.mu.Unlock()
	var all []bridge.Launch
	for _, s := range streams {
		launches := s.launches.list(d)
		if len(launches) > 0 && ask && d.captures.Load() == 0 && s.enter() {
			done, err := d.drv.QueryStream(s.handle)
			s.leave()
			d.keep(err)
			if done {
				continue
			}
		}
		for _, l := range launches {
			if !slices.Contains(all, l) {
				all = append(all, l)
			}
		}
	}
	return all
}

// keep saves an error that bookkeeping met, so that the user still hears of it.
func (d *Device) keep(err error) {
	if err != nil {
		if e := d.failure("an earlier launch", err); !e.Sticky {
			d.late.CompareAndSwap(nil, e)
		}
	}
}

// suspects names the launches that a fault may have come from.
func (d *Device) suspects() string {
	var names []string
	for _, l := range d.unfinished(false) {
		if len(names) == 8 {
			names = append(names, "and more")
			break
		}
		if site := l.Site.String(); site != "" {
			l.Kernel += " at " + site
		}
		names = append(names, l.Kernel)
	}
	if len(names) == 0 {
		return ""
	}
	return ". Launched since the last wait: " + strings.Join(names, ", ")
}

// look runs f, which only reads the device's state, unless the device is gone.
func (d *Device) look(f func()) {
	d.calls.RLock()
	defer d.calls.RUnlock()
	if !d.closed.Load() && d.fault.Load() == nil {
		f()
	}
}

func (d *Device) idle() bool {
	idle, err := d.drv.Idle()
	d.keep(err)
	return idle || err != nil
}
