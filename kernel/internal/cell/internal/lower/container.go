package lower

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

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

func (f *function) indexAddress(instr *ssa.IndexAddr) {
	dst, x, i, size := f.reg(instr), f.reg(instr.X), f.intReg(instr.Index), f.layout(elementOf(instr.Type())).Size
	if isSlice(instr.X.Type()) {
		f.step(machine.SliceElement(dst, x, i, size))
	} else {
		f.step(machine.ArrayElement(dst, x, i, arrayLength(elementOf(instr.X.Type())), size))
	}
}

func (f *function) index(instr *ssa.Index) {
	dst, x, i := f.reg(instr), f.reg(instr.X), f.intReg(instr.Index)
	if isArray(instr.X.Type()) {
		f.step(machine.ArrayIndex(dst, x, i, arrayLength(instr.X.Type()), f.layout(instr.Type())))
	} else {
		f.step(machine.StringIndex(dst, x, i))
	}
}

func (f *function) slice(instr *ssa.Slice) {
	if f.lists[instr] != nil {
		f.pack(instr)
		return
	}
	dst, t := f.reg(instr), instr.X.Type()
	bounds := machine.Bounds{Low: f.intReg(instr.Low), High: f.intReg(instr.High), Max: f.intReg(instr.Max)}
	if is(t, types.IsString) {
		f.step(machine.Substring(dst, f.reg(instr.X), bounds))
		return
	}
	elem := f.layout(elementOf(instr.Type()))
	switch a, _ := instr.X.(*ssa.Alloc); {
	case isSlice(t):
		f.step(machine.Reslice(dst, f.reg(instr.X), bounds, elem.Size))
	case a != nil && f.purpose(a) == "makeslice":
		// go/ssa writes make with a constant capacity as a new array, whose type would never be freed.
		f.step(machine.MakeSlice(dst, bounds.High, f.intConstant(int64(arrayLength(elementOf(t)))), elem))
	default:
		f.step(machine.SliceArray(dst, f.reg(instr.X), bounds, arrayLength(elementOf(t)), elem.Size))
	}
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
