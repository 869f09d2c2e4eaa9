package lower

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/hot"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
)

// A session's variable is reached by a step, which costs as much as two of the
// script's statements. So a loop in which nothing else can touch its numbers, as
// in "for i < n { sum += i; i++ }", keeps them in registers. They are written home
// before any step, since that may panic, and so at least once a turn.

// cache is the variables that one loop keeps in registers.
type cache struct {
	locals    map[*ssa.Global]*local
	variables []machine.Cached
	reconcile machine.Step
}

// maxCached bounds what each step of such a loop pays for reconciling.
const maxCached = 8

// findCaches gives a cache to the blocks of each outermost loop that can have one.
func (f *function) findCaches(blocks []*ssa.BasicBlock) {
	for _, header := range blocks {
		if f.caches[header] != nil {
			continue
		}
		loop := loopOf(header)
		if slices.ContainsFunc(loop, func(block *ssa.BasicBlock) bool { return slices.ContainsFunc(block.Instrs, mayTouchVariables) }) {
			continue
		}
		if c := f.newCache(loop); len(c.variables) > 0 {
			for _, block := range loop {
				f.caches[block] = c
			}
		}
	}
}

// loopOf returns the blocks of the loop that is entered only at header, if there is one.
func loopOf(header *ssa.BasicBlock) []*ssa.BasicBlock {
	work := slices.DeleteFunc(slices.Clone(header.Preds), func(from *ssa.BasicBlock) bool { return !header.Dominates(from) })
	if len(work) == 0 {
		return nil
	}
	loop, seen := []*ssa.BasicBlock{header}, map[*ssa.BasicBlock]bool{header: true}
	for i := 0; i < len(work); i++ {
		if block := work[i]; !seen[block] {
			seen[block] = true
			loop, work = append(loop, block), append(work, block.Preds...)
		}
	}
	return loop
}

// mayTouchVariables reports whether an instruction runs other code, lets another
// goroutine's writes be seen, or stores through a pointer that may be to a number variable.
func mayTouchVariables(instr ssa.Instruction) bool {
	switch instr := instr.(type) {
	case *ssa.Call:
		return builtinName(instr.Common()) == ""
	case *ssa.Send, *ssa.Select, *ssa.RunDefers:
		return true
	case *ssa.UnOp:
		return instr.Op == token.ARROW
	case *ssa.Store:
		switch instr.Addr.(type) {
		case *ssa.Alloc, *ssa.Global, *ssa.FieldAddr, *ssa.IndexAddr, *ssa.FreeVar:
			return false
		}
		return true
	}
	return false
}

func (f *function) newCache(loop []*ssa.BasicBlock) *cache {
	c := &cache{locals: map[*ssa.Global]*local{}}
	byVariable := map[*Variable]*local{}
	for _, block := range loop {
		for _, instr := range block.Instrs {
			for _, operand := range instr.Operands(nil) {
				g, ok := (*operand).(*ssa.Global)
				if !ok {
					continue
				}
				v, ok := f.bindings[g.Object()].(*Variable)
				if _, declares := f.bindings[g.Object()].(*Declaration); declares {
					return &cache{} // a goto has made a loop of the cell's own statements
				}
				if !ok || v.Lost.Load() || !is(v.Type, types.IsInteger|types.IsFloat) || v.layout.Size < 4 {
					continue
				}
				if byVariable[v] == nil && len(c.variables) < maxCached {
					byVariable[v] = &local{reg: f.temporary(v.Type), whole: true, read: true}
					c.variables = append(c.variables, machine.Cached{Home: v.address, Size: v.layout.Size, Copy: byVariable[v].reg, Clean: f.temporary(v.Type)})
					f.code.Keeps = append(f.code.Keeps, v)
					// Compiled code uses the variable itself, and so sees what other goroutines write.
					home := f.shared(v.Type, v.address)
					f.homes[byVariable[v].reg], f.listing.Aliases[byVariable[v].reg] = home, home
				}
				c.locals[g] = byVariable[v]
			}
		}
	}
	c.reconcile = machine.Reconcile(c.variables)
	return c
}

// cached returns the register of the variable at an address, if the current loop keeps it in one.
func (f *function) cached(address ssa.Value) *local {
	if g, ok := address.(*ssa.Global); ok && f.cache != nil {
		return f.cache.locals[g]
	}
	return nil
}

// changeCache emits what a jump out of one loop's cache, or into another's, needs.
func (f *function) changeCache(from, to *cache) {
	if from == to {
		return
	}
	f.works = true
	if from != nil {
		f.ops = append(f.ops, machine.Op{Step: from.reconcile, Line: f.line})
	}
	if to != nil {
		f.ops = append(f.ops, machine.Op{Step: machine.Fetch(to.variables), Line: f.line})
		for _, v := range to.variables {
			f.list(hot.Go("%v = %v", v.Copy, f.homes[v.Copy]))
		}
	}
}
