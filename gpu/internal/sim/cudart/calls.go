package cudart

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/gpunb/gpunb/gpu/internal/sim/cpu"
)

// A function is one of the runtime's. Its handler takes a *thread, and then the C function's
// parameters as integers of their own sizes.
type function struct {
	name    string
	handler any
	traits  trait
}

type trait int

const (
	// wrapped says that client/runtime.cc defines it, and passes other arguments than the C function's.
	wrapped trait = 1 << iota
	// aloof says that it needs no context, so it works after a fault, and a trace leaves it out.
	aloof
	// inner is for the library's own requests.
	inner = wrapped | aloof
)

var functions []function

// A handler that refers to functions cannot be part of its initialiser.
func init() {
	nothing := func(*thread) {}
	functions = []function{
		{"gpunbStart", (*thread).start, inner},
		{"gpunbWork", nothing, inner},
		{"gpunbClock", func(t *thread) { t.timed = true }, inner},
		{"gpunbSleep", (*thread).sleep, inner},
		{"gpunbRange", (*thread).beginRange, inner},
		{"gpunbRangeEnd", (*thread).endRange, inner},
		{"gpunbNext", (*thread).nextHostFunction, inner},
		{"gpunbCrash", (*thread).crashed, inner},
		{"gpunbDeviceOnly", (*thread).calledDeviceCode, inner},

		{"cudaGetLastError", (*thread).getLastError, aloof},
		{"cudaPeekAtLastError", (*thread).peekAtLastError, aloof},

		{"cudaGetDeviceCount", func(t *thread, p address) { t.put(p, int32(1)) }, aloof},
		{"cudaGetDevice", func(t *thread, p address) { t.put(p, int32(0)) }, aloof},
		{"cudaChooseDevice", func(t *thread, p address) { t.put(p, int32(0)) }, aloof},
		{"cudaSetDevice", func(_ *thread, device int32) { checkDevice(device) }, aloof},
		{"cudaGetDeviceProperties", (*thread).getProperties, wrapped | aloof},
		{"cudaDeviceGetAttribute", (*thread).getAttribute, aloof},
		{"cudaDeviceGetPCIBusId", (*thread).getBusID, aloof},
		{"cudaDriverGetVersion", func(t *thread, p address) { t.put(p, version) }, aloof},
		{"cudaRuntimeGetVersion", func(t *thread, p address) { t.put(p, version) }, aloof},
		{"cudaSetDeviceFlags", (*thread).setFlags, aloof},
		{"cudaGetDeviceFlags", func(t *thread, p address) { t.put(p, t.settings.flags|mapHost) }, aloof},
		{"cudaDeviceSetLimit", (*thread).setLimit, 0},
		{"cudaDeviceGetLimit", func(t *thread, p address, limit uint32) { t.put(p, *t.limit(limit)) }, 0},
		{"cudaDeviceSetCacheConfig", func(t *thread, config uint32) { t.settings.cache = config }, 0},
		{"cudaDeviceGetCacheConfig", func(t *thread, p address) { t.put(p, t.settings.cache) }, 0},
		{"cudaDeviceSetSharedMemConfig", nothing, 0},
		{"cudaDeviceGetSharedMemConfig", func(t *thread, p address) { t.put(p, fourByteBanks) }, 0},
		{"cudaDeviceGetStreamPriorityRange", (*thread).getPriorities, aloof},
		{"cudaDeviceCanAccessPeer", (*thread).canAccessPeer, aloof},
		{"cudaDeviceEnablePeerAccess", func(_ *thread, peer int32) { checkDevice(peer); fail(noPeerAccess, "a card is not its own peer") }, 0},
		{"cudaDeviceDisablePeerAccess", func(_ *thread, peer int32) {
			checkDevice(peer)
			fail(peerAccessNotEnabled, "a card is not its own peer")
		}, 0},
		{"cudaDeviceSynchronize", (*thread).synchronize, 0},
		{"cudaThreadSynchronize", (*thread).synchronize, 0},
		{"cudaDeviceReset", (*thread).reset, aloof},
		{"cudaThreadExit", (*thread).reset, aloof},
		{"cudaCtxResetPersistingL2Cache", nothing, 0},
		{"cudaProfilerStart", nothing, aloof},
		{"cudaProfilerStop", nothing, aloof},

		{"cudaMemGetInfo", (*thread).memGetInfo, 0},
		{"cudaMalloc", (*thread).malloc, 0},
		{"cudaMallocPitch", (*thread).mallocPitch, 0},
		{"cudaMalloc3D", (*thread).mallocPitch, wrapped},
		{"cudaMallocManaged", (*thread).mallocManaged, 0},
		{"cudaFree", (*thread).free, 0},
		{"cudaMallocHost", func(t *thread, p address, n uint64) { t.hostAlloc(p, n, 0) }, 0},
		{"cudaHostAlloc", (*thread).hostAlloc, 0},
		{"cudaFreeHost", (*thread).freeHost, 0},
		{"cudaHostRegister", (*thread).register, 0},
		{"cudaHostUnregister", (*thread).unregister, 0},
		{"cudaHostGetDevicePointer", (*thread).getDevicePointer, 0},
		{"cudaHostGetFlags", func(t *thread, p, host address) { t.put(p, t.pinnedAt(host).flags|mapped) }, 0},
		{"cudaPointerGetAttributes", (*thread).getPointerAttributes, 0},
		{"cudaMemPrefetchAsync", (*thread).prefetch, 0},
		{"cudaMemAdvise", func(t *thread, p address, n uint64) { t.managedAt(p, n) }, 0},
		{"cudaStreamAttachMemAsync", func(t *thread, s handle, p address, n uint64) { t.stream(s); t.managedAt(p, n) }, 0},

		{"cudaMallocAsync", func(t *thread, p address, n uint64, s handle) { t.mallocAsync(p, n, t.settings.pool, s) }, 0},
		{"cudaMallocFromPoolAsync", (*thread).mallocAsync, 0},
		{"cudaFreeAsync", (*thread).freeAsync, 0},
		{"cudaDeviceGetDefaultMemPool", func(t *thread, p address, device int32) { checkDevice(device); t.put(p, defaultPool) }, 0},
		{"cudaDeviceGetMemPool", func(t *thread, p address, device int32) { checkDevice(device); t.put(p, t.settings.pool) }, 0},
		{"cudaDeviceSetMemPool", func(t *thread, device int32, h handle) { checkDevice(device); t.pool(h); t.settings.pool = h }, 0},
		{"cudaMemPoolCreate", func(t *thread, p address) { t.create(p, &pool{}) }, 0},
		{"cudaMemPoolDestroy", (*thread).destroyPool, 0},
		{"cudaMemPoolSetAttribute", (*thread).setPoolAttribute, 0},
		{"cudaMemPoolGetAttribute", (*thread).getPoolAttribute, 0},
		{"cudaMemPoolTrimTo", (*thread).trimPool, 0},

		{"cudaMemcpy", func(t *thread, to, from address, n uint64, k kind) {
			t.submit(0, t.copy(line(to, from, n, k), true)...)
		}, 0},
		{"cudaMemcpyAsync", (*thread).copyAsync, 0},
		{"cudaMemcpyPeer", func(t *thread, to address, a int32, from address, b int32, n uint64) {
			t.copyPeer(to, a, from, b, n, 0)
		}, 0},
		{"cudaMemcpyPeerAsync", (*thread).copyPeer, 0},
		{"cudaMemcpy2D", func(t *thread, to address, toPitch uint64, from address, fromPitch, width, rows uint64, k kind) {
			t.submit(0, t.copy(rectangle{to, from, toPitch, fromPitch, width, rows, k}, true)...)
		}, 0},
		{"cudaMemcpy2DAsync", func(t *thread, to address, toPitch uint64, from address, fromPitch, width, rows uint64, k kind, s handle) {
			t.submit(s, t.copy(rectangle{to, from, toPitch, fromPitch, width, rows, k}, false)...)
		}, 0},
		{"cudaMemcpy3D", func(t *thread, p address) { t.submit(0, t.copy3D(p, true)...) }, 0},
		{"cudaMemcpy3DAsync", func(t *thread, p address, s handle) { t.submit(s, t.copy3D(p, false)...) }, 0},
		{"cudaMemcpyToSymbol", func(t *thread, symbol, from address, n, offset uint64, k kind) {
			t.submit(0, t.copy(line(t.inSymbol(symbol, offset, n, k, toDevice), from, n, k), true)...)
		}, 0},
		{"cudaMemcpyToSymbolAsync", func(t *thread, symbol, from address, n, offset uint64, k kind, s handle) {
			t.copyAsync(t.inSymbol(symbol, offset, n, k, toDevice), from, n, k, s)
		}, 0},
		{"cudaMemcpyFromSymbol", func(t *thread, to, symbol address, n, offset uint64, k kind) {
			t.submit(0, t.copy(line(to, t.inSymbol(symbol, offset, n, k, toHost), n, k), true)...)
		}, 0},
		{"cudaMemcpyFromSymbolAsync", func(t *thread, to, symbol address, n, offset uint64, k kind, s handle) {
			t.copyAsync(to, t.inSymbol(symbol, offset, n, k, toHost), n, k, s)
		}, 0},
		{"cudaGetSymbolAddress", func(t *thread, p, symbol address) { t.put(p, t.symbol(symbol).start) }, 0},
		{"cudaGetSymbolSize", func(t *thread, p, symbol address) { t.put(p, t.symbol(symbol).size) }, 0},
		{"cudaMemset", func(t *thread, p address, value uint32, n uint64) { t.memset2D(p, n, value, n, 1, 0) }, 0},
		{"cudaMemsetAsync", func(t *thread, p address, value uint32, n uint64, s handle) { t.memset2D(p, n, value, n, 1, s) }, 0},
		{"cudaMemset2D", func(t *thread, p address, pitch uint64, value uint32, width, rows uint64) {
			t.memset2D(p, pitch, value, width, rows, 0)
		}, 0},
		{"cudaMemset2DAsync", (*thread).memset2D, 0},
		{"cudaMemset3D", (*thread).memset3D, wrapped},
		{"cudaMemset3DAsync", (*thread).memset3D, wrapped},

		{"cudaStreamCreate", func(t *thread, p address) { t.createStream(p, 0, 0) }, 0},
		{"cudaStreamCreateWithFlags", func(t *thread, p address, flags uint32) { t.createStream(p, flags, 0) }, 0},
		{"cudaStreamCreateWithPriority", (*thread).createStream, 0},
		{"cudaStreamDestroy", (*thread).destroyStream, 0},
		{"cudaStreamGetFlags", func(t *thread, s handle, p address) { t.put(p, truth(t.stream(s).NonBlocking)) }, 0},
		{"cudaStreamGetPriority", func(t *thread, s handle, p address) { t.put(p, int32(t.stream(s).Priority)) }, 0},
		{"cudaStreamSetAttribute", (*thread).setStreamAttribute, 0},
		{"cudaStreamSynchronize", (*thread).synchronizeStream, 0},
		{"cudaStreamQuery", (*thread).queryStream, 0},
		{"cudaStreamWaitEvent", (*thread).waitEvent, 0},
		{"cudaStreamAddCallback", (*thread).addCallback, wrapped},
		{"cudaLaunchHostFunc", func(t *thread, s handle, f, data address) {
			t.submit(s, t.hostWork(hostFunction{Function: f, Data: data}))
		}, wrapped},

		{"cudaEventCreate", func(t *thread, p address) { t.createEvent(p, 0) }, 0},
		{"cudaEventCreateWithFlags", (*thread).createEvent, 0},
		{"cudaEventDestroy", func(t *thread, e handle) { t.event(e); delete(t.objects, e) }, 0},
		{"cudaEventRecord", (*thread).recordEvent, wrapped},
		{"cudaEventRecordWithFlags", (*thread).recordEvent, 0},
		{"cudaEventSynchronize", (*thread).synchronizeEvent, 0},
		{"cudaEventQuery", (*thread).queryEvent, 0},
		{"cudaEventElapsedTime", (*thread).elapsedTime, 0},

		{"gpunbLaunch", (*thread).launchInBrackets, wrapped},
		{"cudaLaunchKernel", (*thread).launchKernel, wrapped},
		{"cudaLaunchKernelExC", (*thread).launchKernel, 0},
		{"cudaLaunchCooperativeKernel", (*thread).launchCooperative, wrapped},
		{"cudaFuncGetAttributes", (*thread).getKernelAttributes, 0},
		{"cudaFuncSetAttribute", (*thread).setKernelAttribute, 0},
		{"cudaFuncSetCacheConfig", func(t *thread, k address) { t.kernel(k) }, 0},
		{"cudaFuncSetSharedMemConfig", func(t *thread, k address) { t.kernel(k) }, 0},
		{"cudaOccupancyMaxActiveBlocksPerMultiprocessor", (*thread).getOccupancy, aloof},
		{"cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", (*thread).getOccupancy, aloof},

		{"cudaStreamBeginCapture", (*thread).beginCapture, 0},
		{"cudaStreamEndCapture", (*thread).endCapture, 0},
		{"cudaStreamIsCapturing", (*thread).isCapturing, 0},
		{"cudaGraphCreate", func(t *thread, p address, flags uint32) {
			check(flags == 0, "the flags must be 0")
			t.create(p, &graph{})
		}, 0},
		{"cudaGraphClone", (*thread).cloneGraph, 0},
		{"cudaGraphDestroy", (*thread).destroyGraph, 0},
		{"cudaGraphGetNodes", func(t *thread, g handle, p, n address) { t.listNodes(g, p, n, false) }, 0},
		{"cudaGraphGetRootNodes", func(t *thread, g handle, p, n address) { t.listNodes(g, p, n, true) }, 0},
		{"cudaGraphNodeGetType", func(t *thread, n handle, p address) { t.put(p, t.node(n).kind()) }, 0},
		{"cudaGraphAddEmptyNode", func(t *thread, p address, g handle, after address, n uint64) { t.addNode(p, g, after, n) }, 0},
		{"cudaGraphAddKernelNode", func(t *thread, p address, g handle, after address, n uint64, params address) {
			t.addNode(p, g, after, n, t.kernelNode(params))
		}, 0},
		{"cudaGraphAddMemcpyNode", func(t *thread, p address, g handle, after address, n uint64, params address) {
			t.addNode(p, g, after, n, t.copy3D(params, false)...)
		}, 0},
		{"cudaGraphAddMemcpyNode1D", func(t *thread, p address, g handle, after address, n uint64, to, from address, bytes uint64, k kind) {
			t.addNode(p, g, after, n, t.copy(line(to, from, bytes, k), false)...)
		}, 0},
		{"cudaGraphAddMemsetNode", (*thread).addMemsetNode, 0},
		{"cudaGraphAddHostNode", (*thread).addHostNode, wrapped},
		{"cudaGraphAddDependencies", (*thread).addDependencies, 0},
		{"cudaGraphKernelNodeSetParams", func(t *thread, n handle, params address) { t.node(n).works = []*work{t.kernelNode(params)} }, 0},
		{"cudaGraphInstantiate", (*thread).instantiate, 0},
		{"cudaGraphInstantiateWithFlags", (*thread).instantiate, 0},
		{"cudaGraphExecKernelNodeSetParams", (*thread).setInstanceKernel, 0},
		{"cudaGraphExecUpdate", (*thread).updateInstance, 0},
		{"cudaGraphUpload", func(t *thread, e, s handle) { t.instance(e); t.stream(s) }, 0},
		{"cudaGraphLaunch", (*thread).launchGraph, 0},
		{"cudaGraphExecDestroy", func(t *thread, e handle) { t.instance(e); delete(t.objects, e) }, 0},
	}
}

//go:embed client
var client embed.FS

// runtimeFiles returns the library's files, and the header that tells it the functions' numbers.
var runtimeFiles = sync.OnceValue(func() cpu.Runtime {
	files := cpu.Runtime{}
	// Reading embedded files cannot fail.
	_ = fs.WalkDir(client, "client", func(path string, _ fs.DirEntry, _ error) error {
		if text, err := client.ReadFile(path); err == nil {
			files[strings.TrimPrefix(path, "client/")] = string(text)
		}
		return nil
	})
	var numbers, forwarded strings.Builder
	for _, f := range functions {
		if fmt.Fprintf(&numbers, "%sCall, ", f.name); f.traits&wrapped == 0 {
			fmt.Fprintf(&forwarded, " F(%s)", f.name)
		}
	}
	files["calls.h"] = fmt.Sprintf("constexpr unsigned long Arena = %#x, ArenaSize = %#x;\nenum Call { %s};\n#define FORWARDED(F)%s\n",
		uint64(cpu.Arena), uint64(cpu.ArenaSize), &numbers, &forwarded)
	return files
})
