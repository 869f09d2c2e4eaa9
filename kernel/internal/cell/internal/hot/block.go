package hot

import (
	"slices"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
)

// A call and the end of a turn must first test the gate. Go's compiler keeps values in memory
// wherever a path with a call rejoins, so a failed test doesn't come back: it goes to a slow copy of
// the rest of its block, in which the interpreter makes the calls and the poll.

// A small loop of plain operations is written several times over, and tests the gate in the last copy.
const (
	maxUnrolledOps = 160 // in all copies
	maxCopies      = 4
)

// spot is a block in one copy of its loop.
type spot struct {
	label Label
	copy  int
}

func (in *instance) writeBlocks(include func(Label) bool) {
	done := map[Label]bool{}
	for i, b := range in.Blocks {
		if label := Label(i); b.Detour || !include(label) || done[label] {
			continue
		}
		blocks, copies := in.unrolling(Label(i))
		for n := range copies {
			in.round = round{b.Loop, n, copies}
			for _, label := range blocks {
				done[label] = true
				in.mark(in.labelOf(spot{label, n}))
				if n == 0 {
					in.dispatch(label)
				}
				in.writeBlock(in.Blocks[label])
			}
		}
	}
}

// round says which copy of a loop is being written.
type round struct {
	header       Label
	copy, copies int
}

// unrolling returns the blocks to write from one on, and how many times.
func (l *Listing) unrolling(first Label) (blocks []Label, copies int) {
	once, size := []Label{first}, 0
	if l.Blocks[first].Loop != first {
		return once, 1
	}
	for i, b := range l.Blocks {
		if b.Loop == Label(i) && b.Outer == first {
			return once, 1
		}
		if b.Loop != first || b.Detour {
			continue
		}
		blocks, size = append(blocks, Label(i)), size+len(b.Ops)
		cycles := slices.ContainsFunc(l.successors(b), func(to Label) bool { return to <= Label(i) && to != first }) // by a goto
		if cycles || slices.ContainsFunc(b.Ops, takesTime) {
			return once, 1
		}
	}
	return blocks, max(min(maxUnrolledOps/size, maxCopies), 1)
}

func takesTime(op Op) bool {
	switch op.What.(type) {
	case Step, Call, Lengthy:
		return true
	}
	return false
}

// successors returns the blocks that one goes to, past any detour.
func (l *Listing) successors(b Block) (list []Label) {
	for _, op := range b.Ops {
		text, _ := op.What.(Text)
		for _, arg := range text.Args {
			if to, ok := arg.(Label); ok && l.Blocks[to].Detour {
				list = append(list, l.successors(l.Blocks[to])...)
			} else if ok {
				list = append(list, to)
			}
		}
	}
	return list
}

func (in *instance) writeBlock(b Block) {
	// The caller has tested the gate, which holds for as long as the code runs straight on.
	tested := b.Loop == NoLoop && !in.lapsed
	slow := map[int]string{}
	test := func(i int) {
		slow[i], tested, in.lapsed = in.fresh("L"), true, true
		in.write("if d >= gate(e) { %v }", in.jump(slow[i]))
	}
	side, chooses := in.shortSide(b)
	for i, op := range b.Ops {
		if chooses && i == len(b.Ops)-2 {
			in.writeChoice(op, side)
			break
		}
		in.line = op.Line
		lapses := takesTime(op)
		switch what := op.What.(type) {
		case *machine.Latch:
			if in.round.copy == in.round.copies-1 {
				test(i)
			}
		case Call:
			callee := in.callee(what)
			inlines := callee != nil && in.inlines(callee.Listing)
			if callee != nil && (!inlines || !tested) {
				test(i)
			}
			if inlines {
				lapses = in.inline(what, callee.Listing)
			} else {
				in.call(what, callee)
			}
		default:
			in.writeOp(op)
		}
		if lapses {
			tested, in.lapsed = false, true
		}
	}
	started := false
	for i, op := range b.Ops {
		if label, ok := slow[i]; ok {
			in.mark(label)
			started = true
		}
		if started {
			in.writeOp(op)
		}
	}
}

// writeOp writes an operation in the form that needs no test of the gate.
func (in *instance) writeOp(op Op) {
	in.line = op.Line
	switch what := op.What.(type) {
	case *machine.Latch:
		in.write("d = support(e).poll(e[2], d)")
	case Step:
		in.write("%v", in.step(what, in.caller == nil))
	case Call:
		in.write("%v", interpreted(what))
	case Lengthy:
		in.write("%v", Text(what))
	case Return:
		in.leave()
	default:
		in.write("%v", what)
	}
}

func (in *instance) labelOf(s spot) string {
	if in.labels[s] == "" {
		in.labels[s] = in.fresh("L")
	}
	return in.labels[s]
}

// label returns the label of a block, as seen from the one that is being written.
func (in *instance) label(l Label) string {
	switch r := in.round; {
	case r.copies <= 1 || in.Blocks[l].Loop != r.header:
		return in.labelOf(spot{l, 0})
	case l == r.header:
		return in.labelOf(spot{l, (r.copy + 1) % r.copies})
	default:
		return in.labelOf(spot{l, r.copy})
	}
}

// goTo returns a statement that goes to a block.
func (in *instance) goTo(l Label) string {
	if b := in.Blocks[l]; b.Detour {
		statements := ""
		for _, op := range b.Ops {
			statements += in.spell(op.What) + "; "
		}
		return "{ " + statements + "}"
	}
	if in.loop != nil {
		return in.loopJump(l)
	}
	return in.jump(in.label(l))
}
