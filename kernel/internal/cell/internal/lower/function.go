package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/hot"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/script"
	"github.com/gpunb/gpunb/kernel/internal/front"
)

// function is the lowering of one function.
type function struct {
	*build
	fn   *ssa.Function
	code *machine.Code
	line int

	regs      map[ssa.Value]machine.Reg
	tuples    map[ssa.Value][]machine.Reg
	locals    map[*ssa.Alloc]*local
	lists     map[*ssa.Slice][]ssa.Value // the elements of variadic arguments
	variables map[machine.Reg]int        // the registers that the script has as variables
	absorbed  map[ssa.Instruction]bool   // done as a part of another instruction
	assigned  map[*Variable]bool         // the lost variables that have been given values

	ops       []machine.Op           // the step that is being gathered
	works     bool                   // that step does more than poll
	mayFail   bool                   // it can set the Failed register
	returns   bool                   // a return has been lowered
	onlyPolls map[int]*machine.Latch // by step
	poll      bool                   // the next step must poll for an interrupt
	latch     *machine.Latch         // the last to poll
	rest      []ssa.Instruction      // of the current block
	rank      map[*ssa.BasicBlock]int
	caches    map[*ssa.BasicBlock]*cache
	cache     *cache // of the current block
	detours   []detour
	labels    int
	jumpsTo   map[int]bool

	listing *hot.Listing
	block   int // the label of the current one
	current ssa.Instruction
	touched []machine.Reg               // by the current instruction
	homes   map[machine.Reg]machine.Reg // for a register of a cache, its variable's
}

func (b *build) lowerFunction(fn *ssa.Function) {
	code := b.codes[fn]
	if !isWrapper(fn) {
		b.lowerBody(fn, code)
		return
	}
	// A type is not refused for a method that it inherits and may never call.
	if refusal := b.try(func() { b.lowerBody(fn, code) }); refusal != nil {
		f := b.newFunction(fn, code)
		f.startListing(fn.Blocks[:1])
		f.step(machine.Fail(refusal.Message))
		f.emit(script.Statement{Form: script.Return})
	}
}

func (b *build) newFunction(fn *ssa.Function, code *machine.Code) *function {
	*code = machine.Code{Name: nameOf(fn), Wrapper: isWrapper(fn)}
	f := &function{
		build: b, fn: fn, code: code,
		regs:      map[ssa.Value]machine.Reg{},
		tuples:    map[ssa.Value][]machine.Reg{},
		locals:    map[*ssa.Alloc]*local{},
		lists:     map[*ssa.Slice][]ssa.Value{},
		variables: map[machine.Reg]int{},
		absorbed:  map[ssa.Instruction]bool{},
		assigned:  map[*Variable]bool{},
		rank:      map[*ssa.BasicBlock]int{},
		caches:    map[*ssa.BasicBlock]*cache{},
		onlyPolls: map[int]*machine.Latch{},
		jumpsTo:   map[int]bool{},
		homes:     map[machine.Reg]machine.Reg{},
		listing: &hot.Listing{
			Code: code, Build: b.builder,
			Constants: map[machine.Reg]bool{}, Aliases: map[machine.Reg]machine.Reg{}, Pinned: map[machine.Reg]bool{},
		},
	}
	f.at(fn.Pos())
	code.Failed = f.temporary(boolType)
	for _, p := range fn.Params {
		code.Params = append(code.Params, f.parameter(p))
	}
	for _, v := range fn.FreeVars {
		code.Free = append(code.Free, f.operand(v))
	}
	for _, t := range front.Values(fn.Signature.Results()) {
		code.Results = append(code.Results, machine.Operand{Reg: f.temporary(t), Layout: f.layout(t)})
	}
	return f
}

func nameOf(fn *ssa.Function) string {
	switch obj, _ := fn.Object().(*types.Func); {
	case fn.Synthetic == "range-over-func yield":
		return nameOf(fn.Parent())
	case fn.Parent() != nil:
		return "func literal"
	case obj == nil || strings.HasPrefix(obj.Name(), "·"):
		return ""
	case obj.Signature().Recv() != nil && front.ReceiverOf(obj) != nil:
		return front.ReceiverOf(obj).Obj().Name() + "." + obj.Name()
	default:
		return obj.Name()
	}
}

func (b *build) lowerBody(fn *ssa.Function, code *machine.Code) {
	b.noteLocalTypes(fn)
	f := b.newFunction(fn, code)
	if len(fn.Blocks) == 0 {
		f.refuse("%s has no body", fn.Name())
	}
	blocks := reversePostorder(fn.Blocks[0])
	for i, block := range blocks {
		f.rank[block] = i
	}
	f.labels = len(blocks)
	f.startListing(blocks)
	f.findCaches(blocks)
	for i, block := range blocks {
		f.block = i
		f.emit(script.Statement{Form: script.Label, N: i})
		// Every cycle of blocks goes backwards somewhere, and every recursion has an entry.
		if i == 0 && !code.Wrapper && makesCalls(fn) {
			f.step(machine.PollOnEntry)
			f.as("") // the caller has polled
		}
		f.poll = slices.ContainsFunc(block.Succs, func(to *ssa.BasicBlock) bool { return f.rank[to] <= i })
		f.cache = f.caches[block]
		f.lowerBlock(block)
	}
	f.lowerDetours()
	f.cache = nil
	if fn.Recover != nil {
		f.lowerRecovery()
	}
	f.finishListing(blocks)
	f.unroll()
	f.tidyLabels()
	if err := code.Script.Verify(); err != nil {
		panic(err)
	}
	// Most entries of method tables are never called.
	if !strings.HasPrefix(fn.Synthetic, "wrapper") {
		code.Ready()
	}
}

