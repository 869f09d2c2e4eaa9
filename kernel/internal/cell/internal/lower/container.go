package lower

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/hot"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
)

func isArray(t types.Type) bool {
	_, ok := t.Underlying().(*types.Array)
	return ok
}

func arrayLength(t types.Type) int { return int(t.Underlying().(*types.Array).Len()) }

func (b *build) mapType(t types.Type) *machine.Map { return machine.NewMap(b.descriptor(t)) }

func (b *build) channel(t types.Type) *machine.Channel {
	return machine.NewChannel(b.layout(elementOf(t)))
}

// asOnMap says that the last step is a statement on the map m, if its keys hash alike whatever their type is called.
func (f *function) asOnMap(t types.Type, x machine.Reg, statement hot.Text) {
	if t := t.Underlying().(*types.Map); is(t.Key(), types.IsInteger|types.IsString) {
		f.as("{ p := %v; m := *(*map[%v]%v)(P(&p)); %v }", x, f.layout(t.Key()), f.layout(t.Elem()), statement)
	}
}

func (f *function) fieldAddress(instr *ssa.FieldAddr) {
	dst, x, offset := f.reg(instr), f.reg(instr.X), f.field(elementOf(instr.X.Type()), instr.Field).Offset
	f.step(machine.FieldAddress(dst, x, offset))
	if _, ok := f.path(instr); ok {
		f.as("") // what uses it spells the path
	} else {
		f.as("_ = *(*byte)(%v); %v = unsafe.Add(%[1]v, %[3]v)", x, dst, offset)
		f.pin(instr)
	}
}

func (f *function) indexAddress(instr *ssa.IndexAddr) {
	dst, x, i, size := f.reg(instr), f.reg(instr.X), f.intReg(instr.Index), f.layout(elementOf(instr.Type())).Size
	element := func(start, length any) hot.Text {
		return hot.Go("if uint(%v) >= uint(%v) { panic(outside(%[1]v, %[2]v)) }; %v = unsafe.Add(%v, %[1]v*%[5]v)", i, length, dst, start, size)
	}
	if isSlice(instr.X.Type()) {
		f.step(machine.SliceElement(dst, x, i, size))
		f.as("%v", element(hot.Go("%v.p", x), hot.Go("%v.n", x)))
		return
	}
	length := arrayLength(elementOf(instr.X.Type()))
	f.step(machine.ArrayElement(dst, x, i, length, size))
	if path, ok := f.path(instr.X); ok {
		f.as("%v = P(&%v[%v])", dst, path, i)
	} else {
		f.as("_ = *(*byte)(%v); %v", x, element(x, length))
	}
	f.pin(instr)
}

func (f *function) index(instr *ssa.Index) {
	dst, x, i := f.reg(instr), f.reg(instr.X), f.intReg(instr.Index)
	if isArray(instr.X.Type()) {
		f.step(machine.ArrayIndex(dst, x, i, arrayLength(instr.X.Type()), f.layout(instr.Type())))
	} else {
		f.step(machine.StringIndex(dst, x, i))
	}
	f.as("%v = %v[%v]", dst, x, i)
}

