package machine

import (
	"reflect"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/hook/participant"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
)

// Call calls the function value in fn. Results may hold None.
func Call(fn Reg, sig *Signature, args, results []Reg) Step {
	return func(f *Frame) { f.call(*at[unsafe.Pointer](f, fn), sig, args, results) }
}

// CheckError passes the error in x to failed, unless it is nil.
func CheckError(x Reg, failed func(error)) Step {
	return func(f *Frame) {
		if err := *at[error](f, x); err != nil {
			failed(err)
		}
	}
}

// Invoke calls the ith method, which has the given name, of the interface value
// in x. The first of args is a spare pointer register, which takes the receiver.
func Invoke(x Reg, i int, name string, sig *Signature, args, results []Reg) Step {
	standIns := methodStandIns(name)
	return func(f *Frame) {
		v := at[rtype.Interface](f, x)
		checkNil(v.Type)
		*at[unsafe.Pointer](f, args[0]) = v.Data
		table := (*rtype.Table)(v.Type)
		fn, replaced := standIns[table.Type]
		if !replaced {
			fn = table.Method(i)
		}
		f.call(fn, sig, args, results)
	}
}

func (f *Frame) call(fn unsafe.Pointer, sig *Signature, args, results []Reg) {
	checkNil(fn)
	c := asClosure(fn)
	if c == nil {
		f.callCompiled(fn, sig, args, results)
		return
	}
	callee := c.frame()
	for i, p := range c.code.Params {
		p.Layout.Copy(callee.reg[p.Reg], f.reg[args[i]])
	}
	if f.code.Wrapper {
		callee.deferredBy = f.deferredBy
	}
	if !f.thread.enter(callee, 1) {
		*f.failed = true
		return
	}
	for i, r := range c.code.Results {
		if results[i] != None {
			r.Layout.Copy(f.reg[results[i]], callee.reg[r.Reg])
		}
	}
	callee.release()
}

func (f *Frame) callCompiled(fn unsafe.Pointer, sig *Signature, args, results []Reg) {
	t, depth := f.thread, f.thread.depth
	if sig.cools {
		t.heat = max(t.heat-coolingPerCall, 0)
	}
	// A panic is caught here, since yaegi would call its Error method in passing.
	defer func() {
		if t.top != f { // a panic has left generated code
			t.top, t.depth = f, depth
		}
		if v := recover(); v != nil {
			t.caught(v)
			*f.failed = true
		}
	}()
	site := f
	for site.line == 0 && site.caller != nil {
		site = site.caller
	}
	callsite.Mark(site.code.Cell, site.line)
	if sig.direct != nil {
		sig.directCall(f, fn, args, results)
	} else {
		sig.reflectCall(f, fn, args, results)
	}
	t.afterCompiled()
	if !sig.unpolled {
		t.poll()
	}
}

func (sig *Signature) directCall(f *Frame, fn unsafe.Pointer, args, results []Reg) {
	var in [4]unsafe.Pointer
	for i, r := range args[:len(sig.In)] {
		in[i] = f.reg[r]
	}
	var out unsafe.Pointer
	if len(sig.Out) > 0 && results[0] != None {
		out = f.reg[results[0]]
	}
	sig.direct(fn, out, in[0], in[1], in[2], in[3])
}

func (sig *Signature) reflectCall(f *Frame, fn unsafe.Pointer, args, results []Reg) {
	var few [8]reflect.Value
	in := few[:0]
	for i, l := range sig.In {
		in = append(in, l.At(f.reg[args[i]]))
	}
	for i, out := range rtype.At(sig.word, unsafe.Pointer(&fn)).Call(in) {
		if results[i] != None {
			sig.Out[i].At(f.reg[results[i]]).Set(out)
		}
	}
}

// pending is a call whose function and arguments a go or defer statement has
// evaluated. It is a frame of their copies, with the call as its body.
type pending struct{ Frame }

// Later describes the call of a go or defer statement.
type Later struct {
	// Step makes the call. Its register i is a copy of Operands[i], or a spare
	// one if that is None.
	Step     Step
	Operands []Operand
}

func (l Later) evaluate(f *Frame) *pending {
	p := &pending{Frame{code: f.code.forwarder(), reg: make([]unsafe.Pointer, len(l.Operands)), failed: new(bool)}}
	for i, o := range l.Operands {
		if o.Reg == None {
			p.reg[i] = o.Layout.New()
		} else {
			p.reg[i] = o.Layout.clone(f.reg[o.Reg])
		}
	}
	line := f.line
	p.body = func() {
		p.line = line
		l.Step(&p.Frame)
	}
	return p
}

// forwarder returns the code of the frames that make c's pending calls.
func (c *Code) forwarder() *Code {
	c.forwardOnce.Do(func() { c.forward = &Code{Name: c.Name, Cell: c.Cell, Wrapper: true, pending: true} })
	return c.forward
}

// Go starts a goroutine.
func Go(call Later) Step {
	return func(f *Frame) {
		p, program := call.evaluate(f), f.thread.program
		participant.Go(func() {
			t, _ := currentThread()
			defer t.end()
			if t.program = program; !t.enter(&p.Frame, 1) {
				t.report(t.failure)
			}
		})
	}
}
