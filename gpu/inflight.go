package gpu

import (
	"slices"
	"strings"
	"sync"

	"github.com/gpunb/gpunb/gpu/hook"
	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/bridge"
)

// launchLog remembers a few distinct launches of a stream since it was last seen
// idle. A fault or a hang shows up in a later call, and these are its suspects.
type launchLog struct {
	mu    sync.Mutex
	epoch uint64 // the stream's, when the entries were made
	n     int
	seen  [6]bridge.Launch // the first five and the latest
}

// replayName stands in a launchLog for the kernels of a graph.
const replayName = "a graph"

// epoch grows whenever a wait shows that the stream is idle.
func (s *stream) epoch() uint64 {
	n := s.syncs.Load() + s.d.syncs.Load()
	if !s.nonBlocking {
		n += s.d.downloads.Load()
	}
	return n
}

func (s *stream) logLaunch(kernel string) {
	l, launch := &s.launches, bridge.Launch{Kernel: kernel, Site: hook.Site(callsite.Marked())}
	l.mu.Lock()
	defer l.mu.Unlock()
	if epoch := s.epoch(); epoch != l.epoch {
		l.epoch, l.n = epoch, 0
	}
	if !slices.Contains(l.seen[:l.n], launch) {
		l.n = min(l.n+1, len(l.seen))
		l.seen[l.n-1] = launch
	}
}

func (s *stream) loggedLaunches() []bridge.Launch {
	l := &s.launches
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.epoch != s.epoch() {
		return nil
	}
	return slices.Clone(l.seen[:l.n])
}

// unfinished lists launches that no wait has seen finish. With ask set, it leaves
// out those of streams that the device says are idle.
func (d *Device) unfinished(ask bool) []bridge.Launch {
	var all []bridge.Launch
	for _, s := range d.openStreams() {
		launches := s.loggedLaunches()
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

func (d *Device) busy() (busy bool) {
	d.look(func() { busy = !d.idle() })
	return busy
}

func (d *Device) idle() bool {
	idle, err := d.drv.Idle()
	d.keep(err)
	return idle || err != nil
}
