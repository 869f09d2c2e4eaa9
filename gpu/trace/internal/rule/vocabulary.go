package rule

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/record"
)

// A phrase is a piece of advice in Go, CUDA and PyTorch, with $1 to $9 for its arguments. What no
// PyTorch trace can call for, or Python would put in the same way, has only the first two.
type phrase []string

// in returns the phrase in a log's language.
func (p phrase) in(l *record.Log, args ...any) string {
	var pairs []string
	for i, arg := range args {
		pairs = append(pairs, "$"+strconv.Itoa(i+1), fmt.Sprint(arg))
	}
	column := map[record.Language]int{record.CUDA: 1, record.PyTorch: len(p) - 1}[l.Language]
	return strings.NewReplacer(pairs...).Replace(p[column])
}

// Things, and times.
var (
	hostCode   = phrase{"Go code", "host code", "Python code"}
	hostArray  = phrase{"slice", "host array", "host tensor"}
	beforehand = phrase{"before the timed cell or function", "before the first copy or launch", "before the loop"}
	afterwards = phrase{"after the timed work", "after the last copy or launch", "after the loop"}
	timedWork  = phrase{"the timed work", "the loop"}
	testRarely = phrase{
		"testing only every tenth turn would spare most of the waits",
		"testing only every tenth turn would spare most of the waits",
		"testing less often, or choosing on the device with `torch.where`, would spare waits",
	}
)

// Memory.
var (
	// The element's type, the length, and the variable.
	pinnedArray   = phrase{"gpu.Pinned[$1]($2)", "cudaMallocHost(&$3, bytes)", "torch.empty(shape, pin_memory=True)"}
	pageableArray = phrase{"make([]$1, $2)", "malloc(bytes)", "torch.empty(shape)"}
	pin           = phrase{
		"Pin $1: write `$2` in place of `$3`. Pinning is slow, so do it once, $4.",
		"Pin $1: allocate with `$2` in place of `malloc`, `new` or a vector, and free with `cudaFreeHost`. Pinning is slow, so do it once, $4.",
		"Pin $1: call `.pin_memory()` on it or make it with `pin_memory=True`, and copy to or from that. Pinning is slow, so do it once, $4; " +
			"for batches, give the `DataLoader` `pin_memory=True` and some `num_workers`.",
	}
	arrayForEachTurn = phrase{
		"make a slice for each turn $1, with `parts[i] = $2`, and use `parts[i]` in turn i",
		"make an array for each turn $1, with `$2`, and use `parts[i]` in turn i",
	}
	keepMemory = phrase{
		"$1",
		"$1 Or allocate and free in stream order, with `cudaMallocAsync` and `cudaFreeAsync`.",
		"Delete any `torch.cuda.empty_cache()` from the loop. If there is none, PyTorch frees its cache because the card is full: use smaller batches.",
	}
	gather = phrase{
		"Keep all the parts side by side, in one `$1` and one buffer, both made $2; each kernel takes its own part with `all.Slice(lo, hi)`.",
		"Keep all the parts side by side, in one array from `$1` and one from `cudaMalloc`, both made $2; each kernel takes its own part as `all + lo`.",
		"Keep all the parts side by side, in one `$1` and one tensor on the device, both made $2; each operator takes its own part as `whole[lo:hi]`.",
	}
	copyAsync   = phrase{"CopyAsync", "cudaMemcpyAsync", "copy_(…, non_blocking=True)"}
	copy2DAsync = phrase{"Copy2DAsync", "cudaMemcpy2DAsync"}
)

// Streams and waits.
var (
	syncDevice = phrase{"`gpu.Sync()`", "`cudaDeviceSynchronize()`", "`torch.cuda.synchronize()`"}
	syncStream = phrase{"`$1.Sync()`", "`cudaStreamSynchronize($1)`", "`$1.synchronize()`"}
	// A stream that replaces the default one is a blocking one, so that it keeps its order with what stays there.
	newStream    = phrase{"`$1 := gpu.NewStream()`", "a stream `$1` from `cudaStreamCreateWithFlags(&$1, cudaStreamDefault)`", "`$1 = torch.cuda.Stream()`"}
	streamOfEach = phrase{"a `gpu.NewStream()` for each goroutine", "a stream for each thread with `cudaStreamCreateWithFlags(&s, cudaStreamDefault)`"}
	newStreams   = phrase{
		"`streams := gpu.NewStreams($1)`",
		"$1 `streams` with `cudaStreamCreateWithFlags(&streams[i], cudaStreamDefault)`",
		"`streams = [torch.cuda.Stream() for _ in range($1)]`",
	}
	streamOfPiece = phrase{"`s := streams[i%$1]`", "`s = streams[i % $1]`"}
	eachChunk     = phrase{
		"`for c, s := range streams` on the part `lo, hi := c*$2/$1, (c+1)*$2/$1`",
		"`for (int c = 0; c < $1; c++)`, on `s = streams[c]` and the elements from `c*n/$1` up to `(c+1)*n/$1`",
		"`for s, part in zip(streams, x.chunk($1))`, within `with torch.cuda.stream(s):`",
	}
	copyOnStream = phrase{"`s.CopyAsync`", "`cudaMemcpyAsync(…, s)`", "`non_blocking=True`"}
	eventTimes   = phrase{"the events' `Since`", "`cudaEventElapsedTime`", "the events' `elapsed_time`"}
	// The event, and the stream.
	recordEvent = phrase{"`$1 = $2.Record()`", "`cudaEventRecord($1, $2)`", "`$1 = $2.record_event()`"}
	waitEvent   = phrase{"`$2.Wait($1)`", "`cudaStreamWaitEvent($2, $1)`", "`$2.wait_event($1)`"}
	// The stream that works, and the direction.
	sideStream = phrase{
		"",
		"Make a stream `$1` with `cudaStreamCreateWithFlags(&$1, cudaStreamNonBlocking)` before the first copy or launch, and issue $2 on it with `cudaMemcpyAsync`.",
		"Make `$1 = torch.cuda.Stream()` before the loop, and run $2 within `with torch.cuda.stream($1):`, with `non_blocking=True`.",
	}
	afterUpload = phrase{
		"",
		"After each, write `cudaEventRecord(ready, up)` and `cudaStreamWaitEvent(s, ready)`, where s is the kernels' stream.",
		"After each, call `torch.cuda.current_stream().wait_stream(up)`, and `x.record_stream(torch.cuda.current_stream())` if it made a new tensor x.",
	}
	beforeDownload = phrase{
		"",
		"Before each, write `cudaEventRecord(done, s)` and `cudaStreamWaitEvent(down, done)`, where s is the kernels' stream.",
		"Before each, call `down.wait_stream(torch.cuda.current_stream())`, and `y.record_stream(down)` on its source y.",
	}
)

