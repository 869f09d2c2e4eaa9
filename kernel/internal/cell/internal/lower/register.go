package lower

import (
	"go/constant"
	"go/types"
	"reflect"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/hot"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/front"
)

func (f *function) addRegister(r machine.Register) machine.Reg {
	f.code.Registers = append(f.code.Registers, r)
	return f.touch(machine.Reg(len(f.code.Registers) - 1))
}

func (f *function) temporary(t types.Type) machine.Reg {
	return f.addRegister(machine.Register{Layout: f.storage(t), AddressOf: machine.None})
}

// shared returns a register whose storage is at p.
func (f *function) shared(t types.Type, p unsafe.Pointer) machine.Reg {
	return f.addRegister(machine.Register{Layout: f.layout(t), Shared: p, AddressOf: machine.None})
}

// fixed returns a register for the constant at p.
func (f *function) fixed(t types.Type, p unsafe.Pointer) machine.Reg {
	r := f.shared(t, p)
	f.listing.Constants[r] = true
	return r
}

// reg returns the register that holds a value. A nil value has None.
func (f *function) reg(v ssa.Value) machine.Reg {
	if v == nil {
		return machine.None
	}
	if global, ok := v.(*ssa.Global); ok {
		return f.fixed(v.Type(), addressOf(f.global(global, false)))
	}
	if r, ok := f.regs[v]; ok {
		return f.touch(r)
	}
	var r machine.Reg
	switch v := v.(type) {
	case *ssa.Const:
		r = f.fixed(v.Type(), f.constant(v))
	case *ssa.Function:
		r = f.shared(v.Type(), f.link(v))
	case *ssa.Extract:
		r = f.tuple(v.Tuple)[v.Index]
	case *ssa.Alloc:
		if l := f.local(v); l != nil {
			r = f.addRegister(machine.Register{Layout: f.layout(v.Type()), AddressOf: l.reg})
		} else {
			r = f.temporary(v.Type())
		}
	default:
		r = f.temporary(v.Type())
	}
	f.regs[v] = r
	return f.touch(r)
}

func (f *function) operand(v ssa.Value) machine.Operand {
	return machine.Operand{Reg: f.reg(v), Layout: f.layout(v.Type())}
}

// tuple returns the registers of an instruction's results, however many it has.
// Those that a range leaves out have None.
func (f *function) tuple(v ssa.Value) []machine.Reg {
	results, ok := v.Type().(*types.Tuple)
	if !ok {
		return []machine.Reg{f.reg(v)}
	}
	if f.tuples[v] == nil {
		f.tuples[v] = each(front.Values(results), func(t types.Type) machine.Reg {
			if t == types.Typ[types.Invalid] {
				return machine.None
			}
			return f.temporary(t)
		})
	}
	return f.tuples[v]
}

// commaOK returns the registers of "value, ok", where ok may be left out.
func (f *function) commaOK(v ssa.Value) (value, ok machine.Reg) {
	results := append(f.tuple(v), machine.None)
	return results[0], results[1]
}

// intReg returns an index, length or count as an int.
func (f *function) intReg(v ssa.Value) machine.Reg {
	if v == nil || f.kind(v.Type()) == reflect.Int {
		return f.reg(v)
	}
	r := f.temporary(intType)
	f.convertNumber(r, f.reg(v))
	return r
}

func (f *function) convertNumber(dst, x machine.Reg) {
	to := f.code.Registers[dst].Layout
	f.step(machine.Convert(dst, to.Type.Kind(), x, f.code.Registers[x].Layout.Type.Kind()))
	f.as("%v = %v(%v)", dst, to, x)
}

func (f *function) intConstant(n int64) machine.Reg {
	return f.reg(ssa.NewConst(constant.MakeInt64(n), intType))
}

func (f *function) move(dst, src ssa.Value) { f.moveRegister(f.reg(dst), f.reg(src)) }

func (f *function) moveRegister(dst, src machine.Reg) {
	l := f.code.Registers[dst].Layout
	f.step(machine.Move(dst, src, l))
	f.as("%v = %v", dst, hot.As{Reg: src, Layout: l})
}

// constant returns the address of a constant's value.
func (b *build) constant(c *ssa.Const) unsafe.Pointer {
	l := b.storage(c.Type())
	p := l.New()
	if c.Value == nil {
		return p
	}
	// In an instance of a generic function, a constant may be of any kind that converts.
	switch v := l.At(p); {
	case v.Kind() == reflect.Bool:
		v.SetBool(constant.BoolVal(c.Value))
	case v.Kind() == reflect.String && c.Value.Kind() == constant.String:
		v.SetString(constant.StringVal(c.Value))
	case v.Kind() == reflect.String:
		v.Set(reflect.ValueOf(c.Int64()).Convert(v.Type()))
	case v.CanInt():
		v.SetInt(int64(lowBits(c)))
	case v.CanUint():
		v.SetUint(lowBits(c))
	case v.Kind() == reflect.Float32:
		rounded, _ := constant.Float32Val(constant.ToFloat(c.Value))
		v.SetFloat(float64(rounded))
	case v.CanFloat():
		v.SetFloat(c.Float64())
	case v.CanComplex():
		v.SetComplex(c.Complex128())
	default: // unsafe.Pointer(uintptr(8))
		*(*uintptr)(p) = uintptr(lowBits(c))
	}
	return p
}

func lowBits(c *ssa.Const) uint64 {
	if constant.Sign(c.Value) < 0 {
		return uint64(c.Int64())
	}
	return c.Uint64()
}
