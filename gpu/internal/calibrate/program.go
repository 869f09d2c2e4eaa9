package calibrate

import (
	"encoding/binary"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/profile"
)

// program is an experiment that both a device and the model can run. A Launch
// with Bytes copies that many on the device; any other keeps each block busy for
// its Duration. Threads are goroutines.
type program []model.Call

func on(stream int, kind model.Kind) model.Call {
	return model.Call{Kind: kind, Stream: model.Stream{ID: stream}}
}

func move(stream int, kind model.Kind, bytes int64) model.Call {
	c := on(stream, kind)
	c.Bytes = bytes
	return c
}

func up(stream int, bytes int64) model.Call   { return move(stream, model.Upload, bytes) }
func down(stream int, bytes int64) model.Call { return move(stream, model.Download, bytes) }

func pageable(c model.Call) model.Call {
	c.Pageable = true
	return c
}

func busy(stream int, d time.Duration) model.Call { return blocks(stream, 1, 32, d) }

func blocks(stream int, count int64, threads int, d time.Duration) model.Call {
	c := on(stream, model.Launch)
	c.Grid, c.Duration = model.Grid{Blocks: count, Threads: threads}, d
	return c
}

func replay(stream int, nodes program) model.Call {
	c := on(stream, model.Replay)
	c.Nodes = nodes
	return c
}

func repeat(n int, calls ...model.Call) program { return slices.Repeat(calls, n) }

// predict returns the model's time for a program of one thread, as elapsed would measure it.
func (prog program) predict(p *profile.Profile) time.Duration {
	return model.Elapsed(model.Schedule(p, append(prog.withOverheads(p), model.Call{Kind: model.SyncDevice})))
}

func (prog program) withOverheads(p *profile.Profile) program {
	prog = slices.Clone(prog)
	for i := range prog {
		if c := &prog[i]; c.Kind == model.Launch {
			c.Duration += model.Alone(p, *c)
		} else {
			c.Nodes = program(c.Nodes).withOverheads(p)
		}
	}
	return prog
}

// elapsed returns the time from a program's first call until the device is idle again.
func (l *lab) elapsed(prog program) time.Duration { return l.time(prog, true) }

// issuing returns the mean time of a program's calls.
func (l *lab) issuing(prog program) time.Duration {
	return max(l.time(prog, false)/time.Duration(len(prog)), 1)
}

func (l *lab) time(prog program, drain bool) time.Duration {
	if !l.ok(nil) {
		return 0
	}
	threads := l.compile(prog)
	// Goroutines stay awake for the start: the time to wake a thread is not the card's.
	spin := !l.dev.Properties().Simulated && len(threads) < runtime.GOMAXPROCS(0)
	return l.median(func() time.Duration {
		l.ok(l.dev.Sync(l.cancel))
		var ready, done sync.WaitGroup
		var begun atomic.Bool
		begin := make(chan struct{})
		run := func(steps []func() error) {
			for _, step := range steps {
				if err := step(); err != nil {
					l.ok(err)
					return
				}
			}
		}
		for _, steps := range threads[1:] {
			ready.Add(1)
			done.Go(func() {
				ready.Done()
				for spin && !begun.Load() { //nolint:revive // it spins on purpose
				}
				<-begin
				run(steps)
			})
		}
		ready.Wait()
		start := l.dev.Now()
		close(begin)
		begun.Store(true)
		run(threads[0])
		done.Wait()
		if drain {
			l.ok(l.dev.Sync(l.cancel))
		}
		return l.dev.Now() - start
	})
}

// compile prepares each thread's calls, so that running them adds nothing to their time.
func (l *lab) compile(prog program) [][]func() error {
	byThread := map[int][]func() error{0: nil}
	c := compiler{lab: l, held: map[int]*driver.Ptr{}}
	for _, call := range prog {
		byThread[call.Thread] = append(byThread[call.Thread], c.step(call))
	}
	var threads [][]func() error
	for _, t := range slices.Sorted(maps.Keys(byThread)) {
		threads = append(threads, byThread[t])
	}
	return threads
}

type compiler struct {
	*lab
	next [2]int64            // uploads and downloads each work through their buffers
	held map[int]*driver.Ptr // each thread's latest allocation
}

