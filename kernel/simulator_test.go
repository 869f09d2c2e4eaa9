package kernel

import (
	"strings"
	"testing"
)

const noted = "<display_data Note: "

func TestWorkOnAnEarlierDevice(t *testing.T) {
	const (
		made = `const n = 1 << 22
s := gpu.NewStream(); dev := gpu.Upload(make([]float32, n)); host := gpu.Pinned[float32](n)
fmt.Println(gpu.Time(func() { s.CopyAsync(host, dev) }))
e := s.Record(); g := s.Capture(func() { s.Memset(dev, 0) })`
		stream = "the stream from In[1]:2 belongs to the earlier device, sim:h100; run the cell that made it, In[1], again"
		copied = "gpu.Fill(host, 7); s.CopyAsync(host, dev); gpu.Sync(); fmt.Println(host[0])"
	)
	after := func(choice string) script {
		return script{
			made, "318.352µs\n",
			choice, "…",
			copied, noted + "…" + stream + ".>0\n",
			copied, "0\n",
			"gpu.Time(func() { s.CopyAsync(host, dev) })", noted + "…" + stream + ".>=> 318.352µs",
			"%time s.CopyAsync(host, dev)", noted + "…" + stream + ".>318 µs (simulated) until the device was idle; the code returned after …",
			"%time s.CopyAsync(host, dev); gpu.Sync()", noted + "…" + stream + ".>31… µs (simulated)\n",
			"t := gpu.Now(); s.CopyAsync(host, dev); gpu.Sync(); _ = gpu.Now() - t", noted + "gpu.Now reads only…" + stream + ".>",
			"%%timeline\ns.CopyAsync(dev, host); gpu.Sync()", "GPUError: …" + stream + "…In[1]:2  |  s := …",
			"%timeit s.CopyAsync(dev, host)", "…GPUError: …" + stream + "…",
			"%%timeline\ngpu.Copy(dev, host)", "GPUError: …the buffer from In[1]:2 belongs to the earlier device…",
			"gpu.Fill(host, 7); s.CopyAsync(host, dev)", "",
			"host[0]", "=> 0",
			"gpu.NewStream().Memset(dev, 0)", "GPUError: …the buffer from In[1]:2 belongs to the earlier device…",
			"s.Memset(gpu.Alloc[int](1), 0)", "GPUError: …" + stream + "…",
			"gpu.NewStream().Wait(e)", "GPUError: …the event from In[1]:4 belongs to the earlier device…",
			"f := gpu.NewStream().Record(); gpu.Sync(); f.Since(e)", "GPUError: …the event from In[1]:4 belongs to the earlier device…",
			"gpu.NewStream().Replay(g)", "GPUError: …the graph from In[1]:4 belongs to the earlier device…",
			"gpu.Upload(dev.Slice(0, 1).Download()).Download()", "=> [0]",
			made, "1.…ms\n",
			copied, "0\n",
		}
	}
	playAll(t, map[string]script{
		"the magic": after("%device sim:gtx750ti"),
		"in Go":     after(`_, _ = gpu.Open("sim:gtx750ti")`),
		"two on purpose": {
			`a := gpu.NewStream(); x := gpu.Upload([]byte{1}); _, _ = gpu.Open("sim:t4"); b := gpu.NewStream(); y := gpu.Upload([]byte{1})`, "",
			"a.Memset(x, 2); b.Memset(y, 3); a.Sync(); b.Sync(); fmt.Print(x.Download(), y.Download())", "[2] [3]",
		},
		"a choice inside a measurement": {
			`_ = gpu.Time(func() { _, _ = gpu.Open("sim:t4") })`, noted + "…sim:h100. Choose the device first.>",
			"%%timeline\n%device sim:a100", "…" + noted + "…sim:t4. Choose the device first.>…",
		},
		"made by a helper": {
			"func mk() *gpu.Stream { return gpu.NewStream() }", "", "s := mk()", "", "%device sim:t4", "…",
			"s.Memset(gpu.Alloc[int](1), 0)", "GPUError: …run the cell that made it, In[2], again…",
		},
		"a closed device": {made, "…", "_ = gpu.Current().Close()", "", "s.Sync()", "GPUError: …the closed device, sim:h100; run the cell that made it, In[1], again…"},
		"device variables": {
			"%%cuda\n__constant__ int by;\n__global__ void get(int *x) { *x = by; }", "",
			`by := get.Symbol("by"); gpu.Copy(by, []int32{5})`, "",
			"%device sim:t4", "…",
			"x := gpu.Alloc[int32](1); gpu.Launch(get, gpu.Grid(1, 1), x); x.Download()", noted + "…by was filled at In[2]:1…In[2], again.>=> [0]",
			"gpu.Copy(by, []int32{5})", noted + "…the result of Symbol belongs to the earlier device…>",
			`by := get.Symbol("by"); gpu.Copy(by, []int32{5})`, "",
			"gpu.Launch(get, gpu.Grid(1, 1), x); x.Download()", "=> [5]",
		},
	})
}

