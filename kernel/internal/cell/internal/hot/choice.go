package hot

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
)

// Go's compiler runs "if x > limit { count++ }" without a branch, which on random data is several
// times as fast. It cannot if the branch polls, or stores to a variable of the session. So the short
// side is written again behind its test, with no poll. It works on a copy of the variable, and the
// store comes after it, to the variable or to nowhere.

// maxChoiceOps is the most operations on the short side.
const maxChoiceOps = 6

// choice is what an instance has while it writes such a test.
type choice struct {
	variable unsafe.Pointer // nil if none is stored to
	copy     string
}

// shortSide returns the block that the test at the end of b may pass through, on the way to where the other side goes.
func (l *Listing) shortSide(b Block) (side Label, ok bool) {
	var to []Label
	for _, op := range b.Ops[max(len(b.Ops)-2, 0):] {
		if text, _ := op.What.(Text); len(text.Args) > 0 {
			if label, ok := text.Args[len(text.Args)-1].(Label); ok && !l.Blocks[label].Detour {
				to = append(to, label)
			}
		}
	}
	if len(to) != 2 || b.Loop == NoLoop {
		return 0, false
	}
	for i, side := range to {
		s := l.Blocks[side]
		if s.Loop == b.Loop && side != s.Loop && len(s.Ops) <= maxChoiceOps+2 && !slices.ContainsFunc(s.Ops, takesTime) &&
			slices.Equal(l.successors(s), []Label{to[1-i]}) && (to[1-i] > side || slices.ContainsFunc(b.Ops, isLatch)) {
			return side, true
		}
	}
	return 0, false
}

func isLatch(op Op) bool {
	_, ok := op.What.(*machine.Latch)
	return ok
}

// stored returns the integer of the session that the last of some operations sets, if the others set only registers.
func (l *Listing) stored(ops []Op) (last machine.Register, ok bool) {
	for _, op := range ops {
		text := op.What.(Text)
		if last.Shared != nil || !strings.HasPrefix(text.Format, "%v = ") {
			return last, false
		}
		r, ok := text.Args[0].(machine.Reg)
		if !ok {
			return last, false
		}
		last = l.Code.Registers[r]
	}
	return last, last.Shared != nil && (last.Layout.At(last.Shared).CanInt() || last.Layout.At(last.Shared).CanUint())
}

// writeChoice writes the test at the end of a block, its short side, and the jump to where the sides meet.
func (in *instance) writeChoice(test Op, side Label) {
	ops := slices.DeleteFunc(slices.Clone(in.Blocks[side].Ops), isLatch)
	work, onward := ops[:len(ops)-1], ops[len(ops)-1]
	c := &choice{}
	home, target := in.fresh("v"), in.fresh("v")
	if reg, ok := in.stored(work); ok {
		c.variable, c.copy = reg.Shared, in.declare(reg.Layout, Zero{reg.Layout})
		in.variables = append(in.variables, in.spell(Go("var %v, %v *%v", home, target, reg.Layout)))
		in.write("%v, %v = (*%v)(%v), &%v; %v = *%[1]v", home, target, reg.Layout, reg.Shared, in.declare(reg.Layout, Zero{reg.Layout}), c.copy)
	}
	in.choice = c
	if branch := test.What.(Text); branch.Args[1] == side {
		in.write("if %v {", branch.Args[0])
	} else {
		in.write("if !(%v) {", branch.Args[0])
	}
	for _, op := range work {
		in.writeOp(op)
	}
	if c.variable != nil {
		in.write("%v = %v", target, home)
	}
	in.choice = nil
	in.write("}")
	if c.variable != nil {
		in.write("*%v = %v", target, c.copy)
	}
	in.writeOp(onward)
}
