package gpu

import (
	"encoding/binary"
	"math"
	"sync"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/signature"
)

// The driver's launch pushes our code out of the processor's caches, so every
// instruction around it costs several times what it would in a loop. Hence a short
// path for the common launch: plain numbers, and buffers of types that the kernel has
// accepted before. It never fails or converts in a doubtful case, but leaves all
// that to the full path.
//
// It takes one lock, its stream's, in place of the device's and each object's
// guard. Whoever retires an object, or must keep calls out, says so first and then
// passes through every stream's lock; see awaitQuickLaunches.

const maxQuickBuffers = 8

// quick is a stream's room for one launch.
type quick struct {
	mu     sync.Mutex
	launch driver.Launch
	args   [256]byte
	extent [maxQuickBuffers]driver.Extent
	access [maxQuickBuffers]record.Access

	// What the stream's launch log was last told.
	logged *function
	site   callsite.Site
	epoch  uint64
}

// launchQuickly reports false if it has done nothing.
func (s *stream) launchQuickly(f *function, shape *Shape, args []any) bool {
	q, d := &s.quick, s.d
	if !q.mu.TryLock() {
		return false
	}
	if d.unusual() || s.retired() || f.retired() || len(args) != len(f.params) || f.argBytes > len(q.args) || !q.setShape(f, shape) || !q.setArguments(f, args) {
		q.mu.Unlock()
		return false
	}
	site := callsite.Marked()
	if epoch := s.epoch(); q.logged != f || q.site != site || q.epoch != epoch {
		q.logged, q.site, q.epoch = f, site, epoch
		s.logLaunch(f.name)
	}
	var err error
	if rec := d.recorder.Load(); rec != nil {
		err = rec.launch(s, f, &q.launch, q.access[:len(q.launch.Buffers)])
	} else {
		err = d.drv.Launch(s.handle, &q.launch, 0)
	}
	q.mu.Unlock()
	if err != nil {
		d.check("Launch "+f.name, err)
	}
	return true
}

// unusual reports whether a call has more to think of than its own arguments.
func (d *Device) unusual() bool {
	return d.closed.Load() || d.excluding.Load() || d.fault.Load() != nil || d.watcher.Load() != nil || d.count.Load() != nil ||
		d.captures.Load() != 0 || d.callbacks.count.Load() != 0 || d.earlier.left.Load()
}

func (q *quick) setShape(f *function, shape *Shape) bool {
	p, l := f.d.props, &q.launch
	for i := range 3 {
		if uint(shape.Grid[i]-1) >= uint(p.MaxGrid[i]) || uint(shape.Block[i]-1) >= uint(p.MaxBlock[i]) {
			return false
		}
		l.Grid[i], l.Block[i] = uint32(shape.Grid[i]), uint32(shape.Block[i])
	}
	l.Function, l.Shared = f.Function, uint32(shape.SharedBytes)
	return shape.Block[0]*shape.Block[1]*shape.Block[2] <= min(f.MaxThreads, p.MaxThreadsPerBlock) && uint64(shape.SharedBytes) <= uint64(f.shared.Load())
}

// words returns the type and the data of an interface value.
func words(v any) (typ, data unsafe.Pointer) {
	w := (*[2]unsafe.Pointer)(unsafe.Pointer(&v))
	return w[0], w[1]
}

func (q *quick) setArguments(f *function, args []any) bool {
	buffers := 0
	for i, p := range f.params {
		to := q.args[p.offset:]
		switch arg := hide(&args[i]); p.Kind {
		case signature.Pointer:
			typ, data := words(arg)
			if typ == nil || (*byte)(typ) != p.bufferType.Load() {
				return false
			}
			v := (*view)(data)
			if v == nil || v.n == 0 || v.elem != p.accepted.Load() || v.cut.splits(v.elem, p.layout) || buffers == maxQuickBuffers {
				return false
			}
			a := v.alloc
			ptr := a.ptr + driver.Ptr(v.offset)
			if a.d != f.d || a.pool != nil || a.retired() || uint64(ptr)&p.alignMask != 0 {
				return false
			}
			bytes := int64(v.n) * int64(v.elem.size)
			binary.LittleEndian.PutUint64(to, uint64(ptr))
			if p.length != 0 {
				binary.LittleEndian.PutUint64(q.args[p.length:], uint64(v.n))
			}
			q.extent[buffers] = driver.Extent{Param: i, Ptr: ptr, Bytes: bytes}
			q.access[buffers] = record.Access{Buffer: a.id, Offset: uint64(v.offset), Bytes: uint64(bytes), Write: p.writes}
			buffers++
		case signature.Int, signature.Uint:
			n, ok := arg.(int)
			if !ok || uint64(n) > math.MaxInt32 || !putWord(to, p.Size, uint32(n), uint64(n)) {
				return false
			}
		case signature.Float:
			x, ok := arg.(float64)
			if single, is := arg.(float32); is {
				x, ok = float64(single), true
			}
			if size := math.Abs(x); !ok || size > 1e38 || size < 1e-38 && x != 0 || !putWord(to, p.Size, math.Float32bits(float32(x)), math.Float64bits(x)) {
				return false
			}
		default:
			return false
		}
	}
	q.launch.Args, q.launch.Buffers = q.args[:f.argBytes], q.extent[:buffers]
	return true
}

func putWord(to []byte, size int, short uint32, long uint64) bool {
	switch size {
	case 4:
		binary.LittleEndian.PutUint32(to, short)
	case 8:
		binary.LittleEndian.PutUint64(to, long)
	default:
		return false
	}
	return true
}

// awaitQuickLaunches returns once every quick launch that had begun has ended.
func (d *Device) awaitQuickLaunches() {
	for _, s := range d.openStreams() {
		s.quick.await()
	}
}

func (q *quick) await() {
	q.mu.Lock()
	defer q.mu.Unlock()
}

// quickLaunchUnderWay is awaitQuickLaunches without the waiting.
func (d *Device) quickLaunchUnderWay() bool {
	for _, s := range d.openStreams() {
		if !s.quick.mu.TryLock() {
			return true
		}
		s.quick.mu.Unlock()
	}
	return false
}
