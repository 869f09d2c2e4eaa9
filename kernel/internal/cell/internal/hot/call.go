package hot

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
)

// Each call tests the gate, which makes its function too large for Go's compiler to
// write in place. So that is done here, within these limits.
const (
	maxInlineOps   = 80
	maxInlineSteps = 2 // as a panic has
	maxInlineDepth = 4
	maxInlinedOps  = 1500 // in one function
)

// callee returns the member that a call names, if it can be called directly.
func (in *instance) callee(c Call) *member {
	slot, callee := in.named(in.Listing, c)
	if callee == nil || in.byCode[callee.Code] == nil || !in.byCode[callee.Code].whole {
		return nil
	}
	in.Assumed[slot] = in.slots[slot]
	return in.byCode[callee.Code]
}

// interpreted returns statements that have the interpreter make a call.
func interpreted(c Call) Text { return Go("%v; d = support(e).renew(e[2], d)", c.Step) }

func (in *instance) call(c Call, callee *member) {
	assign := ""
	if len(c.Step.Out) > 0 {
		assign = in.spell(c.Step.Out) + " = "
	}
	if callee == nil {
		in.callValue(c, assign)
		return
	}
	env := "e"
	if callee != in.member {
		env = "addresses(" + in.member.address(callee) + ")"
	}
	in.write("%v%v(%v, d+%v, nil, %v)", assign, callee.name(), env, in.depth()+1, c.Args)
}

// callValue calls a function that is known only when the call is made.
func (in *instance) callValue(c Call, assign string) {
	layouts := func(regs []machine.Reg) (list []*machine.Layout) {
		for _, r := range regs {
			list = append(list, in.layout(r))
		}
		return list
	}
	fn, receiver, word := Go("%v", c.Fn), Go(""), ""
	if c.Method >= 0 {
		fn, receiver, word = Go("support(e).method(%v.t, %v)", c.Fn, c.Method), Go("%v.d, ", c.Fn), "P, "
	}
	in.write("{ fn := %v; if n := callee(e, fn, d); n != nil { %v(*(*func(addresses, int, P, %v%v) (%v))(P(&n.direct)))(n.env, d+%v, fn, %v%v) } else { %v } }",
		fn, assign, word, layouts(c.Args), layouts(c.Step.Out), in.depth()+1, receiver, c.Args, interpreted(c))
}

// depth returns how many calls lie between the function's own code and the instance.
func (in *instance) depth() int {
	if in.caller == nil {
		return 0
	}
	return in.caller.depth() + 1
}

func (in *instance) inlines(callee *Listing) bool {
	for call := in; call != nil; call = call.caller {
		if call.Listing == callee {
			return false
		}
	}
	return len(callee.nests) == 0 && callee.size <= maxInlineOps && callee.steps <= maxInlineSteps && in.depth() < maxInlineDepth &&
		in.inlinedOps+callee.size <= maxInlinedOps && in.inlinedBytes+callee.bytes <= maxCallerBytes/2
}

// inline writes a call in place, and reports whether the gate must be tested again after it.
func (in *instance) inline(c Call, callee *Listing) (lapsed bool) {
	in.inlinedOps, in.inlinedBytes = in.inlinedOps+callee.size, in.inlinedBytes+callee.bytes
	inner := in.newInstance(callee)
	inner.caller, inner.results, inner.after = in, in.spell(c.Step.Out), in.fresh("L")
	for i, p := range callee.Code.Params {
		in.write("%v = %v", inner.register(p.Reg), As{c.Args[i], p.Layout})
	}
	inner.writeBlocks(func(Label) bool { return true })
	in.mark(inner.after)
	in.write(";")
	return inner.lapsed
}

// leave writes a return.
func (in *instance) leave() {
	results := registersOf(in.Code.Results)
	switch {
	case in.caller != nil && len(results) > 0:
		in.write("%v = %v; %v", in.results, results, in.jump(in.after))
	case in.caller != nil:
		in.write("%v", in.jump(in.after))
	case in.steps > 0:
		in.write("if fr != nil { support(e).release(fr) }; return %v", results)
	default:
		in.write("return %v", results)
	}
}

// signature spells a function's parameters, their names alone, and the types of its results.
func (u *unit) signature(c *machine.Code) (params, names, results string) {
	for i, p := range c.Params {
		params += fmt.Sprintf("a%d %s, ", i, u.typeOf(p.Layout.Type))
		names += fmt.Sprintf("a%d, ", i)
	}
	for _, r := range c.Results {
		results += u.typeOf(r.Layout.Type) + ", "
	}
	return params, names, results
}

// writeEntries writes the ways into a member's function that machine.Compiled lists.
func (u *unit) writeEntries(m *member) {
	c, name, n := m.Code, m.name(), &m.compiled
	inFrame := func(operands []machine.Operand) string {
		parts := make([]string, len(operands))
		for i, o := range operands {
			parts[i] = fmt.Sprintf("*(*%s)(fr.reg[%d])", u.typeOf(o.Layout.Type), o.Reg)
		}
		return strings.Join(parts, ", ")
	}
	store, give := "", ""
	if len(c.Results) > 0 {
		store, give = inFrame(c.Results)+" = ", "return "
	}
	u.export(m, name, unsafe.Pointer(&n.Direct))

	u.add(fmt.Sprintf("func %scall(e addresses, d int, c P, fr *frame) { %s%[1]s(e, d, c, %[3]s) }", name, store, inFrame(c.Params)))
	u.export(m, name+"call", unsafe.Pointer(&n.Call))

	params, names, results := u.signature(c)
	u.add(fmt.Sprintf("func %sbind(e addresses, c P, otherwise func(%s) (%s)) func(%[2]s) (%[3]s) { return func(%[2]s) (%[3]s) { "+
		"if d := support(e).enter(e[2]); d != noPass { %[4]s%[1]s(e, d, c, %[5]s) } else { %[4]sotherwise(%[5]s) } } }", name, params, results, give, names))
	u.export(m, name+"bind", unsafe.Pointer(&n.Bind))

	var less string
	switch {
	case params == "a0 int, a1 int, " && results == "bool, ":
		less = name + "(e, d, c, i, j)"
	case len(c.Params) == 2 && results == "int, ":
		element := func(param machine.Operand, index string) string {
			return fmt.Sprintf("*(*%s)(unsafe.Add(start, %s*%d))", u.typeOf(param.Layout.Type), index, c.Params[0].Layout.Size)
		}
		less = fmt.Sprintf("%s(e, d, c, %s, %s) < 0", name, element(c.Params[0], "i"), element(c.Params[1], "j"))
	default:
		return
	}
	u.add(fmt.Sprintf("func %sless(e addresses, d int, c, start P, otherwise func(i, j int) bool) func(i, j int) bool { "+
		"return func(i, j int) bool { if d < gate(e) { return %s }; return otherwise(i, j) } }", name, less))
	u.export(m, name+"less", unsafe.Pointer(&n.Less))
}
