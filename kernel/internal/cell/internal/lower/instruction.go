package lower

import (
	"fmt"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/hot"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/script"
)

// instruction is the list of all that can be lowered.
func (f *function) instruction(instr ssa.Instruction) {
	f.current, f.touched = instr, nil
	switch instr := instr.(type) {
	case *ssa.Phi, *ssa.Extract: // set by the jump, and by the tuple's instruction
	case *ssa.Jump:
		f.jump(instr.Block(), instr.Block().Succs[0], true)
	case *ssa.If:
		f.branch(instr)
	case *ssa.Return:
		f.setResults(instr)
		f.emit(script.Statement{Form: script.Return})
	case *ssa.Panic:
		f.panicWith(instr)

	case *ssa.BinOp:
		f.binary(instr)
	case *ssa.UnOp:
		switch instr.Op {
		case token.MUL:
			f.load(instr)
		case token.ARROW:
			value, ok := f.commaOK(instr)
			f.step(f.channel(instr.X.Type()).Receive(value, ok, f.reg(instr.X)))
		default:
			f.emit(script.Statement{Form: script.Unary, Op: instr.Op, Dst: f.variable(f.reg(instr)), X: f.variable(f.reg(instr.X))})
		}
	case *ssa.Convert:
		f.convert(instr)
	case *ssa.ChangeType:
		f.changeType(instr, instr.X)
	case *ssa.ChangeInterface:
		f.changeType(instr, instr.X)
	case *ssa.MakeInterface:
		f.box(instr)
	case *ssa.TypeAssert:
		f.assert(instr)

	case *ssa.Alloc:
		f.allocateVariable(instr)
	case *ssa.Store:
		f.store(instr)
	case *ssa.FieldAddr:
		if !isBlankField(instr) {
			f.fieldAddress(instr)
		}
	case *ssa.Field:
		dst, x, field := f.reg(instr), f.reg(instr.X), f.field(instr.X.Type(), instr.Field)
		f.step(machine.Field(dst, x, field.Offset, f.layout(instr.Type())))
		f.as("%v = %v.F%v", dst, x, field.Index[0])
	case *ssa.IndexAddr:
		f.indexAddress(instr)
	case *ssa.Index:
		f.index(instr)
	case *ssa.Slice:
		f.slice(instr)
	case *ssa.MakeSlice:
		f.makeSlice(f.reg(instr), f.intReg(instr.Len), f.intReg(instr.Cap), f.layout(elementOf(instr.Type())))
	case *ssa.SliceToArrayPointer:
		dst, x, length := f.reg(instr), f.reg(instr.X), arrayLength(elementOf(instr.Type()))
		f.step(machine.SliceToArray(dst, x, length))
		f.as("if %v.n < %v %v; %v = %[1]v.p", x, length, f.raise(), dst)

	case *ssa.MakeMap:
		f.step(f.mapType(instr.Type()).Make(f.reg(instr), f.intReg(instr.Reserve)))
	case *ssa.Lookup:
		value, ok := f.commaOK(instr)
		x, key := f.reg(instr.X), f.reg(instr.Index)
		f.step(f.mapType(instr.X.Type()).Lookup(value, ok, x, key))
		f.asOnMap(instr.X.Type(), x, hot.Go("%v, %v = m[%v]", value, ok, key))
	case *ssa.MapUpdate:
		x, key, value := f.reg(instr.Map), f.reg(instr.Key), f.reg(instr.Value)
		f.step(f.mapType(instr.Map.Type()).Update(x, key, value))
		f.asOnMap(instr.Map.Type(), x, hot.Go("m[%v] = %v", key, value))
	case *ssa.Range:
		f.startRange(instr)
	case *ssa.Next:
		f.next(instr)

	case *ssa.MakeChan:
		f.step(f.channel(instr.Type()).Make(f.reg(instr), f.intReg(instr.Size)))
	case *ssa.Send:
		f.step(f.channel(instr.Chan.Type()).Send(f.reg(instr.Chan), f.reg(instr.X)))
	case *ssa.Select:
		f.selectCase(instr)

	case *ssa.MakeClosure:
		fn := instr.Fn.(*ssa.Function)
		f.step(machine.MakeClosure(f.reg(instr), f.build.code(fn), f.signature(fn.Signature), each(instr.Bindings, f.operand)))
	case *ssa.Call:
		f.call(instr)
	case *ssa.Go:
		f.step(machine.Go(f.later(instr.Common())))
	case *ssa.Defer:
		f.step(machine.Defer(f.reg(instr.DeferStack), f.later(instr.Common())))
	case *ssa.RunDefers:
		if f.fn.Recover != nil {
			f.stepMayFail(machine.RunDefers)
		}
	default:
		panic(fmt.Sprintf("instruction %T", instr))
	}
}

// isBlankField reports whether an address is that of a field named _, which stays zero.
func isBlankField(address ssa.Value) bool {
	field, ok := address.(*ssa.FieldAddr)
	return ok && elementOf(field.X.Type()).Underlying().(*types.Struct).Field(field.Field).Name() == "_"
}
