package cuda

// #include "calls.h"
import "C"

import (
	"math"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

func (d *device) NewEvent() (driver.Event, error) {
	var e C.gpu_event
	err := check(C.gpu_cuEventCreate(d.scope, &e, 0))
	return driver.Event(handle(e)), err
}

func (d *device) DestroyEvent(e driver.Event) error {
	return check(C.gpu_cuEventDestroy_v2(d.scope, pointer[C.gpu_event](e)))
}

func (d *device) Record(h driver.Stream, e driver.Event) error {
	s := d.stream(h)
	return s.queued(C.gpu_cuEventRecord(d.scope, pointer[C.gpu_event](e), s.handle))
}

func (d *device) Wait(h driver.Stream, e driver.Event) error {
	s := d.stream(h)
	return s.queued(C.gpu_cuStreamWaitEvent(d.scope, s.handle, pointer[C.gpu_event](e), 0))
}

func (d *device) QueryEvent(e driver.Event) (bool, error) {
	return d.asked(queried(C.gpu_cuEventQuery(d.scope, pointer[C.gpu_event](e))))
}

func (d *device) Elapsed(start, end driver.Event) (time.Duration, error) {
	var ms C.float
	err := check(C.gpu_cuEventElapsedTime(d.scope, &ms, pointer[C.gpu_event](start), pointer[C.gpu_event](end)))
	return time.Duration(math.Round(float64(ms) * 1e6)), err
}
