package lower

import (
	"go/constant"
	"go/token"
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/hot"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/script"
)

func is(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

func (f *function) binary(instr *ssa.BinOp) {
	t, y := instr.X.Type(), instr.Y
	if !script.Holds(f.kind(t)) {
		f.equal(instr)
		return
	}
	c, _ := y.(*ssa.Const)
	if positive := c != nil && is(y.Type(), types.IsInteger) && constant.Sign(c.Value) > 0; !positive {
		switch op := instr.Op; {
		case (op == token.QUO || op == token.REM) && is(t, types.IsInteger):
			f.step(machine.CheckDivisor(f.reg(y), f.kind(t)))
			f.as("")
		case (op == token.SHL || op == token.SHR) && !is(y.Type(), types.IsUnsigned):
			f.step(machine.CheckShift(f.reg(y), f.kind(y.Type())))
			f.as("")
		}
	}
	st := f.operation(script.Binary, instr)
	st.Dst = f.variable(f.reg(instr))
	f.emit(st)
}

// operation returns a statement with an instruction's operator and operands.
func (f *function) operation(form script.Form, instr *ssa.BinOp) script.Statement {
	st := script.Statement{Form: form, Op: instr.Op, X: f.variable(f.reg(instr.X))}
	if c, ok := instr.Y.(*ssa.Const); ok && c.Value != nil && c.Value.Kind() == constant.Int {
		if y, exact := constant.Int64Val(c.Value); exact && script.AllowsLiteral(st.Op, f.kind(instr.X.Type()), y) {
			st.Y, st.Literal = int(y), true
			return st
		}
	}
	st.Y = f.variable(f.reg(instr.Y))
	return st
}

func isNil(v ssa.Value) bool {
	c, ok := v.(*ssa.Const)
	return ok && c.IsNil()
}

// equal compares values that a script cannot hold.
func (f *function) equal(instr *ssa.BinOp) {
	dst, x, y, want := f.reg(instr), f.reg(instr.X), f.reg(instr.Y), instr.Op == token.EQL
	t := instr.X.Type()
	if types.IsInterface(t) && !isNil(instr.X) && !isNil(instr.Y) {
		f.step(machine.EqualInterfaces(dst, x, y, f.interfaceType(t), want))
		return
	}
	l := f.layout(t)
	f.step(machine.Equal(dst, x, y, l, want))
	if word, ok := map[reflect.Kind]string{reflect.Slice: ".p", reflect.Interface: ".t"}[l.Type.Kind()]; ok || comparesAsSpelt(l.Type) {
		f.as("%v = %v%v %v %v%[3]v", dst, x, word, instr.Op, hot.As{Reg: y, Layout: l})
	}
}

func (f *function) convert(instr *ssa.Convert) {
	from, to := instr.X.Type(), instr.Type()
	isRunes := func(t types.Type) bool { return f.kind(elementOf(t)) == reflect.Int32 }
	switch dst, x := f.reg(instr), f.reg(instr.X); {
	case isSlice(from) && isRunes(from):
		f.step(machine.ToString[[]rune](dst, x))
	case isSlice(from):
		f.step(machine.ToString[[]byte](dst, x))
	case isSlice(to) && isRunes(to):
		f.step(machine.FromString[[]rune](dst, x))
	case isSlice(to):
		f.step(machine.FromString[[]byte](dst, x))
	case is(from, types.IsInteger) && is(to, types.IsString):
		f.step(machine.RuneToString(dst, f.intReg(instr.X)))
	case is(from, types.IsNumeric) && is(to, types.IsNumeric) && f.kind(from) != f.kind(to):
		f.convertNumber(dst, x)
	default: // to or from unsafe.Pointer, or from an untyped value
		if f.kind(from) != f.kind(to) && (f.kind(from) == reflect.Uintptr || f.kind(to) == reflect.Uintptr) {
			f.listing.HidesPointers = true
		}
		f.move(instr, instr.X)
	}
}

// changeType lowers a conversion that keeps the value. An interface value names
// its own interface type, and so does change.
func (f *function) changeType(dst, x ssa.Value) {
	if types.IsInterface(dst.Type()) {
		f.step(machine.Rebox(f.reg(dst), f.interfaceType(dst.Type()), f.reg(x), f.interfaceType(x.Type())))
	} else {
		f.move(dst, x)
	}
}

func (f *function) box(instr *ssa.MakeInterface) {
	t := instr.X.Type()
	dst, to := f.reg(instr), f.interfaceType(instr.Type())
	if c, ok := instr.X.(*ssa.Const); ok {
		f.step(machine.BoxConstant(dst, to, f.constant(c), f.runtimeType(t), f.layout(t)))
	} else {
		f.step(machine.Box(dst, to, f.reg(instr.X), f.runtimeType(t), f.layout(t)))
	}
}

func (f *function) assert(instr *ssa.TypeAssert) {
	from, to := instr.X.Type(), instr.AssertedType
	a := machine.Assertion{
		X: f.reg(instr.X), From: f.interfaceType(from),
		Static: f.runtimeType(from), Asserted: f.runtimeType(to), Layout: f.layout(to),
	}
	a.Dst, a.OK = f.commaOK(instr)
	switch {
	case len(*instr.Referrers()) == 0 && !instr.CommaOk && types.Identical(from, to):
		f.step(machine.CheckNil(a.X)) // go/ssa's check of the receiver of a method value
	case types.IsInterface(to):
		f.step(a.ToInterface(f.interfaceType(to)))
	default:
		f.step(a.ToConcrete())
	}
}