const talkers = `%%cuda
__global__ void greet() { printf("from the device\n"); }
__global__ void far(float *x) { x[threadIdx.x + 100] = 1; }`

func TestOutputAndFaultsBelongToTheLaunchingCell(t *testing.T) {
	const (
		launch = "gpu.Launch(far, gpu.Grid(1, 8), x)"
		quoted = "…In[1]:3  |  __global__ void far(float *x) { x[threadIdx.x + 100] = 1; }…|  " + launch
	)
	playAll(t, map[string]script{
		"printf": {
			talkers, "",
			"gpu.Launch(greet, gpu.Grid(1, 1))", "from the device\n",
			"1 + 1", "=> 2",
			"gpu.Launch(greet, gpu.Grid(1, 1)); gpu.Work(time.Second)", "from the device\n",
			"gpu.Launch(greet, gpu.Grid(1, 1)); panic(1)", "from the device\nPanic: …",
			"gpu.Upload([]int32{7}).Download()", "=> [7]",
		},
		"a fault": {
			talkers, "",
			"x := gpu.Alloc[float32](8)\n" + launch, "GPUError: …out of bounds…Launched at In[2]:2" + quoted,
			launch + "\ngpu.Sync()", "GPUError: In[3]:2: …Launched at In[3]:1…In[3]:2  |  gpu.Sync()" + quoted,
			launch + "\npanic(1)", "Panic: …failed too…out of bounds" + quoted,
			"s := gpu.NewStream(); g := s.Capture(func() { s.Launch(far, gpu.Grid(1, 8), x) })", "",
			"s.Replay(g)", "GPUError: …Launched at In[5]:1, in a graph replayed at In[6]:1…|  s.Replay(g)",
			launch + "; gpu.Try(gpu.Sync) != nil", "=> true",
			strings.Replace(talkers, " + 100", "", 1), noted + "g still runs the old far…>",
			launch + "\nx.Download()", "=> [1 1 1 1 1 1 1 1]",
		},
		"a fault outside any cell's lines": {
			"%%writefile put.h\n__device__ void put(int *p) { *p = 1; }", "…",
			`gpu.Launch(gpu.Compile("#include \"put.h\"\n__global__ void k() { put(0); }").Kernel("k"), gpu.Grid(1, 1))`, "GPUError: …put.h:1…`__device__ void put(int *p) { *p = 1; }`…",
		},
		"behind long work": {
			talkers, "",
			"x := gpu.Alloc[float32](8); s := gpu.DefaultStream(); kernels.Busy(s, time.Second); kernels.Empty(s)", "",
			"gpu.Launch(greet, gpu.Grid(1, 1))\n" + launch, noted + "A kernel from this cell is still queued…>",
			"t := gpu.Now(); s.Done()", "=> false",
			"gpu.Sync()", "from the device\nGPUError: …Launched at In[3]:2, by an earlier cell" + quoted,
			"(gpu.Now() - t).Round(100 * time.Millisecond)", "=> 800ms",
		},
	})
}

func TestWallClockOnTheSimulatorGetsOneNote(t *testing.T) {
	const work = "; kernels.Busy(s, 200*time.Millisecond); gpu.Sync(); "
	timed := func(code string) script {
		return script{
			"s := gpu.NewStream()", "",
			"_ = time.Now().UnixNano()" + work + "t := time.Now(); time.Sleep(1); _ = gpu.Pinned[int](1); _ = time.Since(t)", "",
			"_ = time.Now().UnixNano(); t := time.Now(); u := time.Now()" + work + "_ = time.Now(); _ = u.Sub(t); _ = time.Since(time.Unix(0, 0))", "",
			code, noted + "…gpu.Time…>",
			code, "",
		}
	}
	playAll(t, map[string]script{
		"Since":   timed("t := time.Now()" + work + "_ = time.Since(t); _ = time.Since(t)"),
		"Sub":     timed("t := time.Now()" + work + "u := time.Now(); gpu.Sync(); _ = u.Sub(t)"),
		"numbers": timed("t0 := time.Now().UnixMilli()" + work + "_ = time.Now().UnixMilli() - t0"),
	})
}

