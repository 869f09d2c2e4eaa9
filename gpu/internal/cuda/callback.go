package cuda

// #include "calls.h"
import "C"

import (
	"runtime/cgo"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

func (d *device) Callback(h driver.Stream, f func(), tag driver.Tag) error {
	run := f
	if t := d.tracer.Load(); t != nil && tag != 0 {
		run = func() {
			start := d.Now()
			f()
			t.add(driver.Activity{Tag: tag, Kind: driver.CallbackActivity, Start: start, End: d.Now()})
		}
	}
	s, callback := d.stream(h), cgo.NewHandle(run)
	err := s.queued(C.gpu_callback(d.scope, s.handle, C.uintptr_t(callback)))
	if err != nil {
		callback.Delete()
	}
	return err
}

//export gpunbCallback
func gpunbCallback(h C.uintptr_t) {
	callback := cgo.Handle(h)
	defer callback.Delete()
	callback.Value().(func())()
}
