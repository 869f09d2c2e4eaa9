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

// capturedNodes returns the nodes so far of the graph that s is capturing, if it is.
func (d *device) capturedNodes(s *stream) []C.gpu_node {
	var status C.unsigned
	var graph C.gpu_graph
	var n C.size_t
	if C.gpu_cuStreamGetCaptureInfo_v2(d.scope, s.handle, &status, nil, &graph, nil, nil) != 0 || status == C.GPU_CU_STREAM_CAPTURE_STATUS_NONE ||
		C.gpu_cuGraphGetNodes(d.scope, graph, nil, &n) != 0 || n == 0 {
		return nil
	}
	nodes := make([]C.gpu_node, n)
	C.gpu_cuGraphGetNodes(d.scope, graph, &nodes[0], &n)
	return nodes
}

// countWork counts the launches, copies and memsets among some nodes.
func (d *device) countWork(nodes []C.gpu_node) (n int) {
	for _, node := range nodes {
		var kind C.unsigned
		if C.gpu_cuGraphNodeGetType(d.scope, node, &kind) == 0 && kind <= C.GPU_CU_GRAPH_NODE_TYPE_MEMSET {
			n++
		}
	}
	return n
}
