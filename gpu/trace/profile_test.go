package trace_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/gpunb/gpunb/gpu/trace"
)

// profile writes down a made-up PyTorch program as its profiler would. Times are in microseconds.
type profile struct {
	events                    []map[string]any
	now                       float64
	thread, card, correlation int
	idle                      map[[2]int]float64 // by card and stream, from when
	namesWaits                bool               // as with enable_cuda_sync_events
}

const compute, side = 7, 20

func newProfile() *profile { return &profile{now: 1e6, thread: 100, idle: map[[2]int]float64{}} }

func (p *profile) add(category, name string, pid, tid int, start, length float64, args map[string]any) {
	p.events = append(p.events, map[string]any{"ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid, "ts": start, "dur": length, "args": args})
}

// in runs body within an operator, a function or an annotation, which itself takes the host so long.
func (p *profile) in(category, name string, length float64, body func()) {
	start := p.now
	p.now += length
	body()
	p.now++
	p.add(category, name, 100, p.thread, start, p.now-start, nil)
}

// call makes a call that lasts until some time, or else 5 µs.
func (p *profile) call(name string, until float64) {
	p.correlation++
	length := max(until-p.now, 5)
	p.add("cuda_runtime", name, 100, p.thread, p.now, length, map[string]any{"correlation": p.correlation})
	p.now += length + 1
}

// work queues an operation for the latest call.
func (p *profile) work(category, name string, stream int, length float64, bytes int) {
	start := max(p.now, p.idle[[2]int{p.card, stream}]+1)
	p.idle[[2]int{p.card, stream}] = start + length
	p.add(category, name, p.card, stream, start, length, map[string]any{
		"correlation": p.correlation, "device": p.card, "stream": stream, "bytes": bytes, "grid": []int{1024, 1, 1}, "block": []int{256, 1, 1},
	})
}

func (p *profile) kernel(operator string, length float64) {
	p.in("cpu_op", operator, 15, func() {
		p.call("cudaLaunchKernel", 0)
		p.work("kernel", "void kernel<"+operator+">(int)", compute, length, 0)
	})
}

// copy moves bytes at 50 GB/s, within some operator.
func (p *profile) copy(operator, way string, stream, bytes int, blocks bool) {
	p.in("cpu_op", operator, 5, func() {
		p.in("cpu_op", "aten::copy_", 5, func() {
			p.call("cudaMemcpyAsync", 0)
			if p.work("gpu_memcpy", "Memcpy "+way, stream, 2+float64(bytes)/50e3, bytes); blocks {
				p.call("cudaStreamSynchronize", p.idle[[2]int{p.card, stream}]+3)
			}
		})
	})
}

const up, down = "HtoD (Pinned -> Device)", "DtoH (Device -> Pinned)"

func (p *profile) waitStream(waiter, on int) {
	p.call("cudaEventRecord", 0)
	p.call("cudaStreamWaitEvent", 0)
	p.idle[[2]int{p.card, waiter}] = max(p.idle[[2]int{p.card, waiter}], p.idle[[2]int{p.card, on}])
	if p.namesWaits {
		p.add("cuda_sync", "Stream Wait Event", p.card, waiter, p.now-2, 1, map[string]any{
			"correlation": p.correlation, "stream": waiter, "wait_on_stream": on, "wait_on_cuda_event_record_corr_id": p.correlation - 1,
		})
	}
}

func (p *profile) file(t testing.TB) string {
	t.Helper()
	data, err := json.Marshal(map[string]any{"traceEvents": p.events})
	if err != nil {
		t.Fatal(err)
	}
	return written(t, data)
}

func written(t testing.TB, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "profile")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func loaded(t testing.TB, path string) *trace.Trace {
	t.Helper()
	tr, err := trace.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return tr
}
