package lower

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// Go leaves open whether x is read before or after the call in "return x, f(&x)".
// go/ssa goes from left to right, but the compiler makes a statement's calls first
// and reads its other operands last, and working programs rely on that.

// order returns a block's instructions in the compiler's order.
func (b *build) order(block *ssa.BasicBlock) []ssa.Instruction {
	ordered := make([]ssa.Instruction, 0, len(block.Instrs))
	var delayed []ssa.Instruction
	waiting := map[ssa.Instruction]int{} // the place in delayed
	fills := map[*ssa.Alloc][]ssa.Instruction{}

	var need func(ssa.Instruction, *[]int)
	need = func(instr ssa.Instruction, places *[]int) {
		var uses []ssa.Instruction
		for _, operand := range instr.Operands(nil) {
			if literal, ok := (*operand).(*ssa.Alloc); ok {
				uses = append(uses, fills[literal]...)
				delete(fills, literal)
			} else if use, ok := (*operand).(ssa.Instruction); ok {
				uses = append(uses, use)
			}
		}
		for _, use := range uses {
			if place, ok := waiting[use]; ok {
				delete(waiting, use)
				*places = append(*places, place)
				need(use, places)
			}
		}
	}

	for _, instr := range block.Instrs {
		var places []int
		switch b.timing(instr) {
		case late:
			if store, ok := instr.(*ssa.Store); ok {
				literal := b.literalOf(store.Addr)
				fills[literal] = append(fills[literal], store)
			}
			waiting[instr] = len(delayed)
			delayed = append(delayed, instr)
			continue
		case early:
			need(instr, &places)
		case last:
			for _, place := range waiting {
				places = append(places, place)
			}
			if len(waiting) > 0 {
				waiting = map[ssa.Instruction]int{}
			}
		}
		slices.Sort(places)
		for _, place := range places {
			ordered = append(ordered, delayed[place])
		}
		ordered = append(ordered, instr)
	}
	return ordered
}

type timing int

const (
	late  timing = iota // when its value is needed
	early               // in the order of the source
	last                // ends a statement, so nothing is delayed past it
)

func (b *build) timing(instr ssa.Instruction) timing {
	if v, ok := instr.(ssa.Value); ok && b.isWhole(v) {
		return last
	}
	switch instr := instr.(type) {
	case *ssa.UnOp:
		if instr.Op == token.ARROW {
			return early
		}
		return late
	case *ssa.BinOp, *ssa.ChangeType, *ssa.ChangeInterface, *ssa.Extract, *ssa.Field, *ssa.FieldAddr,
		*ssa.Index, *ssa.IndexAddr, *ssa.MakeClosure, *ssa.SliceToArrayPointer:
		return late
	case *ssa.Lookup:
		if instr.CommaOk {
			return early
		}
		return late
	case *ssa.Convert:
		if isSlice(instr.Type()) {
			return early
		}
		return late
	case *ssa.Slice:
		if b.literalOf(instr.X) != nil {
			return late
		}
		return early
	case *ssa.MakeInterface:
		if b.copiedToBox(instr.X) {
			return early
		}
		return late
	case *ssa.Store:
		if b.literalOf(instr.Addr) != nil {
			return late
		}
	case *ssa.Alloc, *ssa.Call, *ssa.MakeChan, *ssa.MakeMap, *ssa.MakeSlice, *ssa.TypeAssert:
		return early
	}
	return last
}

// isWhole reports whether v is evaluated as a statement would be: it is unused,
// or the tag of a switch, or an operand of a select.
func (b *build) isWhole(v ssa.Value) bool {
	users := *v.Referrers()
	return len(users) == 0 || slices.ContainsFunc(users, func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.Select:
			return true
		case *ssa.BinOp:
			return user.X == v && b.isAt(user.Pos(), switchCase)
		}
		return false
	})
}

func isSlice(t types.Type) bool {
	_, ok := t.Underlying().(*types.Slice)
	return ok
}

// literalOf returns the composite literal or argument list that an address is a part of.
func (b *build) literalOf(address ssa.Value) *ssa.Alloc {
	switch a := address.(type) {
	case *ssa.FieldAddr:
		address = a.X
	case *ssa.IndexAddr:
		address = a.X
	}
	if a, ok := address.(*ssa.Alloc); ok && slices.Contains([]string{"complit", "slicelit", "varargs"}, b.purpose(a)) {
		return a
	}
	return nil
}

// purpose returns go/ssa's word for why it allocates, or "" for a declared
// variable, whose name it gives in the same place.
func (b *build) purpose(a *ssa.Alloc) string {
	if b.isAt(a.Pos(), declaredName) {
		return ""
	}
	return a.Comment
}

// copiedToBox reports whether the compiler copies v as soon as it meets its
// conversion to an interface. It does so if it has no routine that takes v by
// value, and v is not in a field, an element or a package's variable.
func (b *build) copiedToBox(v ssa.Value) bool {
	if load, ok := v.(*ssa.UnOp); ok && load.Op == token.MUL {
		switch address := load.X.(type) {
		case *ssa.Alloc, *ssa.FreeVar, *ssa.Phi:
		case *ssa.Global:
			if variable, ok := b.bindings[address.Object()].(*Variable); !ok || variable.InFile {
				return false
			}
		default:
			return false
		}
	}
	return !b.layout(v.Type()).BoxedByValue()
}
