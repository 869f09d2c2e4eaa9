package hot

import (
	"reflect"
	"strings"
	"sync/atomic"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
)

// Listing is a function's code in the form from which Go is written.
type Listing struct {
	Code   *machine.Code
	Build  Builder
	Blocks []Block // by label
	// NeedsFrame says that the function can only start in the interpreter. Its loops are still compiled.
	NeedsFrame bool
	// HidesPointers says that it keeps one in a uintptr, where only a frame would keep its target alive. None of it is compiled.
	HidesPointers bool
	// Literals has the function literals in it.
	Literals []*machine.Code
	// Constants has the shared registers that never change.
	Constants map[machine.Reg]bool
	// Aliases has, for a register that only mirrors a shared one, that one.
	Aliases map[machine.Reg]machine.Reg
	// Pinned has the registers that a compiled loop must leave in the frame.
	Pinned map[machine.Reg]bool

	ticked atomic.Int64 // the count of cells when it last was

	callable, cycles bool
	nests            []Label // the outermost loops that can be compiled
	size, loopSize   int     // the operations in what can be compiled, and in those loops
	bytes            int     // of the registers that are arrays and structs
	steps            int     // the operations that have no text
}

// Label is the number of a block. As an argument of a Text, it is a statement that goes there.
type Label int

// NoLoop is the loop of a block that is in none.
const NoLoop Label = -1

// Block is operations, of which the last goes elsewhere.
type Block struct {
	Ops []Op
	// Loop is the header of the innermost loop that the block is in. A header also has that of the loop around its own.
	Loop, Outer Label
	// Detour marks the work on the way from one block to another. It has only texts, and none can panic.
	Detour bool
}

// Op is a [Text], [Lengthy], [Step], [Call], [Return] or *machine.Latch, and its line in the cell.
type Op struct {
	What any
	Line int
}

// Text is Go with a %v for each argument. A machine.Reg is written as a variable, a *machine.Layout
// as a type, slices of those with commas, and an unsafe.Pointer as an expression with its value.
// An argument may also be a Text, [Label], [Step], [As], [Package] or [Zero], or else is printed.
// The names that it may use are in prelude.txt.
type Text struct {
	Format string
	Args   []any
}

// Go returns a Text.
func Go(format string, args ...any) Text { return Text{format, args} }

// Lengthy is a Text that may take any time, as a copy or a library's function does.
type Lengthy Text

// As is the start of a register's bytes, read as another layout.
type As struct {
	Reg    machine.Reg
	Layout *machine.Layout
}

// Package is the path of a package of the standard library, and is written as its name.
type Package string

func (p Package) name() string { return strings.ReplaceAll(string(p), "/", "_") }

// Zero is the zero value of a layout.
type Zero struct{ Layout *machine.Layout }

// Step has the interpreter run one of its steps, which reads In and may write Out.
type Step struct {
	Op      *machine.Op
	In, Out []machine.Reg
}

// Call calls a function that may be a cell's. If it isn't compiled, Step does.
type Call struct {
	Fn     machine.Reg // a function value, or an interface value
	Method int         // of the interface value, or -1
	Args   []machine.Reg
	Step   Step // its Out has the results
}

// Return returns the code's results.
type Return struct{}

// Larger code than this is left to the interpreter, which keeps a build to about a second.
const (
	maxOps     = 3000 // of a function or a loop
	maxUnitOps = 5000
	maxOnceOps = 400 // of a function that has been called only once, like main. Its loops are compiled.
)

// Go's stack must hold machine.MaxDepth compiled calls.
const (
	maxCallerBytes = 2 << 10
	maxLeafBytes   = 64 << 10
)

// Finish weighs the code's loops and calls, and gives it the listing if there is anything to compile.
func (l *Listing) Finish() {
	own, nested, all, calls := map[Label]int{}, map[Label]int{}, 0, false
	for label, b := range l.Blocks {
		own[b.Loop] += len(b.Ops)
		nested[l.nestOf(Label(label))] += len(b.Ops)
		all += len(b.Ops)
	}
	for label, b := range l.Blocks {
		for _, op := range b.Ops {
			switch what := op.What.(type) {
			case *machine.Latch:
				what.Weight, l.cycles = own[b.Loop], true
			case Call:
				calls = true
			case Step:
				l.steps++
			}
		}
		if header := Label(label); b.Loop == header && b.Outer == NoLoop && l.size+nested[header] <= maxOps {
			l.nests, l.size = append(l.nests, header), l.size+nested[header]
		}
	}
	for _, r := range l.Code.Registers {
		if k := r.Layout.Type.Kind(); r.Shared == nil && (k == reflect.Array || k == reflect.Struct) && r.Layout.Size > 32 {
			l.bytes += int(r.Layout.Size)
		}
	}
	l.loopSize = l.size
	if l.callable = !l.NeedsFrame && all <= maxOps && l.bytes <= maxLeafBytes && (!calls || l.bytes <= maxCallerBytes); l.callable {
		l.size = all
	}
	const callWeight = 20
	if l.HidesPointers {
		l.nests = nil
	} else if l.size > 0 {
		l.Code.Tier, l.Code.Weight = l, callWeight+own[NoLoop]
	}
}

// nestOf returns the header of the outermost loop that a block is in.
func (l *Listing) nestOf(label Label) Label {
	header := l.Blocks[label].Loop
	for header != NoLoop && l.Blocks[header].Outer != NoLoop {
		header = l.Blocks[header].Outer
	}
	return header
}

func listingOf(c *machine.Code) (l *Listing) {
	if c != nil {
		l, _ = c.Tier.(*Listing)
	}
	return l
}

// Mentions calls f with each register that an operation, or an argument of a text, names.
func (l *Listing) Mentions(what any, f func(machine.Reg)) {
	switch what := what.(type) {
	case machine.Reg:
		if what != machine.None {
			f(what)
			l.Mentions(l.Code.Registers[what].AddressOf, f)
		}
	case []machine.Reg:
		for _, r := range what {
			l.Mentions(r, f)
		}
	case As:
		l.Mentions(what.Reg, f)
	case Lengthy:
		l.Mentions(Text(what), f)
	case Text:
		for _, arg := range what.Args {
			l.Mentions(arg, f)
		}
	case Step:
		l.Mentions(what.In, f)
		l.Mentions(what.Out, f)
	case Call:
		l.Mentions(what.Step, f)
	case Return:
		l.Mentions(registersOf(l.Code.Results), f)
	}
}

func registersOf(operands []machine.Operand) (list []machine.Reg) {
	for _, o := range operands {
		list = append(list, o.Reg)
	}
	return list
}
