package hot

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
)

// A loop that is running is entered at a latch, in the middle of a block. Go's compiler
// does badly with a loop that has two ways in. So the rest of that block is written
// once more ahead of the loop, and from there the variable "at" leads from header
// to header, down to the block that comes next.

// loop is what an instance has if it is an outermost loop.
type loop struct {
	header    Label
	registers []machine.Reg // those whose addresses it is given, in r
	exits     []Label
	entering  bool
	targets   []Label // where entries lead. The value of at is the place here, plus one.
}

// maxVariableBytes is the size above which a register is left in the frame.
const maxVariableBytes = 1024

func (u *unit) writeLoop(m *member, header Label) {
	in := u.newFunction(m)
	in.loop = &loop{header: header, entering: true}
	inside := func(l Label) bool { return m.nestOf(l) == header }
	var latches []*machine.Latch
	outside := map[machine.Reg]bool{}
	in.write("switch at {")
	for label, b := range m.Blocks {
		for i, op := range b.Ops {
			if !inside(Label(label)) {
				m.Mentions(op.What, func(r machine.Reg) { outside[r] = true })
			} else if latch, ok := op.What.(*machine.Latch); ok {
				in.write("case %v:", len(latches))
				for _, op := range b.Ops[i+1:] {
					in.writeOp(op)
				}
				latches = append(latches, latch)
			}
		}
	}
	in.write("}; panic(0)")
	in.loop.entering = false
	in.writeBlocks(inside)

	in.mark("done")
	for _, r := range in.loop.registers {
		if _, isAlias := m.Aliases[r]; outside[r] && !isAlias && !in.pinned(r) {
			in.write("%v = %v", in.inFrame(r), r)
		}
	}
	in.write("return exit")
	name := fmt.Sprintf("%sloop%d", m.name(), slices.Index(m.nests, header))
	in.finish(name + "(e addresses, d int, fr *frame, r addresses, at int) (exit int)")

	exits := make([]int, len(in.loop.exits))
	for i, label := range in.loop.exits {
		exits[i] = ResumeAt(label)
	}
	for i, latch := range latches {
		m.loops[latch] = &machine.Loop{Latch: i, Registers: in.loop.registers, Exits: exits}
		u.export(m, name, unsafe.Pointer(&m.loops[latch].Run))
	}
}

// ResumeAt returns the value of a code's Resume register that makes its script go on at a block.
func ResumeAt(l Label) int { return int(l) + 1 }

// Exits returns the blocks that an outermost loop can be left for.
func (l *Listing) Exits() (exits []Label) {
	for label, b := range l.Blocks {
		if nest := l.nestOf(Label(label)); slices.Contains(l.nests, nest) {
			for _, to := range l.successors(b) {
				if l.nestOf(to) != nest {
					numberOf(&exits, to)
				}
			}
		}
	}
	return exits
}

// numberOf returns the place of x in a list, to which it is added the first time.
func numberOf[T comparable](list *[]T, x T) int {
	if !slices.Contains(*list, x) {
		*list = append(*list, x)
	}
	return slices.Index(*list, x)
}

func (in *instance) pinned(r machine.Reg) bool {
	return in.Pinned[r] || in.layout(r).Size > maxVariableBytes
}

func (in *instance) inFrame(r machine.Reg) Text {
	return Go("(*(*%v)(r[%v]))", in.layout(r), numberOf(&in.loop.registers, r))
}

// fromFrame is register, for one that the frame has.
func (in *instance) fromFrame(r machine.Reg) string {
	if in.pinned(r) {
		return in.spell(in.inFrame(r))
	}
	return in.declare(in.layout(r), in.inFrame(r))
}

func (in *instance) loopJump(to Label) string {
	switch l := in.loop; {
	case in.nestOf(to) != l.header:
		return fmt.Sprintf("{ exit = %d; %s }", numberOf(&l.exits, to), in.jump("done"))
	case l.entering && to == l.header:
		return "{ at = 0; " + in.jump(in.label(to)) + " }"
	case l.entering:
		return fmt.Sprintf("{ at = %d; %s }", numberOf(&l.targets, to)+1, in.jump(in.label(l.header)))
	}
	return in.jump(in.label(to))
}

// dispatch writes what a block does, if it is a loop's header, for entries that lead inside that loop.
func (in *instance) dispatch(header Label) {
	if in.loop == nil {
		return
	}
	around := func(l Label) Label {
		if in.Blocks[l].Loop == l {
			return in.Blocks[l].Outer
		}
		return in.Blocks[l].Loop
	}
	cases := ""
	for i, target := range in.loop.targets {
		next, arrive := target, "at = 0; "
		for next != NoLoop && around(next) != header {
			next, arrive = around(next), ""
		}
		if next != NoLoop {
			cases += fmt.Sprintf("case %d: %s%s; ", i+1, arrive, in.jump(in.labelOf(spot{next, 0})))
		}
	}
	if cases != "" {
		in.write("if at != 0 { switch at { %v} }", cases)
	}
}