func TestInterruptGetsPastABlockedCallback(t *testing.T) {
	t.Parallel()
	const works = "gpu.Upload([]float32{1}).Download()"
	script{
		"done := make(chan bool); s := gpu.NewStream()", "",
		"kernels.Busy(s, time.Millisecond); for range 3 {\ns.Callback(func() { " + strings.TrimSpace(announce) + "; done <- true })\n}; s.Sync()", "Interrupted: …The callback from In[2]:2 has not returned…",
		"gpu.Sync()", "",
		"<-done", "=> true",
		"ran := false; s.Callback(func() { ran = true }); s.Sync(); ran", "=> true",
		// An interrupt of other code leaves a callback that is meant to hold its stream alone.
		"s.Callback(func() { <-done })", "",
		announce + "for {}", "Interrupted: …",
		"s.Done()", "=> false",
		"close(done); s.Sync()", "",
		"%reset", "", works, "=> [1]", "_ = gpu.Current().Close()", "", works, "=> [1]",
	}.play(newNotebook(t))
}

func TestAdviceOnMemoryWorks(t *testing.T) {
	const big, many = "big := gpu.Alloc[byte](1200 << 20)", "many := []*gpu.Buffer[byte]{gpu.Alloc[byte](600 << 20), gpu.Alloc[byte](600 << 20)}"
	const flatten = "GPUError: …index it by row*width+col…"
	playAll(t, map[string]script{
		"a cell that is run again": {
			"%device sim:gtx750ti", "…",
			big, "", big, "GPUError: …1.17 GiB from In[2]:1 are still held by big. To release them, run: big.Free()\n…",
			"big.Free()", "", big, "", "big.Free()", "",
			many, "", many, "GPUError: …1.17 GiB from In[7]:1 are still held by many. To release them, run: many = nil\n…",
			"many = nil", "", many, "",
		},
		"pinned memory": {
			"%env GPUNB_MAX_PINNED_MEMORY=3MiB", "…",
			"h := gpu.Pinned[byte](2 << 20)", "", "h := gpu.Pinned[byte](2 << 20)", "GPUError: …held by h. To release them, run: h = nil\n…",
			"h = nil", "", "h := gpu.Pinned[byte](2 << 20)", "",
		},
		"pointers to pointers": {
			`%%cuda
struct Pair { float *a, *b; };
__global__ void firsts(float **rows, float *out) { out[threadIdx.x] = rows[threadIdx.x][0]; }
__global__ void flat(float *rows, float *out) { out[threadIdx.x] = rows[threadIdx.x*2]; }
__global__ void pointed(Pair *p) {}
__global__ void valued(Pair p) { *p.a = *p.b; }`, "",
			"a, b, out := gpu.Upload([]float32{1}), gpu.Upload([]float32{2}), gpu.Alloc[float32](2)\ngpu.Launch(firsts, gpu.Grid(1, 2), a, out)", flatten,
			"gpu.Launch(firsts, gpu.Grid(1, 2), gpu.Upload([]*gpu.Buffer[float32]{a, b}), out)", flatten,
			"gpu.Launch(firsts, gpu.Grid(1, 2), []*gpu.Buffer[float32]{a, b}, out)", flatten,
			"gpu.Launch(flat, gpu.Grid(1, 2), [][]float32{{1}}, out)", flatten,
			"gpu.Upload([][]float32{{1}})", flatten,
			"gpu.Launch(flat, gpu.Grid(1, 2), gpu.Upload([]float32{1, 0, 2, 0}), out); out.Download()", "=> [1 2]",
			"gpu.Launch(pointed, gpu.Grid(1, 1), a)", "GPUError: …take the struct by value…",
			"gpu.Launch(valued, gpu.Grid(1, 1), struct{ A, B *gpu.Buffer[float32] }{a, b}); a.Download()", "=> [2]",
		},
	})
}

func TestWideTiles(t *testing.T) {
	t.Parallel()
	nb := newNotebook(t)
	nb.expect(`%%cuda
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void wide(int *x) { __shared__ cg::block_tile_memory<128> m; auto t = cg::tiled_partition<64>(cg::this_thread_block(m)); if (t.thread_rank() == 63) x[t.meta_group_rank()] = threadIdx.x; }`, "")
	nb.expect("x := gpu.Alloc[int32](2); gpu.Launch(wide, gpu.Grid(1, 128), x); x.Download()", "=> [63 127]")
}
