package cudart

import (
	"encoding/binary"
	"errors"
	"os"
	"reflect"
	"strings"
	"sync/atomic"
	"time"

	"github.com/petermattis/goid"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu"
	"github.com/gpunb/gpunb/gpu/internal/whole"
)

// A thread is one of the program's, and the goroutine that serves it.
type thread struct {
	*context
	wire
	id        int64
	endHold   func()      // of its goroutine, on the clock
	listening atomic.Bool // its goroutine waits for a request, without that hold

	last      *failure
	ownStream *stream
	returned  chan struct{} // set while it runs a host function

	// The call under way.
	name     string
	isLaunch bool
	line     cpu.Line
	site     callsite.Site
	began    time.Duration
	noted    bool
	result   code
}

// serve answers a thread's calls until it ends. It takes over a hold on the clock.
func (c *context) serve(socket *os.File, endHold func()) {
	t := &thread{context: c, wire: newWire(socket), id: goid.Get(), endHold: endHold}
	c.threads.Store(t.id, t)
	defer func() {
		c.threads.Delete(t.id)
		_ = socket.Close() // nothing is left to say
		c.mu.Lock()
		defer c.mu.Unlock()
		t.warnIfUnread()
		t.endHold()
	}()
	for {
		var r request
		if t.await(); binary.Read(t.in, binary.LittleEndian, &r) != nil || r.Call >= uint64(len(functions)) || !t.answer(&r) {
			return
		}
		t.order(orderDone, uint64(t.result), uint64(t.dev.Now()-t.origin))
		_ = t.out.Flush() // the next read fails too
	}
}

// answer reports false if the thread is to get no answer.
func (t *thread) answer(r *request) (alive bool) {
	f := &functions[r.Call]
	t.mu.Lock()
	defer t.mu.Unlock()
	t.name, t.isLaunch, t.noted, t.result = f.name, f.name == "gpunbLaunch", f.traits&aloof != 0, 0
	t.locate(r.Frames[:])
	defer func() {
		switch p := recover().(type) {
		case *failure:
			t.failed(p)
			t.result = p.code
		case refusal:
			t.end(&whole.ExitError{Status: 1, Story: at(t.site) + string(p)})
			return
		case nil:
		default:
			if p != errGone { //nolint:errorlint // it is never wrapped
				panic(p)
			}
			return
		}
		if !t.noted {
			t.note(record.Call{}, nil)
		}
		if output := t.takeOutput(); len(output) > 0 {
			t.order(orderPrint, 0, uint64(len(output)))
			_, _ = t.out.Write(output)
		}
		alive = true
	}()
	t.spend(time.Duration(r.Spent))
	if t.began = t.dev.Now(); t.isLaunch {
		t.name = "cudaLaunchKernel"
	}
	if f.traits&aloof == 0 && t.returned != nil {
		fail(notPermitted, "a host function cannot call CUDA")
	} else if f.traits&aloof == 0 && t.fault != 0 {
		panic(&failure{code: t.fault})
	}
	handler := reflect.ValueOf(f.handler)
	args := []reflect.Value{reflect.ValueOf(t)}
	for i := 1; i < handler.Type().NumIn(); i++ {
		args = append(args, reflect.ValueOf(r.Arguments[i-1]).Convert(handler.Type().In(i)))
	}
	handler.Call(args)
	return true
}

// locate finds the innermost line of the user's own. A kernel's stand-in, which launches it, doesn't count.
func (t *thread) locate(frames []uint64) {
	t.line, t.site = cpu.Line{}, callsite.Site{}
	for _, pc := range frames {
		line, known := t.lines[pc]
		if !known && t.kernelAt(address(pc)) == nil {
			line = t.x.Locate(pc)
		}
		if t.lines[pc] = line; line.Number > 0 {
			t.line, t.site = line, callsite.At(line.File, line.Number)
			return
		}
	}
}

// device makes a call of the simulator, which may wait, and fails as it does.
func (t *thread) device(call func() error) {
	err := func() error {
		t.mu.Unlock()
		defer t.mu.Lock()
		defer t.letTimePass()()
		return call()
	}()
	e, known := errors.AsType[*driver.Error](err)
	switch {
	case err == nil:
	case errors.Is(err, driver.ErrCancelled):
		panic(errGone)
	case known && e.Sticky:
		notice.Printf("%s. From here on, the program's calls fail with %v.", strings.Replace(e.Message, ": ", ": error: ", 1), code(e.Code))
		t.fault = code(e.Code)
		panic(&failure{code: t.fault})
	case known && e.Code == driver.OutOfMemory:
		free, total, _ := t.dev.MemInfo() // which never fails
		fail(outOfMemory, "%s of the card's %s are free", sizeOf(free), sizeOf(total))
	default:
		t.site = callsite.Site{} // the message has the kernel's line
		refuse("%v. The simulator has stopped the program", err)
	}
}

// note tells a running trace of the call under way.
func (t *thread) note(call record.Call, s *stream) { t.noteWork(call, s, 0, nil) }

func (t *thread) noteWork(call record.Call, s *stream, tag driver.Tag, ops []record.Op) {
	if t.noted = true; t.Recorder == nil {
		return
	}
	call.Name, call.Goroutine, call.Site, call.Start, call.End = t.name, t.id, t.site, t.began, t.dev.Now()
	if s == nil {
		t.Recorder.Add(call, nil, tag, ops)
	} else {
		t.Recorder.Add(call, &s.Stream, tag, ops)
	}
}

// waits comes before anything that may wait. The stream is one that will then be idle, or record.AllStreams or record.NoStream.
func (t *thread) waits(stream int) {
	if t.Recorder != nil {
		t.Recorder.Waits(t.dev.Now(), stream)
	}
}

// spend lets time pass for host code. In a trace it is a gap between calls, as on a card.
func (t *thread) spend(d time.Duration) {
	if d > 0 {
		t.device(func() error { return t.dev.Work(d, nil) })
	}
}

func (t *thread) sleep(nanos int64) { t.spend(time.Duration(nanos)) }

// beginRange takes an NVTX range, which any thread may end.
func (t *thread) beginRange(id, name address, length uint8) {
	if t.Recorder == nil {
		return
	}
	text := make([]byte, length)
	t.getRows(text, name, 1, 0)
	t.create(id, &record.Range{Name: strings.ToValidUTF8(string(text), "?"), Goroutine: t.id, Site: t.site, Start: t.began})
}

func (t *thread) endRange(id handle) {
	if r, ok := t.objects[id].(*record.Range); ok {
		r.End = t.began
		t.Recorder.Range(*r)
		delete(t.objects, id)
	}
}

func (c *context) allThreads() (all []*thread) {
	for _, t := range c.threads.Range {
		all = append(all, t.(*thread))
	}
	return all
}
