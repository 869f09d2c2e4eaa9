package lower

import (
	"go/token"
	"slices"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/hot"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/script"
)

// maxLocalSize is the most bytes of a variable that a frame holds itself.
const maxLocalSize = 1024

// maxStackedSize is the most bytes of a variable that compiled code may move from the heap to its stack.
const maxStackedSize = 128

// local is a variable whose address never leaves its function, so that it can live in a register.
type local struct {
	reg machine.Reg
	// whole says that it is only ever read and written as a whole.
	whole bool
	read  bool
}

// local returns a variable's register, or nil if it is on the heap.
func (f *function) local(a *ssa.Alloc) *local {
	if l, ok := f.locals[a]; ok {
		return l
	}
	f.locals[a] = nil
	if a.Heap && !f.isBorrowedList(a) || f.layout(elementOf(a.Type())).Size > maxLocalSize {
		return nil
	}
	l := &local{reg: f.temporary(elementOf(a.Type())), whole: true}
	for _, use := range *a.Referrers() {
		if store, ok := use.(*ssa.Store); !ok || store.Addr != a {
			l.read, l.whole = true, l.whole && isLoad(use)
		}
	}
	f.locals[a] = l
	return l
}

// wholeLocal returns the variable at an address if it is only used as a whole.
func (f *function) wholeLocal(address ssa.Value) *local {
	if a, ok := address.(*ssa.Alloc); ok && !a.Heap && f.local(a) != nil && f.local(a).whole {
		return f.local(a)
	}
	return f.cached(address)
}

func isLoad(instr ssa.Instruction) bool {
	load, ok := instr.(*ssa.UnOp)
	return ok && load.Op == token.MUL
}

func onlyUser(v ssa.Value) ssa.Instruction {
	if users := *v.Referrers(); len(users) == 1 {
		return users[0]
	}
	return nil
}

// parameter returns a parameter's register, which is its variable's if it can be.
func (f *function) parameter(p *ssa.Parameter) machine.Operand {
	if store, ok := onlyUser(p).(*ssa.Store); ok && store.Val == p {
		if a, ok := store.Addr.(*ssa.Alloc); ok && a.Block() == store.Block() && f.local(a) != nil {
			f.regs[p] = f.local(a).reg
			f.absorbed[a], f.absorbed[store] = true, true
		}
	}
	return f.operand(p)
}

// shareRegisters finds the copies in a block that can be left out, so that
// "i = i + 1" and "if i < n" are one statement each for yaegi.
func (f *function) shareRegisters(instrs []ssa.Instruction) {
	place := make(map[ssa.Instruction]int, len(instrs))
	for i, instr := range instrs {
		place[instr] = i
	}
	nextWrite, nextUse := map[*local]int{}, map[*local]ssa.Instruction{}
	for i, instr := range slices.Backward(instrs) {
		switch instr := instr.(type) {
		case *ssa.Store:
			if l := f.wholeLocal(instr.Addr); l != nil {
				nextWrite[l], nextUse[l] = i, instr
			}
		case *ssa.Alloc:
			// It need not be zeroed if it is written first, unless a recovered panic comes between.
			if l := f.wholeLocal(instr); l != nil {
				_, written := nextUse[l].(*ssa.Store)
				if !l.read || written && f.fn.Recover == nil {
					f.absorbed[instr] = true
				}
				nextWrite[l] = i
			}
		case *ssa.BinOp:
			if onlyUser(instr) != instrs[i+1] || !script.Holds(f.kind(instr.X.Type())) {
				break
			}
			switch user := instrs[i+1].(type) {
			case *ssa.If:
				f.absorbed[instr] = true
			case *ssa.Store:
				if l := f.wholeLocal(user.Addr); l != nil {
					f.regs[instr], f.absorbed[user] = l.reg, true
				}
			}
		case *ssa.UnOp:
			if !isLoad(instr) {
				break
			}
			if l := f.wholeLocal(instr.X); l != nil {
				nextUse[l] = instr
				write, written := nextWrite[l]
				if !slices.ContainsFunc(*instr.Referrers(), func(use ssa.Instruction) bool {
					at, here := place[use]
					return !here || at < i || written && at > write
				}) {
					f.regs[instr], f.absorbed[instr] = l.reg, true
				}
			} else if store, ok := instrs[i+1].(*ssa.Store); ok && onlyUser(instr) == store && store.Val == instr &&
				f.layout(instr.Type()).Size > maxLocalSize {
				f.absorbed[instr] = true
			}
		}
	}
}

