package lower

import (
	"go/token"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/hot"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/script"
)

// Every statement and step also goes into the function's listing, from which package hot
// writes Go if the function turns out to take time. A step is listed as itself, unless
// the code that makes it goes on to say what it is in Go.

// startListing gives the listing its blocks, each with its loop.
func (f *function) startListing(blocks []*ssa.BasicBlock) {
	l := f.listing
	l.Blocks = slices.Repeat([]hot.Block{{Loop: hot.NoLoop, Outer: hot.NoLoop}}, len(blocks))
	for i, header := range blocks { // an outer loop's comes first
		l.Blocks[i].Outer = l.Blocks[i].Loop
		for _, block := range loopOf(header) {
			if at, reached := f.rank[block]; reached {
				l.Blocks[at].Loop = hot.Label(i)
			}
		}
	}
	statements := f.code.Name == "" && !f.code.Wrapper && f.fn.Parent() == nil // a cell's own, which run once
	l.NeedsFrame = f.fn.Recover != nil || statements
}

// list adds an operation to the current block.
func (f *function) list(what any) {
	b := &f.listing.Blocks[f.block]
	b.Ops = append(b.Ops, hot.Op{What: what, Line: f.line})
}

// touch notes that the current instruction's steps may read a register.
func (f *function) touch(r machine.Reg) machine.Reg {
	if !slices.Contains(f.touched, r) {
		f.touched = append(f.touched, r)
	}
	return r
}

func (f *function) listStep(op machine.Op) {
	step := hot.Step{Op: &op, In: f.touched}
	if v, ok := f.current.(ssa.Value); ok {
		step.Out = f.tuples[v]
		if r, ok := f.regs[v]; ok {
			step.Out = []machine.Reg{r}
		}
	}
	f.list(step)
}

func (f *function) lastOp() *hot.Op {
	ops := f.listing.Blocks[f.block].Ops
	return &ops[len(ops)-1]
}

// as says what the last step is in Go.
func (f *function) as(format string, args ...any) { f.lastOp().What = hot.Go(format, args...) }

// asLengthy is as, for a step that may take any time.
func (f *function) asLengthy(format string, args ...any) {
	f.lastOp().What = hot.Lengthy(hot.Go(format, args...))
}

// raise returns a statement that runs the last step, for a case in which it is sure to panic.
func (f *function) raise() hot.Text {
	step := f.lastOp().What.(hot.Step)
	step.In, step.Out = slices.DeleteFunc(slices.Clone(step.In), func(r machine.Reg) bool { return slices.Contains(step.Out, r) }), nil
	return hot.Go("{ %v; panic(0) }", step)
}

func (f *function) listStatement(st script.Statement) {
	reg := func(variable int) machine.Reg { return f.code.Variables[variable] }
	y := func() any {
		if st.Literal {
			return st.Y
		}
		return reg(st.Y)
	}
	switch st.Form {
	case script.Binary:
		// The conversion keeps a product from being fused with a sum, as the interpreter does.
		dst := reg(st.Dst)
		f.list(hot.Go("%v = %v(%v %v %v)", dst, f.code.Registers[dst].Layout, reg(st.X), st.Op, y()))
		if home, cached := f.homes[dst]; cached {
			delete(f.listing.Aliases, dst) // worth a register of its own
			f.list(hot.Go("%v = %v", home, dst))
		}
	case script.Unary:
		f.list(hot.Go("%v = %v%v", reg(st.Dst), st.Op, reg(st.X)))
	case script.Compare:
		f.list(hot.Go("if %v { %v }", hot.Go("%v %v %v", reg(st.X), st.Op, y()), hot.Label(st.N)))
	case script.Test:
		f.list(hot.Go("if %v { %v }", reg(st.X), hot.Label(st.N)))
	case script.Return:
		f.list(hot.Return{})
	}
}

// finishListing hands the listing over, and lets the script go on after each loop that may be compiled.
func (f *function) finishListing(blocks []*ssa.BasicBlock) {
	if f.builder == nil {
		return
	}
	for _, literal := range f.fn.AnonFuncs {
		f.listing.Literals = append(f.listing.Literals, f.codes[literal])
	}
	f.listing.Finish()
	exits := f.listing.Exits()
	f.code.Resume = f.temporary(intType)
	if len(exits) == 0 {
		return
	}
	s, resume := &f.code.Script, f.variable(f.code.Resume)
	unless := func(value, label int) script.Statement {
		f.jumpsTo[label] = true
		return script.Statement{Form: script.Compare, Op: token.NEQ, X: resume, Y: value, Literal: true, N: label}
	}
	s.Statements = slices.Insert(s.Statements, 0, unless(0, f.labels))
	for i, exit := range exits {
		s.Statements = append(s.Statements, script.Statement{Form: script.Label, N: f.labels})
		if f.labels++; i < len(exits)-1 {
			s.Statements = append(s.Statements, unless(hot.ResumeAt(exit), f.labels))
		}
		if c := f.caches[blocks[exit]]; c != nil {
			f.ops, f.works = append(f.ops, machine.Op{Step: machine.Fetch(c.variables)}), true
		}
		f.emit(script.Statement{Form: script.Goto, N: int(exit)})
	}
}

// localUnder returns the local variable that an address is in, or nil.
func (f *function) localUnder(address ssa.Value) *local {
	switch address := address.(type) {
	case *ssa.Alloc:
		return f.local(address)
	case *ssa.FieldAddr:
		return f.localUnder(address.X)
	case *ssa.IndexAddr:
		return f.localUnder(address.X)
	}
	return nil
}

// path spells a local variable, or a field of one, without a pointer: Go's compiler can then keep it in registers.
func (f *function) path(address ssa.Value) (_ hot.Text, ok bool) {
	switch address := address.(type) {
	case *ssa.Alloc:
		if l := f.local(address); l != nil {
			return hot.Go("%v", l.reg), true
		}
	case *ssa.FieldAddr:
		if outer, ok := f.path(address.X); ok {
			return hot.Go("%v.F%v", outer, f.field(elementOf(address.X.Type()), address.Field).Index[0]), true
		}
	}
	return hot.Text{}, false
}

// pointee spells the variable at an address, which is in the register r.
func (f *function) pointee(address ssa.Value, r machine.Reg) hot.Text {
	if path, ok := f.path(address); ok {
		return path
	}
	return hot.Go("(*(*%v)(%v))", f.layout(elementOf(address.Type())), r)
}

// pin keeps a local variable in the frame if the interpreter may hold an address in it when a loop is taken over.
func (f *function) pin(address ssa.Instruction) {
	v := address.(ssa.Value)
	if l := f.localUnder(v); l != nil && slices.ContainsFunc(*v.Referrers(), func(use ssa.Instruction) bool { return use.Block() != address.Block() }) {
		f.listing.Pinned[l.reg] = true
	}
}

// comparesAsSpelt reports whether == on the type that package hot writes for a layout is == on the layout.
func comparesAsSpelt(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Interface:
		return false
	case reflect.Array:
		return comparesAsSpelt(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if field.Name == "_" || !comparesAsSpelt(field.Type) {
				return false
			}
		}
	}
	return true
}
