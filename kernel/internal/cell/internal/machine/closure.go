package machine

import (
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
)

// Signature is the layouts of a function's parameters and results. A method's
// receiver is its first parameter, and a variadic parameter is a slice.
type Signature struct {
	In, Out []*Layout

	word     unsafe.Pointer
	made     rtype.Func
	unpolled bool
	cools    bool
	direct   DirectCall // nil if there is none
}

// DirectCall calls a compiled function without package reflect. It is given the
// addresses of the result, or nil, and of up to four arguments.
type DirectCall = func(fn, out, a, b, c, d unsafe.Pointer)

// MaxParameters is the most parameters and results that reflect allows a function.
const MaxParameters = 128

// NewSignature returns a signature. Go passes arguments by their layouts alone,
// so it serves to call, and to be called by, compiled code of the real type.
func NewSignature(in, out []*Layout, direct func(reflect.Type) DirectCall) *Signature {
	typesOf := func(layouts []*Layout) (list []reflect.Type) {
		for _, l := range layouts {
			list = append(list, l.Type)
		}
		return list
	}
	t := reflect.FuncOf(typesOf(in), typesOf(out), false)
	return &Signature{In: in, Out: out, word: rtype.Word(t), made: rtype.FuncOf(t), direct: direct(t)}
}

// Unpolled returns a signature whose calls are not followed by a poll.
func (s Signature) Unpolled() *Signature {
	s.unpolled = true
	return &s
}

// Cooling returns a signature whose calls count against compiling their callers: they drive
// the GPU, which compiled code would not hasten.
func (s Signature) Cooling() *Signature {
	s.cools = true
	return &s
}

// Slot holds the function that a name stands for now. Code reads it at each use,
// so that earlier cells see a redefinition.
type Slot struct{ fn unsafe.Pointer }

// Set stores a function value.
func (s *Slot) Set(fn unsafe.Pointer) {
	if atomic.SwapPointer(&s.fn, fn) != nil {
		moveGate(func() {})
	}
}

// Address returns the address of the function value.
func (s *Slot) Address() unsafe.Pointer { return unsafe.Pointer(&s.fn) }

// closure is what an interpreted function value points to. Generated code reads it up to free.
type closure struct {
	rtype.Jump // to target, or to a slot
	code       *Code
	free       []unsafe.Pointer // a value itself if it is one pointer, or else its address

	target  unsafe.Pointer // what compiled code calls: made, until the code is compiled too
	made    rtype.Func
	boundTo atomic.Pointer[Compiled] // what target was made for
}

// forwarded is the code of a closure that jumps to a slot.
var forwarded Code

func newClosure(code *Code, sig *Signature, free []unsafe.Pointer) unsafe.Pointer {
	c := &closure{code: code, free: free, made: sig.made}
	c.Jump, c.target, c.made.Handler = rtype.JumpTo(&c.target), unsafe.Pointer(&c.made), c.fromCompiled
	return unsafe.Pointer(c)
}

// FuncValue returns a function without free variables as a function value.
// Its code may be completed later, before the first call.
func FuncValue(code *Code, sig *Signature) unsafe.Pointer { return newClosure(code, sig, nil) }

// Forward returns a function value that calls whichever function is in a slot.
func Forward(slot unsafe.Pointer) unsafe.Pointer {
	return unsafe.Pointer(&closure{Jump: rtype.JumpTo((*unsafe.Pointer)(slot)), code: &forwarded})
}

// asClosure returns fn as an interpreted function, or nil if it is nil or a compiled one.
func asClosure(fn unsafe.Pointer) *closure {
	if fn == nil || !rtype.IsJump(fn) {
		return nil
	}
	c := (*closure)(fn)
	if c.code == &forwarded {
		return asClosure(atomic.LoadPointer(c.To))
	}
	return c
}

// CodeOf returns the code of a function value, or nil if it has none.
func CodeOf(fn unsafe.Pointer) *Code {
	if c := asClosure(fn); c != nil {
		return c.code
	}
	return nil
}

// MakeClosure binds the free variables of a function.
func MakeClosure(dst Reg, code *Code, sig *Signature, bindings []Operand) Step {
	return func(f *Frame) {
		free := make([]unsafe.Pointer, len(bindings))
		for i, b := range bindings {
			if b.Layout.class == pointer {
				free[i] = *at[unsafe.Pointer](f, b.Reg)
			} else {
				free[i] = b.Layout.clone(f.reg[b.Reg])
			}
		}
		*at[unsafe.Pointer](f, dst) = newClosure(code, sig, free)
	}
}

// frame returns a frame that lacks only its arguments.
func (c *closure) frame() *Frame {
	f := c.code.frame()
	f.closure = c
	for i, v := range c.code.Free {
		if v.Layout.class == pointer {
			*at[unsafe.Pointer](f, v.Reg) = c.free[i]
		} else {
			v.Layout.Copy(f.reg[v.Reg], c.free[i])
		}
	}
	return f
}

// fromCompiled runs the function for compiled code.
func (c *closure) fromCompiled(in []reflect.Value) []reflect.Value {
	t, outermost := currentThread()
	if outermost {
		defer t.end()
	}
	if !outermost && len(c.code.Results) > 0 && t.interrupted() { // a long sort has no other poll
		t.raise(interrupt.Err)
		t.throw()
	}
	c.bind()
	f := c.frame()
	for i, p := range c.code.Params {
		p.Layout.At(f.reg[p.Reg]).Set(in[i])
	}
	if !t.enter(f, compiledCallWeight) {
		t.failInCompiled(outermost, len(in)+len(c.code.Results) == 0)
		return nil
	}
	out := make([]reflect.Value, len(c.code.Results))
	for i, r := range c.code.Results {
		out[i] = r.Layout.At(r.Layout.clone(f.reg[r.Reg]))
	}
	f.release()
	return out
}
