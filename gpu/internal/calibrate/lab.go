package calibrate

import (
	"cmp"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/stats"
	"github.com/gpunb/gpunb/gpu/text/units"
)

//go:embed probes.cu
var probes string

const labStreams = 64

// lab is a device with what experiments need. After an error it does nothing
// more, so experiments check only once, at their end.
type lab struct {
	dev     driver.Device
	cancel  driver.Cancel
	size    int64   // of each buffer
	clock   float64 // in Hz, to turn a busy kernel's time into cycles
	repeats int     // the most samples of one measurement

	streams                []driver.Stream // the first is the default stream, the last has high priority
	events                 []driver.Event
	in, out                driver.Ptr
	mapped                 driver.Ptr // the first pinned buffer, as kernels see it
	pinned, pageable       [2][]byte  // for uploads and for downloads
	busy, stream, readOnly driver.Function

	mu      sync.Mutex
	err     error
	cursor  int64 // see uncached
	cleanup []func() error
}

func newLab(dev driver.Device, size int64, cancel driver.Cancel) *lab {
	l := &lab{dev: dev, cancel: cancel, size: size, clock: float64(dev.Properties().ClockKHz) * 1e3, repeats: 21}
	if dev.Properties().Simulated {
		l.repeats = 1
	}
	module, err := dev.Compile(driver.Source{Name: "probes.cu", Line: 1, Text: probes, Kernels: []string{"busy", "stream", "readOnly"}}, cancel)
	if !l.ok(err) {
		return l
	}
	l.busy, l.stream, l.readOnly = module.Kernels[0].Function, module.Kernels[1].Function, module.Kernels[2].Function

	l.streams = []driver.Stream{driver.DefaultStream}
	for i := 0; i <= labStreams && l.ok(nil); i++ {
		priority := 0
		if i == labStreams {
			priority = dev.Properties().GreatestPriority
		}
		if s, err := dev.NewStream(false, priority); l.ok(err) {
			l.streams = append(l.streams, s)
			l.atClose(func() error { return dev.DestroyStream(s) })
		}
		if e, err := dev.NewEvent(); l.ok(err) {
			l.events = append(l.events, e)
			l.ok(dev.Record(driver.DefaultStream, e))
			l.atClose(func() error { return dev.DestroyEvent(e) })
		}
	}
	l.in, l.out = l.alloc(), l.alloc()
	for i := range 2 {
		l.pageable[i], l.pinned[i] = l.hostMemory(), l.hostMemory()
		if !l.ok(nil) {
			break
		}
		mem := l.pinned[i]
		if p, err := dev.Register(mem, i == 0 && dev.Properties().MapHostMemory); l.ok(err) {
			l.mapped = max(l.mapped, p)
			l.atClose(func() error { return dev.Unregister(mem) })
		}
	}
	return l
}

func (l *lab) alloc() driver.Ptr {
	p, err := l.dev.Alloc(l.size)
	if l.ok(err) {
		l.atClose(func() error { return l.dev.Free(p, nil) })
		l.ok(l.dev.Memset(driver.DefaultStream, p, 0, 1, l.size, 0))
	}
	return p
}

// hostMemory returns whole pages that are already backed by memory.
func (l *lab) hostMemory() []byte {
	mem, err := unix.Mmap(-1, 0, int(l.size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		l.ok(fmt.Errorf("allocating %s of host memory: %w", units.Bytes(l.size), err))
		return nil
	}
	for i := 0; i < len(mem); i += unix.Getpagesize() {
		mem[i] = 1
	}
	l.atClose(func() error { return unix.Munmap(mem) })
	return mem
}

func (l *lab) atClose(f func() error) { l.cleanup = append(l.cleanup, f) }

// ok keeps the first error, and reports whether there has been none.
func (l *lab) ok(err error) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.err = cmp.Or(l.err, err)
	return l.err == nil
}

// close releases everything, and returns the first error.
func (l *lab) close() error {
	// Memory that the device may still be using is better leaked than unmapped.
	if err := l.dev.Sync(nil); err != nil && !errors.Is(err, driver.ErrCancelled) {
		l.ok(err)
		return l.err
	}
	for _, f := range slices.Backward(l.cleanup) {
		if err := f(); err != nil {
			l.ok(err)
			break
		}
	}
	return l.err
}

// median returns the median of f's results after a run to warm up. Long runs get fewer samples.
func (l *lab) median(f func() time.Duration) time.Duration {
	const enough, fewest = 40 * time.Millisecond, 5
	if l.repeats > 1 && l.ok(nil) {
		f()
	}
	var samples []time.Duration
	for start := l.dev.Now(); len(samples) < l.repeats && l.ok(nil); {
		if samples = append(samples, f()); len(samples) >= fewest && l.dev.Now()-start > enough {
			break
		}
	}
	if !l.ok(nil) {
		return 0
	}
	return stats.Median(samples, 0)
}

// vectorArgs packs the arguments (in, out, n).
func vectorArgs(in, out driver.Ptr, n int64) []byte {
	args := binary.LittleEndian.AppendUint64(nil, uint64(in))
	args = binary.LittleEndian.AppendUint64(args, uint64(out))
	return binary.LittleEndian.AppendUint32(args, uint32(n))
}

// kernelTime returns the time between two events around count launches, which a
// busy kernel holds back until all are queued. Not every driver has a gate.
func (l *lab) kernelTime(launch *driver.Launch, count int) time.Duration {
	return l.median(func() time.Duration {
		s := l.streams[1]
		l.ok(l.dev.Launch(s, l.launch(busy(1, time.Millisecond)), 0))
		l.ok(l.dev.Record(s, l.events[0]))
		for range count {
			l.ok(l.dev.Launch(s, launch, 0))
		}
		l.ok(l.dev.Record(s, l.events[1]))
		l.ok(l.dev.SyncStream(s, l.cancel))
		d, err := l.dev.Elapsed(l.events[0], l.events[1])
		l.ok(err)
		return d
	})
}
