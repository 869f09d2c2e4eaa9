package hot

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
)

// function is a Go function that is being written. It declares all its variables first, so that it can jump anywhere.
type function struct {
	*unit
	member    *member
	variables []string
	body      []line
	names     int
	labelAt   map[string]int  // lines of the body
	used      map[string]bool // Go refuses a label that nothing goes to

	inlinedOps, inlinedBytes int
}

// instance is a listing's code in a function: the function's own, or that of a call that is written in place.
type instance struct {
	*function
	*Listing
	regs   map[machine.Reg]string
	labels map[spot]string
	line   int
	round  round
	choice *choice
	lapsed bool // code has been written after which the caller's test of the gate doesn't hold

	caller  *instance // nil for the function's own code
	results string    // the caller's variables for them
	after   string    // the caller's label after the call

	loop *loop // set if the code is a loop that runs on the interpreter's frame
}

func (u *unit) newFunction(m *member) *instance {
	f := &function{unit: u, member: m, labelAt: map[string]int{}, used: map[string]bool{}}
	return f.newInstance(m.Listing)
}

func (f *function) newInstance(l *Listing) *instance {
	return &instance{function: f, Listing: l, regs: map[machine.Reg]string{}, labels: map[spot]string{}, lapsed: l.cycles}
}

func (f *function) fresh(prefix string) string {
	f.names++
	return prefix + strconv.Itoa(f.names)
}

func (f *function) mark(label string) {
	f.labelAt[label] = len(f.body)
	f.body = append(f.body, line{})
}

func (f *function) jump(label string) string {
	f.used[label] = true
	return "goto " + label
}

// finish adds the function to its unit.
func (f *function) finish(head string) {
	for label, at := range f.labelAt {
		if f.used[label] {
			f.body[at].text = label + ":"
		}
	}
	f.add("func " + head + " {\t" + strings.Join(f.variables, "; "))
	for _, l := range f.body {
		if l.text != "" {
			f.lines = append(f.lines, l)
		}
	}
	f.lines = append(f.lines, line{text: "panic(0) }"})
}

// add adds the line with which a function starts. The race detector's check of pointers would refuse what it does.
func (u *unit) add(text string) {
	u.lines = append(u.lines, line{text: "//go:nocheckptr"}, line{text: text})
}

// writeFunction writes a member as a function that takes its environment, a pass, its closure and its parameters.
func (u *unit) writeFunction(m *member) {
	in := u.newFunction(m)
	if m.steps > 0 {
		in.variables = append(in.variables, "var fr *frame; _ = fr")
	}
	for i, p := range m.Code.Params {
		in.write("%v = a%v", p.Reg, i)
	}
	for i, v := range m.Code.Free {
		address := Go("(*closure)(c).free[%v]", i)
		if v.Layout.IsPointer() { // then that is the value itself
			address = Go("P(&%v)", address)
		}
		in.write("%v = *(*%v)(%v)", v.Reg, v.Layout, address)
	}
	in.writeBlocks(func(Label) bool { return true })
	params, _, results := u.signature(m.Code)
	in.finish(fmt.Sprintf("%s(e addresses, d int, c P, %s) (%s)", m.name(), params, results))
}

func (m *member) name() string { return fmt.Sprintf("%sf%d", own, m.number) }

// write adds a line, which stands for the current one of this call and of those that it is written into.
func (in *instance) write(format string, args ...any) {
	l := line{text: in.spell(Text{format, args})}
	for call := in; call != nil; call = call.caller {
		if call.line != 0 {
			l.places = append(l.places, machine.Place{Function: call.Code.Name, Cell: call.Code.Cell, Line: call.line})
		}
	}
	in.body = append(in.body, l)
}

// spell returns the Go for an argument of a Text.
func (in *instance) spell(arg any) string {
	switch arg := arg.(type) {
	case Text:
		args := make([]any, len(arg.Args))
		for i, a := range arg.Args {
			args[i] = in.spell(a)
		}
		if arg.Format == "%v = %v" && args[0] == args[1] { // an alias, whose variable another goroutine may write
			return ""
		}
		return fmt.Sprintf(arg.Format, args...)
	case machine.Reg:
		return in.register(arg)
	case []machine.Reg:
		return spellAll(in, arg)
	case *machine.Layout:
		return in.typeOf(arg.Type)
	case []*machine.Layout:
		return spellAll(in, arg)
	case unsafe.Pointer:
		return in.member.address(arg)
	case Label:
		return in.goTo(arg)
	case Step:
		return in.step(arg, false)
	case As:
		if in.spell(arg.Layout) == in.spell(in.layout(arg.Reg)) {
			return in.register(arg.Reg)
		}
		return in.spell(Go("func() %v { x := %v; return *(*%[1]v)(P(&x)) }()", arg.Layout, arg.Reg))
	case Package:
		numberOf(&in.imports, arg)
		return arg.name()
	case Zero:
		return in.spell(Go("struct{ x %v }{}.x", arg.Layout))
	}
	return fmt.Sprint(arg)
}

