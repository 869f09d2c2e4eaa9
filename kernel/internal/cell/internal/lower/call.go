package lower

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/hot"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
	"github.com/gpunb/gpunb/kernel/internal/front"
)

func builtinName(call *ssa.CallCommon) string {
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		return builtin.Name()
	}
	return ""
}

func (f *function) call(instr *ssa.Call) {
	call := instr.Common()
	if builtinName(call) != "" {
		f.builtin(instr)
		return
	}
	results := f.tuple(instr)
	var operands []machine.Reg
	reg := func(v ssa.Value) machine.Reg {
		operands = append(operands, f.reg(v))
		return operands[len(operands)-1]
	}
	f.stepMayFail(f.callStep(call, reg, f.temporary, results))
	f.listCall(call, operands[0], operands[1:], results)
	if failed := f.dropped[call.Pos()]; failed != nil {
		err := results[len(results)-1]
		f.step(machine.CheckError(err, failed))
		f.as("if %v.t != nil { %v }", err, hot.Step{Op: f.lastOp().What.(hot.Step).Op, In: []machine.Reg{err}})
	}
}

// callStep returns the step for a call, with the registers that reg and spare give.
func (f *function) callStep(call *ssa.CallCommon, reg func(ssa.Value) machine.Reg, spare func(types.Type) machine.Reg, results []machine.Reg) machine.Step {
	sig := call.Signature()
	adjusted := func(s *machine.Signature) *machine.Signature {
		if pkg := packageOf(call); pkg != nil && drivesGPU(pkg.Path()) {
			s = s.Cooling()
		}
		if f.deferFollows() {
			return s.Unpolled()
		}
		return s
	}
	if !call.IsInvoke() {
		return machine.Call(reg(call.Value), adjusted(f.signature(sig)), each(call.Args, reg), results)
	}
	in := append([]types.Type{pointerType}, front.Values(sig.Params())...)
	x, args := reg(call.Value), append([]machine.Reg{spare(pointerType)}, each(call.Args, reg)...)
	return machine.Invoke(x, methodIndex(call), call.Method.Name(), adjusted(f.signatureOf(in, front.Values(sig.Results()))), args, results)
}

// deferFollows reports whether the block's next call is deferred. An interrupt
// must not come between "mu.Lock()" and "defer mu.Unlock()".
func (f *function) deferFollows() bool {
	for _, instr := range f.rest {
		if _, ok := instr.(ssa.CallInstruction); ok {
			_, deferred := instr.(*ssa.Defer)
			return deferred
		}
	}
	return false
}

// methodIndex returns the place of the called method in its interface's tables.
func methodIndex(call *ssa.CallCommon) (index int) {
	key := func(m *types.Func) rtype.Method { return rtype.Method{Name: m.Name(), PkgPath: privatePath(m)} }
	for m := range call.Value.Type().Underlying().(*types.Interface).Methods() {
		if rtype.CompareMethods(key(m), key(call.Method)) < 0 {
			index++
		}
	}
	return index
}

// later lowers the call of a go or defer statement.
func (f *function) later(call *ssa.CallCommon) (later machine.Later) {
	add := func(o machine.Operand) machine.Reg {
		later.Operands = append(later.Operands, o)
		return machine.Reg(len(later.Operands) - 1)
	}
	reg := func(v ssa.Value) machine.Reg { return add(f.operand(v)) }
	spare := func(t types.Type) machine.Reg { return add(machine.Operand{Reg: machine.None, Layout: f.layout(t)}) }

	if builtinName(call) != "" {
		later.Step = f.statementBuiltin(call, reg, spare(intType))
		return later
	}
	if call.IsInvoke() {
		f.step(machine.CheckNil(f.reg(call.Value)))
	}
	later.Step = f.callStep(call, reg, spare, slices.Repeat([]machine.Reg{machine.None}, call.Signature().Results().Len()))
	return later
}
