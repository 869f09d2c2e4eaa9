package lower

import (
	"fmt"
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/hot"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/front"
)

func (f *function) builtin(instr *ssa.Call) {
	call := instr.Common()
	args := call.Args
	switch name := builtinName(call); name {
	case "len", "cap":
		dst, x := f.reg(instr), f.reg(args[0])
		f.step(f.size(dst, x, args[0].Type(), name == "cap"))
		switch f.kind(args[0].Type()) {
		case reflect.Slice:
			f.as("%v = %v.%v", dst, x, map[string]string{"len": "n", "cap": "c"}[name])
		case reflect.String:
			f.as("%v = len(%v)", dst, x)
		case reflect.Map:
			f.asOnMap(args[0].Type(), x, hot.Go("%v = len(m)", dst))
		}
	case "append":
		f.append(instr)
	case "copy":
		if f.step(f.statementBuiltin(call, f.reg, f.reg(instr))); isSlice(args[1].Type()) {
			elem := f.layout(elementOf(args[0].Type()))
			f.asLengthy("%v = copy(%v, %v)", f.reg(instr), elements(f.reg(args[0]), elem), elements(f.reg(args[1]), elem))
		}
	case "clear":
		if f.step(f.statementBuiltin(call, f.reg, machine.None)); isSlice(args[0].Type()) {
			f.asLengthy("clear(%v)", elements(f.reg(args[0]), f.layout(elementOf(args[0].Type()))))
		}
	case "min", "max":
		f.step(machine.Extreme(f.reg(instr), each(args, f.reg), f.kind(instr.Type()), name == "max"))
		f.as("%v = %v(%v)", f.reg(instr), name, each(args, f.reg))
	case "complex":
		f.step(machine.Complex(f.reg(instr), f.reg(args[0]), f.reg(args[1]), f.layout(args[0].Type())))
		f.as("%v = complex(%v)", f.reg(instr), each(args, f.reg))
	case "real", "imag":
		part := f.layout(instr.Type())
		f.step(machine.Field(f.reg(instr), f.reg(args[0]), map[string]uintptr{"imag": part.Size}[name], part))
		f.as("%v = %v(%v)", f.reg(instr), name, f.reg(args[0]))
	case "recover":
		f.listing.NeedsFrame = true
		f.step(machine.Recover(f.reg(instr)))

	case "Add":
		f.step(machine.UnsafeAdd(f.reg(instr), f.reg(args[0]), f.intReg(args[1])))
	case "Slice":
		f.step(machine.UnsafeSlice(f.reg(instr), f.reg(args[0]), f.intReg(args[1])))
	case "String":
		f.step(machine.UnsafeString(f.reg(instr), f.reg(args[0]), f.intReg(args[1])))
	case "SliceData", "StringData":
		f.move(instr, args[0])
	case "Sizeof", "Alignof", "Offsetof": // not constant in generic code
		f.moveRegister(f.reg(instr), f.intConstant(int64(f.measure(name, args[0]))))

	case "ssa:deferstack":
		if f.fn.Recover != nil {
			f.step(machine.DeferStack(f.reg(instr)))
		}
	case "ssa:wrapnilchk":
		t := front.ReceiverOf(f.fn.Object().(*types.Func))
		f.step(machine.CheckReceiver(f.reg(args[0]), fmt.Sprintf("value method %s.%s called using nil *%s pointer",
			t.Obj().Pkg().Name()+"."+t.Obj().Name(), f.fn.Object().Name(), t.Obj().Name())))
		f.as("if %v == nil %v", f.reg(args[0]), f.raise())
		f.move(instr, args[0])
	default:
		f.step(f.statementBuiltin(call, f.reg, machine.None))
	}
}

// statementBuiltin returns the step for a built-in that go and defer can call too.
func (f *function) statementBuiltin(call *ssa.CallCommon, reg func(ssa.Value) machine.Reg, count machine.Reg) machine.Step {
	args := call.Args
	switch name := builtinName(call); name {
	case "copy":
		return machine.Copy(count, reg(args[0]), reg(args[1]), f.layout(elementOf(args[0].Type())))
	case "clear":
		if isSlice(args[0].Type()) {
			return machine.ClearSlice(reg(args[0]), f.layout(elementOf(args[0].Type())))
		}
		return f.mapType(args[0].Type()).Clear(reg(args[0]))
	case "delete":
		return f.mapType(args[0].Type()).Delete(reg(args[0]), reg(args[1]))
	case "close":
		return f.channel(args[0].Type()).Close(reg(args[0]))
	case "print", "println":
		return machine.Print(each(args, func(v ssa.Value) machine.Operand {
			return machine.Operand{Reg: reg(v), Layout: f.layout(v.Type())}
		}), name == "println")
	case "panic":
		return machine.Panic(reg(args[0]))
	case "recover":
		return machine.DeferredRecover
	}
	panic("built-in " + builtinName(call))
}

// size returns the step for len, or for cap. go/ssa has done those of arrays.
func (f *function) size(dst, x machine.Reg, t types.Type, capacity bool) machine.Step {
	switch kind := f.kind(t); {
	case kind == reflect.Map:
		return f.mapType(t).Len(dst, x)
	case kind == reflect.Chan && capacity:
		return f.channel(t).Cap(dst, x)
	case kind == reflect.Chan:
		return f.channel(t).Len(dst, x)
	case kind != reflect.Slice && kind != reflect.String:
		panic("length of " + t.String())
	case capacity:
		return machine.Cap(dst, x)
	}
	return machine.Len(dst, x)
}

func (f *function) measure(name string, x ssa.Value) uintptr {
	switch t := f.layout(types.Default(x.Type())).Type; name {
	case "Sizeof":
		return t.Size()
	case "Alignof":
		return uintptr(t.Align())
	}
	var of ssa.Value
	var offset uintptr
	if field, ok := x.(*ssa.Field); ok {
		of, offset = field.X, f.field(field.X.Type(), field.Field).Offset
	} else {
		field := x.(*ssa.UnOp).X.(*ssa.FieldAddr)
		of, offset = field.X, f.field(elementOf(field.X.Type()), field.Field).Offset
	}
	switch of.(type) {
	case *ssa.Field, *ssa.FieldAddr: // go/ssa does not say whether the source names the outer field
		f.refuse("in generic code, unsafe.Offsetof takes only a struct's own field: add up the offsets")
	}
	return offset
}