func spellAll[T any](in *instance, list []T) string {
	parts := make([]string, len(list))
	for i, x := range list {
		parts[i] = in.spell(x)
	}
	return strings.Join(parts, ", ")
}

func (in *instance) layout(r machine.Reg) *machine.Layout { return in.Code.Registers[r].Layout }

// register returns an expression for a register, and declares its variable the first time.
func (in *instance) register(r machine.Reg) string {
	if r == machine.None {
		return "_"
	}
	if home, ok := in.Aliases[r]; ok {
		r = home
	}
	reg := in.Code.Registers[r]
	if c := in.choice; c != nil && c.variable != nil && reg.Shared == c.variable {
		return c.copy
	}
	if name, ok := in.regs[r]; ok {
		return name
	}
	var name string
	var value any
	if in.Constants[r] {
		value = literal(reg)
	}
	switch {
	case reg.AddressOf != machine.None:
		name = "P(&" + in.register(reg.AddressOf) + ")"
	case value != nil: // as a variable, or the compiler would refuse some of what only panics
		name = in.declare(reg.Layout, value)
	case in.Constants[r] && reg.Layout.Type.Kind() == reflect.Pointer:
		name = in.spell(*(*unsafe.Pointer)(reg.Shared))
	case reg.Shared != nil:
		name = in.spell(Go("(*(*%v)(%v))", reg.Layout, reg.Shared))
	case in.loop != nil:
		name = in.fromFrame(r)
	default:
		name = in.declare(reg.Layout, Zero{reg.Layout})
	}
	in.regs[r] = name
	return name
}

func (in *instance) declare(l *machine.Layout, value any) string {
	name := in.fresh("v")
	if _, zero := value.(Zero); zero {
		in.variables = append(in.variables, in.spell(Go("var %v %v; _ = %[1]v", name, l)))
	} else {
		in.variables = append(in.variables, in.spell(Go("var %v %v = %v; _ = %[1]v", name, l, value)))
	}
	return name
}

// literal returns what a shared register holds as an argument of a Text, if it is a number or a small zero.
func literal(reg machine.Register) any {
	switch v := reg.Layout.At(reg.Shared); {
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'x', -1, 64)
	case v.CanInt(), v.CanUint(), v.Kind() == reflect.Bool:
		return v.Interface()
	case reg.Layout.Size <= 64 && v.IsZero():
		return Zero{reg.Layout}
	}
	return nil
}

// step returns statements that have the interpreter run a step. With keep, the frame that they borrow serves the rest of the call.
func (in *instance) step(s Step, keep bool) string {
	var b strings.Builder
	place := func(r machine.Reg) Text { return Go("*(*%v)(fr.reg[%v])", in.layout(r), int(r)) }
	code, end := unsafe.Pointer(in.Code), ""
	switch {
	case in.loop != nil:
		place = in.inFrame
	case keep:
		b.WriteString(in.spell(Go("if fr == nil { fr = support(e).borrow(%v) }; ", code)))
	default:
		b.WriteString(in.spell(Go("{ fr := support(e).borrow(%v); ", code)))
		end = "support(e).release(fr) }"
	}
	copied := func(r machine.Reg) bool {
		return r != machine.None && in.Code.Registers[r].Shared == nil && in.Code.Registers[r].AddressOf == machine.None && (in.loop == nil || !in.pinned(r))
	}
	for _, r := range s.In {
		if copied(r) {
			b.WriteString(in.spell(Go("%v = %v; ", place(r), r)))
		}
	}
	b.WriteString(in.spell(Go("support(e).step(fr, %v, d+%v); ", unsafe.Pointer(s.Op), in.depth())))
	for _, r := range s.Out {
		if copied(r) {
			b.WriteString(in.spell(Go("%v = %v; ", r, place(r))))
		}
	}
	return strings.TrimSuffix(b.String()+end, "; ")
}
