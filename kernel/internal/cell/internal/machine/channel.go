package machine

import (
	"reflect"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/hook/participant"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
)

// Channel is the channels of one layout of element.
type Channel struct {
	typ  reflect.Type
	word unsafe.Pointer
	elem *Layout
}

// NewChannel returns the steps' view of a channel type.
func NewChannel(elem *Layout) *Channel {
	t := reflect.ChanOf(reflect.BothDir, elem.Type)
	return &Channel{t, rtype.Word(t), elem}
}

func (c *Channel) in(f *Frame, x Reg) reflect.Value { return rtype.At(c.word, f.reg[x]) }

// Make is the built-in make.
func (c *Channel) Make(dst, size Reg) Step {
	return func(f *Frame) {
		n := *at[int](f, size)
		if n < 0 {
			panic(runtimeError("makechan: size out of range"))
		}
		c.in(f, dst).Set(reflect.MakeChan(c.typ, n))
	}
}

// Len is the built-in len.
func (c *Channel) Len(dst, x Reg) Step {
	return func(f *Frame) { *at[int](f, dst) = c.in(f, x).Len() }
}

// Cap is the built-in cap.
func (c *Channel) Cap(dst, x Reg) Step {
	return func(f *Frame) { *at[int](f, dst) = c.in(f, x).Cap() }
}

// Close is the built-in close.
func (c *Channel) Close(x Reg) Step {
	return func(f *Frame) { c.in(f, x).Close() }
}

// Send is x <- value.
func (c *Channel) Send(x, value Reg) Step {
	return func(f *Frame) {
		ch, v := c.in(f, x), c.elem.At(f.reg[value])
		switch {
		case ch.TrySend(v):
		case interrupt.Done() == nil:
			participant.Wait(func() { ch.Send(v) })
		default:
			f.thread.choose([]reflect.SelectCase{{Dir: reflect.SelectSend, Chan: ch, Send: v}})
		}
	}
}

// Receive is dst, ok = <-x. Ok may be None.
func (c *Channel) Receive(dst, ok, x Reg) Step {
	return func(f *Frame) {
		ch := c.in(f, x)
		v, open := ch.TryRecv()
		switch {
		case v.IsValid():
		case interrupt.Done() == nil:
			participant.Wait(func() { v, open = ch.Recv() })
		default:
			_, v, open = f.thread.choose([]reflect.SelectCase{{Dir: reflect.SelectRecv, Chan: ch}})
		}
		c.elem.At(f.reg[dst]).Set(v)
		if ok != None {
			*at[bool](f, ok) = open
		}
	}
}

// choose is a blocking select that an interrupt stops.
func (t *thread) choose(cases []reflect.SelectCase) (chosen int, received reflect.Value, open bool) {
	stop := reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(t.stop())}
	participant.Wait(func() { chosen, received, open = reflect.Select(append(cases, stop)) })
	if chosen == len(cases) {
		panic(interrupt.Err)
	}
	return chosen, received, open
}

// Case is a case of a select statement. Value is sent, or takes what is received.
type Case struct {
	Channel  *Channel
	X, Value Reg
	Send     bool
}

// Select sets index to the case that ran, or to -1 if none could and it may not block.
func Select(index, ok Reg, cases []Case, blocking bool) Step {
	return func(f *Frame) {
		list := make([]reflect.SelectCase, len(cases), len(cases)+1)
		for i, c := range cases {
			list[i] = reflect.SelectCase{Dir: reflect.SelectRecv, Chan: c.Channel.in(f, c.X)}
			if c.Send {
				list[i].Dir, list[i].Send = reflect.SelectSend, c.Channel.elem.At(f.reg[c.Value])
			}
		}
		chosen, v, open := reflect.Select(append(list, reflect.SelectCase{Dir: reflect.SelectDefault}))
		if chosen == len(cases) {
			if chosen = -1; blocking {
				chosen, v, open = f.thread.choose(list)
			}
		}
		*at[int](f, index), *at[bool](f, ok) = chosen, open
		if chosen >= 0 && !cases[chosen].Send {
			cases[chosen].Channel.elem.At(f.reg[cases[chosen].Value]).Set(v)
		}
	}
}