func (f *function) allocateVariable(a *ssa.Alloc) {
	if f.purpose(a) == "makeslice" {
		return // see slice
	}
	layout := f.storage(elementOf(a.Type()))
	if l := f.local(a); l != nil {
		f.step(machine.Zero(l.reg, layout))
		f.as("%v = %v", l.reg, hot.Zero{Layout: layout})
	} else if f.step(machine.New(f.reg(a), layout)); 0 < layout.Size && layout.Size <= maxStackedSize {
		f.as("%v = P(new(%v))", f.reg(a), layout)
	}
}

// direct returns the register that is the variable at an address, if there is one.
func (f *function) direct(address ssa.Value, write bool) (machine.Reg, bool) {
	switch address := address.(type) {
	case *ssa.Alloc:
		if l := f.local(address); l != nil {
			return l.reg, true
		}
	case *ssa.Global:
		if l := f.cached(address); l != nil {
			return l.reg, true
		}
		return f.shared(elementOf(address.Type()), f.global(address, write)), true
	}
	return machine.None, false
}

func (f *function) load(instr *ssa.UnOp) {
	if len(*instr.Referrers()) == 0 {
		if f.localUnder(instr.X) == nil && !f.isAt(instr.Pos(), lengthOnly) {
			x := f.reg(instr.X)
			f.step(machine.CheckNil(x))
			f.as("_ = *(*byte)(%v)", x)
		}
	} else if r, ok := f.direct(instr.X, false); ok {
		f.moveRegister(f.reg(instr), r)
	} else {
		dst, x := f.reg(instr), f.reg(instr.X)
		f.step(machine.Load(dst, x, f.layout(instr.Type())))
		f.as("%v = %v", dst, f.pointee(instr.X, x))
	}
}

func (f *function) store(instr *ssa.Store) {
	if l := f.wholeLocal(instr.Addr); l != nil && !l.read || isBlankField(instr.Addr) {
		return
	}
	layout := f.layout(instr.Val.Type())
	load, _ := instr.Val.(*ssa.UnOp)
	if load != nil && f.absorbed[load] && layout.Size > maxLocalSize {
		to, from := f.reg(instr.Addr), f.reg(load.X)
		f.step(machine.Transfer(to, from, layout))
		f.as("*(*%v)(%v) = *(*%[1]v)(%[3]v)", layout, to, from)
	} else if r, ok := f.direct(instr.Addr, true); ok {
		f.moveRegister(r, f.reg(instr.Val))
	} else {
		address, value := f.reg(instr.Addr), f.reg(instr.Val)
		f.step(machine.Store(address, value, layout))
		f.as("%v = %v", f.pointee(instr.Addr, address), hot.As{Reg: value, Layout: f.layout(elementOf(instr.Addr.Type()))})
	}
	if l := f.cached(instr.Addr); l != nil {
		f.step(f.cache.reconcile)
		f.as("%v = %v", f.homes[l.reg], l.reg)
	}
	if global, ok := instr.Addr.(*ssa.Global); ok {
		if declaration, ok := f.bindings[global.Object()].(*Declaration); ok {
			f.step(machine.Do(declaration.Done))
		}
	}
}

// global returns the address of a variable that outlives its cell. If the variable
// is lost, reading it fails, and writing the whole of it brings it back.
func (f *function) global(g *ssa.Global, write bool) unsafe.Pointer {
	var v *Variable
	switch bound := f.bindings[g.Object()].(type) {
	case *Variable:
		v = bound
	case *Declaration:
		v, write = bound.Variable, true
	default:
		return f.compiledVariable(g.Object())
	}
	f.code.Keeps = append(f.code.Keeps, v)
	if !v.Lost.Load() {
		return v.address
	}
	message := v.LostMessage()
	switch fail := machine.Fail(message); {
	case write:
		f.assigned[v] = true
		f.step(machine.Do(func() { v.Lost.Store(false) }))
	case f.code.Name == "" && f.fn.Synthetic == "" && !f.assigned[v]:
		panic(&Refusal{Pos: f.pos, Message: message, Lost: true})
	default:
		f.step(func(frame *machine.Frame) {
			if v.Lost.Load() {
				fail(frame)
			}
		})
	}
	return v.address
}
