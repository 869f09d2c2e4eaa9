package lower

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
)

// go/ssa builds a call's variadic arguments with a new array, an address and a store
// for each element, and a slice. Every kernel launch has such a list, so it is one step.

// borrowers are the compiled functions that keep no pointer to their variadic list.
var borrowers = []string{"github.com/gpunb/gpunb/gpu.Launch", "(*github.com/gpunb/gpunb/gpu.Stream).Launch"}

// isBorrowedList reports whether a holds variadic arguments that are needed only
// during their call, and so can live in the frame.
func (f *function) isBorrowedList(a *ssa.Alloc) bool {
	return f.purpose(a) == "varargs" && slices.ContainsFunc(*a.Referrers(), func(use ssa.Instruction) bool {
		list, ok := use.(*ssa.Slice)
		if !ok {
			return false
		}
		call, ok := onlyUser(list).(*ssa.Call)
		if !ok {
			return false
		}
		callee, _ := call.Common().Value.(*ssa.Function)
		return builtinName(call.Common()) == "append" || callee != nil && slices.Contains(borrowers, callee.String())
	})
}

// findLists absorbs the instructions that build each of a block's lists into its
// slice. It comes after shareRegisters, and leaves alone a list with an element
// in a variable's register, which is sure to hold it only until its store.
func (f *function) findLists(instrs []ssa.Instruction) {
	for _, instr := range instrs {
		if list, ok := instr.(*ssa.Slice); ok {
			if a, ok := list.X.(*ssa.Alloc); ok && f.purpose(a) == "varargs" {
				f.findList(list, a)
			}
		}
	}
}

func (f *function) findList(list *ssa.Slice, a *ssa.Alloc) {
	elements, parts := make([]ssa.Value, arrayLength(elementOf(a.Type()))), []ssa.Instruction{a}
	for _, use := range *a.Referrers() {
		if address, ok := use.(*ssa.IndexAddr); ok {
			store := onlyUser(address).(*ssa.Store)
			if made, ok := store.Val.(ssa.Instruction); ok && f.absorbed[made] {
				return
			}
			elements[address.Index.(*ssa.Const).Int64()] = store.Val
			parts = append(parts, address, store)
		}
	}
	for _, part := range parts {
		f.absorbed[part] = true
	}
	f.lists[list] = elements
}

func (f *function) pack(list *ssa.Slice) {
	a, room := list.X.(*ssa.Alloc), machine.None
	if l := f.local(a); l != nil {
		room = l.reg
	}
	dst, values, array := f.reg(list), each(f.lists[list], f.reg), f.storage(elementOf(a.Type()))
	f.step(machine.Pack(dst, room, values, array, f.layout(elementOf(list.Type()))))
	if room != machine.None {
		f.as("%v = %v{%v}; %v = S{P(&%[1]v), %[5]v, %[5]v}", room, array, values, dst, len(values))
	} else {
		f.as("%v = S{P(&%v{%v}), %v, %[4]v}", dst, array, values, len(values))
	}
}