// lowerRecovery makes the steps that set the results after a recovered panic.
func (f *function) lowerRecovery() {
	l := f.listing
	f.block, l.Blocks = len(l.Blocks), append(l.Blocks, hot.Block{})
	for _, instr := range f.fn.Recover.Instrs {
		if ret, ok := instr.(*ssa.Return); ok {
			f.setResults(ret)
		} else {
			f.instruction(instr)
		}
	}
	f.code.Recovered, f.ops = f.ops, nil
	// A compiled loop that panics stores nothing, so what these read must be in the frame all along.
	for _, op := range l.Blocks[f.block].Ops {
		l.Mentions(op.What, func(r machine.Reg) { l.Pinned[r] = true })
	}
	l.Blocks = l.Blocks[:f.block]
}

func makesCalls(fn *ssa.Function) bool {
	return fn.Recover != nil || slices.ContainsFunc(fn.Blocks, func(block *ssa.BasicBlock) bool {
		return slices.ContainsFunc(block.Instrs, func(instr ssa.Instruction) bool {
			call, ok := instr.(*ssa.Call)
			return ok && builtinName(call.Common()) == ""
		})
	})
}

// reversePostorder lists the blocks so that the first branch of a test follows it.
func reversePostorder(entry *ssa.BasicBlock) (blocks []*ssa.BasicBlock) {
	seen := map[*ssa.BasicBlock]bool{}
	var visit func(*ssa.BasicBlock)
	visit = func(block *ssa.BasicBlock) {
		if seen[block] {
			return
		}
		seen[block] = true
		for _, next := range slices.Backward(block.Succs) {
			visit(next)
		}
		blocks = append(blocks, block)
	}
	visit(entry)
	slices.Reverse(blocks)
	return blocks
}

func (f *function) lowerBlock(block *ssa.BasicBlock) {
	instrs := f.order(block)
	f.shareRegisters(instrs)
	f.findLists(instrs)
	if len(instrs) == 1 && slices.Contains(block.Succs, block) {
		f.at(f.nextLoop())
	}
	for i, instr := range instrs {
		f.at(instr.Pos())
		f.rest = instrs[i+1:]
		if !f.absorbed[instr] {
			f.instruction(instr)
		}
	}
}

// nextLoop returns the place of the next for statement. An empty loop has no
// instruction to tell its line.
func (f *function) nextLoop() token.Pos {
	if f.fn.Syntax() != nil {
		for n := range ast.Preorder(f.fn.Syntax()) {
			if loop, ok := n.(*ast.ForStmt); ok && loop.Pos() > f.pos && len(loop.Body.List) == 0 {
				return loop.Pos()
			}
		}
	}
	return token.NoPos
}

// at moves to a place in the source. Instructions without one keep the last.
func (f *function) at(pos token.Pos) {
	if !pos.IsValid() || f.code.Wrapper {
		return
	}
	if cell, line := front.Locate(f.scope.Fset, pos); line > 0 {
		f.pos, f.code.Cell, f.line = pos, cell, line
	}
}

// step adds to the run of steps that yaegi will start as one.
func (f *function) step(s machine.Step) {
	f.pollNow()
	if len(f.ops) == 0 && f.cache != nil {
		f.ops = append(f.ops, machine.Op{Step: f.cache.reconcile, Line: f.line})
	}
	op := machine.Op{Step: s, Line: f.line}
	f.ops, f.works = append(f.ops, op), true
	f.listStep(op)
}

func (f *function) pollNow() {
	if f.poll {
		f.poll = false
		works := f.works
		f.latch = &machine.Latch{}
		f.step(f.latch.Poll)
		f.works, f.lastOp().What = works, f.latch
	}
}

// stepMayFail adds a step that reports failure in the Failed register. That ends
// its run of steps, and the script tests it once after the run.
func (f *function) stepMayFail(s machine.Step) {
	f.step(s)
	f.mayFail = true
}

func (f *function) emit(st script.Statement) {
	s := &f.code.Script
	if len(f.ops) > 0 {
		s.Statements = append(s.Statements, script.Statement{Form: script.Step, N: len(f.code.Steps)})
		if !f.works {
			f.onlyPolls[len(f.code.Steps)] = f.latch
		}
		f.code.Steps, f.ops, f.works = append(f.code.Steps, f.ops), nil, false
	}
	if f.mayFail && st.Form != script.Return {
		s.Statements = append(s.Statements, script.Statement{Form: script.ReturnIf, X: f.variable(f.code.Failed)})
	}
	f.mayFail = false
	if st.Jumps() {
		f.jumpsTo[st.N] = true
	}
	s.Statements = append(s.Statements, st)
	f.listStatement(st)
}

// variable makes a register one of the script's variables, and returns its number.
func (f *function) variable(r machine.Reg) int {
	if _, ok := f.variables[r]; !ok {
		f.variables[r] = len(f.code.Variables)
		f.code.Variables = append(f.code.Variables, r)
		f.code.Script.Variables = append(f.code.Script.Variables, f.code.Registers[r].Layout.Type.Kind())
	}
	return f.variables[r]
}

// tidyLabels drops the labels that nothing jumps to, and parts those that touch.
func (f *function) tidyLabels() {
	var tidy []script.Statement
	for _, st := range f.code.Script.Statements {
		if st.Form == script.Label {
			if !f.jumpsTo[st.N] {
				continue
			}
			if len(tidy) > 0 && tidy[len(tidy)-1].Form == script.Label {
				tidy = append(tidy, script.Statement{Form: script.Goto, N: st.N})
			}
		}
		tidy = append(tidy, st)
	}
	f.code.Script.Statements = tidy
}