func (f *function) slice(instr *ssa.Slice) {
	if f.lists[instr] != nil {
		f.pack(instr)
		return
	}
	dst, t := f.reg(instr), instr.X.Type()
	bounds := machine.Bounds{Low: f.intReg(instr.Low), High: f.intReg(instr.High), Max: f.intReg(instr.Max)}
	if a, ok := instr.X.(*ssa.Alloc); ok && f.purpose(a) == "makeslice" {
		// go/ssa writes make with a constant capacity as a new array, whose type would never be freed.
		f.makeSlice(dst, bounds.High, f.intConstant(int64(arrayLength(elementOf(t)))), f.layout(elementOf(instr.Type())))
		return
	}
	x := f.reg(instr.X)
	or := func(r machine.Reg, otherwise any) any {
		if r == machine.None {
			return otherwise
		}
		return r
	}
	if is(t, types.IsString) {
		f.step(machine.Substring(dst, x, bounds))
		f.as("%v = %v[%v:%v]", dst, x, or(bounds.Low, ""), or(bounds.High, ""))
		return
	}
	size, whole := f.layout(elementOf(instr.Type())).Size, hot.Go("s := %v", x)
	if isSlice(t) {
		f.step(machine.Reslice(dst, x, bounds, size))
	} else {
		f.step(machine.SliceArray(dst, x, bounds, arrayLength(elementOf(t)), size))
		whole = hot.Go("_ = *(*byte)(%v); s := S{%[1]v, %v, %[2]v}", x, arrayLength(elementOf(t)))
	}
	f.as("{ %v; low, high, limit := %v, %v, %v; if uint(limit) > uint(s.c) || uint(high) > uint(limit) || uint(low) > uint(high) %v; %v = cut(s.p, low, high, limit, %v) }",
		whole, or(bounds.Low, 0), or(bounds.High, "s.n"), or(bounds.Max, "s.c"), f.raise(), dst, size)
}

func (f *function) makeSlice(dst, length, capacity machine.Reg, elem *machine.Layout) {
	f.step(machine.MakeSlice(dst, length, capacity, elem))
	f.asLengthy("%v = (*(*func(int, int) S)(%v))(%v, %v)", dst, addressOf(machine.SliceMaker(elem)), length, capacity)
}

// elements spells the slice in a register with its real type.
func elements(x machine.Reg, elem *machine.Layout) hot.Text {
	return hot.Go("unsafe.Slice((*%v)(%v.p), %[2]v.n)", elem, x)
}

func (f *function) append(instr *ssa.Call) {
	args := instr.Common().Args
	dst, x, more, elem := f.reg(instr), f.reg(args[0]), f.reg(args[1]), f.layout(elementOf(instr.Type()))
	f.step(machine.Append(dst, x, more, elem))
	if !isSlice(args[1].Type()) {
		return
	}
	fill := hot.Go("copy(unsafe.Slice((*%v)(end), %v.n), %v)", elem, more, elements(more, elem))
	if list, ok := args[1].(*ssa.Slice); ok {
		if a, ok := list.X.(*ssa.Alloc); ok && f.purpose(a) == "varargs" {
			fill = hot.Go("*(*%v)(end) = *(*%[1]v)(%v.p)", f.layout(elementOf(a.Type())), more)
		}
	}
	f.asLengthy("{ s, n := %v, %v.n; if n > s.c-s.n { s = (*(*func(S, int) S)(%v))(s, n) }; if n > 0 { end := unsafe.Add(s.p, s.n*%v); %v }; %v = S{s.p, s.n + n, s.c} }",
		x, more, addressOf(machine.Grower(elem)), elem.Size, fill, dst)
}

func (f *function) startRange(instr *ssa.Range) {
	if t := instr.X.Type(); is(t, types.IsString) {
		f.step(machine.RangeString(f.reg(instr), f.reg(instr.X)))
	} else {
		f.step(f.mapType(t).Range(f.reg(instr), f.reg(instr.X)))
	}
}

func (f *function) next(instr *ssa.Next) {
	r, cursor := f.tuple(instr), f.reg(instr.Iter)
	if instr.IsString {
		f.step(machine.NextRune(r[0], r[1], r[2], cursor))
	} else {
		f.step(f.mapType(instr.Iter.(*ssa.Range).X.Type()).Next(r[0], r[1], r[2], cursor))
	}
}

func (f *function) selectCase(instr *ssa.Select) {
	results := f.tuple(instr)
	received := results[2:]
	cases := each(instr.States, func(s *ssa.SelectState) machine.Case {
		c := machine.Case{Channel: f.channel(s.Chan.Type()), X: f.reg(s.Chan), Value: f.reg(s.Send), Send: s.Dir == types.SendOnly}
		if !c.Send {
			c.Value, received = received[0], received[1:]
		}
		return c
	})
	f.step(machine.Select(results[0], results[1], cases, instr.Blocking))
}
