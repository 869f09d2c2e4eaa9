package cuda

// #include "calls.h"
import "C"

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// device is a card's primary context.
type device struct {
	card    C.int
	scope   C.gpu_scope
	props   driver.Properties
	version int // of the driver
	origin  time.Time
	pool    C.gpu_pool // nil on a card without pools
	pooled  sync.Map   // the set of addresses that it has given out
	modules sync.Map   // the *module of each driver.Function
	gates   gates
	panics  panics
	tracer  atomic.Pointer[tracer]
	empty   atomic.Uintptr // a kernel that does nothing, once any has been compiled
	board   func() C.gpu_board

	lastUpload atomic.Uint64 // the default stream's count of work, just after its latest blocking upload
	multiplier multiplier

	cuptiWorks atomic.Bool     // it recorded all of the last trace
	emptySpans []time.Duration // as the latest traces with events measured it

	streams   atomic.Pointer[[]*stream] // by handle; nil where there is none
	mu        sync.Mutex                // held to change streams or capturing
	capturing int
}

// Open opens a card by its number.
func Open(ordinal int) (driver.Device, error) {
	info, err := loadDriver()
	if err != nil {
		return nil, err
	}
	if ordinal >= info.cards {
		return nil, &driver.Error{Code: driver.InvalidDevice, Message: fmt.Sprintf("there is no such card; the last is cuda:%d", info.cards-1)}
	}
	var card C.int
	var context C.gpu_context
	if err := check(C.gpu_cuDeviceGet(global, &card, C.int(ordinal))); err != nil {
		return nil, err
	}
	if result := C.gpu_cuDevicePrimaryCtxRetain(global, &context, card); result != 0 {
		return nil, explain(result, "the card refused a context (see nvidia-smi, or choose the device sim)")
	}
	d := &device{card: card, scope: C.gpu_scope{context: context}, version: info.version, origin: time.Now()}
	d.streams.Store(&[]*stream{{}})
	d.board = sync.OnceValue(d.findBoard)
	for _, step := range []func() error{d.readProperties, d.openPool} {
		if err := step(); err != nil {
			_ = d.Close()
			return nil, err
		}
	}
	d.openGates()
	d.props.Ordinal = ordinal
	C.gpu_unbuffer_stdout()
	return &counter{device: d, turn: make(chan struct{}, 1)}, nil
}

func (d *device) Properties() *driver.Properties { return &d.props }

// Close relies on the release of the context to destroy all that it holds.
func (d *device) Close() error {
	if d.tracer.Load() != nil {
		_, _ = d.StopTrace()
	}
	d.multiplier.close(d.scope)
	return check(C.gpu_cuDevicePrimaryCtxRelease_v2(global, d.card))
}

func (d *device) Now() time.Duration { return time.Since(d.origin) }

func (d *device) Work(duration time.Duration, cancel driver.Cancel) error {
	for start := time.Now(); time.Since(start) < duration; {
		select {
		case <-cancel:
			return driver.ErrCancelled
		default:
		}
		if duration-time.Since(start) > 100*time.Microsecond {
			runtime.Gosched()
		}
	}
	return nil
}

func (d *device) tagged(t driver.Tag) C.gpu_scope {
	return C.gpu_scope{context: d.scope.context, tag: C.uint64_t(t)}
}

// handle and pointer convert between CUDA's opaque pointers and the driver interface's numbers.
func handle[P any](p P) uintptr { return *(*uintptr)(unsafe.Pointer(&p)) }

func pointer[P any, H ~uintptr](h H) P { return *(*P)(unsafe.Pointer(&h)) }