func (c *compiler) step(call model.Call) func() error {
	dev, s, e := c.dev, c.streams[call.Stream.ID], c.events[call.Event]
	switch call.Kind {
	case model.Upload, model.Download, model.DeviceCopy:
		transfer := c.transfer(call)
		if call.Kind == model.Upload && call.Pageable && call.Bytes > hostCache {
			return func() error {
				transfer.Host = c.uncached(call.Bytes)
				return dev.Copy(s, transfer, 0, c.cancel)
			}
		}
		return func() error { return dev.Copy(s, transfer, 0, c.cancel) }
	case model.Memset:
		return func() error { return dev.Memset(s, c.out, 0, 1, call.Bytes, 0) }
	case model.Launch:
		launch := c.launch(call)
		return func() error { return dev.Launch(s, launch, 0) }
	case model.Callback:
		return func() error { return dev.Callback(s, func() {}, 0) }
	case model.Record:
		return func() error { return dev.Record(s, e) }
	case model.Wait:
		return func() error { return dev.Wait(s, e) }
	case model.Replay:
		g := c.capture(s, call.Nodes)
		return func() error { return dev.Replay(s, g, 0) }
	case model.SyncStream:
		return func() error { return dev.SyncStream(s, c.cancel) }
	case model.SyncEvent:
		return func() error { return dev.SyncEvent(e, c.cancel) }
	case model.SyncDevice:
		return func() error { return dev.Sync(c.cancel) }
	case model.Alloc:
		p := new(driver.Ptr)
		c.held[call.Thread] = p
		return func() (err error) {
			*p, err = dev.Alloc(call.Bytes)
			return err
		}
	case model.Free:
		p := c.held[call.Thread]
		return func() error { return dev.Free(*p, c.cancel) }
	}
	return func() error { return dev.Work(call.Cost, c.cancel) }
}

func (c *compiler) transfer(call model.Call) driver.Copy {
	t := driver.Copy{Direction: driver.DeviceToDevice, Dst: c.out, Src: c.in, Width: call.Bytes, Rows: 1, Blocking: call.Blocking}
	if call.Kind == model.DeviceCopy {
		return t
	}
	way := 0
	if call.Kind == model.Download {
		way = 1
	}
	if c.next[way]+call.Bytes > c.size {
		c.next[way] = 0
	}
	at := c.next[way]
	c.next[way] += call.Bytes
	host := c.pinned[way]
	if t.Pinned = !call.Pageable; call.Pageable {
		host = c.pageable[way]
	}
	t.Host = host[at : at+call.Bytes]
	if way == 0 {
		t.Direction, t.Dst, t.Src = driver.HostToDevice, c.in+driver.Ptr(at), 0
	} else {
		t.Direction, t.Dst, t.Src = driver.DeviceToHost, 0, c.out+driver.Ptr(at)
	}
	return t
}

// uncached returns the pageable memory that was read longest ago.
func (l *lab) uncached(bytes int64) []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.cursor+bytes > l.size {
		l.cursor = 0
	}
	l.cursor += bytes
	return l.pageable[0][l.cursor-bytes : l.cursor]
}

func (l *lab) launch(call model.Call) *driver.Launch {
	if call.Bytes > 0 {
		return overVectors(l.stream, l.in, l.out, call.Bytes)
	}
	return &driver.Launch{
		Function: l.busy, Grid: [3]uint32{uint32(call.Grid.Blocks), 1, 1}, Block: [3]uint32{uint32(call.Grid.Threads), 1, 1},
		Args: binary.LittleEndian.AppendUint64(nil, uint64(call.Duration.Seconds()*l.clock)),
	}
}

// overVectors launches a thread for each 16 bytes.
func overVectors(f driver.Function, in, out driver.Ptr, bytes int64) *driver.Launch {
	const threads = 512
	n := bytes / 16
	return &driver.Launch{
		Function: f, Grid: [3]uint32{uint32((n + threads - 1) / threads), 1, 1}, Block: [3]uint32{threads, 1, 1},
		Args: vectorArgs(in, out, n),
	}
}

func (c *compiler) capture(s driver.Stream, nodes program) driver.Graph {
	if !c.ok(nil) || !c.ok(c.dev.BeginCapture(s)) {
		return 0
	}
	for _, node := range nodes {
		c.ok(c.step(node)())
	}
	g, err := c.dev.EndCapture(s)
	if c.ok(err); err == nil {
		c.atClose(func() error { return c.dev.DestroyGraph(g) })
	}
	return g
}
