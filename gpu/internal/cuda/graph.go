package cuda

// #include "calls.h"
import "C"

import "github.com/gpunb/gpunb/gpu/internal/driver"

// BeginCapture uses the relaxed mode, the only one that lets a capture end on another thread.
func (d *device) BeginCapture(s driver.Stream) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	err := check(C.gpu_cuStreamBeginCapture_v2(d.scope, d.stream(s).handle, C.GPU_CU_STREAM_CAPTURE_MODE_RELAXED))
	if err == nil {
		d.capturing++
	}
	return err
}

func (d *device) EndCapture(s driver.Stream) (driver.Graph, error) {
	var graph C.gpu_graph
	err := check(C.gpu_cuStreamEndCapture(d.scope, d.stream(s).handle, &graph))
	d.mu.Lock()
	d.capturing--
	d.mu.Unlock()
	if err != nil {
		return 0, err
	}
	defer C.gpu_cuGraphDestroy(d.scope, graph)
	var exec C.gpu_exec
	err = check(C.gpu_cuGraphInstantiateWithFlags(d.scope, &exec, graph, 0))
	return driver.Graph(handle(exec)), err
}

func (d *device) Replay(h driver.Stream, g driver.Graph, tag driver.Tag) error {
	s := d.stream(h)
	defer d.bracket(s, tag, driver.GraphActivity).end()
	return s.queued(C.gpu_cuGraphLaunch(d.tagged(tag), pointer[C.gpu_exec](g), s.handle))
}

func (d *device) DestroyGraph(g driver.Graph) error {
	return check(C.gpu_cuGraphExecDestroy(d.scope, pointer[C.gpu_exec](g)))
}