// events holds, for each way to join two lines, what to start with, what to write after the one, and what before the other.
var events = struct{ latest, previous, all [3]phrase }{
	latest: [3]phrase{
		{"", "start with `cudaEventCreate(&$1)`, ", ""},
		{"`$1 := s.Record()`", "`cudaEventRecord($1, s)`", "`$1 = s.record_event()`"},
		{"`s.Wait($1)`", "`cudaStreamWaitEvent(s, $1)`", "`s.wait_event($1)`"},
	},
	previous: [3]phrase{
		{"start with `var $1 *gpu.Event`, ", "start with `cudaEventCreate(&$1)`, ", "start with `$1 = torch.cuda.Event()`, "},
		{"`$1 = s.Record()`", "`cudaEventRecord($1, s)`", "`$1.record(s)`"},
		{"`if $1 != nil { s.Wait($1) }`", "`cudaStreamWaitEvent(s, $1)`", "`s.wait_event($1)`"},
	},
	all: [3]phrase{
		{"start with `var $1 []*gpu.Event`, ", "start with `std::vector<cudaEvent_t> $1`, ", "start with `$1 = []`, "},
		{"`$1 = append($1, s.Record())`", "`cudaEvent_t e; cudaEventCreate(&e); cudaEventRecord(e, s); $1.push_back(e);`", "`$1.append(s.record_event())`"},
		{"`for _, e := range $1 { s.Wait(e) }`", "`for (cudaEvent_t e : $1) cudaStreamWaitEvent(s, e);`", "`for e in $1: s.wait_event(e)`"},
	},
}

// Graphs and kernels.
var (
	// The lines, when, and the stream.
	captureGraph = phrase{
		"Capture all turns of $1 once, $2: `g := $3.Capture(func() { … })`. In the timed work, call `$3.Replay(g)` in their place.",
		"Capture all turns of $1 once, $2, between `cudaStreamBeginCapture($3, cudaStreamCaptureModeGlobal)` and `cudaStreamEndCapture($3, &graph)`, " +
			"then call `cudaGraphInstantiate(&g, graph, 0)`. Call `cudaGraphLaunch(g, $3)` in their place. The gain leaves out capturing, so it needs a graph that is launched again and again.",
		"Capture $1 once, after warming up: `g = torch.cuda.CUDAGraph()`, and run them within `with torch.cuda.graph(g):`. Call `g.replay()` in their place, " +
			"after copying any new input into the tensors that were captured; shapes and control flow must not change. `torch.compile(model, mode=\"reduce-overhead\")` does this for you. " +
			"The profiler slows each launch, so a run without it gains less.",
	}
	cover      = phrase{"`gpu.Cover(n, 256)`", "`<<<(n + 255) / 256, 256>>>`"}
	gridStride = phrase{"`gridDim.x * blockDim.x`, or in Go `t.GridDim.X * t.BlockDim.X`", "`gridDim.x * blockDim.x`"}
	whatFits   = phrase{"`%occupancy` shows what fits.", "`cudaOccupancyMaxActiveBlocksPerMultiprocessor` says what fits."}
	loadKernel = phrase{
		"A kernel is loaded at its first use: run the cell again, or call `kernels.Load()` beforehand.",
		"Load each module once, before the first copy or launch.",
		"Warm up before profiling, and keep shapes fixed, so that nothing is compiled or loaded in the loop.",
	}
	narrowing = phrase{
		"If a kernel only reads, and isn't in Go, declare its pointer const; if any kernel uses only a part, pass that part with Slice.",
		"If a kernel only reads, declare its pointer const.",
	}
	insideKernels = phrase{
		"; %%counters says what limits a kernel, line by line",
		"; %%counters says what limits a kernel, line by line",
		"; only fewer or faster kernels would help, as from `torch.autocast` or `torch.compile`",
	}
)

// The rest.
var (
	withTwoEngines = phrase{", which `t.WhatIf(trace.CopyEngines(2))` shows", ""}
	shareHostWork  = phrase{"share it among goroutines", "share it among threads", "move it to other processes, as a `DataLoader` with `num_workers` does"}
	independent    = phrase{
		"",
		"The trace doesn't show what memory $1 and $2 use, so this holds only if work that now overlaps, such as theirs, shares none that it writes.",
		"The trace has no addresses, so this holds only if work that now overlaps, such as $1 and $2, shares no tensor that it writes.",
	}
)
