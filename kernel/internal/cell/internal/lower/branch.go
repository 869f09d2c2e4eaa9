package lower

import (
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/hot"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/script"
)

// jump leaves a block for another, whose φ-nodes it sets. If mayFall, the code
// that follows is the next block's.
func (f *function) jump(from, to *ssa.BasicBlock, mayFall bool) {
	f.pollNow()
	// The φ-nodes are those of && and || and of loop variables, none of which reads another.
	for _, instr := range to.Instrs {
		if phi, ok := instr.(*ssa.Phi); ok {
			f.move(phi, phi.Edges[slices.Index(to.Preds, from)])
		}
	}
	f.changeCache(f.caches[from], f.caches[to])
	f.list(hot.Go("%v", hot.Label(f.rank[to])))
	if !mayFall || f.rank[to] != f.rank[from]+1 {
		f.emit(script.Statement{Form: script.Goto, N: f.rank[to]})
	}
}

func hasPhi(block *ssa.BasicBlock) bool {
	_, ok := block.Instrs[0].(*ssa.Phi)
	return ok
}

func (f *function) branch(instr *ssa.If) {
	f.pollNow()
	from := instr.Block()
	taken, otherwise := from.Succs[0], from.Succs[1]
	var test script.Statement
	if compare, ok := instr.Cond.(*ssa.BinOp); ok && f.absorbed[compare] {
		test = f.operation(script.Compare, compare)
		// With a NaN, a comparison and its opposite are both false.
		kind := f.kind(compare.X.Type())
		if f.rank[taken] == f.rank[from]+1 && kind != reflect.Float32 && kind != reflect.Float64 {
			test.Op, taken, otherwise = script.Opposite(compare.Op), otherwise, taken
		}
	} else {
		test = script.Statement{Form: script.Test, X: f.variable(f.reg(instr.Cond))}
	}

	test.N = f.rank[taken]
	if hasPhi(taken) || f.caches[from] != f.caches[taken] {
		test.N = f.labels
		f.labels++
		f.detours = append(f.detours, detour{from, taken, test.N, f.line})
	}
	f.emit(test)
	f.jump(from, otherwise, true)
}

// A detour is a branch that has work to do on the way. It is placed after the
// blocks, since a label to jump over it would cost yaegi time at every turn of a loop.
type detour struct {
	from, to    *ssa.BasicBlock
	label, line int
}

func (f *function) lowerDetours() {
	for _, d := range f.detours {
		f.emit(script.Statement{Form: script.Label, N: d.label})
		f.cache, f.line, f.block = f.caches[d.from], d.line, d.label
		f.listing.Blocks = append(f.listing.Blocks, hot.Block{Loop: f.listing.Blocks[f.rank[d.from]].Loop, Detour: true})
		f.jump(d.from, d.to, false)
	}
}

func (f *function) setResults(instr *ssa.Return) {
	for i, v := range instr.Results {
		result, from := &f.code.Results[i], f.reg(v)
		// A lone result is taken from where the first return has it, which saves a step.
		if r := f.code.Registers[from]; !f.returns && len(instr.Results) == 1 && r.Shared == nil && r.AddressOf == machine.None {
			result.Reg = from
		}
		if from != result.Reg {
			f.moveRegister(result.Reg, from)
		}
	}
	f.returns = true
}

// iteratorFaults has the runtime's words for the checks that go/ssa adds to a range over a function.
var iteratorFaults = map[string]string{
	`"yield function called after range loop exit"`: "runtime error: range function continued iteration after function for loop body returned false",
	`"iterator call did not preserve panic"`:        "runtime error: range function recovered a loop body panic and did not resume panicking",
}

func (f *function) panicWith(instr *ssa.Panic) {
	step := machine.Panic(f.reg(instr.X))
	if boxed, ok := instr.X.(*ssa.MakeInterface); ok && !instr.Pos().IsValid() {
		if c, ok := boxed.X.(*ssa.Const); ok && iteratorFaults[c.Value.ExactString()] != "" {
			step = machine.Fail(iteratorFaults[c.Value.ExactString()])
		}
	}
	f.step(step)
	f.as("%v", f.raise())
	f.emit(script.Statement{Form: script.Return})
}
