package cudart

import (
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

// A hostFunction is what the library's thread for them is given to run.
type hostFunction struct {
	Function, Data address
	Stream         handle
	TakesStream    uint64
}

type hostCall struct {
	hostFunction
	returned chan struct{}
}

func (t *thread) hostWork(f hostFunction) *work {
	check(f.Function != 0, "the function is null")
	c := t.context
	run := func() {
		call := hostCall{f, make(chan struct{})}
		select {
		case c.hostFunctions <- call:
		case <-c.ended:
		}
		select {
		case <-call.returned:
		case <-c.ended:
		}
	}
	return &work{op: record.Op{Kind: record.Callback}, run: func(s driver.Stream, tag driver.Tag) error { return c.dev.Callback(s, run, tag) }}
}

func (t *thread) addCallback(h handle, function, data address, flags uint32) {
	check(flags == 0, "the flags must be 0")
	if s := t.stream(h); s.capture != nil {
		t.spoil([]*capture{s.capture}, captureUnsupported, "a graph cannot hold a callback; use cudaLaunchHostFunc")
	}
	t.submit(h, t.hostWork(hostFunction{function, data, h, 1}))
}

// nextHostFunction says that the thread's last one has returned, and waits for another.
func (t *thread) nextHostFunction(p address) {
	if t.returned != nil {
		close(t.returned)
	}
	var call hostCall
	t.device(func() error {
		select {
		case call = <-t.hostFunctions:
			return nil
		case <-t.ended:
			return driver.ErrCancelled
		}
	})
	t.returned = call.returned
	t.put(p, call.hostFunction)
}
